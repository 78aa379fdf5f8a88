// Package grassmann compares subspaces, each given by a d×q matrix with orthonormal columns.
package grassmann

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/internal/parallel"
)

// Kernel returns the projection kernel ‖XᵢᵀXⱼ‖².
func Kernel(ctx context.Context, bases []*mat.Dense) (*mat.Dense, error) {
	k, err := CrossKernel(ctx, bases, bases)
	if err == nil {
		linalg.MirrorLower(k)
	}
	return k, err
}

// CrossKernel returns the len(a)×len(b) matrix of ‖aᵢᵀbⱼ‖².
func CrossKernel(ctx context.Context, a, b []*mat.Dense) (*mat.Dense, error) {
	k := mat.NewDense(len(a), len(b), nil)
	return k, parallel.ForErr(ctx, len(a), func(i int) error {
		for j := range b {
			c := linalg.Mul(a[i].T(), b[j]).RawMatrix().Data
			k.Set(i, j, linalg.Dot(c, c))
		}
		return nil
	})
}
