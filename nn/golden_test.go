package nn_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/must"
	"repro/internal/strictyaml"
	"repro/models"
	"repro/nn"
)

// replayed lists the cases of testdata/networks.json whose layers ship.
var replayed = []string{
	"gyrogr", "gyrogr-2blocks-exp", "gyrobn", "gyrobn-exp", "gyrobn-exp-ties", "gdlnet", "gdlnet-frames",
	"eig-ties", "spdnetbn", "spdnetbn-initial",
	"liebn-aim", "liebn-aim-power", "liebn-lem", "liebn-lem-2blocks", "liebn-lcm", "liebn-lcm-power",
	"rmlr-lem", "rmlr-pem", "rmlr-lcm",
}

// goldenCase comes from an independent implementation in PyTorch. Weights are keyed by the index of
// their layer and their name, as in "0.w".
type goldenCase struct {
	Layers              []map[string]any
	Input               string
	X                   [][][][]float64 // sample, channel, row, column
	Labels              []int
	Weights, Statistics map[string]numbers
	Optimizer           struct {
		Method      string
		Rate, Decay float64
		ClipNorm    float64 `json:"clip_norm"`
		ClipValue   float64 `json:"clip_value"`
	}
	Steps int

	Features        numbers
	TrainOutput     numbers `json:"train_output"`
	Loss            float64
	Gradients       map[string]numbers
	InputGradient   numbers            `json:"input_gradient"`
	StatisticsAfter map[string]numbers `json:"statistics_after"`
	EvalOutput      numbers            `json:"eval_output"`
	WeightsAfter    map[string]numbers `json:"weights_after"`
}

// numbers is a nested JSON array, flattened.
type numbers []float64

func (n *numbers) UnmarshalJSON(text []byte) error {
	return json.Unmarshal([]byte("["+strings.NewReplacer("[", "", "]", "").Replace(string(text))+"]"), (*[]float64)(n))
}

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("%s: %d numbers, want %d", what, len(got), len(want))
	} else if gap := floats.Distance(got, want, math.Inf(1)); floats.HasNaN(got) || !(gap <= tolerance) {
		t.Errorf("%s: off by %g", what, gap)
	}
}

func TestLayersMatchPyTorch(t *testing.T) {
	text, err := os.ReadFile("testdata/networks.json")
	must.Succeed(t, err)
	var cases map[string]goldenCase
	must.Succeed(t, json.Unmarshal(text, &cases))
	for _, name := range replayed {
		for _, fold := range []bool{true, false} {
			t.Run(fmt.Sprint(name, "/fold=", fold), func(t *testing.T) { cases[name].check(t, fold) })
		}
	}
}

// network translates the layers: it drops the sizes that are inferred here, and spells out PyTorch's defaults.
func (c goldenCase) network(t *testing.T) *nn.Network {
	var layers []map[string]any
	for _, spec := range c.Layers {
		kind, options := spec["type"].(string), map[string]any{}
		for key, value := range spec {
			switch {
			case key == "out":
				options["size"] = value
			case key == "order" && kind == "orth_map", key == "channels" && kind == "gyro_translate",
				!slices.Contains([]string{"type", "dim", "features", "classes", "order", "channels"}, key):
				options[key] = value
			}
		}
		switch kind {
		case "linear":
			options["bias"], options["full"] = true, true
		case "bimap":
			options["canonical"] = true
		case "proj_pool", "proj_map", "orth_map":
			kind = strings.ReplaceAll(kind, "_", "")
		}
		layers = append(layers, map[string]any{kind: options})
	}
	text, err := json.Marshal(map[string]any{"layers": layers})
	must.Succeed(t, err)
	n, o := nn.New(), c.Optimizer
	must.Succeed(t, strictyaml.Unmarshal(text, n))
	n.View, n.Conditioning = nn.AllViews, nn.Conditioning{}
	n.Optimizer, n.Rate, n.Decay, n.ClipNorm, n.ClipValue = o.Method, o.Rate, o.Decay, o.ClipNorm, o.ClipValue
	return n
}

func (c goldenCase) samples() models.Samples {
	samples := models.Samples{Form: map[string]models.Form{"subspace": models.Subspace, "spd": models.Covariance, "frames": models.Frames}[c.Input]}
	for channel := range c.X[0] {
		view := models.View{Name: fmt.Sprint(channel)}
		for _, x := range c.X {
			item := mat.NewDense(len(x[channel]), len(x[channel][0]), slices.Concat(x[channel]...))
			if samples.Form == models.Frames { // which the case has in columns
				item = linalg.Transposed(item)
			}
			view.Items = append(view.Items, item)
		}
		samples.Views = append(samples.Views, view)
	}
	return samples
}

// lookUp returns a weight's numbers from a table of the case. The case holds the transposes of linear
// weights and of orthonormal ones.
func lookUp(table map[string]numbers, n *nn.Network, w *nn.Weight) []float64 {
	summaryName, name, _ := strings.Cut(w.Name, ".")
	seen := map[string]int{}
	for i, layer := range strictyaml.Plain(n.Layers).([]any) {
		kind, _ := layer.(string)
		if withOptions, ok := layer.(map[string]any); ok {
			for kind = range withOptions {
				break
			}
		}
		if seen[kind]++; fmt.Sprint(kind, seen[kind]) != summaryName {
			continue
		}
		data := slices.Clone(table[fmt.Sprint(i, ".", name)])
		if w.On == nn.CanonicalStiefel || kind == "linear" && name == "weight" {
			return linalg.Transposed(mat.NewDense(w.Shape.Cols, w.Shape.Rows, data)).RawMatrix().Data
		}
		return data
	}
	return nil
}

func (c goldenCase) check(t *testing.T, fold bool) {
	const tolerance = 1e-9
	n, samples, ctx := c.network(t), c.samples(), t.Context()
	n.Fold = fold
	trained, err := n.Restore(samples.Shape(3), func(w *nn.Weight) error {
		if w.Data = lookUp(c.Statistics, n, w); w.On != nil {
			w.Data = lookUp(c.Weights, n, w)
		}
		return nil
	})
	must.Succeed(t, err)
	if len(trained.Weights()) != len(c.Weights)+len(c.Statistics) {
		t.Fatalf("the network has %d weights and states", len(trained.Weights()))
	}
	probe, err := trained.Probe(ctx, samples, c.Labels, true)
	must.Succeed(t, err)
	near(t, "features", probe.Features.RawMatrix().Data, c.Features, tolerance)
	near(t, "logits", probe.Logits.RawMatrix().Data, c.TrainOutput, tolerance)
	near(t, "loss", []float64{probe.Loss}, []float64{c.Loss}, tolerance)
	near(t, "gradient by the input", tangentPart(samples, probe.InputGradient), c.InputGradient, tolerance)
	start := map[string][]float64{}
	for _, w := range trained.Weights() {
		if w.On == nil {
			near(t, w.Name, probe.States[w.Name], lookUp(c.StatisticsAfter, n, w), tolerance)
			start[w.Name] = slices.Clone(w.Data)
			copy(w.Data, probe.States[w.Name])
			continue
		}
		gradient, size := probe.Gradients[w.Name], w.Shape.Rows
		for matrix := range slices.Chunk(gradient, size*w.Shape.Cols) {
			if w.On == nn.SPD {
				linalg.Symmetrize(mat.NewDense(size, size, matrix))
			}
		}
		near(t, "gradient by "+w.Name, gradient, lookUp(c.Gradients, n, w), tolerance)
	}
	logits, err := trained.Logits(ctx, samples)
	must.Succeed(t, err)
	near(t, "logits in prediction", logits.RawMatrix().Data, c.EvalOutput, tolerance)

	for _, w := range trained.Weights() {
		copy(w.Data, start[w.Name])
	}
	trainer, err := trained.Trainer(ctx, samples, c.Labels)
	must.Succeed(t, err)
	for range c.Steps {
		_, err := trainer.Step([]int{0, 1, 2, 3}[:len(c.Labels)])
		must.Succeed(t, err)
	}
	for _, w := range trained.Weights() {
		if w.On != nil {
			near(t, w.Name+" after the steps", w.Data, lookUp(c.WeightsAfter, n, w), tolerance)
		}
	}
}

// tangentPart keeps of a gradient by the samples what changes them as points of their manifold, in the layout of the case.
func tangentPart(samples models.Samples, gradients *mat.Dense) []float64 {
	for c, view := range samples.Views {
		for i, x := range view.Items {
			rows, cols := x.Dims()
			gradient := mat.NewDense(rows, cols, gradients.RawRowView(i)[c*rows*cols:][:rows*cols])
			switch samples.Form {
			case models.Subspace:
				gradient.Sub(gradient, linalg.Mul(x, linalg.Mul(x.T(), gradient)))
			case models.Frames:
				copy(gradient.RawMatrix().Data, linalg.Transposed(gradient).RawMatrix().Data)
			default:
				linalg.Symmetrize(gradient)
			}
		}
	}
	return gradients.RawMatrix().Data
}
