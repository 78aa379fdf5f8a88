package modeltest

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/models"
)

// checkDegenerate accepts an error or a valid answer, which try checks.
func (s subject) checkDegenerate(t *testing.T) {
	small := Easy(s.form)
	small.PerClass = 3
	variant := func(change func(*Data)) trial {
		d := small
		change(&d)
		return newTrial(d)
	}
	unseenClass := newTrial(small)
	unseenClass.classes++
	identical := variant(func(d *Data) { d.Classes, d.PerClass, d.Noise = 1, 6, 0 })
	identical.classes, identical.labels = 2, []int{0, 1, 0, 1, 0, 1}
	cases := map[string]trial{
		"one sample":           variant(func(d *Data) { d.Classes, d.PerClass = 1, 1 }),
		"two samples":          variant(func(d *Data) { d.Classes, d.PerClass = 2, 1 }),
		"one sample a class":   variant(func(d *Data) { d.PerClass = 1 }),
		"one class":            variant(func(d *Data) { d.Classes = 1 }),
		"one view of lines":    variant(func(d *Data) { d.Views, d.Order = 1, 1 }),
		"one feature":          variant(func(d *Data) { d.Features, d.Order = 1, 1 }),
		"the whole space":      variant(func(d *Data) { d.Features = d.Order }),
		"no spread in a class": variant(func(d *Data) { d.Noise = 0 }),
		"all the same":         identical,
		"a class not trained":  unseenClass,
	}
	scaled := func(factor float64) trial {
		return newTrial(small).mapItems(func(_ int, item *mat.Dense) *mat.Dense {
			item.Scale(factor, item)
			return item
		})
	}
	if s.form == models.Subspace {
		cases["orthogonal subspaces"] = newTrial(small).mapItems(func(i int, basis *mat.Dense) *mat.Dense {
			basis.Zero()
			for j := range small.Order {
				basis.Set(i%small.Classes*small.Order+j, j, 1)
			}
			return basis
		})
	} else {
		cases["zeros"], cases["tiny numbers"], cases["huge numbers"] = scaled(0), scaled(1e-300), scaled(1e300)
	}
	for name, in := range cases {
		t.Run(name, func(t *testing.T) {
			if _, err := s.try(t.Context(), t, in, new(Recorder)); err != nil {
				t.Log("refused:", err)
			}
		})
	}
}

// checkRefusals requires an error.
func (s subject) checkRefusals(t *testing.T) {
	small := Easy(s.form)
	small.PerClass = 3
	spoil := func(change func(*trial)) trial {
		in := newTrial(small).mapItems(unchanged)
		change(&in)
		return in
	}
	cases := map[string]trial{
		"no samples":        spoil(func(in *trial) { in.train, in.labels = models.Samples{Form: s.form}, nil }),
		"no classes":        spoil(func(in *trial) { in.classes = 0 }),
		"NaN":               spoil(func(in *trial) { in.train.Views[0].Items[1].Set(0, 0, math.NaN()) }),
		"an infinity":       spoil(func(in *trial) { in.train.Views[0].Items[1].Set(0, 0, math.Inf(1)) }),
		"a size of its own": spoil(func(in *trial) { in.train.Views[0].Items[1] = mat.NewDense(2, 1, []float64{1, 0}) }),
	}
	if s.clustering {
		cases["more clusters than samples"] = spoil(func(in *trial) { in.classes = in.train.Len() + 1 })
	} else {
		other := small
		other.Features++
		other.PerClass++
		cases["too few labels"] = spoil(func(in *trial) { in.labels = in.labels[1:] })
		cases["a label out of range"] = spoil(func(in *trial) { in.labels[0] = in.classes })
		cases["test samples of another size"] = spoil(func(in *trial) { in.test, _ = other.Draw(1) })
		cases["NaN in a test sample"] = spoil(func(in *trial) { in.test.Views[0].Items[1].Set(0, 0, math.NaN()) })
	}
	for name, in := range cases {
		t.Run(name, func(t *testing.T) {
			if _, err := s.try(t.Context(), t, in, new(Recorder)); err == nil {
				t.Error("the model gave an answer instead of an error")
			}
		})
	}
}
