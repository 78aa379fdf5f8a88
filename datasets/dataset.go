package datasets

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/mat"
)

// Dataset is data that has been read and checked. It is safe for concurrent use.
type Dataset struct {
	spec        Spec
	origin      origin
	fingerprint string
	cache       cache
	table       *table

	classes []string
	// all lists every sample's index; labels and groups number each one's class and recording.
	all, labels, groups []int
	hash                string
	// bases holds the subspaces if there is no cache to find them in.
	bases []*mat.Dense
}

// Hash covers the content of every file read, and each option that affects the samples.
// It does not depend on the protocol, or on where and how the files are packed.
func (d *Dataset) Hash() string { return d.hash }

// Len returns the number of samples.
func (d *Dataset) Len() int { return len(d.table.Samples) }

// Dropped returns the number of samples that keep left out.
func (d *Dataset) Dropped() int { return d.table.Dropped.total() }

// Classes returns the labels, in natural order.
func (d *Dataset) Classes() []string { return slices.Clone(d.classes) }

// Names returns each sample's name: its path, with * for the view and the frame.
func (d *Dataset) Names() []string {
	names := make([]string, d.Len())
	for i, s := range d.table.Samples {
		names[i] = s.Name
	}
	return names
}

// Synthetic reports whether the data was generated.
func (d *Dataset) Synthetic() bool { return d.spec.Generate != nil }

// Notes returns facts that should travel with the scores.
func (d *Dataset) Notes() []string {
	notes := slices.Clone(d.table.Notes)
	if d.Dropped() > 0 {
		notes = append(notes, fmt.Sprintf("keep dropped %s (%v)", count(d.Dropped(), "sample"), d.table.Dropped))
	}
	if lone := d.loneClasses(); len(lone) > 0 && 2*len(lone) < len(d.classes) {
		notes = append(notes, "these labels have one sample each, and may be mistyped: "+list(lone))
	}
	entry, _ := findEntry(d.spec.Use)
	if d.presplit() {
		note := "no recording has both sub-clips and a whole sequence, so the files are one fixed split: sub-clips train, and whole sequences test"
		if d.NotComparable() == "" {
			note += "; it is taken to be one of the paper's splits"
		}
		notes = append(notes, note)
	}
	if sum := entry.Spec.Download.SHA256; sum != "" && d.origin.archive != "" && len(d.spec.lists()) == 0 && sum != d.fingerprint {
		notes = append(notes, "the archive's SHA-256 is not the one that the catalogue records")
	}
	if entry.Note != "" {
		notes = append(notes, entry.Note)
	}
	return notes
}

// loneClasses returns, quoted, the classes that have a single sample.
func (d *Dataset) loneClasses() (lone []string) {
	sizes := make([]int, len(d.classes))
	for _, label := range d.labels {
		sizes[label]++
	}
	for label, size := range sizes {
		if size == 1 {
			lone = append(lone, strconv.Quote(d.classes[label]))
		}
	}
	return lone
}

// maxPoolBytes bounds the matrices of one form, which are all in memory at once.
const maxPoolBytes = 16 << 30

// Offers returns nil if the samples can take a form, and otherwise the reason why not.
func (d *Dataset) Offers(form Form) error {
	if err := d.spec.errNotOffered(form); err != nil {
		return err
	}
	var bytes float64
	for _, shape := range d.Shape(form) {
		bytes += 8 * float64(shape.Rows) * float64(shape.Cols) * float64(d.Len())
	}
	if clips := float64(d.spec.Clips.Count); clips > 0 {
		bytes *= 1 + clips/2 // About half the samples train.
	}
	if bytes > maxPoolBytes {
		return fmt.Errorf("a %s for each sample would take %s, and the limit is %s; use fewer features, by image.size or pca",
			form, humanize.IBytes(uint64(bytes)), humanize.IBytes(maxPoolBytes))
	}
	return nil
}

// Shape returns the size of each view's matrices in a form that the dataset offers.
func (d *Dataset) Shape(form Form) []ViewShape {
	shapes := make([]ViewShape, len(d.table.Views))
	for i, v := range d.table.Views {
		rows, cols := d.spec.size(v, form), 1
		switch form {
		case FormSubspace:
			cols = v.Order
		case FormCovariance, FormMoment:
			cols = rows
		case FormGraph:
			rows = d.Len()
		}
		shapes[i] = ViewShape{v.Name, rows, cols}
	}
	return shapes
}

// TrainSize returns the number of items that train in a split, after sub-clips are cut.
func (d *Dataset) TrainSize(split Split) int { return len(split.Train) * max(1, d.spec.Clips.Count) }
