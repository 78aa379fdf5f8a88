package models

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"repro/internal/linalg"
	"repro/models/internal/grassmann"
)

// Gram returns the n×n inner products of a view's samples: the projection kernel ‖XᵢᵀXⱼ‖² for
// [Subspace], dot products for [Vector]. It is computed through [Share], so it must not be changed.
func Gram(ctx context.Context, form Form, view View) (*mat.Dense, error) {
	return shareProducts(ctx, form, view.Key, "gram", []View{view}, func() (*mat.Dense, error) {
		if form == Subspace {
			return grassmann.Kernel(ctx, view.Items)
		}
		return linalg.Gram(vectorRows(view).T()), nil
	})
}

// CrossGram is like [Gram], with a row for each sample of a and a column for each sample of b.
func CrossGram(ctx context.Context, form Form, a, b View) (*mat.Dense, error) {
	key := Samples{Views: []View{a, b}}.Key()
	return shareProducts(ctx, form, key, "cross gram", []View{a, b}, func() (*mat.Dense, error) {
		if form == Subspace {
			return grassmann.CrossKernel(ctx, a.Items, b.Items)
		}
		return linalg.Mul(vectorRows(a), vectorRows(b).T()), nil
	})
}

// shareProducts wraps a computation of inner products in the checks of its input and its result.
func shareProducts(ctx context.Context, form Form, key, stage string, views []View, compute func() (*mat.Dense, error)) (*mat.Dense, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return Share(ctx, key, stage+" of "+string(form), func() (*mat.Dense, int64, error) {
		if err := checkComparable(form, views); err != nil {
			return nil, 0, err
		}
		products, err := compute()
		if err != nil {
			return nil, 0, err
		}
		if !linalg.Finite(products) {
			return nil, 0, errors.New("the inner products of the samples are not finite: remove NaN and infinite values, or scale the features down")
		}
		return products, linalg.Bytes(products), nil
	})
}

func checkComparable(form Form, views []View) error {
	if form != Subspace && form != Vector {
		return fmt.Errorf("inner products need samples in the form %s or %s, not %s", Subspace, Vector, form)
	}
	for _, view := range views {
		if len(view.Items) == 0 {
			return errors.New("there are no samples")
		}
		features, _ := views[0].Items[0].Dims()
		for i, item := range view.Items {
			if rows, _ := item.Dims(); rows != features {
				return fmt.Errorf("sample %d has %d features, where others have %d", i+1, rows, features)
			}
		}
	}
	return nil
}

// vectorRows lays a view's vectors out as the rows of a matrix.
func vectorRows(view View) *mat.Dense {
	features, _ := view.Items[0].Dims()
	rows := mat.NewDense(len(view.Items), features, nil)
	for i, item := range view.Items {
		mat.Col(rows.RawRowView(i), 0, item)
	}
	return rows
}
