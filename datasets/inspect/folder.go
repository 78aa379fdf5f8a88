package inspect

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"repro/datasets/catalogue"
	"repro/datasets/internal/decode"
	"repro/datasets/internal/files"
	"repro/datasets/internal/filetype"
	"repro/datasets/internal/pattern"
	"repro/datasets/internal/tree"
	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/internal/words"
)

// fileProbes is how many of a folder's files are looked into.
const fileProbes = 16

// proposedSize keeps a first run on pictures quick.
var proposedSize = []int{20, 20}

// inspectFolder returns proposals for a folder or archive, the likeliest first.
func (in *inspector) inspectFolder(ctx context.Context) ([]proposal, error) {
	names, err := in.source.Names()
	if err != nil {
		return nil, err
	}
	in.notef("%s holds %s", in.source, words.Count(len(names), "file"))
	kinds := groupBy(names, filetype.Extension)
	for _, kind := range kinds[:min(len(kinds), 8)] {
		in.notef("  %d like %s", len(kind), kind[len(kind)/2])
	}
	if i := slices.IndexFunc(names, func(name string) bool { return filetype.IsPickle(filetype.Extension(name)) }); i >= 0 {
		in.notef("%s: %v", names[i], filetype.Unreadable(filetype.Extension(names[i])))
	}
	if len(kinds) > 0 && in.isUnknownText(kinds[0][0]) {
		in.format, names = spec.FormatText, kinds[0]
	} else {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !filetype.Readable(filetype.Extension(name)) })
	}
	proposals := in.fittingEntries(names)
	manifest := in.findManifest(names)
	if names = slices.DeleteFunc(names, func(name string) bool { return name == manifest }); len(names) == 0 {
		in.notef("None is of a kind that can be read.")
		return nil, nil
	}
	if p, ok := in.proposeFewFiles(ctx, names); ok {
		return append(proposals, p), nil
	}
	usual := groupBy(names, func(name string) string { return fmt.Sprint(filetype.Extension(name), strings.Count(name, "/")) })[0]
	usual, unreadable := in.withoutStrays(ctx, usual)
	in.slow = filetype.IsVideo(filetype.Extension(usual[0]))
	p := in.newProposal()
	if err := in.proposeReading(ctx, &p, usual); err != nil {
		return nil, err
	}
	if manifest != "" {
		listed := p
		listed.Manifest, listed.remarks = manifest, slices.Clone(p.remarks)
		proposals = append(proposals, listed)
	}
	p.proposePattern(usual)
	p.except(unreadable)
	return append(proposals, p), nil
}

// withoutStrays sets aside the files that are named unlike any other, such as a README, unless most are.
// It also returns those of them that cannot be read.
func (in *inspector) withoutStrays(ctx context.Context, names []string) (usual, unreadable []string) {
	const mostStrays = 20
	strays := map[string]bool{}
	for _, name := range loners(names, shapeOfName, mostStrays) {
		if _, err := in.load(ctx, name); err != nil {
			strays[name], unreadable = true, append(unreadable, name)
		}
	}
	for _, name := range loners(names, outlineOfName, min(mostStrays, len(names)/4)) {
		strays[name] = true
	}
	if usual = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strays[name] }); len(usual) == 0 {
		return names, nil
	}
	return usual, unreadable
}

// loners returns the names whose key no other has, unless there are more than most of them.
func loners(names []string, key func(string) string, most int) []string {
	alone := slices.Concat(slices.DeleteFunc(groupBy(names, key), func(group []string) bool { return len(group) > 1 })...)
	if len(alone) > most {
		return nil
	}
	return alone
}

// except drops the unreadable files that the pattern takes in.
func (p *proposal) except(unreadable []string) {
	fitting, err := pattern.Parse(p.Files[0])
	for _, name := range unreadable {
		if err != nil {
			return
		}
		if m, ok := fitting.Match(name); ok {
			p.Keep.Except = map[string]spec.Values{spec.FieldSample: append(p.Keep.Except[spec.FieldSample], m.Sample)}
			p.remarkf("%s is left out, since it cannot be read.", name)
		}
	}
}

// proposeFewFiles takes the files of a small folder as the variables of one, if some are named as labels.
func (in *inspector) proposeFewFiles(ctx context.Context, names []string) (proposal, bool) {
	const mostFiles = 32
	if len(names) > mostFiles || !slices.ContainsFunc(names, func(name string) bool { return labelName.MatchString(path.Base(name)) }) {
		return proposal{}, false
	}
	var entries []entry
	for _, name := range names {
		if filetype.ArrayReader(filetype.Extension(name)) == nil {
			return proposal{}, false
		}
		root, _ := in.load(ctx, name)
		if root.Kind == array.Struct && len(root.Items) == 1 {
			root = root.Items[0]
		}
		entries = append(entries, entry{name: name, values: []array.Value{root}})
	}
	b, ok := findCollection(entries, true)
	if !ok {
		return proposal{}, false
	}
	for _, e := range entries {
		in.notef("%s holds %s", e.name, e.values[0].Describe())
	}
	p := in.newProposal()
	p.Files = spec.Values{p.proposeCollection(b)}
	return p, true
}

// proposeReading looks into a few files, which each hold a sample, or else samples and their labels.
func (in *inspector) proposeReading(ctx context.Context, p *proposal, names []string) error {
	root, err := in.load(ctx, names[0])
	if err != nil {
		return err
	}
	in.describe(names[0], root)
	if kind := filetype.Extension(names[0]); filetype.IsPicture(kind) || filetype.IsVideo(kind) {
		p.Image.Size, p.Subspace.Order = proposedSize, 3
		return nil
	}
	if b, ok := findCollection(leaves(root, ""), true); ok && b.layout.sample.holds != spec.HoldsVector {
		p.Variable = p.proposeCollection(b)
		return nil
	} else if ok {
		p.remarkf("Each file is taken as one sample. If %s labels many samples in it instead, inspect that file alone.", b.labels.name)
	}
	var others []string
	most := 0
	for _, v := range decode.ArraysIn(root, "") {
		if a, err := decode.Stack(v.Value); err == nil && len(a.Data) > most {
			p.Variable, most = v.Name, len(a.Data)
		}
		others = append(others, v.Name)
	}
	p.leaveOut(slices.DeleteFunc(others, func(name string) bool { return name == p.Variable }))
	var arrays []array.Array
	for _, name := range evenly(names, fileProbes) {
		root, _ := in.load(ctx, name) // Trying the proposal will report a faulty file.
		if v, err := root.Lookup(p.Variable); err == nil {
			if a, err := decode.Stack(v); err == nil && len(a.Data) > 0 {
				arrays = append(arrays, a)
			}
		}
	}
	if len(arrays) > 0 {
		p.proposeSample(arrays)
	}
	return nil
}

// isUnknownText reports whether a file is numeric text under an extension that has no reader.
func (in *inspector) isUnknownText(name string) bool {
	if filetype.Readable(filetype.Extension(name)) {
		return false
	}
	f, _ := in.source.Read(name)
	_, err := leniently.Read(f.Content)
	return err == nil
}

// isManifest reports whether a file is a table of files.
func (in *inspector) isManifest(name string) bool {
	if kind := filetype.Extension(name); kind == "" || !filetype.IsText(kind) {
		return false
	}
	f, _ := in.source.Read(name)
	rows, err := files.ManifestRows(f.Content)
	if err == nil {
		in.notef("%s is a manifest of %s", name, words.Count(rows, "file"))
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

// groupBy returns the groups of names that have the same key, the largest first.
func groupBy(names []string, key func(string) string) [][]string {
	byKey := map[string][]string{}
	for _, name := range names {
		byKey[key(name)] = append(byKey[key(name)], name)
	}
	var groups [][]string
	for _, k := range words.Keys(byKey) {
		groups = append(groups, byKey[k])
	}
	slices.SortStableFunc(groups, func(a, b []string) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

var wildcards = regexp.MustCompile(`\{.*?\}|[*/]`)

// fittingEntries returns the catalogue entries whose pattern fits. The path must have the entry's name too,
// unless the pattern spells out so much that it cannot fit by chance.
func (in *inspector) fittingEntries(names []string) (proposals []proposal) {
	const telling = 14
	bare := func(path string) string { return strings.TrimSuffix(filepath.Base(path), tree.ArchiveSuffix(path)) }
	for _, entry := range catalogue.Entries() {
		patterns, _ := spec.ParsePatterns(entry.Spec.Files)
		if len(patterns) == 0 {
			continue
		}
		named := strings.EqualFold(bare(entry.Spec.Path), bare(in.source.Path()))
		if (named || len(wildcards.ReplaceAllString(entry.Spec.Files[0], "")) >= telling) && in.source.Fits(names, patterns) {
			entry.Spec.Path = in.source.Path()
			proposals = append(proposals, proposal{Spec: entry.Spec})
		}
	}
	return proposals
}
