package main

import (
	"fmt"
	"runtime"
)

// network is a training job. Its peer times the median step, and repro a whole trial:
// random start, every epoch, and scoring the test samples.
type network struct {
	name                            string
	features, order, classes, batch int
	dims                            string
}

var (
	paperNetworks = []network{
		{"AFEW, 1 block", 400, 10, 7, 30, "100"}, {"AFEW, 2 blocks", 400, 10, 7, 30, "300,100"},
		{"HDM05, 1 block", 93, 10, 130, 30, "60"}, {"HDM05, 2 blocks", 93, 10, 130, 30, "80,30"},
	}
	oddNetworks = []network{
		{"order 7", 400, 7, 7, 30, "100"}, {"dimension 401", 401, 10, 23, 30, "300,100"},
		{"batch 17", 93, 10, 130, 17, "60"}, {"Gr(5, 171), 3 blocks, batch 64", 171, 5, 12, 64, "132,58,26"},
	}
)

func (h *harness) networks() (rows []benchmark) {
	for _, n := range append(paperNetworks, oddNetworks...) {
		rows = append(rows, h.grnet(n, "GrNet, plain steps: ", "update: euclidean", "collapsed", 30000, 2))
	}
	for _, n := range paperNetworks {
		rows = append(rows, h.grnet(n, "GrNet, PSD steps: ", "update: psd", "collapsed", 25000, 1.4))
	}
	for _, n := range []network{{"AFEW", 400, 10, 7, 30, "100"}, {"HDM05, 2 blocks", 93, 10, 130, 30, "80,30"}} {
		rows = append(rows, h.grnet(n, "GrNet, pooling across: ", "update: euclidean, pooling: across", "literal --pooling across", 6000, 3))
	}
	// As many frames as the peer's covariances have.
	return append(rows,
		h.training(network{"AFEW", 400, 100, 7, 30, "200,100,50"}, "SPDNet: ", "type: spdnet", "spdnet_torch.py", "afew", 1500, 2),
		h.training(network{"HDM05", 93, 90, 130, 30, "70,50,30"}, "SPDNet: ", "type: spdnet", "spdnet_torch.py", "hdm05 --frames 90", 12000, 2))
}

func (h *harness) grnet(n network, prefix, options, form string, steps int, target float64) benchmark {
	return h.training(n, prefix, "type: grnet, "+options, "grnet_torch.py", fmt.Sprintf("afew-1block %s --order %d", form, n.order), steps, target)
}

// training times about that many sample steps.
func (h *harness) training(n network, prefix, model, script, words string, steps int, target float64) benchmark {
	// Four fifths of each class train.
	perClass := 5 * (1 + min(steps/20, 600)/(4*n.classes))
	trained := perClass * n.classes * 4 / 5
	epochs := max(1, steps/trained)
	work := float64(trained * epochs)
	words += fmt.Sprintf(" --dim %d --dims %s --classes %d --batch %d --threads %d --seconds 2", n.features, n.dims, n.classes, n.batch, runtime.GOMAXPROCS(0))
	return benchmark{prefix + n.name, target, work, "samples", func() (timer, []timer) {
		h.experiment(
			points{perClass * n.classes, 1, n.features, n.order, n.classes}.write(h)+", protocol: {train: 0.8}",
			fmt.Sprintf("%s, dims: [%s], batch: %d, epochs: %d", model, n.dims, n.batch, epochs))
		return func() float64 { return h.trial() },
			[]timer{func() float64 { return work / peer(h.pythons[0], script, words).SamplesPerSecond }}
	}}
}

// scaling sets two workers against one.
func (h *harness) scaling() []benchmark {
	row := func(name, protocol, model string) benchmark {
		return benchmark{name: "Two workers against one: " + name, target: 1.8, prepare: func() (timer, []timer) {
			h.experiment(points{700, 1, 400, 10, 7}.write(h)+", protocol: {"+protocol+"}", model)
			with := func(workers string) timer {
				return func() float64 {
					h.forget("records")
					return h.repro("run", "--workers", workers)
				}
			}
			return with("2"), []timer{with("1")}
		}}
	}
	return []benchmark{
		row("one trial", "train: 0.8", "type: grnet, dims: [100], epochs: 60"),
		row("16 trials", "train: 0.8, repeats: 16", "type: grnet, dims: [100], epochs: 4"),
	}
}
