package main

import (
	"fmt"
	"slices"

	"repro/internal/strictyaml"
	"repro/models"
	"repro/reports"

	_ "repro/models/all"
)

// generated is 1,200 synthetic clips of 90 features, in three views.
const generated = "generate: {subjects: 50, features: 90}, subspace: {order: 6}"

// modelTypes times one trial of every type with its defaults, but for 10 epochs.
func (h *harness) modelTypes() (rows []benchmark) {
	for _, kind := range models.Types() {
		if slices.Contains([]string{"command", "network", "stm-explet"}, kind.Name) {
			continue // they need a program, layers or pictures
		}
		protocol := "random-split"
		if _, clusters := kind.New().(models.Clusterer); clusters {
			protocol = "clustering"
		}
		model := "type: " + kind.Name
		if slices.ContainsFunc(strictyaml.Options(kind.New()), func(o strictyaml.Option) bool { return o.Key == "epochs" }) {
			model += ", epochs: 10"
		}
		rows = append(rows, benchmark{name: "`" + kind.Name + "`", prepare: func() (timer, []timer) {
			h.experiment(fmt.Sprintf("%s, protocol: {type: %s}", generated, protocol), model)
			return func() float64 { return h.trial() }, nil
		}})
	}
	return rows
}

// steps times whole processes on an empty store, with a model that takes next to no time.
func (h *harness) steps() (rows []benchmark) {
	for _, step := range []string{"", "fill_missing", "resample: {frames: 50}", "root", "rotate: {across: [1, 2], up: [3, 4]}", "scale: {bone: [1, 2]}", "standardize", "unit_length", "velocity"} {
		rows = append(rows, benchmark{name: "`steps: [" + step + "]`", prepare: func() (timer, []timer) {
			h.experiment(generated+", steps: ["+step+"]", "type: mean-cosine")
			return func() float64 { h.forget(""); return h.repro("run") }, nil
		}})
	}
	return rows
}

// reports times a cached run, and each format, on a store with 10,000 trials.
func (h *harness) reports() []benchmark {
	filled := false
	row := func(name, command string, flags ...string) benchmark {
		return benchmark{name: name, prepare: func() (timer, []timer) {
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
