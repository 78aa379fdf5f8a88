package main

import (
	"errors"
	"fmt"
	"io"

	"gonum.org/v1/gonum/mat"

	"repro/internal/atomicfile"
	"repro/internal/formats/npy"
	"repro/internal/linalg"
	"repro/internal/seed"
)

// points describes synthetic subspaces, made as bench/peers/lrr_numpy.py makes them: a centre for each class, plus noise.
// A sample's frames are orthonormal if they can be.
type points struct {
	samples, views, features, frames, classes int
}

// write saves the points, and returns the dataset keys that read them as frames.
func (p points) write(h *harness) string {
	return "path: points.npz, " + p.save(h.path("points.npz"))
}

// save returns those keys without the path.
func (p points) save(path string) string {
	rng := seed.Rand(1)
	centres := make([]*mat.Dense, p.classes*p.views)
	for i := range centres {
		centres[i] = seed.Normal(rng, p.features, p.frames)
	}
	labels := make([]int, p.samples)
	for i := range labels {
		labels[i] = i % p.classes
	}
	bases := func(yield func([]float64) bool) {
		for i := range p.samples * p.views {
			noisy := seed.Normal(rng, p.features, p.frames)
			noisy.Scale(3, noisy)
			noisy.Add(noisy, centres[i%len(centres)])
			if p.frames <= p.features {
				noisy, _ = linalg.QR(noisy)
			}
			if !yield(noisy.RawMatrix().Data) {
				return
			}
		}
	}
	check(atomicfile.Write(path, func(w io.Writer) error {
		archive := npy.NewArchive(w)
		return errors.Join(
			archive.Add("x", npy.FloatBlocks([]int{p.samples, p.views, p.features, p.frames}, bases)),
			archive.Add("y", npy.Ints([]int{p.samples}, labels)),
			archive.Close())
	}))
	return fmt.Sprintf("variable: x, labels: y, axes: [sample, view, feature, frame], subspace: {order: %d}", min(p.frames, 10))
}
