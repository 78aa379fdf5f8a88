package datasets

import (
	"context"
	"io"
	"slices"

	"repro/internal/formats/npy"
)

// Export writes the first view and the splits as an NPZ file:
//
//	bases    samples × features × order (vectors, or a graph, as samples × features)
//	labels   indices into classes, whose names it also holds, as it does the samples' names
//	groups   a number for each recording
//	splits   splits × samples: 0 trains, t ≥ 1 is in the t-th test set, and −1 is unused
//
// Samples are whole, not sub-clips. Any PCA is the first split's.
func (d *Dataset) Export(ctx context.Context, w io.Writer, experimentSeed uint64) error {
	splits, err := d.Splits(experimentSeed)
	if err != nil {
		return err
	}
	pca, err := d.fitPCA(ctx, splits[0])
	if err != nil {
		return err
	}
	form := offered[d.spec.holds()][0]
	set, err := d.set(ctx, batch{form: form, samples: d.all, pca: pca})
	if err != nil {
		return err
	}
	size := d.Shape(form)[0]
	name, shape := "bases", []int{d.Len(), size.Rows, size.Cols}
	if form != FormSubspace {
		name, shape = map[Form]string{FormVector: "vectors", FormGraph: "graph"}[form], shape[:2]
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
		name: npy.FloatBlocks(shape, rows), "labels": npy.Ints(shape[:1], d.labels), "groups": npy.Ints(shape[:1], d.groups),
		"splits":  npy.Ints([]int{len(splits), d.Len()}, d.roles(splits)),
		"classes": npy.Strings(d.classes), "names": npy.Strings(d.Names()),
	}
	archive := npy.NewArchive(w)
	for _, name := range sortedKeys(arrays) {
		if err := archive.Add(name, arrays[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (d *Dataset) roles(splits []Split) []int {
	roles := slices.Repeat([]int{-1}, len(splits)*d.Len())
	for s, split := range splits {
		for role, set := range append([]TestSet{{Samples: split.Train}}, split.Tests...) {
			for _, i := range set.Samples {
				roles[s*d.Len()+i] = role
			}
		}
	}
	return roles
}
