package graphlearn

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/metrics"
	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/internal/graph"
	"repro/models/modeltest"
)

// The references come from the authors' code under Octave, to four digits.
const rounding = 1e-4

func TestMVGLMatchesItsAuthorsOnToySets(t *testing.T) {
	for _, file := range []string{"two-moons.mat", "three-circles.mat"} {
		m := NewMVGL()
		m.Neighbours = 5
		scores, _ := fixture.MultiView(t, file, "gt", "X1", "X2").Cluster(t, m)
		fixture.Near(t, "accuracy on "+file, scores[metrics.Accuracy], 1, 0)
	}
}

func TestMVGLMatchesItsAuthorsOnMSRC(t *testing.T) {
	set := fixture.MSRC(t)
	for _, want := range []struct {
		options       ViewGraphs
		accuracy, nmi float64
		rounds        int
	}{
		{ViewGraphs{23, true}, 0.8762, 0.8104, 17},
		{ViewGraphs{10, true}, 0.8857, 0.8198, 23},
		{ViewGraphs{15, false}, 0.7286, 0.6725, 10},
	} {
		m := NewMVGL()
		m.ViewGraphs = want.options
		scores, heard := set.Cluster(t, m)
		fixture.Near(t, "the number of rounds", float64(heard.Iterations), float64(want.rounds), 0)
		fixture.Near(t, "accuracy", scores[metrics.Accuracy], want.accuracy, rounding)
		fixture.Near(t, "NMI", scores[metrics.NMIMax], want.nmi, rounding)
	}
}

func TestMCGCMatchesItsAuthorsOnDigits(t *testing.T) {
	scores, _ := digitGraphs(t).Cluster(t, NewMCGC())
	for name, want := range map[string]float64{metrics.Accuracy: 0.9755, metrics.NMIMax: 0.9422, metrics.FScore: 0.9517, metrics.ARI: 0.9464} {
		fixture.Near(t, name, scores[name], want, rounding)
	}
}

// The defaults are the settings that the authors made their digit graphs with.
func TestMCGCReachesTheSameFromTheDigitsFeatures(t *testing.T) {
	scores, _ := fixture.MultiView(t, "handwritten.mat", "Y", "X").Cluster(t, NewMCGC())
	fixture.Near(t, "accuracy", scores[metrics.Accuracy], 0.9755, rounding)
}

func TestMCGCMatchesItsAuthorsOnMSRC(t *testing.T) {
	m := NewMCGC()
	m.Neighbours = 23
	scores, _ := fixture.MSRC(t).Cluster(t, m)
	fixture.Near(t, "accuracy", scores[metrics.Accuracy], 0.8190, rounding)
	fixture.Near(t, "NMI", scores[metrics.NMIMax], 0.7219, rounding)
}

func digitGraphs(tb testing.TB) fixture.Set {
	return fixture.MultiView(tb, "handwritten-graphs.mat", "truth", "A")
}

func BenchmarkMCGCOnDigits(b *testing.B) {
	set := digitGraphs(b)
	for b.Loop() {
		set.Cluster(b, NewMCGC())
	}
}

func BenchmarkOnDigitFeatures(b *testing.B) {
	set := fixture.MultiView(b, "handwritten.mat", "Y", "X")
	for _, kind := range Types() {
		b.Run(kind.Name, func(b *testing.B) {
			for b.Loop() {
				scores, _ := set.Cluster(b, kind.New().(models.Clusterer))
				b.ReportMetric(scores[metrics.Accuracy], "accuracy")
			}
		})
	}
}

func TestNeighbourWeights(t *testing.T) {
	for name, test := range map[string]struct {
		points, want []float64
	}{
		"fall to the next neighbour": {[]float64{0, 1, 2, 3}, []float64{0, 8.0 / 13, 5.0 / 13, 0}},
		"all equally far":            {[]float64{0, 1, 1, -1}, []float64{0, 0.5, 0.5, 0}},
	} {
		g := graph.Neighbours(linalg.Gram(mat.NewDense(1, 4, test.points)), 2).Dense()
		if !mat.EqualApprox(g.RowView(0), mat.NewVecDense(4, test.want), 1e-15) {
			t.Errorf("%s: got %v, want %v", name, g.RawRowView(0), test.want)
		}
	}
}

func TestAMissIsNoted(t *testing.T) {
	set := fixture.Draw(modeltest.Easy(models.Subspace), 0)
	set.Classes = 2 // but no neighbours join the three classes
	_, heard := set.Cluster(t, NewMVGL())
	if !slices.ContainsFunc(heard.Notes, func(note string) bool { return strings.Contains(note, "has 3 components, not 2") }) {
		t.Errorf("the notes are %q", heard.Notes)
	}
}

func TestTheLimitIsReported(t *testing.T) {
	m := NewMVGL()
	m.Iterations = 1
	_, heard := fixture.Draw(modeltest.Easy(models.Vector), 0).Cluster(t, m)
	if heard.Stop != models.IterationLimit || heard.Iterations != 1 {
		t.Errorf("stopped with %q after %d", heard.Stop, heard.Iterations)
	}
}

func TestRefusals(t *testing.T) {
	if err := NewMCGC().Check(models.Shape{Samples: maxSamples + 1}); !errors.Is(err, models.ErrUnsuitable) {
		t.Errorf("too many samples gave %v", err)
	}
	if err := (ViewGraphs{Neighbours: 9}).Check(models.Shape{Samples: 9}); err == nil {
		t.Error("as many neighbours as samples were accepted")
	}
	graphs, _ := modeltest.Easy(models.Graph).Draw(0)
	graphs.Views[1].Items[4].Set(0, 0, -1)
	if _, err := NewMCGC().Cluster(t.Context(), models.Env{}, graphs, 3); !strings.Contains(fmt.Sprint(err), "sample 5 of view 2 has a negative") {
		t.Errorf("a negative weight gave %v", err)
	}
}
