package files

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"repro/datasets/internal/pattern"
	"repro/datasets/spec"
	"repro/internal/words"
)

// placeMatching returns the files that fit a pattern, and notes those that do not.
func (l *lister) placeMatching(patterns []*pattern.Pattern) ([]placed, error) {
	names, err := l.names()
	if err != nil {
		return nil, err
	}
	if len(patterns) == 0 {
		return nil, fmt.Errorf("%s holds %s, so it needs a pattern in files; 'repro data inspect' proposes one", l.origin, words.Count(len(names), "file"))
	}
	readable := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !l.keys.Reads(name) })
	byRoot := matchUnderAnyRoot(readable, patterns)
	if len(byRoot) == 0 {
		byRoot = matchUnderAnyRoot(readable, l.origin.withoutOwnName(patterns))
	}
	if len(byRoot) == 0 {
		return nil, fmt.Errorf("%s\nChange the key files; 'repro data inspect' proposes a pattern", l.noMatch(names))
	}
	root, ok := chooseRoot(byRoot, names)
	if !ok {
		return nil, fmt.Errorf("in %s, files fits the contents of several folders: %s; start the pattern with one of them, or with a {field} that tells them apart",
			l.origin, words.List(words.Keys(byRoot)))
	}
	l.noteUnused(names, byRoot[root], "did not fit the pattern")
	return byRoot[root], nil
}

// names lists the files that the path takes in.
func (l *lister) names() ([]string, error) {
	if l.origin.file != "" {
		return []string{l.origin.file}, nil
	}
	names, err := l.files.Names()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.origin, err)
	}
	return names, nil
}

// matchTail matches the end of a path, and returns the folders before it, with their slash.
func matchTail(p *pattern.Pattern, name string) (root string, m pattern.Match, ok bool) {
	start := len(name)
	for range p.Depth() {
		if start < 0 {
			return "", m, false
		}
		start = strings.LastIndexByte(name[:start], '/')
	}
	m, ok = p.Match(name[start+1:])
	return name[:start+1], m, ok
}

// matchUnderAnyRoot returns what the patterns match for each folder that they might start in.
func matchUnderAnyRoot(names []string, patterns []*pattern.Pattern) map[string][]placed {
	byRoot := map[string][]placed{}
	for _, name := range names {
		var roots []string
		for _, p := range patterns {
			if root, m, ok := matchTail(p, name); ok && !slices.Contains(roots, root) {
				roots = append(roots, root)
				byRoot[root] = append(byRoot[root], placed{name: name, sample: m.Sample, key: m.Key, fields: m.Fields})
			}
		}
	}
	return byRoot
}

// chooseRoot picks the folder in which the patterns start. An archive often wraps its content in folders,
// as in Data/v2/run/s1.csv for the pattern {label}/*.csv. So it goes down from the top while a folder holds just
// one other, and takes the level with the most matches. If none has any, exactly one other folder must fit.
func chooseRoot(byRoot map[string][]placed, names []string) (best string, ok bool) {
	for root, alone := "", true; alone; root, alone = soleFolder(names, root) {
		if len(byRoot[root]) > len(byRoot[best]) {
			best = root
		}
	}
	if len(byRoot[best]) > 0 {
		return best, true
	}
	return words.Keys(byRoot)[0], len(byRoot) == 1
}

// soleFolder returns the folder in root, if there is exactly one.
func soleFolder(names []string, root string) (sole string, ok bool) {
	for _, name := range names {
		rest, inside := strings.CutPrefix(name, root)
		if folder, _, nested := strings.Cut(rest, "/"); inside && nested {
			if ok && folder != sole {
				return "", false
			}
			sole, ok = folder, true
		}
	}
	return root + sole + "/", ok
}

// withoutOwnName drops the first folder of each pattern that starts with the origin's own name.
// That lets the pattern clips/{label}/*.csv fit a path that is the folder clips itself.
func (o Origin) withoutOwnName(patterns []*pattern.Pattern) []*pattern.Pattern {
	absolute, _ := filepath.Abs(o.path)
	own := filepath.Base(absolute)
	own = own[:len(own)-len(o.archive)]
	var below []*pattern.Pattern
	for _, p := range patterns {
		if strings.EqualFold(p.Folder(), own) {
			below = append(below, p.Below())
		}
	}
	return below
}

func (l *lister) noMatch(names []string) string {
	found := "it is empty"
	if len(names) > 0 {
		found = fmt.Sprintf("it holds %s, such as %s", words.Count(len(names), "file"), examples(names))
	}
	return fmt.Sprintf("no file in %s fits %s; %s", l.origin, strings.Join(l.keys.Patterns(), " or "), found)
}

// examples returns the first, middle and last of some names.
func examples(names []string) string {
	return words.List(slices.Compact([]string{names[0], names[len(names)/2], names[len(names)-1]}))
}

// noteUnused counts the files that are neither samples nor serve one.
func (l *lister) noteUnused(names []string, found []placed, why string) {
	used := make(map[string]bool, len(found))
	for _, f := range found {
		used[f.name] = true
	}
	serving := l.keys.Lists()
	for source := range l.keys.Companions() {
		serving = append(serving, source.From)
	}
	var helpers []*pattern.Pattern
	for _, name := range append(serving, "*.asf") {
		if p, err := pattern.Parse(filepath.Base(name)); err == nil {
			helpers = append(helpers, p)
		}
	}
	unused := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return used[name] || slices.ContainsFunc(helpers, func(p *pattern.Pattern) bool {
			_, _, ok := matchTail(p, name)
			return ok
		})
	})
	if len(unused) > 0 {
		l.notef("%s %s and went unread: %s", words.Count(len(unused), "file"), why, examples(unused))
	}
}

// buildUnlabelled finds samples at any depth. A single file is a sample whatever its name.
func (l *lister) buildUnlabelled() error {
	patterns, err := spec.ParsePatterns(l.keys.Files)
	if err != nil {
		return err
	}
	names, err := l.names()
	if err != nil {
		return err
	}
	var found []placed
	for _, name := range names {
		for _, p := range patterns {
			if root, m, ok := matchTail(p, name); ok && l.keys.Reads(name) {
				found = append(found, placed{name: name, sample: root + m.Sample, key: root + m.Key, fields: m.Fields})
				break
			}
		}
	}
	switch {
	case len(found) == 0 && l.origin.file == "":
		return fmt.Errorf("%s; give a pattern that does, with {view} and {frame} if a sample has several files", l.noMatch(names))
	case len(found) == 0:
		found = []placed{{name: l.origin.file, sample: l.origin.file, fields: spec.Fields{}}}
	case l.origin.file != "":
		found[0].sample = path.Base(found[0].name)
	}
	return l.assemble(found)
}
