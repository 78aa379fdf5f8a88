package stm

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
	"repro/models"
)

const (
	svmSweeps    = 10000
	svmTolerance = 1e-6
)

// svm is a linear support vector machine for each class against the rest. Each minimises
// ½‖w‖² + ½b² + C·Σ max(0, 1 − y·(wᵀx + b))², as LIBLINEAR does by default.
type svm struct {
	weights *mat.Dense // a row for each class
	biases  []float64
	// unsettled counts the machines that ran out of sweeps.
	unsettled int
}

func fitSVM(ctx context.Context, env models.Env, x *mat.Dense, labels []int, classes int, cost float64) (svm, error) {
	kernel := linalg.Gram(x.T())
	for i := range kernel.RawMatrix().Data {
		kernel.RawMatrix().Data[i]++ // the bias is the weight of a feature that is always 1
	}
	coefficients, settled := mat.NewDense(classes, len(labels), nil), make([]bool, classes)
	err := parallel.ForErr(ctx, classes, func(class int) error {
		settled[class] = descend(ctx, coefficients.RawRowView(class), kernel, labels, class, cost, env.Rand("svm", class))
		return ctx.Err()
	})
	machine := svm{weights: linalg.Mul(coefficients, x), biases: make([]float64, classes)}
	for class := range classes {
		if machine.biases[class] = mat.Sum(coefficients.RowView(class)); !settled[class] {
			machine.unsettled++
		}
	}
	return machine, err
}

// descend solves the dual problem of one class, a coordinate at a time (Hsieh and others, 2008), and
// reports whether it settled. A sample's coefficient is its multiplier, with the sign of its side.
func descend(ctx context.Context, coefficients []float64, kernel *mat.Dense, labels []int, class int, cost float64, rng *rand.Rand) bool {
	scores, softness := make([]float64, len(labels)), 1/(2*cost)
	for sweep := 0; sweep < svmSweeps && ctx.Err() == nil; sweep++ {
		worst := 0.0
		for _, i := range rng.Perm(len(labels)) {
			side := -1.0
			if labels[i] == class {
				side = 1
			}
			multiplier, curvature := side*coefficients[i], kernel.At(i, i)+softness
			step := max(-multiplier, (1-side*scores[i]-softness*multiplier)/curvature)
			if step != 0 {
				coefficients[i] += side * step
				linalg.Axpy(side*step, kernel.RawRowView(i), scores)
				worst = max(worst, math.Abs(step)*curvature)
			}
		}
		if worst < svmTolerance {
			return true
		}
	}
	return false
}

// scores returns a row for each row of x, with a column for each class.
func (s svm) scores(x *mat.Dense) *mat.Dense {
	scores := linalg.Mul(x, s.weights.T())
	for i := range scores.RawMatrix().Rows {
		linalg.Axpy(1, s.biases, scores.RawRowView(i))
	}
	return scores
}
