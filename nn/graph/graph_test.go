package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/nn/internal/flat"
)

// samples leaves the last group of lanes short.
const samples = 11

// operands are variables of given shapes, and the graph that they belong to.
type operands struct {
	Graph
	rng     *rand.Rand
	batched bool
	leaves  []*Node
}

func normal(rng *rand.Rand, n int) []float64 {
	data := make([]float64, n)
	for i := range data {
		data[i] = rng.NormFloat64()
	}
	return data
}

// weight adds random matrices that all samples share.
func (o *operands) weight(channels, rows, cols int) *Node {
	return o.leaf(Matrices(channels, rows, cols), normal(o.rng, channels*rows*cols))
}

// any adds random matrices, which are batched in one run of a test and not in the other.
func (o *operands) any(channels, rows, cols int) *Node {
	if !o.batched {
		return o.weight(channels, rows, cols)
	}
	return o.leaf(Shape{channels, rows, cols, true}, normal(o.rng, channels*rows*cols*samples))
}

func (o *operands) leaf(shape Shape, data []float64) *Node {
	x := o.record(shape)
	x.data, x.borrows, x.variable, x.constant = data, true, true, false
	o.leaves = append(o.leaves, x)
	return x
}

func (o *operands) positive(channels, n int) *Node {
	x := o.any(channels, n, n)
	return x.Mul(x.T()).Add(o.Identity(n, n))
}

// spectrum adds a variable symmetric matrix that starts with the given eigenvalues.
func (o *operands) spectrum(values ...float64) *Node {
	n := len(values)
	u := linalg.RandomOrthonormal(o.rng, n, n)
	x := linalg.Mul(linalg.Mul(u, mat.NewDiagDense(n, values)), u.T())
	return o.leaf(Matrices(1, n, n), x.RawMatrix().Data).Sym()
}

var batch = make([]Sample, samples)

func (o *operands) run() { o.Forward(batch) }

func outer(x *Node) *Node { return x.Mul(x.T()) }

var primitives = map[string]func(o *operands) *Node{
	"weight × batch":          func(o *operands) *Node { return o.weight(2, 4, 3).Mul(o.any(2, 3, 5)) },
	"stacked maps":            func(o *operands) *Node { return o.weight(3, 4, 3).Mul(o.any(1, 3, 5)) },
	"stacked transposes":      func(o *operands) *Node { return o.weight(3, 3, 4).T().Mul(o.any(1, 5, 3).T()) },
	"one map for all":         func(o *operands) *Node { return o.weight(1, 3, 4).T().Mul(o.any(2, 3, 5)) },
	"batch × weight":          func(o *operands) *Node { return o.any(2, 4, 3).Mul(o.weight(2, 3, 5)) },
	"batch × batch":           func(o *operands) *Node { return o.any(1, 4, 3).Mul(o.any(2, 3, 5)) },
	"transposed factors":      func(o *operands) *Node { return o.any(2, 3, 4).T().Mul(o.any(2, 5, 3).T()) },
	"gram":                    func(o *operands) *Node { x := o.any(2, 5, 3); return x.T().Mul(x) },
	"outer":                   func(o *operands) *Node { return outer(o.any(2, 5, 3)) },
	"packed outer":            func(o *operands) *Node { return o.any(2, 13, 3).PackedOuter() },
	"dense of outer products": func(o *operands) *Node { return o.any(4, 23, 2).PackedOuter().Dense(o.weight(1, 4*276, 3)) },
	"dense":                   func(o *operands) *Node { return o.any(2, 50, 3).Dense(o.weight(1, 300, 4)) },
	"dot of weights":          func(o *operands) *Node { return o.weight(11, 3, 4).Dot(o.weight(1, 3, 4)) },
	"congruence":              func(o *operands) *Node { return o.positive(2, 5).Congruence(o.weight(1, 3, 5)) },
	"congruence by channels":  func(o *operands) *Node { return o.positive(1, 5).Congruence(o.weight(2, 3, 5)) },
	"qr":                      func(o *operands) *Node { return o.any(10, 6, 3).QR() },
	"cholesky":                func(o *operands) *Node { return o.positive(2, 4).Cholesky() },
	"inverse":                 func(o *operands) *Node { return o.positive(2, 4).InverseLower() },
	"solve":                   func(o *operands) *Node { return o.positive(2, 4).Solve(o.any(1, 4, 2)) },
	"log":                     func(o *operands) *Node { return o.positive(2, 4).Spectral(Log) },
	"large log":               func(o *operands) *Node { return o.positive(1, 70).Spectral(Log) },
	"exp":                     func(o *operands) *Node { return o.any(2, 4, 4).Spectral(Exp) },
	"power":                   func(o *operands) *Node { return o.positive(2, 4).Spectral(Power(-0.5)) },
	"smooth":                  func(o *operands) *Node { return o.any(2, 4, 4).Spectral(Smooth(math.Sin, math.Cos)) },
	"clamped log":             func(o *operands) *Node { return o.any(2, 4, 4).Spectral(Clamp(0.1, 1).Then(Log)) },
	"learned power":           func(o *operands) *Node { return o.positive(2, 4).Pow(o.weight(1, 1, 1)) },
	"eigenvalues":             func(o *operands) *Node { return o.any(2, 4, 4).Eigenvalues() },
	"leading span":            func(o *operands) *Node { return outer(o.positive(2, 5).LeadingSpan(2)) },
	"leading vectors":         func(o *operands) *Node { u := o.positive(2, 5).LeadingVectors(2); return u.Times(u) },
	"singular":                func(o *operands) *Node { return o.any(2, 3, 3).Singular(Exp) },
	"singular values":         func(o *operands) *Node { return o.any(2, 3, 3).SingularValues() },
	"log at ties":             func(o *operands) *Node { return o.spectrum(2, 2, 1, 1+1e-12).Spectral(Log) },
	"exp at zero":             func(o *operands) *Node { return o.spectrum(0, 0, 0).Spectral(Exp) },
	"power at ties":           func(o *operands) *Node { return o.spectrum(1, 1, 1).Pow(o.weight(1, 1, 1)) },
	"floor at ties":           func(o *operands) *Node { return o.spectrum(0, 0, 1, 1).Spectral(Clamp(0.1, 9).Then(Log)) },
	"span at ties":            func(o *operands) *Node { return outer(o.spectrum(1, 1, 0, 0).LeadingSpan(2)) },
	"singular at ties":        func(o *operands) *Node { return o.spectrum(1, 1, -1).Mul(o.weight(1, 3, 3).QR()).Singular(Exp) },
	"arithmetic":              func(o *operands) *Node { return o.any(2, 3, 4).Sub(o.weight(1, 3, 1)).Scale(3).Shift(1) },
	"long sum":                func(o *operands) *Node { return o.any(4, 100, 90).Add(o.any(1, 100, 90)).Entrywise(Exp) },
	"times":                   func(o *operands) *Node { x := o.any(2, 3, 4); return x.Times(x).Times(o.weight(2, 1, 1)) },
	"quotient":                func(o *operands) *Node { return o.any(2, 3, 3).Over(o.positive(1, 3).Trace()) },
	"softmax":                 func(o *operands) *Node { return o.any(2, 3, 4).Softmax() },
	"slices": func(o *operands) *Node {
		return o.any(3, 4, 5).Slice(Channels, 1, 3).Slice(Rows, 1, 4).Slice(Cols, 0, 2)
	},
	"join":      func(o *operands) *Node { return Join(Rows, o.any(2, 3, 4), o.weight(1, 2, 4)) },
	"pool":      func(o *operands) *Node { return o.any(4, 5, 4).Pool(Rows, 2).Pool(Cols, 2).Pool(Channels, 4) },
	"triangles": func(o *operands) *Node { x := o.any(2, 3, 3); return x.Lower(0.5).Add(x.Diagonal().Diag()).Pack() },
	"means":     func(o *operands) *Node { x := o.any(2, 3, 4); return x.MeanOverSamples().Mean(Channels).Dot(x) },
	"first":     func(o *operands) *Node { return o.any(2, 3, 4).FirstSample().Reshape(1, 4, 6).Flip(Cols) },
}

func eachPrimitive(t *testing.T, test func(t *testing.T, o *operands, y *Node, upstream []float64)) {
	for name, record := range primitives {
		for _, batched := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/batched=", batched), func(t *testing.T) {
				o := &operands{rng: seed.Rand(1), batched: batched}
				y := record(o)
				o.Keep(y)
				o.run()
				test(t, o, y, normal(o.rng, len(y.data)))
			})
		}
	}
}

func TestEveryPrimitiveMatchesFiniteDifferences(t *testing.T) {
	eachPrimitive(t, func(t *testing.T, o *operands, y *Node, upstream []float64) {
		o.Backward(y, upstream)
		for i, x := range o.leaves {
			start, direction := slices.Clone(x.data), normal(o.rng, len(x.data))
			lossAt := func(h float64) float64 {
				floats.AddScaledTo(x.data, start, h, direction)
				o.run()
				return floats.Dot(y.data, upstream)
			}
			const h = 1e-6
			got, want := floats.Dot(x.Gradient(), direction), (lossAt(h)-lossAt(-h))/(2*h)
			if !(math.Abs(got-want) <= 1e-6*(1+math.Abs(want))) {
				t.Errorf("operand %d: slope %g, but differences give %g", i, got, want)
			}
			copy(x.data, start)
		}
	})
}

func TestPassesAllocateNothingAndIgnoreTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	eachPrimitive(t, func(t *testing.T, o *operands, y *Node, upstream []float64) {
		both := func() {
			o.run()
			o.Backward(y, upstream)
		}
		with := func(cores int) []float64 {
			runtime.GOMAXPROCS(cores)
			both()
			return slices.Concat(y.data, o.leaves[0].gradient, o.leaves[len(o.leaves)-1].gradient)
		}
		if !slices.Equal(with(5), with(1)) {
			t.Error("5 cores give other bits than 1")
		}
		// The count covers the whole process, so it takes many runs to tell a pass from the runtime at work.
		if allocations := testing.AllocsPerRun(30, both); allocations > 0 {
			t.Errorf("%v allocations", allocations)
		}
	})
}

// lastMatrix returns the last channel of the last sample.
func lastMatrix(x *Node) *mat.Dense {
	m := mat.NewDense(x.shape.Rows, x.shape.Cols, nil)
	x.extract(m.RawMatrix().Data, x.data, x.shape.Channels-1, x.samples()-1)
	return m
}

func TestValuesMatchGonum(t *testing.T) {
	for _, batched := range []bool{false, true} {
		o := &operands{rng: seed.Rand(2), batched: batched}
		x, p, w := o.any(10, 4, 4), o.positive(10, 4), o.weight(1, 3, 4)
		got := map[string]*Node{
			"product": x.T().Mul(p), "congruence": p.Congruence(w), "qr": x.QR(), "cholesky": p.Cholesky(), "solve": p.Solve(x),
			"exp": x.Sym().Spectral(Exp), "cube": p.Pow(o.Scalar(3)), "polar": x.Singular(Power(0)), "singular values": x.SingularValues().Flip(Rows),
			"pool": w.Pool(Rows, 2), "packed": x.PackedOuter(), "packed outer": outer(x).Pack(),
		}
		results := []*Node{x, p}
		for _, y := range got {
			results = append(results, y)
		}
		o.Keep(results...)
		o.run()
		X, P, W := lastMatrix(x), lastMatrix(p), lastMatrix(w)
		q, _ := linalg.QR(X)
		l, _ := linalg.Cholesky(P)
		var solved, exp, u, v mat.Dense
		var svd mat.SVD
		if err := solved.Solve(P, X); err != nil || !svd.Factorize(X, mat.SVDThin) {
			t.Fatal("gonum failed", err)
		}
		svd.UTo(&u)
		svd.VTo(&v)
		symmetric := mat.DenseCopyOf(X)
		linalg.Symmetrize(symmetric)
		exp.Exp(symmetric)
		for name, want := range map[string]mat.Matrix{
			"product": linalg.Mul(X.T(), P), "congruence": linalg.Mul(linalg.Mul(W, P), W.T()), "qr": q, "cholesky": l, "solve": &solved,
			"exp": &exp, "cube": linalg.Mul(P, linalg.Mul(P, P)), "polar": linalg.Mul(&u, v.T()), "singular values": mat.NewDense(4, 1, svd.Values(nil)),
			"pool": linalg.Mul(mat.NewDense(2, 3, []float64{0.5, 0, 0, 0, 0.5, 0.5}), W), "packed": lastMatrix(got["packed outer"]),
		} {
			if !mat.EqualApprox(lastMatrix(got[name]), want, 1e-11) {
				t.Errorf("%s, batched %t:\n%v\nwant\n%v", name, batched, mat.Formatted(lastMatrix(got[name])), mat.Formatted(want))
			}
		}
	}
}

func TestSlopesAreAccurateAtEveryGap(t *testing.T) {
	for name, c := range map[string]struct {
		f          Func
		derivative func(float64) float64
	}{
		"log":   {Log, func(x float64) float64 { return 1 / x }},
		"exp":   {Exp, math.Exp},
		"power": {Power(1.5), func(x float64) float64 { return 1.5 * math.Sqrt(x) }},
	} {
		for gap := 1e-8; gap > 1e-17; gap /= 10 {
			if got, want := c.f.Slope(3+gap, 3), c.derivative(3+gap/2); math.Abs(got-want) > 1e-14*want {
				t.Errorf("%s over %g: %v, want %v", name, gap, got, want)
			}
		}
	}
}

func TestTheInputIsScaledAndRidgedOnBothPaths(t *testing.T) {
	var g Graph
	x, identity := g.Input(2, 2, 2, false), g.Identity(2, 2)
	inPlace := x.Congruence(identity)
	g.Keep(x, inPlace)
	m := flat.Of([]float64{1, 2, 2, 5}, 2, 2)
	g.Forward([]Sample{{m, 1, 0}, {m, 2, 0}, {m, 0, 1}, {m, 1, 10}})
	want := []float64{1, 1, 2, 0, 2, 0, 5, 1, 2, 11, 4, 2, 4, 2, 10, 15}
	if !slices.Equal(x.Data(), want) || !slices.Equal(inPlace.Data(), want) {
		t.Errorf("the input is %v, and read in place %v", x.Data(), inPlace.Data())
	}
}

func TestATieAcrossTheCutPassesNoGradient(t *testing.T) {
	var g Graph
	x := g.Variable(Matrices(1, 4, 1), []float64{1, 0.5, 0.5, 0}).Diag()
	tie := g.Variable(Matrices(1, 4, 4), make([]float64, 16))
	y := x.Add(tie).LeadingSpan(2)
	g.Keep(y)
	g.Forward(nil)
	g.Backward(y, normal(seed.Rand(1), 8))
	if gradient := flat.Dense(flat.Of(tie.Gradient(), 4, 4)); !linalg.Finite(gradient) || gradient.At(1, 2) != 0 || gradient.At(0, 3) == 0 {
		t.Errorf("gradient\n%v", mat.Formatted(gradient))
	}
}

func TestConstantsAreComputedOnce(t *testing.T) {
	var g Graph
	data := []float64{1}
	y := g.Constant(Matrices(1, 1, 1), data).Scale(2)
	g.Keep(y)
	g.Forward(nil)
	data[0] = 5
	g.Forward(nil)
	before := y.Data()[0]
	g.Refresh()
	g.Forward(nil)
	if before != 2 || y.Data()[0] != 10 {
		t.Errorf("%v before refreshing and %v after", before, y.Data()[0])
	}
}

func TestOperandsThatDoNotFitAreNamed(t *testing.T) {
	defer func() {
		if err, _ := recover().(ShapeError); !strings.Contains(err.Error(), "2 × 3×4 cannot be multiplied by 3×4") {
			t.Errorf("panic %q", err)
		}
	}()
	o := &operands{rng: seed.Rand(1)}
	o.weight(2, 3, 4).Mul(o.weight(1, 3, 4))
}
