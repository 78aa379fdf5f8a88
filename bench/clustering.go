package main

import "fmt"

func (h *harness) clusterings() []benchmark {
	act4 := func(samples int) string { return points{samples, 4, 768, 10, 14}.write(h) + ", holds: subspace" }
	single := func(samples int) benchmark {
		return benchmark{name: fmt.Sprintf("PG-MFLRR, kernel to labels: %d clips", samples), prepare: func() (timer, []timer) {
			h.experiment(act4(samples)+", protocol: {type: clustering}", "type: pg-mflrr, alpha: 10, rank: 28")
			return func() float64 { return h.trial() },
				h.onEachPython(func(p *python) float64 {
					return p.ask("lrr_numpy.py", fmt.Sprint("--samples ", samples)).Seconds
				})
		}}
	}
	sweep := benchmark{name: "PG-MFLRR, 10 α × 3 ranks × 10 seeds: whole process", prepare: func() (timer, []timer) {
		h.experiment(act4(588)+", protocol: {type: clustering, repeats: 10}", "type: pg-mflrr, sweep: {alpha: {from: 2, to: 20, count: 10}, rank: [14, 28, 56]}")
		return func() float64 { h.forget(""); return h.repro("run") },
			h.onEachPython(func(p *python) float64 { return p.process("lrr_numpy.py", "--sweep") })
	}}
	return []benchmark{single(588), single(1301), sweep}
}
