package datasets

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/memo"
	"repro/internal/parallel"
)

// Prepare returns a split's samples in a form. Principal components are fitted on the training
// samples alone (in clustering, on those to cluster), and only training samples are cut into sub-clips.
func (d *Dataset) Prepare(ctx context.Context, split Split, form Form) (*Prepared, error) {
	if err := d.Offers(form); err != nil {
		return nil, err
	}
	pca, err := d.fitPCA(ctx, split)
	if err != nil {
		return nil, err
	}
	prepared := &Prepared{Classes: len(d.classes)}
	if len(split.Train) > 0 {
		if prepared.Train, err = d.set(ctx, batch{form, split.Train, d.spec.Clips.resolved(), pca}); err != nil {
			return nil, err
		}
	}
	for _, test := range split.Tests {
		set, err := d.set(ctx, batch{form, test.Samples, Clips{}, pca})
		if err != nil {
			return nil, err
		}
		set.Name = test.Name
		prepared.Tests = append(prepared.Tests, set)
	}
	switch d.spec.Task() {
	case verification:
		prepared.Classes = renumber(prepared.Train.Labels)
	case clustering:
		prepared.Classes = d.countClasses(split.fitted())
	}
	return prepared, nil
}

// fitted returns the samples that a model is fitted on.
func (s Split) fitted() []int {
	if len(s.Train) == 0 && len(s.Tests) > 0 {
		return s.Tests[0].Samples
	}
	return s.Train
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
	form    Form
	samples []int
	clips   Clips
	pca     *fittedPCA
}

func (d *Dataset) key(b batch) string {
	var pca string
	if b.pca != nil {
		pca = b.pca.key
	}
	return digest(d.hash, b.form, b.samples, b.clips, pca)
}

// set picks a batch from the pool of all samples, which every split shares. There is no pool
// if the matrices depend on the split, or if it would hold the large matrices of unused sub-clips.
func (d *Dataset) set(ctx context.Context, b batch) (Set, error) {
	pool := b
	pooled := b.pca == nil && (b.clips.Count == 0 || b.form == FormSubspace)
	if pooled {
		pool.samples = d.all
	}
	matrices, err := d.matrices(ctx, pool)
	if err != nil {
		return Set{}, err
	}
	key, clips := d.key(b), max(1, b.clips.Count)
	set := Set{Views: make([]View, len(d.table.Views))}
	for v, info := range d.table.Views {
		set.Views[v] = View{Name: info.Name, Key: fmt.Sprintf("%s/%d", key, v)}
	}
	for place, i := range b.samples {
		if pooled {
			place = i
		}
		for item := place * clips; item < (place+1)*clips; item++ {
			set.Labels = append(set.Labels, d.labels[i])
			for v := range set.Views {
				set.Views[v].Items = append(set.Views[v].Items, matrices[item*len(d.table.Views)+v])
			}
		}
	}
	if b.form == FormGraph && len(b.samples) < d.table.Views[0].Features {
		d.restrictGraphs(set, b.samples)
	}
	return set, nil
}

// restrictGraphs keeps the affinities among the given samples.
func (d *Dataset) restrictGraphs(set Set, samples []int) {
	for _, v := range set.Views {
		for i, full := range v.Items {
			v.Items[i] = mat.NewDense(len(samples), 1, nil)
			for j, other := range samples {
				v.Items[i].Set(j, 0, full.At(d.table.Samples[other].Index, 0))
			}
		}
	}
}

func (d *Dataset) matrices(ctx context.Context, b batch) ([]*mat.Dense, error) {
	if d.bases != nil && b.form == FormSubspace && b.clips.Count == 0 {
		return d.bases, nil
	}
	return d.shared(ctx, d.key(b), b.form == FormSubspace, func() ([]*mat.Dense, error) {
		each := max(1, b.clips.Count) * len(d.table.Views)
		matrices := make([]*mat.Dense, len(b.samples)*each)
		return matrices, d.scan(ctx, b.samples, func(place int, views []*mat.Dense) error {
			return d.convert(b, views, matrices[place*each:(place+1)*each])
		})
	})
}

// adopt takes over the subspaces that Open made while it checked the samples.
func (d *Dataset) adopt(ctx context.Context, bases []*mat.Dense) error {
	if d.cache.dir == "" {
		d.bases = bases
	}
	_, err := d.shared(ctx, d.key(batch{form: FormSubspace, samples: d.all}), true, func() ([]*mat.Dense, error) { return bases, nil })
	return err
}

// shared computes matrices once in a run, and if they are worth caching, once for all runs.
func (d *Dataset) shared(ctx context.Context, key string, cached bool, compute func() ([]*mat.Dense, error)) ([]*mat.Dense, error) {
	disk := d.cache
	if !cached {
		disk = cache{}
	}
	return memo.Do(ctx, "datasets/matrices/"+key, func() (matrices []*mat.Dense, bytes int64, err error) {
		matrices, ok := disk.loadMatrices(key)
		if !ok {
			if matrices, err = compute(); err != nil {
				return nil, 0, err
			}
			_ = disk.storeMatrices(key, matrices) // A cache that cannot be written costs only time, and Open notes it.
		}
		for _, m := range matrices {
			bytes += linalg.Bytes(m)
		}
		return matrices, bytes, nil
	})
}

// convert fills out with the matrices of one sample.
func (d *Dataset) convert(b batch, views, out []*mat.Dense) error {
	c := d.spec.converter()
	for v, data := range views {
		if b.pca != nil {
			data = b.pca.views[v].apply(data)
		}
		order, frames := d.table.Views[v].Order, data.RawMatrix().Rows
		for clip := range max(1, b.clips.Count) {
			first, end := b.clips.window(clip, frames, d.spec.leastFrames(order))
			m, err := c.convert(frameRange(data, first, end), b.form, order)
			if isRankError(err) { // A window in which too little moves gives way to the whole sequence.
				m, err = c.convert(data, b.form, order)
			}
			if isRankError(err) {
				return fmt.Errorf("after pca, %w; raise pca, or lower subspace.order", err)
			}
			if err != nil {
				return err
			}
			out[clip*len(views)+v] = m
		}
	}
	return nil
}

// scan reads the given samples again, in parallel, and passes each one's place in the list and its views.
func (d *Dataset) scan(ctx context.Context, samples []int, visit func(place int, views []*mat.Dense) error) error {
	source := d.newSource(ctx)
	defer source.close()
	return d.scanFrom(ctx, source, samples, visit)
}

func (d *Dataset) newSource(ctx context.Context) *source {
	source := newSource(ctx, d.spec, d.origin, d.cache)
	source.share(ctx, d.fingerprint)
	return source
}

func (d *Dataset) scanFrom(ctx context.Context, source *source, samples []int, visit func(place int, views []*mat.Dense) error) error {
	names := make([]string, len(d.table.Views))
	for v, info := range d.table.Views {
		names[v] = info.Name
	}
	runs := d.unitRuns(samples)
	return parallel.ForErr(ctx, len(runs)-1, func(r int) error {
		content, err := source.decode(ctx, d.table.Units[d.table.Samples[samples[runs[r]]].Unit])
		if err != nil {
			return err
		}
		return parallel.ForErr(ctx, runs[r+1]-runs[r], func(k int) error {
			s := d.table.Samples[samples[runs[r]+k]]
			raw, absent := inViewOrder(content.samples[s.Index].views, names, func(v rawView) string { return v.name })
			if absent != nil {
				return errors.New(s.Name + " has changed since the run began; run it again")
			}
			views := make([]*mat.Dense, len(raw))
			for v := range raw {
				views[v] = raw[v].data
			}
			if err := visit(runs[r]+k, views); err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
			return nil
		})
	})
}

// unitRuns returns the places at which the samples move on to another unit, from 0 to their number.
func (d *Dataset) unitRuns(samples []int) []int {
	var starts []int
	for place, i := range samples {
		if place == 0 || d.table.Samples[i].Unit != d.table.Samples[samples[place-1]].Unit {
			starts = append(starts, place)
		}
	}
	return append(starts, len(samples))
}
