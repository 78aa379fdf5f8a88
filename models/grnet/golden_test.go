package grnet

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/models/internal/sgd"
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

func matrixOf(rows [][]float64) sgd.Matrix {
	return sgd.Shaped(slices.Concat(rows...), len(rows), len(rows[0]))
}

// packedHead keeps the symmetric part of each channel's weights, which is all that the features meet.
func packedHead(a architecture, full [][]float64) sgd.Matrix {
	_, dim := a.output()
	head := sgd.Resize(new(sgd.Matrix), a.features(), len(full))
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
		sgd.Dense(head).SetCol(class, column)
	}
	return head
}

func TestBothFormsMatchPyTorch(t *testing.T) {
	text, err := os.ReadFile("testdata/golden.json")
	must(t, err)
	var cases map[string]goldenCase
	must(t, json.Unmarshal(text, &cases))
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
	f := fixture{model: m, labels: c.Labels}
	for _, maps := range c.FRMap {
		m.Dims, m.Filters = append(m.Dims, len(maps[0])), len(c.FRMap[0])
		f.maps = append(f.maps, matrixOf(slices.Concat(maps...)))
	}
	for _, x := range c.X {
		f.bases = append(f.bases, sgd.Dense(matrixOf(x)))
	}
	var err error
	f.architecture, err = m.architecture(models.Subspaces(f.bases).Shape(len(c.Head)))
	must(t, err)
	f.head = packedHead(f.architecture, c.Head)

	var logits mat.Dense
	logits.Mul(sgd.Dense(f.features()).T(), sgd.Dense(f.head))
	near(t, "logits", logits.RawMatrix().Data, slices.Concat(c.Logits...), 1e-9)
	loss, gradients := f.gradients(t)
	near(t, "loss", []float64{loss}, []float64{c.Loss}, 1e-9)
	for b, want := range c.FRMapGradient {
		near(t, "gradient by the maps", gradients[b], slices.Concat(slices.Concat(want...)...), 1e-9)
	}
	near(t, "gradient by the head", gradients[len(f.maps)], packedHead(f.architecture, c.HeadGradient).Data, 1e-9)
}
