package sm2sc

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models"
	"repro/models/internal/graph"
	"repro/models/internal/solver"
)

// The constants of the authors' code.
const (
	leastOwn   = 1e-4
	mostShared = 10
	tolerance  = 1e-3
)

// factors is the state of the iteration. All its square matrices are n×n and packed.
type factors struct {
	*SM2SC
	clusters int
	views    []view
	c        *mat.Dense
	// f holds the lowest eigenvectors of L(C). Before the first round, nil stands for the identity.
	f *mat.Dense
}

type view struct {
	// resolvent is λ₁(G + λ₁I)⁻¹, for the Gram matrix G of the samples.
	resolvent *mat.Dense
	z, d      *mat.Dense
}

func (m *SM2SC) factorize(ctx context.Context, samples models.Samples, clusters int, report *solver.Report) (*factors, error) {
	n := samples.Len()
	s := &factors{SM2SC: m, clusters: clusters, c: mat.NewDense(n, n, slices.Repeat([]float64{1}, n*n))}
	solver.AddRidge(s.c, -1)
	for _, v := range samples.Views {
		gram, err := models.Gram(ctx, samples.Form, v)
		if err != nil {
			return nil, err
		}
		shifted := cosines(gram)
		shifted.Scale(1/m.Lambda1, shifted)
		solver.AddRidge(shifted, 1)
		resolvent, err := linalg.SolveSPD(shifted, linalg.Identity(n))
		if err != nil {
			return nil, err
		}
		s.views = append(s.views, view{resolvent, mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)})
	}
	var losses []float64
	err := report.Iterate(ctx, m.Iterations, func() (models.Stop, error) {
		loss, change, err := s.round(ctx)
		losses = append(losses, loss)
		return solver.ConvergedIf(change < tolerance), err
	})
	if err != nil {
		return nil, err
	}
	report.Notef("the loss went from %.9g in the first round to %.9g", losses[0], losses[len(losses)-1])
	return s, nil
}

// cosines returns the Gram matrix of the samples scaled to length 1. Zero samples stay zero.
func cosines(gram *mat.Dense) *mat.Dense {
	n, _ := gram.Dims()
	scales := make([]float64, n)
	for i := range scales {
		if squared := gram.At(i, i); squared > 0 {
			scales[i] = 1 / math.Sqrt(squared)
		}
	}
	scaled := new(mat.Dense)
	scaled.Apply(func(i, j int, g float64) float64 { return g * scales[i] * scales[j] }, gram)
	return scaled
}

// round updates every factor once. It returns the loss as the authors log it, with ½λ₃ for λ₃,
// and the largest of the squared changes of Z, D and C.
func (s *factors) round(ctx context.Context) (loss, change float64, err error) {
	var changeZ, changeD float64
	for i := range s.views {
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
		misfit, moved := s.updateZ(&s.views[i])
		loss += misfit / 2
		changeZ += moved
		changeD += s.updateD(s.views[i])
	}
	changeC := s.updateC()
	// C is usually zero after the first round. F then marks the first samples, as in the authors' code.
	if s.f, err = graph.EmbedDense(ctx, s.c, s.clusters, s.f); err != nil {
		return 0, 0, err
	}
	return loss + s.penalties(), max(changeZ, changeD, changeC), nil
}

// updateZ sets Z = I + resolvent·(C∘D − I). It returns ‖X − XZ‖², which needs
// no further product since G(I − Z) = λ₁(Z − C∘D), and the squared change of Z.
func (s *factors) updateZ(v *view) (misfit, change float64) {
	gap := new(mat.Dense)
	gap.MulElem(s.c, v.d)
	solver.AddRidge(gap, -1)
	z := linalg.Mul(v.resolvent, gap)
	misfit = s.Lambda1 * (linalg.Dot(entries(z), entries(gap)) - linalg.Dot(entries(z), entries(z)))
	solver.AddRidge(z, 1)
	change = linalg.SquaredDistance(entries(z), entries(v.z))
	v.z = z
	return misfit, change
}

func (s *factors) updateD(v view) (change float64) {
	z, d := entries(v.z), entries(v.d)
	for i, c := range entries(s.c) {
		next := max(s.Lambda1*c*z[i]/(s.Lambda1*c*c+s.Lambda2), leastOwn)
		change += (next - d[i]) * (next - d[i])
		d[i] = next
	}
	return change
}

func (s *factors) updateC() (change float64) {
	n, _ := s.c.Dims()
	pull, weight := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	pulls, weights := entries(pull), entries(weight)
	for _, v := range s.views {
		z := entries(v.z)
		for i, d := range entries(v.d) {
			pulls[i] += 2 * s.Lambda1 * d * z[i]
			weights[i] += 2 * s.Lambda1 * d * d
		}
	}
	linalg.Symmetrize(pull)
	linalg.Symmetrize(weight)
	for i := range n {
		for j := range i {
			next := (pull.At(i, j) - s.Lambda3*s.separation(i, j)) / (weight.At(i, j) + s.Tau1)
			next = min(max(next, s.Tau2), mostShared)
			change += 2 * (next - s.c.At(i, j)) * (next - s.c.At(i, j))
			s.c.Set(i, j, next)
		}
	}
	linalg.MirrorLower(s.c)
	return change
}

// separation returns ‖F_i − F_j‖² for i ≠ j.
func (s *factors) separation(i, j int) float64 {
	if s.f == nil {
		return 2
	}
	return linalg.SquaredDistance(s.f.RawRowView(i), s.f.RawRowView(j))
}

func (s *factors) penalties() (sum float64) {
	for _, v := range s.views {
		z, d := entries(v.z), entries(v.d)
		for i, c := range entries(s.c) {
			gap := z[i] - c*d[i]
			sum += (s.Lambda1*gap*gap + s.Lambda2*d[i]*d[i]) / 2
		}
	}
	for i := range s.c.RawMatrix().Rows {
		for j, c := range s.c.RawRowView(i)[:i] {
			sum += s.Lambda3 / 2 * c * s.separation(i, j)
		}
	}
	return sum
}

// meanProduct returns the symmetric part of the mean of C∘D_v, which has no negative entry.
func (s *factors) meanProduct() *mat.Dense {
	n, _ := s.c.Dims()
	mean := mat.NewDense(n, n, nil)
	for _, v := range s.views {
		linalg.Axpy(1/float64(len(s.views)), entries(v.d), entries(mean))
	}
	mean.MulElem(mean, s.c)
	linalg.Symmetrize(mean)
	return mean
}

func entries(a *mat.Dense) []float64 { return a.RawMatrix().Data }
