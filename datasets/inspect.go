package datasets

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"repro/datasets/internal/tree"
	"repro/internal/formats/array"
)

// Inspect describes a file, folder or archive in YAML comments, and then proposes keys for it
// as the datasets section of an experiment file. It tries the proposal and says how that went.
func Inspect(ctx context.Context, path string, w io.Writer) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	o, ok := originAt(absolute)
	if !ok {
		return &MissingError{message: "there is nothing at " + path}
	}
	files, err := o.open(ctx)
	if err != nil {
		return err
	}
	defer files.Close()
	in := &inspector{layout: layout{origin: o, files: files}}
	var proposals []Spec
	if o.file != "" {
		proposals, err = in.inspectFile(ctx)
	} else {
		proposals, err = in.inspectTree(ctx)
	}
	if err != nil {
		return err
	}
	proposal := in.choose(ctx, proposals)
	if err := ctx.Err(); err != nil {
		return err
	}
	return in.write(w, proposal)
}

// inspector gathers its description in the layout's notes.
type inspector struct {
	layout
	// slow is set for video, which takes too long to try in full.
	slow bool
}

// proposedRepeats is enough splits for a deviation and a significance test.
const proposedRepeats = 10

// maxDescribed bounds the lines about one file.
const maxDescribed = 40

func (in *inspector) describe(name string, v array.Value) {
	in.notef("%s holds %s", name, v.Describe())
	limit := len(in.notes) + maxDescribed
	var walk func(v array.Value, prefix string)
	walk = func(v array.Value, prefix string) {
		for i, name := range v.Names {
			if len(in.notes) < limit {
				in.notef("  %s%s: %s", prefix, name, v.Items[i].Describe())
				walk(v.Items[i], prefix+name+".")
			}
		}
	}
	walk(v, "")
}

// load decodes one file as it is.
func (in *inspector) load(ctx context.Context, name string) (value array.Value, err error) {
	r := unitReader{origin: in.origin, content: in.files.Read, sum: io.Discard}
	u := unit{Parts: []part{{Files: []string{name}}}}
	if extension(name) == ".amc" {
		u.Parts[0].Skeleton = in.skeletonOf(name)
	}
	var image Image
	if isVideo(extension(name)) {
		image.Size = proposedSize
	}
	err = r.walk(ctx, u, nil, func(_ part, _ int, f, skeleton file) (err error) {
		value, err = decodeFile(ctx, f, skeleton, image)
		return err
	})
	return value, err
}

// isManifest reports whether a file is a table of files.
func (in *inspector) isManifest(name string) bool {
	if !slices.Contains([]string{".csv", ".tsv", ".txt"}, extension(name)) {
		return false
	}
	content, _ := in.files.Read(name)
	listed, err := readManifest(content)
	if err == nil {
		in.notef("%s is a manifest of %s", name, count(len(listed.rows), "file"))
	}
	return err == nil
}

// findManifest tries the files nearest the top, and of those the rarest names first.
func (in *inspector) findManifest(names []string) string {
	const tries = 50
	kinds := groupBy(names, shapeOfName)
	slices.Reverse(kinds)
	names = slices.Concat(kinds...)
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	if i := slices.IndexFunc(names[:min(tries, len(names))], in.isManifest); i >= 0 {
		return names[i]
	}
	return ""
}

func (in *inspector) inspectFile(ctx context.Context) ([]Spec, error) {
	name, path := in.origin.file, in.origin.String()
	if in.isManifest(name) {
		return []Spec{{Layout: Layout{Manifest: path}}}, nil
	}
	root, err := in.load(ctx, name)
	if err != nil {
		return nil, err
	}
	in.describe(name, root)
	if _, _, ok := findIndex(root); ok {
		index := Spec{Layout: Layout{Index: path}, Protocol: Protocol{Type: fixedSplit, Test: map[string]Values{fieldSplit: {"val"}}}}
		basis, covariance := index, index
		basis.Holds, covariance.Holds = holdsSubspace, holdsCovariance
		return []Spec{basis, covariance}, nil
	}
	spec, ok := guessBundle(root)
	if !ok {
		in.notef("No array in it looks like labels. If it is one sample, inspect the folder that holds them all.")
		in.notef("If it holds many, set variable and axes, and label them with labels (a variable or a file) or per_class.")
		return nil, nil
	}
	spec.Path = path
	return []Spec{spec}, nil
}

func (in *inspector) inspectTree(ctx context.Context) ([]Spec, error) {
	names, err := in.names()
	if err != nil {
		return nil, err
	}
	in.notef("%s holds %s", in.origin, count(len(names), "file"))
	kinds := groupBy(names, func(name string) string { return cmp.Or(extension(name), "(no extension)") })
	for _, kind := range kinds[:min(len(kinds), 8)] {
		in.notef("  %d like %s", len(kind), kind[0])
	}
	proposals := in.fittingEntries(names)
	data := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !readable(extension(name)) })
	manifest := in.findManifest(data)
	if data = slices.DeleteFunc(data, func(name string) bool { return name == manifest }); len(data) == 0 {
		in.notef("None is of a kind that can be read.")
		return nil, nil
	}
	usual := groupBy(data, func(name string) string { return fmt.Sprint(extension(name), strings.Count(name, "/")) })[0]
	in.slow = isVideo(extension(usual[0]))
	spec := Spec{Path: in.origin.path}
	if err := in.guessReading(ctx, &spec, usual); err != nil {
		return nil, err
	}
	if manifest != "" {
		listed := spec
		listed.Manifest = manifest
		proposals = append(proposals, listed)
	}
	guessPattern(&spec, usual)
	return append(proposals, spec), nil
}

// groupBy returns the groups of names that have the same key, the largest first.
func groupBy(names []string, key func(string) string) [][]string {
	byKey := map[string][]string{}
	for _, name := range names {
		byKey[key(name)] = append(byKey[key(name)], name)
	}
	var groups [][]string
	for _, k := range sortedKeys(byKey) {
		groups = append(groups, byKey[k])
	}
	slices.SortStableFunc(groups, func(a, b []string) int { return len(b) - len(a) })
	return groups
}

// fittingEntries returns the catalogue entries whose pattern fits, and whose file or top folder has this name.
func (in *inspector) fittingEntries(names []string) []Spec {
	bare := func(path string) string { return strings.TrimSuffix(filepath.Base(path), tree.ArchiveSuffix(path)) }
	var specs []Spec
	for _, entry := range sharedCatalogue() {
		patterns, _ := parsePatterns(entry.Spec.Files)
		if len(patterns) == 0 {
			continue
		}
		named := strings.EqualFold(bare(entry.Spec.Path), bare(in.origin.path))
		if (named || strings.Contains(patterns[0].Folder(), "_")) && len(matchUnderAnyRoot(names, append(patterns, in.withoutOwnName(patterns)...))) > 0 {
			spec := entry.Spec
			spec.Path = in.origin.path
			specs = append(specs, spec)
		}
	}
	return specs
}

// choose returns the first proposal that loads, if need be without its faulty samples.
func (in *inspector) choose(ctx context.Context, proposals []Spec) *Spec {
	if len(proposals) == 0 {
		return nil
	}
	if in.slow {
		in.notef("\nThese keys are a guess, and were not tried, since video is slow to read.")
		return &proposals[0]
	}
	var firstErr error
	for _, spec := range proposals {
		d, err := Open(ctx, spec, Env{})
		for range 2 {
			if fault, ok := errors.AsType[droppable](err); ok && spec.Use == "" {
				fault.cure(&spec.Keep)
				d, err = Open(ctx, spec, Env{})
			}
		}
		if err == nil {
			in.notef("\nThese keys load %s in %s: %s", count(d.Len(), "sample"), count(len(d.classes), "class"), list(d.classes))
			in.notes = append(in.notes, d.Notes()...)
			in.notef("They are a guess: check the labels, the axes and the order.")
			return &spec
		}
		firstErr = cmp.Or(firstErr, err)
	}
	in.notef("\nThese keys are a start, but do not load yet: %v", firstErr)
	return &proposals[0]
}

func (in *inspector) write(w io.Writer, proposal *Spec) error {
	var out bytes.Buffer
	for line := range strings.SplitSeq(strings.Join(in.notes, "\n"), "\n") {
		printable := strings.Map(func(r rune) rune {
			if unicode.IsPrint(r) {
				return r
			}
			return unicode.ReplacementChar
		}, line)
		fmt.Fprintln(&out, strings.TrimRight("# "+printable, " "))
	}
	if proposal != nil {
		if proposal.Use != "" {
			proposal = &Spec{Use: proposal.Use, Path: proposal.Path}
		} else if proposal.Protocol.Type == "" {
			proposal.Protocol = Protocol{Type: randomSplit, Repeats: proposedRepeats}
		}
		var keys yaml.Node
		if err := keys.Encode(proposal); err != nil {
			return err
		}
		for _, value := range keys.Content {
			if value.Kind != yaml.ScalarNode {
				value.Style = yaml.FlowStyle
			}
		}
		name, _, _ := strings.Cut(filepath.Base(in.origin.String()), ".")
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		if err := cmp.Or(encoder.Encode(map[string]map[string]*yaml.Node{"datasets": {cmp.Or(name, "data"): &keys}}), encoder.Close()); err != nil {
			return err
		}
	}
	_, err := out.WriteTo(w)
	return err
}
