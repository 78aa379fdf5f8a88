package experiments_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"repro/experiments"
	"repro/internal/strictyaml"
	"repro/models/grnet"

	_ "repro/models/all"
)

const twoDatasets = `datasets:
  a: {use: synthetic-actions}
  b: {use: synthetic-actions, protocol: {type: clustering}}
`

func parse(t *testing.T, source experiments.Source) *experiments.Experiment {
	t.Helper()
	source.File = "e.yaml"
	e, err := source.Parse()
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func withModels(text string) experiments.Source {
	return experiments.Source{File: "e.yaml", Text: []byte(twoDatasets + "models:\n" + text)}
}

func labels(e *experiments.Experiment) (rows []string) {
	for _, row := range e.Rows {
		rows = append(rows, row.Label)
	}
	return rows
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSweepsExpandInOrder(t *testing.T) {
	for sweep, want := range map[string]string{
		"{filters: [1, 16], pooling: [none, within]}":             "filters=1, pooling=none|filters=1, pooling=within|filters=16, pooling=none|filters=16, pooling=within",
		"{tied: {dims: [[], [8, 4]], rate: [1e-1, 0.01]}}":        "dims=[], rate=0.1|dims=[8,4], rate=0.01",
		"{tied: [{batch: [1, 2]}, {epochs: {from: 3, to: 3.5}}]}": "batch=1, epochs=3|batch=2, epochs=3",
		"{rate: {from: 0.1, to: 0.3, step: 0.1}}":                 "rate=0.1|rate=0.2|rate=0.3",
		"{rate: {from: 1, to: 2, count: 3}}":                      "rate=1|rate=1.5|rate=2",
		"{rate: {from: 0.001, to: 0.01, count: 3, log: true}}":    "rate=0.001|rate=0.003162|rate=0.01",
		"{view: [01, 02]}": "view=01|view=02",
	} {
		got := labels(parse(t, withModels("  N: {type: grnet, sweep: "+sweep+"}")))
		equal(t, strings.Join(got, ""), "N["+strings.ReplaceAll(want, "|", "]N[")+"]")
	}
}

func TestDatasetsSweepToo(t *testing.T) {
	e := parse(t, experiments.Source{Text: []byte(`
datasets:
  a: {path: x, files: "{label}/*.csv", subspace: {center: true}, sweep: {subspace: {order: [2, 3]}}}
models: {N: {type: nearest-subspace}}`)})
	var got []string
	for _, d := range e.Datasets {
		got = append(got, fmt.Sprint(d.Label, d.Spec.Subspace.Order, d.Spec.Subspace.Center))
	}
	equal(t, got, []string{"a[subspace.order=2]2 true", "a[subspace.order=3]3 true"})
}

const overlaid = `  Net.v2:
    type: grnet
    epochs: 1
    batch: 1
    per_dataset: {b: {epochs: 2, batch: 2}}
    sweep: {batch: [3, 4]}
    ablations:
      big: {batch: 9, per_dataset: {a: {epochs: 9}}}
  Other: {type: nearest-subspace}
`

func epochsAndBatches(e *experiments.Experiment) (got []string) {
	for _, row := range e.Rows {
		if a, ok := row.Models["a"].Options.(*grnet.Model); ok {
			b := row.Models["b"].Options.(*grnet.Model)
			got = append(got, fmt.Sprintf("%s %d/%d %d/%d", row.Label, a.Epochs, a.Batch, b.Epochs, b.Batch))
		}
	}
	return got
}

func TestLaterOverlaysWin(t *testing.T) {
	e := parse(t, withModels(overlaid))
	equal(t, epochsAndBatches(e), []string{
		"Net.v2[batch=3] 1/3 2/3", "Net.v2/big[batch=3] 9/9 2/9", "Net.v2[batch=4] 1/4 2/4", "Net.v2/big[batch=4] 9/9 2/9",
	})
	equal(t, e.Rows[3].Base, "Net.v2[batch=4]")
}

func TestSetBeatsPerDatasetAndSweep(t *testing.T) {
	source := withModels(overlaid)
	source.Set = []string{"models.*.epochs=5", "models.Net.v2.batch=6", "datasets.*.protocol.repeats=7", "seed=8", "models.New={type: g-lrr}"}
	e := parse(t, source)
	equal(t, epochsAndBatches(e), []string{"Net.v2 5/6 5/6", "Net.v2/big 9/9 5/9"})
	equal(t, fmt.Sprintln(e.Datasets[0].Spec.Splits(), e.Datasets[1].Spec.Task(), e.Seed, e.Rows[3].Label), "7 clustering 8 New\n")
}

func TestChoosingRows(t *testing.T) {
	for pattern, want := range map[string][]string{
		"other":               {"Other"},
		"Net.v2":              {"Net.v2[batch=3]", "Net.v2[batch=4]"},
		"Net.v2/big[batch=4]": {"Net.v2[batch=4]", "Net.v2/big[batch=4]"},
		"*=3]":                {"Net.v2[batch=3]", "Net.v2/big[batch=3]"},
	} {
		source := withModels(overlaid)
		source.Models = []string{pattern}
		equal(t, labels(parse(t, source)), want)
	}
}

func TestAnAblationStopsTuningWhatItSets(t *testing.T) {
	e := parse(t, withModels("  N: {type: grnet, tune: {rate: [1, 2], batch: [3, 4]}, ablations: {slow: {rate: 0.5}}}"))
	base, slow := e.Rows[0].Models["a"].Candidates, e.Rows[1].Models["a"].Candidates
	equal(t, fmt.Sprint(len(base), slow, slow[1].Options.(*grnet.Model).Rate), "4 [batch=3 batch=4] 0.5")
}

func TestLaterOverlaysEndTuningHoweverItIsWritten(t *testing.T) {
	for _, tune := range []string{
		"{params.k: [1, 2]}", "{params: {k: {from: 1, to: 2}}}", "{tied: {params.k: [1, 2]}}", "{tied: [{params: {k: [1, 2]}}]}",
	} {
		// Any program will do, since none is run.
		model := fmt.Sprintf("  N: {type: command, run: [go], tune: %s, ablations: {five: {params: {k: 5}}, other: {params: {j: 1}}}}", tune)
		candidates := func(set ...string) (counts []int) {
			source := withModels(model)
			source.Set = set
			for _, row := range parse(t, source).Rows {
				counts = append(counts, len(row.Models["a"].Candidates))
			}
			return counts
		}
		equal(t, candidates(), []int{2, 0, 2})
		equal(t, candidates("models.N.params.j=3"), []int{2, 0, 2})
		equal(t, candidates("models.N.params.k=3"), []int{0, 0, 0})
		equal(t, candidates("models.N.params={k: 3}"), []int{0, 0, 0})
	}
}

func TestDottedKeysWorkInEveryOverlay(t *testing.T) {
	source := withModels(`  N:
    type: command
    run: [go]
    params: {bn: true, depth: 1}
    tune: {params.bn: [true, false]}
    per_dataset: {b: {params.depth: 2, params: {}}}
    ablations: {plain: {params.bn: false, per_dataset: {a: {params.depth: 3, tune.params.k: [1, 2]}}}, fixed: {tune: null}}`)
	var got []string
	for _, row := range parse(t, source).Rows {
		for _, dataset := range []string{"a", "b"} {
			model := row.Models[dataset]
			got = append(got, fmt.Sprint(option(model.Options, "params"), model.Candidates))
		}
	}
	equal(t, got, []string{
		"map[bn:true depth:1] [params.bn=true params.bn=false]", "map[bn:true depth:2] [params.bn=true params.bn=false]",
		"map[bn:false depth:3 k:1] [params.k=1 params.k=2]", "map[bn:false depth:2] []",
		"map[bn:true depth:1] []", "map[bn:true depth:2] []",
	})
}

// option returns the plain form of one option.
func option(options any, key string) any { return strictyaml.Plain(options).(map[string]any)[key] }

func TestALaterSetBeatsAnEarlierOne(t *testing.T) {
	for sets, want := range map[string]string{
		"batch=5 sweep={batch:\t[6,7]}":    "Net.v2[batch=6] 1/6 2/6",
		"sweep={batch:\t[6,7]} batch=5":    "Net.v2 1/5 2/5",
		"epochs=5 per_dataset.a.epochs=6":  "Net.v2[batch=3] 6/3 5/3",
		"per_dataset.a.epochs=6 epochs=5":  "Net.v2[batch=3] 5/3 5/3",
		"per_dataset.a.batch=6 sweep=null": "Net.v2 1/6 2/2",
	} {
		source := withModels(overlaid)
		for set := range strings.SplitSeq(sets, " ") {
			source.Set = append(source.Set, "models.Net.v2."+set)
		}
		equal(t, epochsAndBatches(parse(t, source))[0], want)
	}
	source := withModels(overlaid)
	source.Set = []string{"models.Net.v2.epochs=5", "models.Net.v2={type: grnet, epochs: 6, batch: 6}"}
	equal(t, epochsAndBatches(parse(t, source)), []string{"Net.v2 6/6 6/6"})
}

func TestPublishedScoresAsPeopleTypeThem(t *testing.T) {
	for _, cell := range []string{"57.73 ± 2.24", "57.73%±2.24", "57.73 +- 2.24", "57,73 % +/- 2,24", "0.5773 ± 0.0224"} {
		e := parse(t, withModels("  N: {type: grnet}\npublished:\n  accuracy:\n    n:\n      A: "+cell))
		equal(t, e.Published.Quotes, []experiments.Quote{{Metric: "accuracy", Row: "N", Column: "a", Mean: 0.5773, Std: new(0.0224)}})
	}
}

func TestErrorsGiveFileLineAndCure(t *testing.T) {
	const net = "  N:\n    type: grnet\n    "
	for text, want := range map[string]string{
		net + "epocs: 5":                                          `e.yaml:7: models.N: unknown key "epocs"; did you mean "epochs"?`,
		net + "epochs: 5.5":                                       `e.yaml:7: models.N.epochs: expected a whole number, but found 5.5`,
		net + "swep: {}":                                          `e.yaml:7: models.N: unknown key "swep"; did you mean "sweep"?`,
		net + "sweep: {rat: [1]}":                                 `e.yaml:7: models.N: unknown key "rat"; did you mean "rate"?`,
		net + "tune: {rat: [1, 2]}":                               `e.yaml:7: models.N: unknown key "rat"; did you mean "rate"?`,
		net + "sweep: {rate: []}":                                 `e.yaml:7: models.N.sweep.rate: there are no values to try`,
		net + "sweep: {rate: [1, 1.0]}":                           `e.yaml:5: models.N: two rows would have the same name, N[rate=1]`,
		net + "sweep: {rate: {from: 1, to: 0}}":                   "e.yaml:7: models.N.sweep.rate: a range needs `from` and a larger `to`",
		net + "sweep: {rate: {from: 1, to: 1e18}}":                `e.yaml:7: models.N.sweep.rate: the sweeps make more than the limit of 100000 cells, with a tuned cell counted once for each candidate`,
		net + "sweep: {rate: {}}":                                 "e.yaml:7: models.N.sweep.rate: a range needs `from` and a larger `to`",
		net + "per_dataset: {a: {}, A: {}}":                       `e.yaml:7: models.N.per_dataset.A: a is listed twice`,
		"  N: {type: grnet}\nclaims: {order: [N, n]}":             `e.yaml:6: claims: order: N is listed twice`,
		"  N: {type: grnet}\npublished: {nmi: {N: {b: 3, B: 4}}}": `e.yaml:6: published.nmi.N: N on b has two published numbers`,
		net + "sweep: {tied: {rate: [1], batch: [1, 2]}}":         `e.yaml:7: models.N.sweep.tied: tied lists need the same length, but rate has 1 values and batch has 2`,
		net + "sweep: {rate: [1]}\n    tune: {rate: [1, 2]}":      `e.yaml:8: models.N: rate is both swept and tuned; choose one`,
		net + "per_dataset: {aa: {rate: 1}}":                      `e.yaml:7: models.N.per_dataset.aa: unknown dataset "aa"; did you mean "a"?`,
		net + "per_dataset: [a]":                                  `e.yaml:7: models.N.per_dataset: expected keys and values, but found a list of 1`,
		net + "ablations: {x: {sweep: {rate: [1]}}}":              `e.yaml:7: models.N: sweep belongs directly under the model`,
		"  N: {type: gr-net}":                                     `e.yaml:5: models.N: type: unknown model type "gr-net"; did you mean "grnet"?`,
		"  N: grnet":                                              `e.yaml:5: models.N: expected a name, and under it keys and values`,
		"  N: {type: grnet}\nmetrics: [acuracy]":                  `e.yaml:6: metrics: unknown metric "acuracy"; did you mean "accuracy"?`,
		"  N: {type: grnet}\nmetrics: [nmi]":                      `e.yaml:6: metrics: none applies to a, a classification task; add accuracy or balanced-accuracy or macro-f1`,
		"  N: {type: grnet}\ntimeout: 5":                          `e.yaml:6: timeout: expected a time such as 90s, 15m or 1h30m, but found "5"`,
		"  N: {type: grnet}\nclaims:\n- order: [N, M]":            `e.yaml:7: claims: order: unknown row "M"; did you mean "N"?`,
		"  N: {type: grnet}\npublished: {nmi: {N: {a: 3}}}":       `e.yaml:6: published.nmi.N: unknown nmi column "a"; did you mean "b"?`,
		"  N: {type: grnet}\npublished: {nmi: {N: {b: about}}}":   `e.yaml:6: published.nmi.N: expected a score such as 57.73 or 57.73 ± 2.24, but found "about"`,
	} {
		if _, err := withModels(text).Parse(); err == nil || err.Error() != want {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestTheLimitCoversTuningAndEveryAxis(t *testing.T) {
	var axes strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&axes, "k%d: {from: 1, to: 99999}, ", i)
	}
	const columns = "datasets: {a: {use: synthetic-actions, sweep: {protocol.repeats: {from: 1, to: 200}}}}\n"
	for _, model := range []string{"sweep: {" + axes.String() + "}", "sweep: {epochs: {from: 1, to: 100}}, tune: {batch: {from: 1, to: 100}}"} {
		_, err := experiments.Source{Text: []byte(columns + "models: {N: {type: grnet, " + model + "}}")}.Parse()
		if err == nil || !strings.Contains(err.Error(), "more than the limit") {
			t.Errorf("%.40s gave %v", model, err)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	var many strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&many, "  m%d: {type: grnet}\n", i)
	}
	for name, models := range map[string]string{"models": many.String(), "sweep": "  N: {type: grnet, sweep: {epochs: {from: 1, to: 10000}}}"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := withModels(models).Parse(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add(twoDatasets+"models:\n"+overlaid, "models.*.rate=[1]")
	f.Add(string(experiments.Starter), "datasets.actions.keep={views: [a]}")
	f.Add(twoDatasets+"models: {N: {type: pg-lrr, tune: {alpha: {from: 1, to: 3}}}}\npublished: {nmi: {N: {b: 3 ± 1}}}\nclaims: {order: [N, N]}", "seed=1")
	f.Fuzz(func(t *testing.T, text, set string) {
		if strings.Contains(strings.ToLower(text+set), "command") {
			t.Skip("that type reads the files that it names")
		}
		e, err := experiments.Source{File: "e.yaml", Text: []byte(text), Set: []string{set}}.Parse()
		if err == nil && (len(e.Rows) == 0 || len(e.Datasets) == 0) || err != nil && !strings.HasPrefix(err.Error(), "e.yaml") {
			t.Errorf("got %+v, %v", e, err)
		}
	})
}
