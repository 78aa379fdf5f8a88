package grnet

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/must"
	"repro/models"
)

// goldenCase comes from PyTorch's autograd on the paper's layers.
type goldenCase struct {
	Pooling       string
	X             [][][]float64 // sample, row, column
	Labels        []int
	FRMap         [][][][]float64 // block, channel, row, column
	Head          [][]float64     // class, then channel, row and column together
	Logits        [][]float64
	Loss          float64
	FRMapGradient [][][][]float64 `json:"frmap_gradient"`
	HeadGradient  [][]float64     `json:"head_gradient"`
}

// packedHead keeps the symmetric part of each channel's weights, which is all that the features meet.
func packedHead(dim int, full [][]float64) []float64 {
	head := mat.NewDense(len(full[0])/dim*(dim+1)/2, len(full), nil)
	for class, weights := range full {
		var column []float64
		for channel := range slices.Chunk(weights, dim*dim) {
			for i := range dim {
				column = append(column, channel[i*dim+i])
				for j := i + 1; j < dim; j++ {
					column = append(column, (channel[i*dim+j]+channel[j*dim+i])/math.Sqrt2)
				}
			}
		}
		head.SetCol(class, column)
	}
	return head.RawMatrix().Data
}

func TestBothFormsMatchPyTorch(t *testing.T) {
	text, err := os.ReadFile("testdata/golden.json")
	must.Succeed(t, err)
	var cases map[string]goldenCase
	must.Succeed(t, json.Unmarshal(text, &cases))
	if len(cases) != 5 {
		t.Fatalf("read %d cases", len(cases))
	}
	for name, c := range cases {
		for _, form := range forms {
			t.Run(name+"/"+form, func(t *testing.T) { c.check(t, form) })
		}
	}
}

func (c goldenCase) check(t *testing.T, form string) {
	m := New()
	m.Form, m.Pooling, m.Dims = form, c.Pooling, []int{}
	f, dim := fixture{model: m, labels: c.Labels, classes: len(c.Head)}, len(c.X[0])
	for _, maps := range c.FRMap {
		m.Dims, m.Filters = append(m.Dims, len(maps[0])), len(c.FRMap[0])
		f.weights, dim = append(f.weights, slices.Concat(slices.Concat(maps...)...)), architecture{Pooling: c.Pooling}.pooled(len(maps[0]))
	}
	f.weights = append(f.weights, packedHead(dim, c.Head))
	var bases []*mat.Dense
	for _, x := range c.X {
		bases = append(bases, mat.NewDense(len(x), len(x[0]), slices.Concat(x...)))
	}
	f.samples = models.Subspaces(bases)

	probe, gradients := f.probe(t), f.gradients(t)
	near(t, "logits", probe.Logits.RawMatrix().Data, slices.Concat(c.Logits...), 1e-9)
	near(t, "loss", []float64{probe.Loss}, []float64{c.Loss}, 1e-9)
	for b, want := range c.FRMapGradient {
		near(t, "gradient by the maps", gradients[b], slices.Concat(slices.Concat(want...)...), 1e-9)
	}
	near(t, "gradient by the head", gradients[len(c.FRMap)], packedHead(dim, c.HeadGradient), 1e-9)
}
