package modeltest

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/models"
)

// Data describes synthetic samples that are easy to tell apart: each is its class's
// random subspace, slightly moved. Covariances and moments are singular.
// Frames are the basis vectors, and count as pictures if their length is a square.
type Data struct {
	Form                     models.Form
	Classes, PerClass, Views int
	Features, Order          int
	// Noise is the length of what is added to each basis vector.
	Noise float64
}

// Easy returns the data that [Run] scores a model on.
func Easy(form models.Form) Data {
	return Data{Form: form, Classes: 3, PerClass: 10, Views: 2, Features: 16, Order: 3, Noise: 0.2}
}

// Draw returns samples and their labels. The classes are the same for every draw.
// Labels take turns, so that a model cannot count on their being sorted.
func (d Data) Draw(draw int) (models.Samples, []int) {
	classes, rng := seed.Rand(1), seed.Rand(seed.Derive(1, "samples", draw))
	labels := make([]int, d.Classes*d.PerClass)
	samples := models.Samples{Form: d.Form}
	for v := range d.Views {
		centres := make([]*mat.Dense, d.Classes)
		for c := range centres {
			centres[c] = linalg.RandomOrthonormal(classes, d.Features, d.Order)
		}
		bases := make([]*mat.Dense, len(labels))
		for i := range bases {
			labels[i] = i % d.Classes
			bases[i] = d.near(centres[labels[i]], rng)
		}
		view := models.View{Name: fmt.Sprint("view", v+1), Key: fmt.Sprint(d, draw, v)}
		if side := int(math.Sqrt(float64(d.Features))); d.Form == models.Frames && side*side == d.Features {
			view.Width = side
		}
		for _, basis := range bases {
			view.Items = append(view.Items, d.write(basis, bases))
		}
		samples.Views = append(samples.Views, view)
	}
	return samples, labels
}

func (d Data) near(centre *mat.Dense, rng *rand.Rand) *mat.Dense {
	moved := new(mat.Dense)
	spread := d.Noise / math.Sqrt(float64(d.Features))
	moved.Apply(func(_, _ int, x float64) float64 { return x + spread*rng.NormFloat64() }, centre)
	basis, _ := linalg.QR(moved)
	return basis
}

// write puts one of the bases into the data's form.
func (d Data) write(basis *mat.Dense, all []*mat.Dense) *mat.Dense {
	switch d.Form {
	case models.Subspace:
		return basis
	case models.Vector:
		return mat.NewDense(d.Features, 1, mat.Col(nil, 0, basis))
	case models.Frames:
		return linalg.Transposed(basis)
	case models.Graph:
		weights := mat.NewDense(len(all), 1, nil)
		for j, other := range all {
			weights.Set(j, 0, math.Pow(mat.Norm(linalg.Mul(basis.T(), other), 2), 8))
		}
		weights.Scale(1/mat.Sum(weights), weights)
		return weights
	default:
		return linalg.Gram(basis.T())
	}
}

// mapItems returns samples, without keys, whose matrices are changed copies of those of s.
func mapItems(s models.Samples, change func(i int, item *mat.Dense) *mat.Dense) models.Samples {
	changed := models.Samples{Form: s.Form}
	for _, view := range s.Views {
		items := make([]*mat.Dense, len(view.Items))
		for i, item := range view.Items {
			items[i] = change(i, mat.DenseCopyOf(item))
		}
		changed.Views = append(changed.Views, models.View{Name: view.Name, Items: items, Width: view.Width})
	}
	return changed
}

func unchanged(_ int, item *mat.Dense) *mat.Dense { return item }
