package files

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"repro/datasets/internal/filetype"
	"repro/datasets/internal/pattern"
	"repro/datasets/internal/tree"
	"repro/datasets/spec"
	"repro/internal/formats/sigset"
	"repro/internal/words"
)

// listing is what a manifest or an index says: files, and the folder that it expects them in.
type listing struct {
	folder string
	rows   []placed
}

// listOnDisk looks for a list in the data's folder, where a path may be, and beside the data.
func listOnDisk(name string, o Origin, folders Folders) (content []byte, place string, err error) {
	places := folders.places(name)
	if !filepath.IsAbs(name) {
		places = slices.Concat([]string{filepath.Join(o.path, name)}, places, []string{filepath.Join(o.path, "..", name)})
	}
	for _, place := range places {
		if info, err := os.Stat(place); err == nil && !info.IsDir() {
			content, err := tree.Read(tree.Folder(filepath.Dir(place)), filepath.Base(place))
			return content, place, err
		}
	}
	return nil, "", nil
}

// readList finds a list on disk, or else anywhere among the data.
func (l *lister) readList(key, name string) (content []byte, place string, err error) {
	if content, place, err = listOnDisk(name, l.origin, l.folders); place != "" {
		return content, place, err
	}
	found, err := endingIn(l.files, slashed(name))
	switch {
	case err != nil:
		return nil, "", err
	case len(found) == 0:
		return nil, "", &MissingError{message: fmt.Sprintf("%s: %s, which lists the samples, is not in or beside %s; put it there, or change the key %s", key, name, l.origin, key)}
	case len(found) > 1:
		return nil, "", fmt.Errorf("%s: %s holds %s; name one of them", key, l.origin, words.List(found))
	}
	content, err = tree.Read(l.files, found[0])
	return content, l.origin.Show(found[0]), err
}

func slashed(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

// placeListed returns the files that a manifest or an index lists. Patterns add to their fields.
func (l *lister) placeListed(key, name string, read func([]byte) (listing, error), patterns []*pattern.Pattern) ([]placed, error) {
	content, place, err := l.readList(key, name)
	if err != nil {
		return nil, err
	}
	listed, err := read(content)
	if err == nil && len(listed.rows) == 0 {
		err = errors.New("it lists no file")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	finder, err := l.newFinder(listed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	var found []placed
	var absent []string
	for _, row := range listed.rows {
		names, framed := finder(row.name)
		if len(names) == 0 {
			absent = append(absent, row.name)
		}
		for i, name := range names {
			file := row
			file.name, file.fields = name, matchedFields(patterns, name).With(row.fields)
			if framed {
				file.fields = file.fields.With(spec.Fields{spec.FieldFrame: strconv.Itoa(i)})
			}
			found = append(found, file)
		}
	}
	if len(absent) > 0 {
		return nil, &MissingError{message: fmt.Sprintf("%s lists %s, but %s lacks %d of them, such as %s\nPut them there in that layout, or say where they are with the key path",
			place, words.Count(len(listed.rows), "file"), l.origin, len(absent), path.Join(listed.folder, absent[0]))}
	}
	if l.keys.Path != "" {
		names, err := l.files.Names()
		if err != nil {
			return nil, err
		}
		l.noteUnused(names, found, "had no place in the "+key)
	}
	return found, nil
}

func matchedFields(patterns []*pattern.Pattern, name string) spec.Fields {
	for _, p := range patterns {
		if _, m, ok := matchTail(p, name); ok {
			return m.Fields
		}
	}
	return nil
}

// finder returns the file that a listed name stands for, or the frames of the folder that it does.
type finder func(listed string) (names []string, framed bool)

// newFinder takes the listed names as they are if it can. Otherwise it looks for the one
// folder that holds them, in any letter case.
func (l *lister) newFinder(listed listing) (finder, error) {
	direct := func(name string) ([]string, bool) {
		if l.files.Has(name) {
			return []string{name}, false
		}
		frames := slices.DeleteFunc(l.files.Dir(name), func(name string) bool { return !l.keys.Reads(name) })
		return slices.SortedFunc(slices.Values(frames), pattern.Compare), true
	}
	if !slices.ContainsFunc(listed.rows, func(row placed) bool { names, _ := direct(row.name); return len(names) == 0 }) {
		return direct, nil
	}
	names, err := l.files.Names()
	if err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, row := range listed.rows {
		wanted[folded(row.name)] = true
	}
	actual, roots := map[string]string{}, map[string]bool{}
	for _, file := range names {
		for _, name := range []string{file, path.Dir(file)} {
			lower := folded(name)
			actual[lower] = name
			for tail, more := lower, true; more; _, tail, more = strings.Cut(tail, "/") {
				if wanted[tail] {
					roots[strings.TrimSuffix(lower, tail)] = true
				}
			}
		}
	}
	root, err := listed.chooseRoot(words.Keys(roots))
	return func(name string) ([]string, bool) {
		if l.files.Has(root + name) {
			return direct(root + name)
		}
		return direct(cmp.Or(actual[root+folded(name)], name))
	}, err
}

func (listed listing) chooseRoot(roots []string) (string, error) {
	for _, root := range roots {
		if root == "" || strings.EqualFold(path.Base(root), listed.folder) || len(roots) == 1 {
			return root, nil
		}
	}
	if len(roots) == 0 {
		return "", nil
	}
	return "", fmt.Errorf("the files that it lists are in several folders: %s; name one with the key path", words.List(roots))
}

// applySigsets gives each listed video its subject and its set. Other videos train if they have a label.
func (l *lister) applySigsets(found []placed) ([]placed, error) {
	present := map[string]bool{}
	for _, f := range found {
		present[folded(f.fields["video"])] = true
	}
	listed := map[string]spec.Fields{}
	for _, set := range words.Keys(l.keys.Sigsets) {
		content, place, err := l.readList("sigsets", l.keys.Sigsets[set])
		if err != nil {
			return nil, err
		}
		entries, err := sigset.Read(content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		var absent []string
		for _, entry := range entries {
			video := folded(filetype.Stem(slashed(entry.File)))
			if listed[video] != nil {
				return nil, fmt.Errorf("%s: %s is already in the set %s", place, entry.File, listed[video][spec.FieldSplit])
			}
			if listed[video] = (spec.Fields{spec.FieldLabel: entry.Subject, spec.FieldSplit: set}); !present[video] {
				absent = append(absent, entry.File)
			}
		}
		if len(absent) > 0 {
			return nil, &MissingError{message: fmt.Sprintf("%s lists %s, but %s has no file for %d of them, such as %s\nExpected layout: %s",
				place, words.Count(len(entries), "video"), l.origin, len(absent), examples(absent), strings.Join(l.keys.Files, " or "))}
		}
	}
	var kept []placed
	var unlisted []string
	for _, f := range found {
		f.fields = spec.Fields{spec.FieldSplit: "train"}.With(f.fields).With(listed[folded(f.fields["video"])])
		if f.fields[spec.FieldLabel] == "" {
			unlisted = append(unlisted, f.name)
		} else {
			kept = append(kept, f)
		}
	}
	if len(unlisted) > 0 {
		l.notef("%s had no label and no place in a sigset, and went unread: %s", words.Count(len(unlisted), "file"), examples(unlisted))
	}
	return kept, nil
}

// folded is a path as file systems that ignore letter case and Unicode form see it.
func folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }
