package datasets

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/decode"
	"repro/datasets/internal/forms"
	"repro/datasets/internal/store"
	"repro/datasets/spec"
	"repro/internal/seed"
	"repro/samples"
)

// Prepare returns a split's samples in a form. Steps and principal components are fitted on the training
// samples alone (in clustering, on those to cluster), and only training samples are cut into sub-clips.
func (d *Dataset) Prepare(ctx context.Context, split Split, form samples.Form) (*Prepared, error) {
	if err := cmp.Or(d.Offers(form), d.Check(form)); err != nil {
		return nil, err
	}
	p := d.reopen(ctx)
	defer p.close()
	learned, err := d.learn(ctx, p, split)
	if err != nil {
		return nil, err
	}
	prepared := &Prepared{Classes: len(d.population.Classes)}
	if len(split.Train) > 0 {
		if prepared.Train, err = d.shuffledSet(ctx, p, batch{form, split.Train, d.keys.Clips.Resolved(), learned}); err != nil {
			return nil, err
		}
	}
	for _, test := range split.Tests {
		set, err := d.shuffledSet(ctx, p, batch{form, test.Samples, spec.Clips{}, learned})
		if err != nil {
			return nil, err
		}
		set.Name = test.Name
		prepared.Tests = append(prepared.Tests, set)
	}
	switch d.keys.Task() {
	case spec.Verification:
		prepared.Classes = renumber(prepared.Train.Labels)
	case spec.Clustering:
		prepared.Classes = d.population.CountClasses(split.Fitted())
	}
	return prepared, nil
}

// renumber replaces labels with their ranks, and returns how many there are.
func renumber(labels []int) int {
	present := slices.Compact(slices.Sorted(slices.Values(labels)))
	for i, label := range labels {
		labels[i], _ = slices.BinarySearch(present, label)
	}
	return len(present)
}

// batch is a request for matrices. They are listed by sample, then sub-clip, then view.
type batch struct {
	form    samples.Form
	samples []int
	clips   spec.Clips
	lessons lessons
}

func (d *Dataset) key(b batch) string {
	return store.Digest(d.hash, b.form, b.samples, b.clips, b.lessons.key)
}

// item is a sample or one of its sub-clips, with a matrix for each view.
type item struct {
	sample int
	views  []*mat.Dense
}

// items picks a batch from the pool of all samples, which every split shares. There is no pool if the
// matrices depend on the split, or if it would hold sub-clips that no split trains on.
func (d *Dataset) items(ctx context.Context, p *pipeline, b batch) ([]item, error) {
	pool := b
	pooled := b.lessons.key == "" && (b.clips.Count == 0 || b.form == samples.Subspace && d.Resampled() && d.keys.Splits() != 1)
	if pooled {
		pool.samples = d.population.All()
	}
	matrices, err := d.matrices(ctx, p, pool)
	if err != nil {
		return nil, err
	}
	clips, views := max(1, b.clips.Count), len(d.table.Views)
	items := make([]item, 0, len(b.samples)*clips)
	for place, i := range b.samples {
		if pooled {
			place = i
		}
		for clip := range clips {
			items = append(items, item{i, matrices[(place*clips+clip)*views:][:views]})
		}
	}
	return items, nil
}

// shuffledSet returns a batch in an order that says nothing about the labels.
func (d *Dataset) shuffledSet(ctx context.Context, p *pipeline, b batch) (Set, error) {
	items, err := d.items(ctx, p, b)
	if err != nil {
		return Set{}, err
	}
	order, err := store.Remember(ctx, d.cache, "order/"+store.Digest(b.samples, b.clips.Count), func() ([]int, int64, error) {
		return b.randomOrder(), 8 * int64(len(items)), nil
	})
	if err != nil {
		return Set{}, err
	}
	shuffled := make([]item, len(items))
	for i, place := range order {
		shuffled[i] = items[place]
	}
	return d.set(b, shuffled), nil
}

// randomOrder sorts the places of a batch's items by a rank that depends on nothing but the sample and the sub-clip.
// So trials and repeats that use the same samples get them in the same order, and can share their stages.
func (b batch) randomOrder() []int {
	var places []int
	var ranks []uint64
	for _, i := range b.samples {
		for clip := range max(1, b.clips.Count) {
			places, ranks = append(places, len(places)), append(ranks, seed.Derive(0, "order", i, clip))
		}
	}
	slices.SortStableFunc(places, func(p, q int) int { return cmp.Compare(ranks[p], ranks[q]) })
	return places
}

func (d *Dataset) set(b batch, items []item) Set {
	set := Set{Samples: samples.Samples{Form: b.form}}
	for _, it := range items {
		set.Indices, set.Labels = append(set.Indices, it.sample), append(set.Labels, d.population.Labels[it.sample])
	}
	key := d.key(b)
	for v, info := range d.table.Views {
		view := samples.View{Name: info.Name, Key: fmt.Sprintf("%s/%d", key, v), Items: make([]*mat.Dense, len(items)), Width: info.Width}
		for i, it := range items {
			if view.Items[i] = it.views[v]; b.form == samples.Graph {
				view.Items[i] = d.affinities(it.views[v], set.Indices)
			}
		}
		set.Views = append(set.Views, view)
	}
	return set
}

// affinities picks, from one sample's column of a graph, its edges to the given samples, in their order.
func (d *Dataset) affinities(column *mat.Dense, to []int) *mat.Dense {
	all, picked := column.RawMatrix().Data, make([]float64, len(to))
	for j, other := range to {
		picked[j] = all[d.table.Samples[other].Index]
	}
	return mat.NewDense(len(to), 1, picked)
}

// matrices computes a batch once in a run. Subspaces are slow to make and small, so they are also kept between runs.
func (d *Dataset) matrices(ctx context.Context, p *pipeline, b batch) ([]*mat.Dense, error) {
	key, place := d.key(b), store.Memory
	if b.form == samples.Subspace {
		place |= store.Disk
		if b.clips.Count == 0 && b.lessons.key == "" {
			key = d.basesKey(d.table)
		}
	}
	return d.cache.Matrices(ctx, key, place, func() ([]*mat.Dense, error) {
		each := max(1, b.clips.Count) * len(d.table.Views)
		matrices := make([]*mat.Dense, len(b.samples)*each)
		return matrices, d.scan(ctx, p, b.samples, b.lessons, func(place int, views []*mat.Dense) error {
			return d.convert(b, views, matrices[place*each:(place+1)*each])
		})
	})
}

// convert fills out with the matrices of one sample.
func (d *Dataset) convert(b batch, views, out []*mat.Dense) error {
	for v, data := range views {
		if b.lessons.key != "" { // The survey checked all that does not depend on a split.
			if err := d.preparer.Check(data); err != nil {
				return fmt.Errorf("after the steps that learn, %w", err)
			}
		}
		order, frames := d.table.Views[v].Order, data.RawMatrix().Rows
		for clip := range max(1, b.clips.Count) {
			first, end := b.clips.Window(clip, frames, d.keys.LeastFrames(order))
			m, err := d.preparer.Convert(decode.FrameRange(data, first, end), b.form, order)
			if forms.IsRankError(err) { // A window in which too little moves gives way to the whole sequence.
				m, err = d.preparer.Convert(data, b.form, order)
			}
			switch {
			case forms.IsRankError(err) && d.keys.PCA > 0:
				return fmt.Errorf("after pca, %w; raise pca, or lower subspace.order", err)
			case forms.IsRankError(err):
				return fmt.Errorf("after the steps that learn, %w; lower subspace.order", err)
			case err != nil:
				return err
			}
			out[clip*len(views)+v] = m
		}
	}
	if b.clips.Count > 1 && b.form != samples.Frames { // Windows of frames share their sequence's memory already.
		pack(out)
	}
	return nil
}

// pack moves matrices into one block. Go rounds the size of each small one up, by as much as an eighth.
func pack(matrices []*mat.Dense) {
	size := 0
	for _, m := range matrices {
		size += len(m.RawMatrix().Data)
	}
	block := make([]float64, size)
	for i, m := range matrices {
		rows, cols := m.Dims()
		matrices[i], block = mat.NewDense(rows, cols, block[:rows*cols:rows*cols]), block[rows*cols:]
		matrices[i].Copy(m)
	}
}
