package reports_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"repro/experiments"
	"repro/reports/internal/fixture"
	"repro/runner/record"
)

// scenes holds made-up runs in the shapes that reports must lay out well. None of their numbers is real.
var scenes = map[string]func(testing.TB) *fixture.Run{
	"paper": paperScene, "slides": slidesScene, "tasks": tasksScene, "sweep": sweepScene, "ablations": ablationScene, "awkward": awkwardScene,
	"fixed": fixedScene,
}

// paperScene has the shape of GrNet's Table 1.
func paperScene(tb testing.TB) *fixture.Run {
	run := fixture.New(tb)
	run.Shown.Title, run.Shown.Published.Source = "Three tasks beside a paper", "a made-up paper, Table 1"
	fixture.Fixed(run.Dataset("faces", 1), 400, 1)
	run.Dataset("motion", 4)
	pairs := run.Dataset("pairs", 1)
	pairs.Task, pairs.Metrics, pairs.Resampled, pairs.Drawn = "verification", []string{"verification-rate"}, false, false
	pairs.Tests, pairs.TestSizes = []string{"control", "handheld"}, []int{1400, 1400}
	names := []string{"STM-ExpLet", "RSR-SPDML", "DCC", "GDA", "GGDA", "PML", "VGGDeepFace", "DeepO2P", "SPDNet", "GrNet-0Block", "GrNet-1Block", "GrNet-2Blocks"}
	for i, name := range names {
		step, drift := 0.006*float64(i), 0.03*math.Sin(float64(i))
		if i != 6 {
			run.Quote("accuracy", name, "faces", 0.25+step)
		}
		if i != 0 && i != 6 && i != 7 {
			run.Quote("accuracy", name, "motion", 0.45+2*step, 0.015)
		}
		if i > 1 {
			run.Quote("verification-rate", name, "pairs/control", 0.72+step)
			run.Quote("verification-rate", name, "pairs/handheld", 0.70+step)
		}
		if i > 1 && i != 6 && i != 7 {
			run.Score(name, "faces", 0.25+step+drift).Deterministic = true
			run.Score(name, "motion", fixture.Around(0.45+2*step-drift, 0.012, 4, step)...)
			run.Score(name, "pairs", 0.72+step+drift).Deterministic = true
		}
	}
	// An experiment file lists its published numbers metric by metric.
	slices.SortStableFunc(run.Shown.Published.Quotes, func(a, b experiments.Quote) int { return strings.Compare(a.Metric, b.Metric) })
	run.Shown.Claims = []experiments.Claim{{Says: "More blocks are better", Order: names[9:]}}
	return run
}

// fixedScene is one column on a paper's own test set, with every mark that such a table can have.
func fixedScene(tb testing.TB) *fixture.Run {
	run := fixture.New(tb)
	run.Shown.Published = experiments.Published{Source: "a made-up paper", UnknownRows: []string{"GDA"}}
	run.Shown.LaTeX.Cite = map[string]string{"GDA": "a:2008,b_c", "Rival": "Roe & Doe 2014"}
	faces := fixture.Fixed(run.Dataset("faces", 5), 360, 1)
	faces.Guessing, faces.Notes = []map[string]float64{{"accuracy": 1.0 / 3}}, []string{"readme.md went unread"}
	run.Answer("Constant", func(_, i int) bool { return i%3 == 0 }).Deterministic = true
	run.Answer("Nearest", func(_, i int) bool { return i < 140 }).Deterministic = true
	run.Answer("GDA", func(_, i int) bool { return i >= 20 && i < 200 }).Deterministic = true
	run.Answer("GrNet", func(seed, i int) bool { return i >= 40 && i < 222+2*seed })
	run.Answer("GrNet/frozen", func(seed, i int) bool { return i >= 50 && i < 200+3*seed })
	run.Answer("GrNet/no pooling", func(seed, i int) bool { return i >= 50 && i < 236-seed })
	for _, name := range []string{"frozen", "no pooling"} {
		run.Row("GrNet/"+name).Base, run.Row("GrNet/"+name).Ablation = "GrNet", name
	}
	run.Quote("accuracy", "Rival", "faces", 0.4711)
	run.Quote("accuracy", "GDA", "faces", 0.4611)
	run.Quote("accuracy", "GrNet", "faces", 0.5311)
	for _, order := range [][]string{{"Nearest", "GDA"}, {"GDA", "GrNet"}, {"Constant", "GrNet"}} {
		run.Shown.Claims = append(run.Shown.Claims, experiments.Claim{Order: order})
	}
	return run
}

func clustering(dataset *record.Dataset) *record.Dataset {
	dataset.Task, dataset.Metrics, dataset.Resampled, dataset.Drawn = "clustering", []string{"accuracy", "nmi", "f-score"}, false, false
	return dataset
}

// slidesScene has the shape of the PG-MFLRR tables, with one dataset of another source and one absent.
func slidesScene(tb testing.TB) *fixture.Run {
	run := fixture.New(tb)
	run.Shown.Orientation = experiments.ModelsAcross
	run.Shown.Published = experiments.Published{Source: "made-up slides", UnknownSettings: true}
	clustering(run.Dataset("rooms", 3))
	clustering(run.Dataset("poses", 3)).NotComparable = "these are skeletons, and the paper used video"
	clustering(run.Dataset("crowds", 0)).Missing = "there is nothing at crowds.zip\nDownload it with: repro data fetch crowds"
	names := []string{"G-LRR", "MVGL", "MCGC", "SM2SC", "LCRSR", "PG-LRR", "PG-MFLRR"}
	for i, name := range names {
		for _, dataset := range run.Datasets {
			for j, metric := range dataset.Metrics {
				run.Quote(metric, name, dataset.Label, 0.3+0.03*float64(i+j))
			}
			if dataset.Missing == "" {
				run.Score(name, dataset.Label, fixture.Around(0.32+0.025*float64(i), 0.01, 3, 0)...)
			}
		}
	}
	run.Shown.Claims = []experiments.Claim{{Order: []string{"G-LRR", "PG-LRR", "PG-MFLRR"}}}
	return run
}

// tasksScene has the shape of the demo, with failures and every kind of side file.
func tasksScene(tb testing.TB) *fixture.Run {
	run := fixture.New(tb)
	run.Shown.Description = "Networks classify generated clips, and low-rank representations cluster them."
	run.Dataset("actions", 5).Synthetic = true
	views := clustering(run.Dataset("views", 5))
	views.Synthetic, views.Dropped, views.Notes = true, 3, []string{"keep dropped 3 samples"}
	for i, name := range []string{"GrNet-0Block", "GrNet-1Block", "GrNet-2Blocks"} {
		run.Edit = trained
		values := fixture.Around(0.7+0.08*float64(i), 0.02, 5, float64(i))
		if i == 2 {
			values[1], values[3] = fixture.Absent, fixture.Absent
		}
		run.Score(name, "actions", values...).Failures = map[int]string{1: "diverged in epoch 3: \nlower the rate\n\ngoroutine 1 [running]:", 3: "diverged"}
		run.Score(name, "views").Skipped = "not a method for clustering"
	}
	for i, name := range []string{"G-LRR", "PG-LRR", "PG-MFLRR"} {
		run.Edit = func(rec *record.Record, split int) map[record.Side]any {
			if i == 2 {
				rec.Stop, rec.Iterations, rec.Notes = "iteration limit", 200-100*(split/3), []string{"alpha is 0.42, from the kernel's spectrum"}
			}
			return clustered(rec, split)
		}
		run.Score(name, "actions").Skipped = "not a method for classification"
		run.Score(name, "views", fixture.Around(0.6+0.1*float64(i), 0.01, 5, 0)...)
	}
	run.Score("GDA", "actions").Skipped = "too many samples"
	run.Score("GDA", "views").Skipped = "not a method for clustering"
	run.Shown.Claims = []experiments.Claim{{Says: "Views help", Order: []string{"G-LRR", "PG-LRR"}}}
	return run
}

// predictions answers about the given share of 20 samples a class correctly.
func predictions(classes int, share float64) []record.Predictions {
	var p record.Predictions
	for i := range 20 * classes {
		class, answer := i%classes, i%classes
		if math.Mod(float64(i)*0.618, 1) > share {
			answer = (class + 1 + i/classes%2) % classes
		}
		p.Truth, p.Predicted = append(p.Truth, class), append(p.Predicted, answer)
	}
	return []record.Predictions{p}
}

func trained(rec *record.Record, _ int) map[record.Side]any {
	score := rec.Tests[0].Scores["accuracy"]
	rec.Tests[0].Best = map[string]float64{"accuracy": score + 0.01}
	curves := record.Curves{Tests: []record.TestCurve{{Metric: "accuracy"}}}
	for epoch := range 40 {
		left := math.Exp(-float64(epoch) * score / 7)
		curves.Loss, curves.Tests[0].Values = append(curves.Loss, 1-score+left), append(curves.Tests[0].Values, score-0.4*left)
	}
	return map[record.Side]any{record.CurvesSide: curves, record.PredictionsSide: predictions(3, score)}
}

func clustered(rec *record.Record, split int) map[record.Side]any {
	sides := map[record.Side]any{record.PredictionsSide: predictions(3, rec.Tests[0].Scores["accuracy"])}
	if split == 0 {
		affinity := record.Affinity{Size: 60}
		for i := range 60 * 60 {
			level := byte(i / 60 * (i % 60) * 37 % 50)
			if i/60/20 == i%60/20 {
				level = 80 + 3*level
			}
			affinity.Levels = append(affinity.Levels, level)
		}
		sides[record.AffinitySide] = affinity
	}
	return sides
}

// sweepScene sweeps a model over two options, and a dataset over one.
func sweepScene(tb testing.TB) *fixture.Run {
	run := fixture.New(tb)
	clustering(run.Dataset("rooms", 2))
	for i, alpha := range []float64{0.001, 0.01, 0.1, 1, 10, 100} {
		for rank := 5; rank <= 25; rank += 5 {
			label := fmt.Sprintf("PG-MFLRR alpha=%g rank=%d", alpha, rank)
			*run.Row(label) = record.Row{Name: "PG-MFLRR", Label: label, Params: []record.Param{{Key: "alpha", Value: alpha}, {Key: "rank", Value: rank}}}
			run.Score(label, "rooms", fixture.Around(0.8-0.03*math.Pow(float64(i-3), 2)-0.01*math.Abs(float64(rank-15)), 0.01, 2, 0)...)
		}
	}
	run.Edit = func(rec *record.Record, split int) map[record.Side]any {
		rec.Tuned = json.RawMessage(fmt.Sprintf(`{"rate":0.%d}`, 1+split/2))
		return nil
	}
	for _, order := range []int{2, 5, 10} {
		dataset := run.Dataset(fmt.Sprintf("walks order=%d", order), 3)
		dataset.Name, dataset.Params = "walks", []record.Param{{Key: "subspace.order", Value: order}}
		run.Score("GrNet", dataset.Label, fixture.Around(0.9-0.3/float64(order), 0.02, 3, 0)...)
	}
	return run
}

func ablationScene(tb testing.TB) *fixture.Run {
	run := fixture.New(tb)
	walks := run.Dataset("walks", 5)
	walks.Overlap, walks.Classes = 0.25, nil
	for class := range 130 {
		walks.Classes = append(walks.Classes, fmt.Sprintf("rotateArms%03dReps", class))
	}
	run.Edit = func(*record.Record, int) map[record.Side]any {
		return map[record.Side]any{record.PredictionsSide: predictions(130, 0.7)}
	}
	run.Score("GrNet", "walks", fixture.Around(0.8, 0.02, 5, 0)...)
	run.Edit = nil
	for i, name := range []string{"no ProjMap", "no ReOrth", "frozen maps", "PSD update"} {
		label := "GrNet/" + name
		*run.Row(label) = record.Row{Name: label, Label: label, Base: "GrNet", Ablation: name}
		run.Score(label, "walks", fixture.Around(0.8+[]float64{-0.2, -0.002, -0.025, 0.09}[i], 0.02, 5, 0.7)...)
	}
	return run
}

// awkwardNames must stay text wherever they appear.
var awkwardNames = []string{
	`a_b & <i>50%</i>`, `=1+1`, `x|y`, "two\nlines", "\x1b[31mred\x07", `../../up`, `[a](b) *c* \d{e} $f$ #1 ~^`,
	"α±Müller 中", `</svg><script>document.title="ran"</script>`,
}

// awkwardScene puts an awkward name in every place that takes a user's text.
func awkwardScene(tb testing.TB) *fixture.Run {
	run := fixture.New(tb)
	name := awkwardNames[0]
	run.Shown.Title, run.Shown.Description, run.Shown.Published.Source = name, "- "+awkwardNames[8], awkwardNames[6]
	run.Command = awkwardNames
	pairs := run.Dataset(awkwardNames[5], 2)
	pairs.Task, pairs.Metrics, pairs.Tests = "verification", []string{"verification-rate", "equal-error-rate"}, awkwardNames[1:3]
	dataset := run.Dataset(name, 2)
	dataset.Notes, dataset.Classes = awkwardNames, awkwardNames[6:]
	for i, row := range awkwardNames {
		score := 0.5 + 0.04*float64(i)
		run.Edit = trained
		run.Score(row, name, score, score+0.01)
		run.Edit = func(*record.Record, int) map[record.Side]any {
			roc := record.ROC{Test: awkwardNames[1], FalseAccept: []float64{0, 0.001, 0.01, 0.1, 1}, TrueAccept: []float64{0, score / 2, score, 0.95, 1}}
			return map[record.Side]any{record.ROCSide: []record.ROC{roc}}
		}
		run.Score(row, awkwardNames[5], score, fixture.Absent).Failures = map[int]string{1: row}
		if i > 0 {
			run.Row(row).Base, run.Row(row).Ablation = name, row
		}
	}
	run.Quote("accuracy", name, name, 0.5)
	run.Shown.LaTeX = experiments.LaTeX{Caption: awkwardNames[6], Label: name, Cite: map[string]string{name: awkwardNames[6]}}
	run.Shown.Claims = []experiments.Claim{{Says: awkwardNames[4], Order: awkwardNames[:3]}}
	return run
}
