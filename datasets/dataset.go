package datasets

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"repro/datasets/catalogue"
	"repro/datasets/internal/files"
	"repro/datasets/internal/store"
	"repro/datasets/internal/survey"
	"repro/datasets/splits"
	"repro/internal/words"
	"repro/samples"
)

// Dataset is data that has been read and checked. It is safe for concurrent use.
type Dataset struct {
	keys   Spec
	env    Env
	origin files.Origin
	cache  *store.Store
	// fingerprint identifies the files. tableKey also covers the keys, and names the table in the cache.
	fingerprint, tableKey string

	preparer   preparer
	table      *survey.Table
	population *splits.Population
	hash       string
}

// Hash covers the content of every file read, and each option that affects the samples.
// It does not depend on the protocol, or on where and how the files are packed.
func (d *Dataset) Hash() string { return d.hash }

// Len returns the number of samples.
func (d *Dataset) Len() int { return len(d.table.Samples) }

// Dropped returns the number of samples that keep left out.
func (d *Dataset) Dropped() int { return d.table.Dropped.Total() }

// Classes returns the labels, in natural order.
func (d *Dataset) Classes() []string { return slices.Clone(d.population.Classes) }

// Names returns each sample's name: its path, with * for the view and the frame.
func (d *Dataset) Names() []string { return slices.Clone(d.population.Names) }

// Labels returns each sample's index into [Dataset.Classes].
func (d *Dataset) Labels() []int { return slices.Clone(d.population.Labels) }

// Groups returns the number of each sample's recording.
func (d *Dataset) Groups() []int { return slices.Clone(d.population.Groups) }

// Fields returns what is known of a sample, such as its subject. That includes its label and its name.
func (d *Dataset) Fields(sample int) map[string]string {
	return maps.Clone(d.population.Fields[sample])
}

// Units numbers, for each sample, the block that the protocol keeps whole: its value of by,
// in verification its subject, and otherwise its recording.
func (d *Dataset) Units() []int { return d.population.Units() }

// Drawn reports whether another seed could give other splits.
func (d *Dataset) Drawn() bool { return d.keys.Protocol.Draws() }

// Synthetic reports whether the data was generated.
func (d *Dataset) Synthetic() bool { return d.keys.Generate != nil }

// Notes returns facts that should travel with the scores.
func (d *Dataset) Notes() []string {
	notes := slices.Clone(d.table.Notes)
	if d.Dropped() > 0 {
		notes = append(notes, fmt.Sprintf("keep dropped %s (%v)", words.Count(d.Dropped(), "sample"), d.table.Dropped))
	}
	if lone := d.loneClasses(); len(lone) > 0 && 2*len(lone) < len(d.population.Classes) {
		notes = append(notes, "these labels have one sample each, and may be mistyped: "+words.List(lone))
	}
	if copies := d.population.Copies(); copies != "" {
		notes = append(notes, copies)
	}
	entry, _ := catalogue.Find(d.keys.Use)
	if d.population.Presplit() {
		note := "no recording has both sub-clips and a whole sequence, so the files are one fixed split: sub-clips train, and whole sequences test"
		if d.NotComparable() == "" {
			note += "; it is taken to be one of the paper's splits"
		}
		notes = append(notes, note)
	}
	if sum := entry.Spec.Download.SHA256; sum != "" && d.origin.Packed() && len(d.keys.Lists()) == 0 && sum != d.fingerprint {
		notes = append(notes, "the archive's SHA-256 is not the one that the catalogue records")
	}
	if entry.Note != "" {
		notes = append(notes, entry.Note)
	}
	return notes
}

// loneClasses returns, quoted, the classes that have a single sample.
func (d *Dataset) loneClasses() (lone []string) {
	sizes := make([]int, len(d.population.Classes))
	for _, label := range d.population.Labels {
		sizes[label]++
	}
	for label, size := range sizes {
		if size == 1 {
			lone = append(lone, strconv.Quote(d.population.Classes[label]))
		}
	}
	return lone
}

// maxPoolBytes bounds the matrices of one form, which are all in memory at once.
const maxPoolBytes = 16 << 30

// Offers returns nil if the samples can take a form, and otherwise the reason why not.
func (d *Dataset) Offers(form samples.Form) error {
	if err := d.keys.CheckForm(form); err != nil {
		return err
	}
	var bytes float64
	for v, shape := range d.Shape(form) {
		if form == samples.Frames {
			shape.Rows = d.table.Views[v].Frames / d.Len()
		}
		bytes += 8 * float64(shape.Rows) * float64(shape.Cols) * float64(d.Len())
	}
	if clips := float64(d.keys.Clips.Count); clips > 0 {
		bytes *= 1 + clips/2 // About half the samples train.
	}
	if bytes > maxPoolBytes {
		return fmt.Errorf("a %s for each sample would take %s, and the limit is %s; use fewer features, by image.size or pca",
			form, humanize.IBytes(uint64(bytes)), humanize.IBytes(maxPoolBytes))
	}
	return nil
}

// Check reports samples that stand in the way of a form, such as one whose rank is below the subspace
// order. Unlike a form that is not offered, that is a fault in the data or in its keys, for the user to mend.
func (d *Dataset) Check(form samples.Form) error {
	if form == samples.Subspace {
		return d.table.CheckSubspaces()
	}
	return nil
}

// Shape returns the size of each view's matrices in a form that the dataset offers.
func (d *Dataset) Shape(form samples.Form) []samples.ViewShape {
	shapes := make([]samples.ViewShape, len(d.table.Views))
	for i, v := range d.table.Views {
		rows, cols := d.keys.Rows(v.Features, form), 1
		switch form {
		case samples.Subspace:
			cols = v.Order
		case samples.Covariance, samples.Moment:
			cols = rows
		case samples.Graph:
			rows = d.Len()
		case samples.Frames:
			rows, cols = v.Longest, rows
		}
		shapes[i] = samples.ViewShape{Name: v.Name, Rows: rows, Cols: cols, Width: v.Width}
	}
	return shapes
}

// TrainSize returns the number of items that train in a split, after sub-clips are cut.
func (d *Dataset) TrainSize(split Split) int { return len(split.Train) * max(1, d.keys.Clips.Count) }

// Splits applies the protocol. A split depends on the seed and its repeat alone,
// so raising repeats keeps the earlier ones.
func (d *Dataset) Splits(experimentSeed uint64) ([]Split, error) {
	return d.population.Splits(experimentSeed)
}

// Resampled reports whether the splits differ in their samples, and not only in their seeds.
func (d *Dataset) Resampled() bool {
	return d.population.Resampled()
}

// HeldOutBy returns the fields whose values [Dataset.Validation] holds out whole, or nil for recordings.
func (d *Dataset) HeldOutBy(split Split) []string { return d.population.HeldOutBy(split) }

// Validation returns a split on which to choose options without test labels. It tests on the protocol's named
// validation set, or else on about the given share of the training samples, held out by the same unit as the test set.
func (d *Dataset) Validation(split Split, share float64, validationSeed uint64) (Split, error) {
	return d.population.Validation(split, share, validationSeed)
}
