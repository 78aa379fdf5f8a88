package grnet

import (
	"testing"

	"repro/internal/must"
)

// shapes are those of bench/peers/grnet_torch.py: the paper's four, and awkward ones.
var shapes = []struct {
	name                       string
	dims                       []int
	dim, order, classes, batch int
}{
	{"afew-1block", []int{100}, 400, 10, 7, 30},
	{"afew-2blocks", []int{300, 100}, 400, 10, 7, 30},
	{"hdm05-1block", []int{60}, 93, 10, 130, 30},
	{"hdm05-2blocks", []int{80, 30}, 93, 10, 130, 30},
	{"odd-1block", []int{74}, 401, 7, 11, 17},
	{"odd-2blocks", []int{202, 54}, 401, 7, 11, 17},
}

func reportSamples(b *testing.B, each int) {
	b.ReportMetric(float64(b.N*each)/b.Elapsed().Seconds(), "samples/s")
}

func BenchmarkTraining(b *testing.B) {
	for _, variant := range []struct {
		name string
		set  func(*Model)
	}{
		{"euclidean", func(m *Model) { m.Update = UpdateEuclidean }},
		{"psd", func(*Model) {}},
		{"stiefel", func(m *Model) { m.Update = UpdateStiefel }},
		{"across", func(m *Model) { m.Update, m.Pooling = UpdateEuclidean, PoolAcross }},
		{"no-projmap", func(m *Model) { m.ProjMap = false }},
		{"0block", func(m *Model) { m.Dims = []int{} }},
		{"layers", func(m *Model) { m.Form = FormLayers }},
	} {
		for _, s := range shapes {
			b.Run(variant.name+"/"+s.name, func(b *testing.B) {
				m := New()
				m.Dims = s.dims
				variant.set(m)
				_, step := newFixture(b, m, s.batch, s.dim, s.order, s.classes).stepper(b)
				step(s.batch)
				for b.Loop() {
					step(s.batch)
				}
				reportSamples(b, s.batch)
			})
		}
	}
}

func BenchmarkPredict(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			m := New()
			m.Dims = s.dims
			f := newFixture(b, m, 371, s.dim, s.order, s.classes)
			network := f.network(b)
			for b.Loop() {
				_, err := network.Predict(b.Context(), f.samples)
				must.Succeed(b, err)
			}
			reportSamples(b, len(f.labels))
		})
	}
}
