package datasets

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"repro/datasets/internal/pattern"
	"repro/datasets/internal/store"
	"repro/datasets/spec"
	"repro/datasets/splits"
	"repro/internal/words"
)

// index numbers the classes and the recordings, and hashes the dataset.
func (d *Dataset) index() error {
	d.population = &splits.Population{Protocol: d.keys.Protocol}
	names := map[string]bool{spec.FieldLabel: true}
	for _, s := range d.table.Samples {
		if s.Fields[spec.FieldLabel] == "" {
			return fmt.Errorf("%s has no label; put {label} in files, or a column named label in the manifest", s.Name)
		}
		d.population.Names, d.population.Fields = append(d.population.Names, s.Name), append(d.population.Fields, s.Fields)
		for field := range s.Fields {
			names[field] = true
		}
	}
	if d.keys.Manifest != "" {
		if err := d.keys.CheckFieldsAmong(words.Keys(names)); err != nil {
			return err
		}
	}
	for _, field := range slices.Concat([]string{spec.FieldLabel, spec.FieldGroup, d.keys.Protocol.By}, d.keys.Group) {
		if err := spec.CheckSpelling(field, d.population.Values(field)); err != nil {
			return err
		}
	}
	classes := map[string]int{}
	for _, label := range d.population.Values(spec.FieldLabel) {
		classes[label] = 0
	}
	d.population.Classes = slices.SortedFunc(maps.Keys(classes), pattern.Compare)
	if len(d.population.Classes) < 2 {
		return fmt.Errorf("all %s have the label %q, and at least two classes are needed; check which part of the path {label} takes", words.Count(d.Len(), "sample"), d.population.Classes[0])
	}
	for i, class := range d.population.Classes {
		classes[class] = i
	}
	for _, s := range d.table.Samples {
		d.population.Labels = append(d.population.Labels, classes[s.Fields[spec.FieldLabel]])
	}
	first := map[uint64]int{}
	for i, s := range slices.Backward(d.table.Samples) {
		first[s.Content] = i
	}
	for i, s := range d.table.Samples {
		if d.keys.Content() != spec.HoldsGraph { // Samples may well have the same neighbours.
			i = first[s.Content]
		}
		d.population.Originals = append(d.population.Originals, i)
	}
	if err := d.population.NumberRecordings(d.keys.Group, d.sourceOf); err != nil {
		return err
	}
	d.hash = d.contentHash()
	return nil
}

// sourceOf is the same for the samples that were cut from one file's frames by a list, and differs for all others.
func (d *Dataset) sourceOf(sample int) string {
	s := d.table.Samples[sample]
	file := d.table.Units[s.Unit].Parts[0].Files[0]
	if d.keys.Truth != "" {
		return file
	}
	return fmt.Sprint(file, "#", s.Index)
}

func (d *Dataset) contentHash() string {
	var digests []string
	for _, u := range d.table.Units {
		digests = append(digests, u.Digest)
	}
	var places [][2]int
	var fromProgram []uint64 // Not all that a step's program reads is known beforehand, so its results count.
	for _, s := range d.table.Samples {
		if d.preparer.chain.Program != nil {
			fromProgram = append(fromProgram, s.Content)
		}
		places = append(places, [2]int{s.Unit, s.Index})
	}
	columns, _ := d.keys.ColumnViews()
	parts := []any{digests, places, d.population.Classes, d.population.Labels, d.population.Groups, d.table.Views, d.keys.Variable, d.keys.AxisKinds(), columns, d.keys.Treatment()}
	// Baselines hold this hash, so what few datasets have joins it only where they have it.
	k, t := d.keys, d.table
	for i, rare := range []any{d.preparer.chain.Key, t.FFmpeg, k.Format, k.Columns, k.RowsPerFrame, k.FrameNumbers, k.Cut, t.Padding, t.Realigned, t.LeftOut, k.Sparse, fromProgram} {
		if !reflect.ValueOf(rare).IsZero() {
			parts = append(parts, i, rare)
		}
	}
	return store.Digest(parts...)
}
