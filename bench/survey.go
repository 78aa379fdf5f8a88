package main

import (
	"fmt"

	"repro/models"
	"repro/reports"

	_ "repro/models/all"
)

// modelTypes times every type with its defaults, on a small and a large synthetic set.
func (h *harness) modelTypes() (rows []benchmark) {
	for _, kind := range models.Types() {
		protocol := "type: random-split"
		switch kind.New().(type) {
		case models.Sourced:
			continue // its time is its program's
		case models.Clusterer:
			protocol = "type: clustering"
		}
		for _, size := range []struct{ subjects, features int }{{5, 30}, {50, 90}} {
			name := fmt.Sprintf("Type %s: %d clips of %d features", kind.Name, 24*size.subjects, size.features)
			rows = append(rows, benchmark{name: name, prepare: func() (timer, []timer) {
				h.experiment(fmt.Sprintf("generate: {subjects: %d, features: %d}, subspace: {order: 6}, protocol: {%s}", size.subjects, size.features, protocol), "type: "+kind.Name)
				return func() float64 { return h.trial() }, nil
			}})
		}
	}
	return rows
}

// reports times a cached run, and each format, on a store with 10,000 trials.
func (h *harness) reports() []benchmark {
	filled := false
	row := func(name, command string, flags ...string) benchmark {
		return benchmark{name: "10,000 stored trials: " + name, prepare: func() (timer, []timer) {
			if !filled {
				h.experiment("generate: {classes: 4, subjects: 3, views: 1}, subspace: {order: 3}, protocol: {repeats: 20}",
					"type: grnet, dims: [8], filters: 1, epochs: 2, sweep: {rate: {from: 0.001, to: 1, count: 50, log: true}, batch: {from: 11, to: 20}}")
				h.repro("run")
				filled = true
			}
			return func() float64 { return h.repro(command, flags...) }, nil
		}}
	}
	rows := []benchmark{row("cached run", "run")}
	for _, format := range reports.Formats {
		rows = append(rows, row(format+" report", "report", "--format", format))
	}
	return rows
}
