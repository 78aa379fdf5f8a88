package cli_test

import (
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repro/datasets/datasettest"
	"repro/experiments"
	"repro/internal/testenv"
	"repro/runner/record"
)

// result is the part of --format json that these tests read.
type result struct {
	Trials record.Counts
	Cells  []struct {
		Dataset, Model, Metric string
		Values                 []float64
		Mean                   float64
		Published              *struct{ Verdict string }
	}
	Gaps []struct{ Kind, Reason string }
}

func (f folder) result(args ...string) (r result) {
	f.Helper()
	f.must(json.Unmarshal([]byte(f.run(slices.Concat([]string{"repro", "run", "--format", "json"}, args)...)), &r))
	return r
}

func TestShippedExperimentsPlanWithoutData(t *testing.T) {
	f := newFolder(t)
	for _, name := range experiments.Shipped() {
		if plan := f.run("repro", "plan", name); !strings.Contains(plan, name+" is valid") {
			t.Errorf("the plan is:\n%s", plan)
		}
	}
}

func TestShippedExperimentsRunOnSyntheticCopiesOfTheirData(t *testing.T) {
	f, written := newFolder(t), map[string]bool{"synthetic-actions": true}
	sizes := map[string]datasettest.Size{
		"classification": {Classes: 3, PerClass: 3}, "clustering": {Classes: 2, PerClass: 6}, "verification": {Classes: 4, PerClass: 3},
	}
	for _, name := range experiments.Shipped() {
		t.Run(name, func(t *testing.T) {
			f := folder{t, f.dir}
			source, err := experiments.FindShipped(name)
			f.must(err)
			e, err := source.Parse()
			f.must(err)
			if name != "demo" && name != "grnet/table1" {
				testenv.Slow(t)
			}
			args := []string{name, "--set", "datasets.*.protocol.repeats=1"}
			for _, d := range e.Datasets {
				if d.Spec.Steps.OnPictures() != nil {
					continue // The next test has these, which take longer and need more programs.
				}
				if args = append(args, "--dataset", d.Name); !written[d.Spec.Use] {
					datasettest.WriteSized(t, f.dir, d.Spec.Use, sizes[d.Spec.Task()])
					written[d.Spec.Use] = true
				}
			}
			if e.Datasets[0].Spec.Task() != "clustering" || name == "demo" {
				args = append(args, "--set", "models.*.epochs=1")
			}
			r := f.result(args...)
			for _, cell := range r.Cells {
				if len(cell.Values) != 1 || cell.Published != nil && cell.Published.Verdict != "not comparable" && cell.Published.Verdict != "" {
					t.Errorf("a stand-in for the data gave %+v, %+v", cell, cell.Published)
				}
			}
			for _, gap := range r.Gaps {
				if gap.Kind != "skipped" || !strings.HasPrefix(gap.Reason, "not a") {
					t.Errorf("%+v", gap)
				}
			}
			if rows := slices.DeleteFunc(e.Rows, func(row experiments.Row) bool { return slices.Contains(videoRows, row.Name) }); len(r.Cells) < len(rows) {
				t.Errorf("%d cells for %d rows", len(r.Cells), len(rows))
			}
		})
	}
}

var videoRows = []string{"STM-ExpLet", "VGGDeepFace", "DeepO2P"}

// Even data that its user declares to be the paper's earns these rows no verdict, since the methods are our readings.
func TestTable1RunsItsLastRowsFromVideo(t *testing.T) {
	testenv.Slow(t)
	f := newFolder(t)
	datasettest.WriteSized(t, f.dir, "afew-videos", datasettest.Size{Classes: 3, PerClass: 3})
	datasettest.WriteSized(t, f.dir, "pasc-videos", datasettest.Size{Classes: 4, PerClass: 3})
	args := []string{"grnet/table1", "--set", "datasets.*.protocol.repeats=1", "--set", "datasets.*.comparable=true", "--set", "models.*.epochs=1"}
	for _, row := range videoRows {
		args = append(args, "--model", row)
	}
	r := f.result(args...)
	if r.Trials.Ran != 4 || len(r.Cells) < 6 {
		t.Errorf("got %+v", r)
	}
	for _, cell := range r.Cells {
		if cell.Published != nil && cell.Published.Verdict != "not comparable" {
			t.Errorf("%s on %s is %q", cell.Model, cell.Dataset, cell.Published.Verdict)
		}
	}
	if table := f.run(append([]string{"repro", "run"}, args...)...); strings.Count(strings.Join(strings.Fields(table), " "), "our reading of") < len(videoRows) {
		t.Errorf("the table does not say what the rows are:\n%s", table)
	}
}

func TestTheColumnsAtHandRunAndTheOthersSayHowToGetTheirData(t *testing.T) {
	f := newFolder(t)
	datasettest.Write(t, f.dir, "hdm05")
	table := f.run("repro", "run", "grnet/table1", "--model", "GDA")
	for _, want := range []string{"not comparable", "repro data fetch afew"} {
		if !strings.Contains(strings.Join(strings.Fields(table), " "), want) {
			t.Errorf("no %q in:\n%s", want, table)
		}
	}
}

// The expected means come from independent PyTorch, NumPy and scikit-learn code with splits and starts of its own.
// They are given in the order of the cells, in percent, and negative where none is known.
func TestScoresOnRealData(t *testing.T) {
	const lowRank = "models={A: {type: g-lrr, alpha: 1, view: VIEW}, B: {type: pg-lrr, alpha: ALPHA}, C: {type: pg-mflrr, alpha: 1, rank: RANK}}"
	clustering := func(dataset, view, alpha, rank string) []string {
		return []string{"clustering.yaml", "-d", dataset, "--set", "claims=", "--set", strings.NewReplacer("VIEW", view, "ALPHA", alpha, "RANK", rank).Replace(lowRank)}
	}
	networks := []string{"classification.yaml", "-m", "Nearest", "-m", "GrNet*", "-d"}
	for name, c := range map[string]struct {
		args      []string
		want      []float64
		tolerance float64
	}{
		"HDM05": {slices.Concat(networks, []string{"HDM05*"}), []float64{97.0, 75.7, 97.7, 94.3}, 3},
		"HDM05, unseen actors": {
			slices.Concat(networks, []string{"HDM05*", "--set", "datasets.HDM05 subset.protocol={type: fixed, test: {subject: [mm, tr]}}"}),
			[]float64{90.9, 79.1, 95.6, 92.9}, 5,
		},
		"ETH-80": {slices.Concat(networks, []string{"ETH-80", "--set", "models.*.epochs=100"}), []float64{90.0, -1, 93.5, 93.0}, 5},
		"FPHA":   {[]string{"networks/fpha", "-m", "SPDNetBN", "-m", "LieBN-LEM", "--set", "datasets.FPHA.protocol.repeats=1"}, []float64{88.5, 84.3}, 3},
		"NUCLA":  {clustering("NUCLA", "03", "6", "10"), []float64{48.0, 48.3, 36.7, 58.5, 61.2, 48.7, 67.8, 70.0, 61.6}, 3},
		"DSA":    {clustering("DSA", "torso", "1", "38"), []float64{31.2, 40.9, 20.7, 48.4, 57.2, 34.8, 46.2, 53.2, 31.6}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			file := c.args[0]
			if filepath.Ext(file) == ".yaml" {
				file = filepath.Join(checkout(t).dir, "examples", "real-data", file)
			}
			cells := newFolder(t).result(slices.Concat([]string{file, "--data", testenv.Data(t, ".")}, c.args[1:])...).Cells
			if len(cells) != len(c.want) {
				t.Fatalf("got %+v", cells)
			}
			for i, cell := range cells {
				if c.want[i] >= 0 && math.Abs(100*cell.Mean-c.want[i]) > c.tolerance {
					t.Errorf("%s, %s: %.1f, want %.1f", cell.Model, cell.Metric, 100*cell.Mean, c.want[i])
				}
			}
		})
	}
}
