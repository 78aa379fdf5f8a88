package stm

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/formattest"
	"repro/internal/formats/npy"
	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/input"
	"repro/models/internal/solver"
)

// Each stage gets the Go result of the one before, and is compared with testdata/explet.py's.
// The signs of eigenvectors are free, so what follows one is compared by magnitude.
func TestEveryStageMatchesNumPy(t *testing.T) {
	const width, height, classes, trained = 20, 16, 3, 13
	m := &ExpLet{Patch: 8, Components: 4, Group: 12, Ridge: 1e-3, PCA: 10, Dims: 5, Cost: 10}
	file := formattest.Must(t, npy.ReadNPZ, formattest.Fixture(t, "golden.npz"))
	golden := func(name string) []float64 { return file.Items[slices.Index(file.Names, name)].Data }
	check := func(name string, got []float64, signed bool, tolerance float64) {
		t.Helper()
		want, worst := golden(name), 0.0
		if len(got) != len(want) {
			t.Fatalf("%s has %d numbers, not %d", name, len(got), len(want))
		}
		for i, x := range got {
			if !signed {
				x = math.Copysign(x, want[i])
			}
			worst = max(worst, math.Abs(x-want[i])/floats.Norm(want, math.Inf(1)))
		}
		if t.Logf("%s: within %.1e of the largest entry", name, worst); !(worst <= tolerance) {
			t.Fail()
		}
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var clips []*mat.Dense
	var labels []int
	pixels := golden("frames")
	for i, length := range golden("lengths") {
		size := int(length) * width * height
		clips, labels, pixels = append(clips, mat.NewDense(int(length), width*height, pixels[:size])), append(labels, i%classes), pixels[size:]
	}

	g := newGrid(m.Patch, width, height)
	features, err := g.sample(t.Context(), clips[:trained], math.MaxInt, models.Env{}.Rand("all"))
	must(err)
	check("features", features.RawMatrix().Data[:length(clips[0])*g.blocks()*featureSize], true, 1e-11)

	start := make([]int, features.RawMatrix().Rows)
	for i := range start {
		start[i] = i % m.Components
	}
	universal, err := fitMixture(t.Context(), features, start, m.Components, new(solver.Report))
	must(err)
	check("weights", universal.weights, true, 1e-10)
	check("means", universal.means.RawMatrix().Data, true, 1e-10)
	check("variances", universal.variances, true, 1e-10)

	all := models.Samples{Form: models.Frames, Views: []models.View{{Items: clips, Width: width}}}
	p := &predictor{reader: input.Reader{Trained: all.Shape(classes)}, aligner: aligner{g, universal.means, m.Group, m.Ridge}}
	lets, err := p.expressionlets(t.Context(), clips[:trained])
	must(err)
	check("expressionlets", lets.RawMatrix().Data[:m.Components*expressionletSize], true, 1e-10)

	onlyPCA := *m
	onlyPCA.Dims = 0
	must(onlyPCA.train(t.Context(), models.Env{}, p, clips[:trained], labels[:trained], classes))
	subtract(lets, p.meanExpressionlet)
	reduced := linalg.Mul(lets, p.projection)
	check("reduced", reduced.RawMatrix().Data, false, 1e-8)
	within, between := scatters(reduced, labels[:trained], classes)
	check("within", within.RawMatrix().Data, false, 1e-8)
	check("between", between.RawMatrix().Data, false, 1e-8)

	must(m.train(t.Context(), models.Env{}, p, clips[:trained], labels[:trained], classes))
	vectors, err := p.Embed(t.Context(), all)
	must(err)
	check("vectors", vectors.RawMatrix().Data, false, 1e-8)
	check("scores", p.svm.scores(vectors).RawMatrix().Data, true, 1e-5)
}
