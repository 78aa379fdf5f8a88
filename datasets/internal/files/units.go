package files

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"repro/datasets/internal/pattern"
	"repro/datasets/internal/tree"
	"repro/datasets/spec"
	"repro/internal/words"
)

// Unit is the set of files that is decoded together. It is one sample, unless its arrays
// have a sample axis or a truth file cuts it up.
type Unit struct {
	Name   string
	Fields spec.Fields
	Parts  []Part
	// Companions are the files that label the unit, by the field that they set.
	Companions map[string]string
	// Digest covers the content of all these files, once they have been read.
	Digest string
}

// Part is one view of a unit.
type Part struct {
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
	fields      spec.Fields
	first, last int
}

// Inventory is what can be known without decoding a sample.
type Inventory struct {
	Units   []Unit
	Dropped spec.Drops
	// Unread has the fields of the units that keep dropped.
	Unread []spec.Fields
	Notes  []string
}

// lister works out which files make each sample, reading none but the lists.
type lister struct {
	keys    spec.Spec
	folders Folders
	origin  Origin
	files   tree.Tree
	Inventory
	// skeletons lists the ASF files of each folder that was searched.
	skeletons map[string][]string
}

func (l *lister) notef(format string, args ...any) {
	l.Notes = append(l.Notes, fmt.Sprintf(format, args...))
}

func (l *lister) build() error {
	found, err := l.place()
	if err != nil {
		return err
	}
	return l.assemble(found)
}

func (l *lister) place() ([]placed, error) {
	patterns, err := spec.ParsePatterns(l.keys.Patterns())
	switch {
	case err != nil:
		return nil, err
	case l.keys.Manifest != "":
		return l.placeListed("manifest", l.keys.Manifest, readManifest, patterns)
	case l.keys.Index != "":
		return l.placeListed("index", l.keys.Index, readIndex, patterns)
	}
	found := []placed{{name: l.origin.file, sample: l.origin.file, fields: spec.Fields{}}}
	if l.origin.file == "" || len(patterns) > 0 {
		found, err = l.placeMatching(patterns)
	}
	switch {
	case err == nil && len(l.keys.Sigsets) > 0:
		return l.applySigsets(found)
	case err == nil && l.keys.Ranges != "":
		return l.applyRanges(found)
	}
	return found, err
}

// assemble gathers files into units, and leaves out those that keep rejects by their paths alone.
func (l *lister) assemble(found []placed) error {
	slices.SortStableFunc(found, func(a, b placed) int {
		if a.key != b.key {
			return pattern.Compare(a.key, b.key)
		}
		return cmp.Or(pattern.Compare(a.fields[spec.FieldView], b.fields[spec.FieldView]), pattern.Compare(a.fields[spec.FieldFrame], b.fields[spec.FieldFrame]))
	})
	l.Dropped = spec.Drops{}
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
		known := spec.Fields{spec.FieldSample: u.Name}.With(u.Fields)
		if rule := l.keys.Keep.Rejects(known, false); rule != "" && !l.keys.HoldsMany() {
			l.Dropped[rule]++
			l.Unread = append(l.Unread, known)
		} else {
			l.Units = append(l.Units, u)
		}
	}
	return l.chooseViews()
}

func (l *lister) newUnit(files []placed) (Unit, error) {
	shared := func(f placed) spec.Fields {
		own := maps.Clone(f.fields)
		delete(own, spec.FieldView)
		delete(own, spec.FieldFrame)
		return own
	}
	u := Unit{Name: files[0].sample, Fields: shared(files[0])}
	for i, f := range files {
		view, frame := f.fields[spec.FieldView], f.fields[spec.FieldFrame]
		if i > 0 && view == files[i-1].fields[spec.FieldView] {
			if before := files[i-1]; frame == "" || frame == before.fields[spec.FieldFrame] {
				return u, fmt.Errorf("%s and %s are the same sample, view and frame; remove one, or tell them apart by a field", l.origin.Show(before.name), f.name)
			}
			last := &u.Parts[len(u.Parts)-1]
			last.Files = append(last.Files, f.name)
			continue
		}
		if own := shared(f); !maps.EqualFunc(own, u.Fields, strings.EqualFold) {
			return u, fmt.Errorf("%s and %s are one sample, but their fields differ: %v and %v", l.origin.Show(files[0].name), f.name, u.Fields, own)
		}
		p := Part{View: l.keys.Renamed(spec.FieldView, view), Files: []string{f.name}, Framed: frame != "", First: f.first, Last: f.last}
		if l.keys.Extension(f.name) == ".amc" {
			if p.Skeleton = l.skeletonOf(f.name); p.Skeleton == "" {
				return u, fmt.Errorf("%s has no skeleton: an ASF file whose name starts its own must be in its folder or one above", l.origin.Show(f.name))
			}
		}
		u.Parts = append(u.Parts, p)
	}
	err := l.findCompanions(&u)
	u.Fields = l.keys.RenamedAll(u.Fields)
	return u, err
}

// chooseViews spares the reading of views that keep.views leaves out, where paths name them.
func (l *lister) chooseViews() error {
	chosen := l.keys.Keep.Views
	if len(chosen) == 0 || l.keys.SplitsViews() {
		return nil
	}
	views := map[string]bool{}
	for i := range l.Units {
		parts := slices.DeleteFunc(slices.Clone(l.Units[i].Parts), func(p Part) bool {
			views[p.View] = true
			return !chosen.Has(p.View)
		})
		if len(parts) > 0 { // Otherwise it stays, to be found lacking like any other.
			l.Units[i].Parts = parts
		}
	}
	if len(l.Units) == 0 {
		return nil
	}
	return spec.CheckViewNames("keep: views", chosen, words.Keys(views))
}
