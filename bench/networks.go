package main

import (
	"fmt"
	"runtime"
	"strings"
)

// network is the shape of a training job. Its peer times the median step, and repro a whole trial:
// random start, every epoch, and scoring the test samples.
type network struct {
	name                                    string
	views, features, frames, classes, batch int
	dims                                    string
	// steps is about the number of samples that one timing trains on.
	steps int
}

var (
	afew1  = network{"AFEW, 1 block", 1, 400, 10, 7, 30, "100", 15000}
	hdm052 = network{"HDM05, 2 blocks", 1, 93, 10, 130, 30, "80,30", 40000}
	grnets = []network{
		afew1, {"AFEW, 2 blocks", 1, 400, 10, 7, 30, "300,100", 12000},
		{"HDM05, 1 block", 1, 93, 10, 130, 30, "60", 20000}, hdm052,
		{"order 7", 1, 400, 7, 7, 30, "100", 15000}, {"dimension 401", 1, 401, 10, 23, 30, "300,100", 12000},
		{"batch 17", 1, 93, 10, 130, 17, "60", 15000}, {"Gr(5, 171), 3 blocks, batch 64", 1, 171, 5, 12, 64, "132,58,26", 60000},
	}
)

func (h *harness) networks() (rows []benchmark) {
	sizes := func(n network) string {
		return fmt.Sprintf(" --float32 --dim %d --dims %s --classes %d --batch %d", n.features, n.dims, n.classes, n.batch)
	}
	grnet := func(n network, prefix, options, form string) benchmark {
		return h.training(n, prefix, fmt.Sprintf("type: grnet, rate: 0.01, dims: [%s]%s", n.dims, options),
			"grnet_torch.py", fmt.Sprintf("afew-1block %s --order %d", form, n.frames)+sizes(n))
	}
	for _, n := range grnets {
		rows = append(rows, grnet(n, "GrNet: ", "", "collapsed"))
	}
	for _, n := range grnets[:2] {
		rows = append(rows, grnet(n, "GrNet, plain steps: ", ", update: euclidean", "collapsed"))
	}
	for _, n := range []network{afew1, hdm052} {
		n.steps /= 4
		rows = append(rows, grnet(n, "GrNet, pooling across: ", ", update: euclidean, pooling: across", "literal --pooling across"))
	}
	for _, n := range []network{{"AFEW", 1, 400, 100, 7, 30, "200,100,50", 2000}, {"HDM05", 1, 93, 90, 130, 30, "70,50,30", 20000}} {
		rows = append(rows, h.training(n, "SPDNet: ", fmt.Sprintf("type: spdnet, rate: 0.01, dims: [%s]", n.dims),
			"spdnet_torch.py", fmt.Sprint("afew --frames ", n.frames)+sizes(n)))
	}
	return rows
}

// laterNetworks has the sizes and settings of networks_torch.py.
func (h *harness) laterNetworks() (rows []benchmark) {
	for _, shape := range []struct {
		name                    string
		features, size, classes int
	}{{"HDM05", 93, 30, 117}, {"FPHA", 63, 33, 45}} {
		subspaces := network{views: 1, features: shape.features, frames: 10, classes: shape.classes, batch: 30, steps: 8000}
		covariances, tokens := subspaces, subspaces
		covariances.frames, tokens.views = 2*shape.features, 3
		dims := fmt.Sprintf(", dims: [%d]", shape.size)
		for _, variant := range []struct {
			name, model string
			data        network
		}{
			{"GyroGr", "type: gyrogr", subspaces},
			{"GyroBN", "type: gyrobn", subspaces},
			{"GDLNet", fmt.Sprint("type: gdlnet, size: ", shape.size), tokens},
			{"SPDNetBN", "type: spdnetbn" + dims, covariances},
			{"LieBN-AIM", "type: liebn, metric: aim, theta: 1.5" + dims, covariances},
			{"LieBN-LEM", "type: liebn, metric: lem" + dims, covariances},
			{"LieBN-LCM", "type: liebn, metric: lcm, theta: 0.5" + dims, covariances},
			{"RMLR-LEM", "type: rmlr, metric: lem" + dims, covariances},
			{"RMLR-PEM", "type: rmlr, metric: pem, theta: 0.5, beta: 0.0333" + dims, covariances},
			{"RMLR-LCM", "type: rmlr, metric: lcm, theta: 0.5" + dims, covariances},
		} {
			variant.data.name = shape.name
			rows = append(rows, h.training(variant.data, variant.name+": ", variant.model,
				"networks_torch.py", strings.ToLower(variant.name+" --fast --shape "+shape.name)))
		}
	}
	return rows
}

func (h *harness) training(n network, prefix, model, script, words string) benchmark {
	// Four fifths of each class train.
	perClass := 5 * (1 + min(n.steps/20, 600)/(4*n.classes))
	trained := perClass * n.classes * 4 / 5
	epochs := max(1, n.steps/trained)
	work := float64(trained * epochs)
	words += fmt.Sprintf(" --threads %d --seconds 0.4", runtime.GOMAXPROCS(0))
	return benchmark{prefix + n.name, work, "samples", func() (timer, []timer) {
		h.experiment(
			points{perClass * n.classes, n.views, n.features, n.frames, n.classes}.write(h)+", protocol: {train: 0.8}",
			fmt.Sprintf("%s, batch: %d, epochs: %d", model, n.batch, epochs))
		return func() float64 { return h.trial() },
			h.onEachPython(func(p *python) float64 { return work / p.ask(script, words).SamplesPerSecond })
	}}
}

// scaling sets two workers against one.
func (h *harness) scaling() []benchmark {
	row := func(name, protocol string, epochs int) benchmark {
		return benchmark{name: name, prepare: func() (timer, []timer) {
			h.experiment(points{700, 1, 400, 10, 7}.write(h)+", protocol: {"+protocol+"}", fmt.Sprint("type: grnet, rate: 0.01, dims: [100], epochs: ", epochs))
			with := func(workers string) timer {
				return func() float64 {
					h.forget("records")
					return h.repro("run", "--workers", workers)
				}
			}
			return with("2"), []timer{with("1")}
		}}
	}
	return []benchmark{row("one trial", "train: 0.8", 40), row("16 trials", "train: 0.8, repeats: 16", 3)}
}

// wholePapers times whole processes on as many samples as AFEW has. They take minutes.
func (h *harness) wholePapers() []benchmark {
	afew := func() string {
		return points{2121, 1, 400, 10, 7}.write(h) + ", holds: subspace, protocol: {train: 0.825}"
	}
	cold := func() float64 { h.forget(""); return h.repro("run") }
	grnet := func(name, options string) benchmark {
		return benchmark{name: name + ", 500 epochs of AFEW", prepare: func() (timer, []timer) {
			h.experiment(afew(), "type: grnet, rate: 0.01, epochs: 500, "+options)
			return cold, nil
		}}
	}
	table := benchmark{name: "One seed of GrNet's Table 1 on AFEW, with curves", prepare: func() (timer, []timer) {
		h.write(fmt.Sprintf(`curves: true
datasets: {d: {%s}}
models:
  DCC: {type: dcc}
  GDA: {type: gda}
  GGDA: {type: ggda}
  PML: {type: pml}
  GrNet-0Block: {type: grnet, rate: 0.01, epochs: 500, dims: []}
  GrNet-1Block: {type: grnet, rate: 0.01, epochs: 500, dims: [100]}
  GrNet-2Blocks: {type: grnet, rate: 0.01, epochs: 500, dims: [300, 100]}
`, afew()))
		return cold, nil
	}}
	return []benchmark{grnet("GrNet-0Block", "dims: []"), grnet("GrNet-1Block with frozen maps", "dims: [100], update: frozen"), table}
}
