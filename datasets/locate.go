package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"repro/datasets/internal/download"
	"repro/datasets/internal/synth"
	"repro/datasets/internal/tree"
	"repro/internal/memo"
)

// MissingError reports data that is not there. Its message says how to get it.
type MissingError struct {
	// Fetchable is true if [Fetch] can download the data.
	Fetchable bool
	message   string
}

func (e *MissingError) Error() string { return e.message }

// origin is where a dataset's files are: an archive, a folder, one file of a folder, or the generator.
type origin struct {
	path     string
	archive  string // the archive's suffix
	file     string // the one file, if path named it
	generate *Generate
}

// originAt returns the origin at a path, and false if nothing is there.
func originAt(path string) (origin, bool) {
	info, err := os.Stat(path)
	switch suffix := tree.ArchiveSuffix(path); {
	case err != nil: // Reading a forbidden path gives a better message than calling it absent.
		return origin{path: path}, errors.Is(err, fs.ErrPermission)
	case info.IsDir():
		return origin{path: path}, true
	case suffix != "" && info.Mode().IsRegular():
		return origin{path: path, archive: suffix}, true
	}
	return origin{path: filepath.Dir(path), file: filepath.Base(path)}, true
}

func (o origin) open(ctx context.Context) (tree.Tree, error) {
	switch {
	case o.generate != nil:
		return tree.Memory(synth.Files(o.generate.options())), nil
	case o.archive != "":
		files, err := tree.Open(ctx, o.path, o.archive)
		if err != nil {
			return nil, fmt.Errorf("cannot read the archive %s: %w", o.path, err)
		}
		return files, nil
	}
	return tree.Folder(o.path), nil
}

func (o origin) String() string {
	if o.generate != nil {
		return "the generated files"
	}
	return filepath.Join(o.path, o.file)
}

// show names one of the origin's files in a message.
func (o origin) show(name string) string {
	switch {
	case o.archive != "":
		return o.path + ": " + name
	case filepath.IsAbs(name):
		return name
	}
	return filepath.Join(o.path, name)
}

// checksum returns an archive's SHA-256, which a run works out once.
func (o origin) checksum(ctx context.Context) (string, error) {
	return memo.Do(ctx, "datasets/checksum/"+o.path, func() (string, int64, error) {
		sum, err := download.Checksum(ctx, o.path)
		return sum, 0, err
	})
}

func (g Generate) options() synth.Options {
	return synth.Options{
		Seed: g.Seed, Classes: cmp.Or(g.Classes, 8), Subjects: cmp.Or(g.Subjects, 10), Takes: cmp.Or(g.Takes, 3),
		Views: cmp.Or(g.Views, 3), Features: cmp.Or(g.Features, 40), Frames: cmp.Or(g.Frames, 40), Noise: cmp.Or(g.Noise, 1),
	}
}

// patterns returns files, or its default.
func (s Spec) patterns() []string {
	if len(s.Files) == 0 && s.Generate != nil {
		return []string{synth.Pattern}
	}
	return s.Files
}

// places returns where a path from an experiment file may be, in order of preference.
func (e Env) places(path string) []string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if filepath.IsAbs(path) {
		return []string{filepath.Clean(path)}
	}
	beside := filepath.Join(e.BaseDir, path)
	if e.DataDir == "" {
		return []string{beside}
	}
	return slices.Compact([]string{filepath.Join(e.DataDir, path), beside})
}

// locate finds the data. An archive may have been unpacked, and a folder may still be packed.
func locate(spec Spec, env Env) (origin, error) {
	if spec.Generate != nil {
		return origin{generate: spec.Generate}, nil
	}
	places := env.places(cmp.Or(spec.Path, spec.Manifest, spec.Index))
	candidates := slices.Clone(places)
	for _, place := range places {
		candidates = append(candidates, otherForms(place, spec)...)
	}
	for _, candidate := range candidates {
		if o, ok := originAt(candidate); ok {
			if spec.Path == "" {
				o.file = ""
			}
			return o, nil
		}
	}
	return origin{}, missing(spec, env, strings.Join(places, " or "))
}

func otherForms(place string, spec Spec) []string {
	var forms []string
	suffix := tree.ArchiveSuffix(place)
	stem := place[:len(place)-len(suffix)]
	if suffix != "" {
		forms = append(forms, stem)
		if patterns, _ := parsePatterns(spec.Files); len(patterns) > 0 && patterns[0].Folder() != "" {
			forms = append(forms, filepath.Join(filepath.Dir(place), patterns[0].Folder()))
		}
	}
	for _, other := range tree.ArchiveSuffixes {
		forms = append(forms, stem+other)
	}
	return forms
}

// missing explains how to get data that is not at the place described.
func missing(spec Spec, env Env, where string) *MissingError {
	lines := []string{"there is nothing at " + where}
	fetchable := spec.Download.URL != ""
	if entry, ok := findEntry(spec.Use); fetchable && ok && entry.Spec.Download == spec.Download && entry.Spec.Path == spec.Path {
		lines = append(lines, "Download it with: repro data fetch "+entry.Name+" --data "+shellescape.Quote(cmp.Or(env.DataDir, env.BaseDir, ".")))
	} else if fetchable {
		lines = append(lines, "Add --fetch to the run command to download it from "+spec.Download.URL)
	} else {
		lines = append(lines, manualSteps(spec, env))
	}
	return &MissingError{fetchable, strings.Join(lines, "\n")}
}

// destination returns where absent data belongs. An archive keeps its suffix even if path names a folder.
func destination(spec Spec, env Env) string {
	place := env.places(cmp.Or(spec.Path, spec.Manifest, spec.Index))[0]
	if address, err := url.Parse(spec.Download.URL); err == nil && tree.ArchiveSuffix(place) == "" {
		place += tree.ArchiveSuffix(address.Path)
	}
	return place
}

// manualSteps says how to put the data in place by hand.
func manualSteps(spec Spec, env Env) string {
	var lines []string
	entry, _ := findEntry(spec.Use)
	if entry.Obtain != "" {
		lines = append(lines, entry.Obtain)
	}
	place := destination(spec, env)
	if spec.Download.URL != "" {
		lines = append(lines, "Download "+spec.Download.URL+" with a browser and save it as "+place)
	} else {
		lines = append(lines, "Put the data at "+place+", or say where it is with --data or the key path.")
	}
	if len(spec.Files) > 0 {
		lines = append(lines, "Expected layout: "+strings.Join(spec.Files, " or ")+" (the key files changes that)")
	}
	return strings.Join(lines, "\n")
}
