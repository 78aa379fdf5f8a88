package main

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/models"
	"repro/nn"
	"repro/nn/nntest"
	"repro/nn/spd"
)

func TestResidual(t *testing.T) {
	for _, metric := range []string{"lem", "aim"} {
		t.Run(metric, func(t *testing.T) {
			nntest.Run(t, &spd.BiMap{Size: 5}, &Residual{Metric: metric}, &spd.LogEig{}, &nn.Linear{})
		})
	}
}

// nntest shows that the gradients belong to the function. Only outside values show that it is the right function.
func TestResidualMatchesPyTorch(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile("../../nn/testdata/networks.json")
	must(err)
	var cases map[string]json.RawMessage
	must(json.Unmarshal(text, &cases))
	var want struct {
		X       [][][][]float64
		Labels  []int
		Weights map[string]json.RawMessage
		Logits  [][]float64 `json:"train_output"`
	}
	must(json.Unmarshal(cases["rresnet-aim"], &want))
	dense := func(rows [][]float64) *mat.Dense {
		return mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...))
	}

	samples := models.Samples{Form: models.Covariance, Views: make([]models.View, 1)}
	for _, x := range want.X {
		samples.Views[0].Items = append(samples.Views[0].Items, dense(x[0]))
	}
	network := nn.New(&spd.BiMap{Size: 3}, &spd.BatchNorm{}, &Residual{Metric: "aim"}, &spd.LogEig{}, &nn.Linear{Bias: true, Full: true})
	network.Conditioning = nn.Conditioning{}
	trained, err := network.Start(t.Context(), models.Env{}, samples.Shape(3))
	must(err)
	keys := map[string]string{
		"bimap1.w": "0.w", "spd_bn1.bias": "1.bias", "linear1.weight": "4.weight", "linear1.bias": "4.bias",
		"spd_residual1.frame": "2.frame", "spd_residual1.a": "2.field.weight", "spd_residual1.b": "2.field.bias",
	}
	for _, w := range trained.Weights() {
		var rows [][]float64
		switch stored := want.Weights[keys[w.Name]]; {
		case w.On == nil: // a running mean, which a training pass does not use
		case w.Shape.Cols == 1:
			must(json.Unmarshal(stored, &w.Data))
		default:
			must(json.Unmarshal(stored, &rows))
			if w.Name == "spd_residual1.a" {
				copy(w.Data, slices.Concat(rows...))
			} else { // PyTorch holds the transpose
				mat.NewDense(w.Shape.Rows, w.Shape.Cols, w.Data).Copy(dense(rows).T())
			}
		}
	}
	got, err := trained.Probe(t.Context(), samples, want.Labels, true)
	must(err)
	if !mat.EqualApprox(got.Logits, dense(want.Logits), 1e-9) {
		t.Errorf("got the logits %v, want %v", got.Logits.RawMatrix().Data, want.Logits)
	}
}

func TestTheManualShowsThisLayer(t *testing.T) {
	page, pageErr := os.ReadFile("../../docs/models/layers.md")
	source, err := os.ReadFile("residual.go")
	if pageErr != nil || err != nil || !bytes.Contains(page, source) {
		t.Errorf("docs/models/layers.md does not hold residual.go (%v, %v)", pageErr, err)
	}
}
