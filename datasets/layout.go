package datasets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"repro/datasets/internal/pattern"
	"repro/datasets/internal/tree"
)

// unit is the set of files that is decoded together. It is one sample, unless its arrays
// have a sample axis or a truth file cuts it up.
type unit struct {
	Name   string
	Fields fields
	Parts  []part
	// Companions are the files that label the unit, by the field that they set.
	Companions map[string]string
	// Digest covers the content of all these files, once they have been read.
	Digest string
}

// part is one view of a unit.
type part struct {
	View string
	// Files has several files only if Framed is set, and each is then a frame.
	Files    []string
	Framed   bool
	Skeleton string
	// First and Last, if not 0, bound the frames to use, counted from 1.
	First, Last int
}

// placed is a file whose fields are known.
type placed struct {
	name        string
	sample, key string
	fields      fields
	first, last int
}

// inventory is what can be known without decoding a sample.
type inventory struct {
	units   []unit
	dropped drops
	// unread has the fields of the units that keep dropped.
	unread []fields
	notes  []string
}

// layout works out which files make each sample, reading none but the lists.
type layout struct {
	spec   Spec
	env    Env
	origin origin
	files  tree.Tree
	inventory
	// skeletons lists the ASF files of each folder that was searched.
	skeletons map[string][]string
}

func (l *layout) notef(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

func (l *layout) build() error {
	found, err := l.place()
	if err != nil {
		return err
	}
	return l.assemble(found)
}

func (l *layout) place() ([]placed, error) {
	patterns, err := parsePatterns(l.spec.patterns())
	switch {
	case err != nil:
		return nil, err
	case l.spec.Manifest != "":
		return l.placeListed("manifest", l.spec.Manifest, readManifest, patterns)
	case l.spec.Index != "":
		return l.placeListed("index", l.spec.Index, readIndex, patterns)
	case l.origin.file != "" && len(patterns) == 0:
		return []placed{{name: l.origin.file, sample: l.origin.file, fields: fields{}}}, nil
	}
	found, err := l.placeMatching(patterns)
	if err != nil || len(l.spec.Sigsets) == 0 {
		return found, err
	}
	return l.applySigsets(found)
}

// assemble gathers files into units, and leaves out those that keep rejects by their paths alone.
func (l *layout) assemble(found []placed) error {
	slices.SortStableFunc(found, func(a, b placed) int {
		if a.key != b.key {
			return pattern.Compare(a.key, b.key)
		}
		return cmp.Or(pattern.Compare(a.fields[fieldView], b.fields[fieldView]), pattern.Compare(a.fields[fieldFrame], b.fields[fieldFrame]))
	})
	l.dropped = drops{}
	for len(found) > 0 {
		n := 1
		for n < len(found) && found[n].key == found[0].key {
			n++
		}
		u, err := l.newUnit(found[:n])
		if err != nil {
			return err
		}
		found = found[n:]
		known := fields{fieldSample: u.Name}.with(u.Fields)
		if rule := l.spec.Keep.rejects(known, false); rule != "" && !l.spec.bundles() {
			l.dropped[rule]++
			l.unread = append(l.unread, known)
		} else {
			l.units = append(l.units, u)
		}
	}
	return l.chooseViews()
}

func (l *layout) newUnit(files []placed) (unit, error) {
	shared := func(f placed) fields {
		own := maps.Clone(f.fields)
		delete(own, fieldView)
		delete(own, fieldFrame)
		return own
	}
	u := unit{Name: files[0].sample, Fields: shared(files[0])}
	for i, f := range files {
		view, frame := f.fields[fieldView], f.fields[fieldFrame]
		if i > 0 && view == files[i-1].fields[fieldView] {
			if before := files[i-1]; frame == "" || frame == before.fields[fieldFrame] {
				return u, fmt.Errorf("%s and %s are the same sample, view and frame; remove one, or tell them apart by a field", l.origin.show(before.name), f.name)
			}
			last := &u.Parts[len(u.Parts)-1]
			last.Files = append(last.Files, f.name)
			continue
		}
		if own := shared(f); !maps.EqualFunc(own, u.Fields, strings.EqualFold) {
			return u, fmt.Errorf("%s and %s are one sample, but their fields differ: %v and %v", l.origin.show(files[0].name), f.name, u.Fields, own)
		}
		p := part{View: l.spec.renamed(fieldView, view), Files: []string{f.name}, Framed: frame != "", First: f.first, Last: f.last}
		if extension(f.name) == ".amc" {
			if p.Skeleton = l.skeletonOf(f.name); p.Skeleton == "" {
				return u, fmt.Errorf("%s has no skeleton: an ASF file whose name starts its own must be in its folder or one above", l.origin.show(f.name))
			}
		}
		u.Parts = append(u.Parts, p)
	}
	err := l.findCompanions(&u)
	u.Fields = l.spec.renamedAll(u.Fields)
	return u, err
}

// chooseViews spares the reading of views that keep.views leaves out, where paths name them.
func (l *layout) chooseViews() error {
	chosen := l.spec.Keep.Views
	if len(chosen) == 0 || l.spec.splitsViews() {
		return nil
	}
	views := map[string]bool{}
	for i := range l.units {
		parts := slices.DeleteFunc(slices.Clone(l.units[i].Parts), func(p part) bool {
			views[p.View] = true
			return !chosen.has(p.View)
		})
		if len(parts) > 0 { // Otherwise it stays, to be found lacking like any other.
			l.units[i].Parts = parts
		}
	}
	if len(l.units) == 0 {
		return nil
	}
	return checkViewNames("keep: views", chosen, sortedKeys(views))
}
