package nn_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/weights"
	"repro/internal/linalg"
	"repro/internal/must"
	"repro/models"
	"repro/nn"
	"repro/nn/graph"
)

func shapeFor(n *nn.Network, rows, cols int) models.Shape {
	return models.Shape{Form: n.Accepts()[0], Samples: 100, Classes: 3, Views: []models.ViewShape{{Rows: rows, Cols: cols}}}
}

func TestALayerThatDoesNotFitIsNamed(t *testing.T) {
	for layers, want := range map[string]string{
		"{frmap: {rows: 30}}":                                                        "layers.frmap: rows: the layer gets 20 dimensions",
		"{frmap: {rows: 9}}, {frmap: {rows: 3}}":                                     "layers.frmap#2: rows: 3 dimensions are too few",
		"{frmap: {rows: 9, channels: 2}}, {frmap: {rows: 8, channels: 4}}":           "channels: the layer gets 2 channels",
		"{frmap: {rows: 6}}, projpool":                                               "layers.projpool: it gets 3 dimensions, too few",
		"{frmap: {rows: 9, channels: 6}}, {projpool: {across: 4}}":                   "no multiple of 4",
		"{frmap: {rows: 9, channels: 2}}, projmap, {projpool: {across: 2}}, projmap": "layers.projmap#2: it needs subspaces, but gets projections; put orthmap",
		"projmap, logeig":                          "layers.logeig: it needs positive definite matrices, but gets projections of 20×20",
		"projmap, dropout, orthmap":                "it needs symmetric matrices, but gets features",
		"projmap":                                  "layers.projmap: the last layer gives projections of 20×20, and not a score for each of the 3 classes",
		"{branches: {left: [projmap, reeig]}}":     "layers.branches.left.reeig: it needs positive definite",
		"projmap, {linear: {size: 9000000000000}}": "the limit is",
	} {
		n := parse(t, "layers: ["+layers+"]")
		if err := n.Check(shapeFor(n, 20, 3)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: error %v, want one with %q", layers, err, want)
		}
	}
	huge := parse(t, "layers: [projmap, linear]")
	if err := huge.Check(shapeFor(huge, 1e6, 3)); !errors.Is(err, models.ErrUnsuitable) {
		t.Errorf("a million dimensions: %v", err)
	}
}

// careless multiplies matrices that do not fit. It is not registered.
type careless struct{}

func (*careless) Build(s *nn.Scope, x nn.Value) (nn.Value, error) {
	return nn.Features{Node: s.Weight("w", graph.Matrices(1, 3, 4), nn.Euclidean, nn.Identity).Mul(x.Tensor())}, nil
}

func TestALayerOfGoCodeNeedsNoChecksAndNoName(t *testing.T) {
	n := nn.New(&careless{})
	if err := n.Check(shapeFor(n, 5, 1)); !strings.Contains(fmt.Sprint(err), "3×4 cannot be multiplied by 5×1") {
		t.Errorf("error %v", err)
	}
	trained, err := n.Start(t.Context(), models.Env{}, shapeFor(n, 4, 1))
	must.Succeed(t, err)
	if err := trained.Save(new(bytes.Buffer)); !strings.Contains(fmt.Sprint(err), "unknown layer") {
		t.Errorf("saving gives the error %v", err)
	}
}

func TestSingularSamplesWithoutARidgeAreExplained(t *testing.T) {
	singular := mat.NewDense(2, 2, []float64{1, 0, 0, 0})
	samples := models.Samples{Form: models.Covariance, Views: []models.View{{Items: []*mat.Dense{singular, linalg.Identity(2)}}}}
	_, err := parse(t, "layers: [logeig, linear]").Train(t.Context(), models.Env{}, samples, []int{0, 1}, 2)
	must.Succeed(t, err)
	for _, options := range []string{"optimizer: sgd", "optimizer: adam"} {
		_, err = parse(t, "layers: [logeig, linear], ridge: 0, "+options).Train(t.Context(), models.Env{}, samples, []int{0, 1}, 2)
		if !strings.Contains(fmt.Sprint(err), "set ridge or add reeig") {
			t.Errorf("%s: error %v", options, err)
		}
	}
}

// Never replace this file: it stands for those that users have kept.
// The expected values come from the NumPy code in docs/models/network.md.
func TestVersion1StillOpens(t *testing.T) {
	file, err := os.ReadFile("testdata/version1.npz")
	must.Succeed(t, err)
	trained, err := nn.Load(bytes.NewReader(file))
	must.Succeed(t, err)
	x := mat.NewDense(3, 3, []float64{4, 1, 0, 1, 3, 1, 0, 1, 2})
	logits, err := trained.Logits(t.Context(), models.Samples{Form: models.Covariance, Views: []models.View{{Items: []*mat.Dense{x}}}})
	must.Succeed(t, err)
	near(t, "logits", logits.RawRowView(0), []float64{-0.20290029758102468, 0.21422158143657655}, 1e-13)
}

const validHeader = `{"type":"network","version":1,"options":{"layers":["linear"]},"form":"vector","views":[""],"rows":2,"cols":1,"classes":1}`

func fileWith(tb testing.TB, header string, value float64) []byte {
	var file bytes.Buffer
	if err := weights.Write(&file, rawJSON(header), []weights.Array{{Name: "linear1.weight", Shape: []int{1, 2, 1}, Data: []float64{1, value}}}); err != nil {
		tb.Skip("not JSON")
	}
	return file.Bytes()
}

type rawJSON string

func (r rawJSON) MarshalJSON() ([]byte, error) { return []byte(r), nil }

func TestDamagedFilesAreExplained(t *testing.T) {
	valid := fileWith(t, validHeader, 1)
	_, err := nn.Load(bytes.NewReader(valid))
	must.Succeed(t, err)
	changed := func(from, to string) []byte { return fileWith(t, strings.Replace(validHeader, from, to, 1), 1) }
	for want, file := range map[string][]byte{
		"saved network":        valid[:len(valid)/2],
		"NaN":                  fileWith(t, validHeader, math.NaN()),
		`type "grnet"`:         changed("network", "grnet"),
		"version 2":            changed(`"version":1`, `"version":2`),
		`unknown layer "mine"`: changed("linear", "mine"),
		"calls for 1×5×1":      changed(`"rows":2`, `"rows":5`),
		"out of range":         changed(`"rows":2`, `"rows":4611686018427387904`),
		"cannot sort":          changed(`"cols":1`, `"cols":0`),
		"no view":              changed(`[""]`, `[]`),
		"not subspace":         changed("vector", "subspace"),
	} {
		if _, err := nn.Load(bytes.NewReader(file)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

// FuzzLoad changes the header apart from the archive, whose checksums would otherwise shield it.
func FuzzLoad(f *testing.F) {
	f.Add(validHeader)
	f.Add(strings.NewReplacer(`"linear"`, `{"frmap":{"rows":2}},"projmap",{"projpool":{"across":2}},"orthmap","linear"`, "vector", "subspace").Replace(validHeader))
	f.Fuzz(func(t *testing.T, header string) {
		if trained, err := nn.Load(bytes.NewReader(fileWith(t, header, 1))); (trained == nil) == (err == nil) {
			t.Errorf("network %v and error %v", trained, err)
		}
	})
}
