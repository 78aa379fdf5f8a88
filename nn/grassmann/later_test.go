package grassmann_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/nn"
	"repro/nn/graph"
	"repro/nn/grassmann"
	"repro/nn/nntest"
)

func TestGyroLayers(t *testing.T) {
	for _, rotation := range []string{"cayley", "exp"} {
		g := grassmann.Gyration{Rotation: rotation}
		translate := &grassmann.GyroTranslate{Channels: 2, Gyration: g}
		t.Run("gyro_translate/"+rotation, func(t *testing.T) {
			nntest.Run(t, translate, &grassmann.ProjPool{}, translate, &grassmann.ProjMap{}, &nn.Linear{})
		})
		t.Run("gyro_bn/"+rotation, func(t *testing.T) {
			nntest.Run(t, translate, &grassmann.ProjPool{}, &grassmann.GyroBN{Gyration: g}, &grassmann.ProjMap{}, &nn.Linear{})
		})
	}
}

func TestAttention(t *testing.T) {
	nntest.RunOn(t, nn.New(&grassmann.Attention{Size: 5}, &nn.Linear{}), nntest.Data{Rows: 8, Cols: 2, Views: 3})
}

func TestExpUndoesLog(t *testing.T) {
	for i := range uint64(20) {
		var g graph.Graph
		rng, rows, cols := seed.Rand(i), 4+int(i), 1+int(i%3)
		point := func() *graph.Node {
			return g.Constant(graph.Matrices(1, rows, cols), linalg.RandomOrthonormal(rng, rows, cols).RawMatrix().Data)
		}
		base, x := point(), point()
		y := grassmann.Exp(base, grassmann.Log(base, x))
		gap := y.Mul(y.T()).Sub(x.Mul(x.T()))
		g.Keep(gap)
		g.Forward(nil)
		if largest := floats.Norm(gap.Data(), math.Inf(1)); !(largest < 1e-12) {
			t.Errorf("%d×%d: off by %g", rows, cols, largest)
		}
	}
}
