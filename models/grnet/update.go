package grnet

import (
	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/models/internal/sgd"
)

// updater moves one whole map along its whole gradient. The zero value is ready.
type updater struct {
	stiefel sgd.Stiefel
	overlap sgd.Matrix
}

// descend takes one step by the given rule, and overwrites the gradient.
func (u *updater) descend(rule string, step sgd.Step, w sgd.Weights, gradient sgd.Matrix) {
	switch rule {
	case UpdateStiefel:
		u.stiefel.Descend(step, w, gradient)
	case UpdatePSD:
		linalg.Gemm(blas.NoTrans, blas.Trans, 1, gradient, w.Matrix, 0, sgd.Resize(&u.overlap, w.Rows, w.Rows))
		linalg.Gemm(blas.NoTrans, blas.NoTrans, -1, u.overlap, w.Matrix, 1, gradient)
		step.Descend(w, 1, gradient.Data)
	case UpdateEuclidean:
		step.Descend(w, 1, gradient.Data)
	}
}
