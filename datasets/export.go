package datasets

import (
	"context"
	"io"
	"slices"

	"repro/datasets/splits"
	"repro/internal/formats/npy"
	"repro/internal/words"
	"repro/samples"
)

// Export writes the first view and the splits as an NPZ file:
//
//	bases    samples × features × order (vectors, or a graph, as samples × features)
//	labels   indices into classes, whose names it also holds, as it does the samples' names
//	groups   a number for each recording
//	splits   splits × samples: 0 trains, t ≥ 1 is in the t-th test set, and −1 is unused
//
// Samples are whole, not sub-clips. Steps and PCA are fitted on the first split.
func (d *Dataset) Export(ctx context.Context, w io.Writer, experimentSeed uint64) error {
	drawn, err := d.Splits(experimentSeed)
	if err != nil {
		return err
	}
	p := d.reopen(ctx)
	defer p.close()
	learned, err := d.learn(ctx, p, drawn[0])
	if err != nil {
		return err
	}
	form := d.keys.Forms()[0]
	if err := d.Check(form); err != nil {
		return err
	}
	whole := batch{form: form, samples: d.population.All(), lessons: learned}
	items, err := d.items(ctx, p, whole)
	if err != nil {
		return err
	}
	set := d.set(whole, items)
	size := d.Shape(form)[0]
	name, shape := "bases", []int{d.Len(), size.Rows, size.Cols}
	if form != samples.Subspace {
		name, shape = map[samples.Form]string{samples.Vector: "vectors", samples.Graph: "graph"}[form], shape[:2]
	}
	rows := func(yield func([]float64) bool) {
		for _, item := range set.Views[0].Items {
			for i := range size.Rows {
				if !yield(item.RawRowView(i)) {
					return
				}
			}
		}
	}
	arrays := map[string]npy.Data{
		name: npy.FloatBlocks(shape, rows), "labels": npy.Ints(shape[:1], d.population.Labels), "groups": npy.Ints(shape[:1], d.population.Groups),
		"splits":  npy.Ints([]int{len(drawn), d.Len()}, d.roles(drawn)),
		"classes": npy.Strings(d.population.Classes), "names": npy.Strings(d.Names()),
	}
	archive := npy.NewArchive(w)
	for _, name := range words.Keys(arrays) {
		if err := archive.Add(name, arrays[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (d *Dataset) roles(drawn []Split) []int {
	roles := slices.Repeat([]int{-1}, len(drawn)*d.Len())
	for s, split := range drawn {
		for role, set := range append([]splits.TestSet{{Samples: split.Train}}, split.Tests...) {
			for _, i := range set.Samples {
				roles[s*d.Len()+i] = role
			}
		}
	}
	return roles
}
