package spec

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"repro/datasets/internal/filetype"
	"repro/datasets/internal/pattern"
	"repro/datasets/internal/synth"
	"repro/internal/words"
)

// Patterns returns files, or its default.
func (s Spec) Patterns() []string {
	if len(s.Files) == 0 && s.Generate != nil {
		return []string{synth.Pattern}
	}
	return s.Files
}

// ParsePatterns parses the value of files.
func ParsePatterns(texts []string) ([]*pattern.Pattern, error) {
	var patterns []*pattern.Pattern
	for _, text := range texts {
		p, err := pattern.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("files: %w", err)
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

// Lists returns the names of the files that list samples.
func (l Layout) Lists() []string {
	names := []string{l.Manifest, l.Index, l.Ranges}
	for _, set := range words.Keys(l.Sigsets) {
		names = append(names, l.Sigsets[set])
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// TruthSource is the pseudo-field under which a unit keeps its truth file.
const TruthSource = "truth"

// FieldSource is a variable, a column or a file that gives each sample's value of a field.
type FieldSource struct {
	// Key is the key of the experiment file that names the source, and From is its value.
	Key, From string
	Field     string
	IsFile    bool
}

// ClassSizesKey is the Key of a source that counts the samples of each class, in place of listing their labels.
const ClassSizesKey = "class_sizes"

// FieldSources yields labels, class_sizes and fields.
func (s Spec) FieldSources() iter.Seq[FieldSource] {
	sources := []FieldSource{{Key: "labels", From: s.Labels, Field: FieldLabel}, {Key: ClassSizesKey, From: s.ClassSizes, Field: FieldLabel}}
	for _, field := range words.Keys(s.Fields) {
		sources = append(sources, FieldSource{Key: "fields", From: s.Fields[field], Field: strings.ToLower(field)})
	}
	for i, source := range sources {
		sources[i].IsFile = source.Key == ClassSizesKey || filetype.Extension(source.From) != "" && filetype.ArrayReader(s.Extension(source.From)) != nil
	}
	return slices.Values(slices.DeleteFunc(sources, func(source FieldSource) bool { return source.From == "" }))
}

// Companions yields the sources that are files of their own.
func (s Spec) Companions() iter.Seq[FieldSource] {
	sources := slices.DeleteFunc(slices.Collect(s.FieldSources()), func(source FieldSource) bool { return !source.IsFile })
	if s.Truth != "" {
		sources = append(sources, FieldSource{Key: "truth", From: s.Truth, Field: TruthSource, IsFile: true})
	}
	return slices.Values(sources)
}

// Synth returns the generator's options, with the defaults spelled out.
func (g Generate) Synth() synth.Options {
	return synth.Options{
		Seed: g.Seed, Classes: cmp.Or(g.Classes, 8), Subjects: cmp.Or(g.Subjects, 10), Takes: cmp.Or(g.Takes, 3),
		Views: cmp.Or(g.Views, 3), Features: cmp.Or(g.Features, 40), Frames: cmp.Or(g.Frames, 40), Noise: cmp.Or(g.Noise, 1),
	}
}
