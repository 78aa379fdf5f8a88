package cli_test

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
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
	classes := map[string]int{"classification": 3, "clustering": 2, "verification": 4}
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
			for _, d := range e.Datasets {
				if !written[d.Spec.Use] {
					datasettest.WriteSized(t, f.dir, d.Spec.Use, datasettest.Size{Classes: classes[d.Spec.Task()], PerClass: 3})
					written[d.Spec.Use] = true
				}
			}
			args := []string{name, "--set", "datasets.*.protocol.repeats=1"}
			if !strings.HasPrefix(name, "pg-mflrr") {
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
			if len(r.Cells) < len(e.Rows) {
				t.Errorf("%d cells for %d rows", len(r.Cells), len(e.Rows))
			}
		})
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

func TestThePythonExampleRuns(t *testing.T) {
	if exec.Command("python3", "-c", "import numpy").Run() != nil && os.Getenv("REPRO_ALL_TESTS") == "" {
		t.Skip("needs python3 with NumPy")
	}
	files, _ := filepath.Glob(filepath.Join(checkout(t).dir, "examples", "python", "*.yaml"))
	if r := newFolder(t).result(files[0]); r.Trials.Ran == 0 || r.Cells[len(r.Cells)-1].Mean < 0.3 {
		t.Errorf("got %+v", r)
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
		"NUCLA":  {clustering("NUCLA", "03", "6", "10"), []float64{48.0, 48.3, 36.7, 58.5, 61.2, 48.7, 67.8, 70.0, 61.6}, 3},
		"DSA":    {clustering("DSA", "torso", "1", "38"), []float64{31.2, 40.9, 20.7, 48.4, 57.2, 34.8, 46.2, 53.2, 31.6}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(checkout(t).dir, "examples", "real-data", c.args[0])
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
