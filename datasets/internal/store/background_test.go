package store

import (
	"errors"
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/must"
)

func TestWaitingLeavesEveryEntryWhole(t *testing.T) {
	const entries = 5
	dir := t.TempDir()
	entry := func(i int) *mat.Dense {
		m := mat.NewDense(500, 500, nil)
		m.Set(499, 499, float64(i))
		return m
	}
	ctx, wait := InBackground(t.Context())
	for i := range entries {
		_, err := New(dir, "").Matrices(ctx, fmt.Sprint(i), Memory|Disk, func() ([]*mat.Dense, error) { return []*mat.Dense{entry(i)}, nil })
		must.Succeed(t, err)
	}
	wait()
	for i := entries - 1; i >= 0; i-- {
		got, err := New(dir, "").Matrices(t.Context(), fmt.Sprint(i), Disk, func() ([]*mat.Dense, error) { return nil, errors.New("it is not on disk") })
		if err != nil || !mat.Equal(got[0], entry(i)) {
			t.Errorf("entry %d differs: %v", i, err)
		}
	}
}

func TestAChangeDuringTheWriteNeverReachesALaterRun(t *testing.T) {
	s, m := New(t.TempDir(), ""), mat.NewDense(1, 2, []float64{1, 2})
	sealed := sealMatrices([]*mat.Dense{m})
	m.Set(0, 1, 7)
	must.Succeed(t, s.disk.store("key", matricesFile, sealed))
	got, err := s.Matrices(t.Context(), "key", Disk, func() ([]*mat.Dense, error) { return []*mat.Dense{mat.NewDense(1, 2, []float64{1, 2})}, nil })
	if must.Succeed(t, err); got[0].At(0, 1) != 2 {
		t.Errorf("got %v", got[0])
	}
}
