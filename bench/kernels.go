package main

import (
	"fmt"
	"time"

	"gonum.org/v1/gonum/blas"

	"repro/internal/linalg"
	"repro/internal/seed"
)

// kernels times the routines that have no command of their own, in this process.
func (h *harness) kernels() (rows []benchmark) {
	rng := seed.Rand(1)
	for _, size := range [][3]int{{800, 300, 400}, {800, 400, 300}, {480, 300, 93}, {30, 130, 7440}, {640, 5880, 768}, {333, 171, 257}} {
		m, n, k := size[0], size[1], size[2]
		row := h.kernel(fmt.Sprintf("Product %d×%d by %[2]d×%d", m, k, n), fmt.Sprint("gemm ", m, n, k), func() func() {
			a, b, c := seed.Normal(rng, m, k).RawMatrix(), seed.Normal(rng, k, n).RawMatrix(), seed.Normal(rng, m, n).RawMatrix()
			return func() { linalg.Gemm(blas.NoTrans, blas.NoTrans, 1, a, b, 0, c) }
		})
		row.work, row.unit = 2*float64(m*n*k)/1e9, "GFLOP"
		rows = append(rows, row)
	}
	for _, n := range []int{50, 200, 588, 1000, 2000} {
		rows = append(rows, h.kernel(fmt.Sprint("Eigendecomposition, n = ", n), fmt.Sprint("eigen ", n), func() func() {
			a := linalg.Gram(seed.Normal(rng, n, n))
			return func() { _, _, err := linalg.Eigen(a); check(err) }
		}))
	}
	for _, size := range [][2]int{{93, 10}, {588, 14}, {2000, 10}} {
		n, k := size[0], size[1]
		rows = append(rows, h.kernel(fmt.Sprintf("Leading %d eigenvectors, n = %d", k, n), fmt.Sprint("leading ", n, k), func() func() {
			a := linalg.Gram(seed.Normal(rng, n, n))
			return func() { _, _, err := linalg.Leading(a, k); check(err) }
		}))
	}
	return rows
}

func (h *harness) kernel(name, words string, setUp func() (call func())) benchmark {
	return benchmark{name: name, prepare: func() (timer, []timer) {
		call := setUp()
		return func() float64 { return medianCall(call) },
			h.onEachPython(func(p *python) float64 { return p.ask("kernels_numpy.py", words).Seconds })
	}}
}

// medianCall times calls as bench/peers/kernels_numpy.py does.
func medianCall(call func()) float64 {
	call()
	var times []float64
	for end := time.Now().Add(500 * time.Millisecond); time.Now().Before(end); {
		start := time.Now()
		call()
		times = append(times, time.Since(start).Seconds())
	}
	return median(times)
}
