package runner_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"repro/experiments"
	"repro/runner"
	"repro/runner/record"

	_ "repro/models/all"
)

const smallData = `datasets:
  d:
    use: synthetic-actions
    generate: {classes: 3, subjects: 4, takes: 2, views: 2, features: 16, frames: 12}
    protocol: {repeats: 3}
`

// lab runs experiments on one store.
type lab struct {
	*testing.T
	runner.Silent
	ctx     context.Context
	options runner.Options
	seen    *probes

	mu  sync.Mutex
	log []string
}

func newLab(t *testing.T) *lab {
	l := &lab{T: t, seen: &probes{}}
	l.ctx = context.WithValue(t.Context(), probesKey{}, l.seen)
	l.options = runner.Options{Store: record.Open(t.TempDir()), Progress: l}
	return l
}

func (l *lab) Log(message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.log = append(l.log, message)
}

func (l *lab) plan(models string, set ...string) (*runner.Plan, error) {
	l.Helper()
	e, err := experiments.Source{File: "e.yaml", Text: []byte(smallData + "models:\n" + models), Set: set}.Parse()
	l.must(err)
	return runner.NewPlan(l.ctx, e, l.options)
}

func (l *lab) run(models string, set ...string) *record.Manifest {
	l.Helper()
	plan, err := l.plan(models, set...)
	l.must(err)
	l.must(plan.Run(l.ctx, runner.Local{}, runner.Shard{}))
	return plan.Manifest
}

func (l *lab) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *lab) equal(got, want any) {
	l.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		l.Error(diff)
	}
}

func (l *lab) record(key string) *record.Record {
	l.Helper()
	rec, err := l.options.Store.Get(key)
	l.must(err)
	return rec
}

// scores returns each cell's scores, split by split.
func (l *lab) scores(run *record.Manifest) (cells [][]record.Test) {
	l.Helper()
	for _, cell := range run.Cells {
		var tests []record.Test
		for _, key := range cell.Keys {
			tests = append(tests, l.record(key).Tests...)
		}
		cells = append(cells, tests)
	}
	return cells
}

func TestOnlyWhatChangesAResultRunsAgain(t *testing.T) {
	l := newLab(t)
	l.equal(l.run("  A: {type: grnet, epochs: 2, rate: 0.001}\n  B: {type: nearest-subspace}").Counts, record.Counts{Ran: 6})
	respelled := "  Renamed: {type: nearest-subspace}\n  Net: {rate: 1e-3, batch: 30, update: psd, epochs: 2.0, type: GrNet}"
	l.equal(l.run(respelled, "metrics=[accuracy]", "name=other", "timeout=1h").Counts, record.Counts{Reused: 6})
	l.equal(l.run(respelled, "datasets.d.protocol.repeats=5").Counts, record.Counts{Ran: 4, Reused: 6})
	l.equal(l.run(respelled, "models.Net.rate=0.002").Counts, record.Counts{Ran: 3, Reused: 3})
	l.equal(l.run(respelled, "seed=2").Counts, record.Counts{Ran: 6})
	l.equal(l.run(respelled, "datasets.d.subspace.order=2").Counts, record.Counts{Ran: 6})
}

func TestEqualRowsShareTheirTrials(t *testing.T) {
	l := newLab(t)
	run := l.run("  A: {type: probe}\n  B: {type: probe, epochs: 1}")
	l.equal(run.Counts, record.Counts{Ran: 3})
	l.equal(run.Cells[0].Keys, run.Cells[1].Keys)
}

func TestScoresDependOnNeitherWorkersNorRepeats(t *testing.T) {
	for protocol, models := range map[string]string{
		"random-split": "  A: {type: grnet, epochs: 3}\n  B: {type: gda}",
		"verification": "  A: {type: grnet, epochs: 3}\n  B: {type: nearest-subspace}",
		"clustering":   "  A: {type: pg-mflrr}\n  B: {type: pg-lrr, tune: {alpha: [0.5, 1]}}",
	} {
		one, eight := newLab(t), newLab(t)
		one.options.Workers, eight.options.Workers = 1, 8
		set := []string{"datasets.d.protocol.type=" + protocol, "datasets.d.generate.classes=4"}
		three, five := one.scores(one.run(models, set...)), eight.scores(eight.run(models, append(set, "datasets.d.protocol.repeats=5")...))
		for i := range three {
			one.equal(five[i][:3], three[i])
		}
	}
}

func TestShardsDivideTheTrials(t *testing.T) {
	const models = "  A: {type: probe, sweep: {epochs: [1, 2, 3]}}"
	l, whole := newLab(t), newLab(t)
	for index, want := range []int{3, 2, 2, 2} {
		plan, err := l.plan(models)
		l.must(err)
		l.must(plan.Run(l.ctx, runner.Local{}, runner.Shard{Index: index + 1, Count: 4}))
		l.equal(plan.Manifest.Counts, record.Counts{Ran: want})
	}
	run := l.run(models)
	l.equal(run.Counts, record.Counts{Reused: 9})
	l.equal(l.scores(run), whole.scores(whole.run(models)))
}

func TestATrialFailsAloneAndIsNotCached(t *testing.T) {
	for model, want := range map[string]string{
		"{type: probe, act: panic}":     "panic in repro/runner_test.probe.Fit",
		"{type: probe, act: nan}":       "diverged in epoch 1",
		"{type: probe, act: bad label}": "which is out of range",
		"{type: probe, act: wait}":      "timed out after 1ms",
		"{type: grnet, rate: 1e300}":    "diverged",
	} {
		l := newLab(t)
		l.run("  Good: {type: nearest-subspace}")
		var set []string
		if strings.Contains(model, "wait") {
			set = []string{"timeout=1ms"}
		}
		for range 2 {
			run := l.run("  Bad: "+model+"\n  Good: {type: nearest-subspace}", set...)
			l.equal(run.Counts, record.Counts{Reused: 3, Failed: 3})
			if failure := run.Cells[0].Failures[2]; !strings.Contains(failure, want) {
				t.Errorf("%s failed with %q", model, failure)
			}
		}
	}
	l := newLab(t)
	l.equal(l.run("  Bad: {type: probe, act: panic}\n  Good: {type: probe}").Counts, record.Counts{Ran: 3, Failed: 3})
}

func TestUnsuitablePairingsAreSkippedAndMisfitsRefused(t *testing.T) {
	l := newLab(t)
	run := l.run("  A: {type: pg-lrr}\n  B: {type: probe, act: decline}\n  C: {type: probe}\n  D: {type: probe}", "datasets.d.models=[A, B, C]")
	var reasons []string
	for _, cell := range run.Cells {
		reasons = append(reasons, cell.Skipped)
	}
	l.equal(reasons, []string{"not a method for classification", "unsuitable data: too big", "", "not among the dataset's `models`"})
	_, err := l.plan("  A:\n    type: probe\n    act: object")
	l.equal(fmt.Sprint(err), "e.yaml:9: models.A: act: does not fit (on the dataset d)")
}

func TestADamagedRecordIsReportedAndRedone(t *testing.T) {
	l := newLab(t)
	run := l.run("  A: {type: probe}")
	want := l.scores(run)
	paths, err := filepath.Glob(filepath.Join(l.options.Store.Dir(), "records", "*", run.Cells[0].Keys[1]+".json"))
	l.must(errors.Join(err, os.Truncate(paths[0], 100)))
	run = l.run("  A: {type: probe}")
	l.equal(run.Counts, record.Counts{Ran: 1, Reused: 2})
	l.equal(l.scores(run), want)
	if len(l.log) != 1 || !strings.Contains(l.log[0], paths[0]+" is damaged") {
		t.Errorf("logged %q", l.log)
	}
}

func TestAnotherBuildsRecordsCountOnlyOnRequest(t *testing.T) {
	made, l := newLab(t), newLab(t)
	for _, key := range made.run("  A: {type: probe}").Cells[0].Keys {
		rec := made.record(key)
		rec.Code = "older"
		l.must(l.options.Store.Put(rec, nil))
	}
	l.options.AnyBuild = true
	run := l.run("  A: {type: probe}")
	l.equal(run.Counts, record.Counts{Reused: 3})
	l.equal(l.record(run.Cells[0].Keys[0]).Code, "older")
	l.options.AnyBuild = false
	l.equal(l.run("  A: {type: probe}").Counts, record.Counts{Ran: 3})
}

func TestAnInterruptedTrainingResumes(t *testing.T) {
	const models = "  A: {type: probe, tune: {epochs: [9, 10]}}"
	set := []string{"curves=true", "datasets.d.protocol.repeats=1"}
	calm := newLab(t)
	want := calm.run(models, set...)
	for stopAt := 1; stopAt < calm.seen.epochs-1; stopAt += 3 {
		l := newLab(t)
		l.options.CheckpointEvery = time.Nanosecond
		plan, err := l.plan(models, set...)
		l.must(err)
		ctx, interrupt := context.WithCancel(l.ctx)
		l.seen.afterEpoch = func(int) {
			if l.seen.epochs == stopAt {
				interrupt()
			}
		}
		if err := plan.Run(ctx, runner.Local{}, runner.Shard{}); !errors.Is(err, context.Canceled) || plan.Manifest.Counts != (record.Counts{}) {
			t.Fatalf("the interrupted run gave %v and %+v", err, plan.Manifest.Counts)
		}
		interrupt()
		run := l.run(models, set...)
		var curves, calmCurves record.Curves
		l.must(l.options.Store.Side(run.Cells[0].Keys[0], record.CurvesSide, &curves))
		l.must(calm.options.Store.Side(want.Cells[0].Keys[0], record.CurvesSide, &calmCurves))
		l.equal([]any{l.seen.epochs, curves, l.scores(run)}, []any{calm.seen.epochs, calmCurves, calm.scores(want)})
		if _, err := os.Stat(l.options.Store.CheckpointPath(run.Cells[0].Keys[0])); err == nil {
			t.Error("the checkpoint outlived its trial")
		}
	}
}

func TestADamagedCheckpointStartsTheTrialOver(t *testing.T) {
	l := newLab(t)
	plan, err := l.plan("  A: {type: probe, epochs: 4}")
	l.must(err)
	path := l.options.Store.CheckpointPath(plan.Trials[0].Key)
	l.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte("{}\ncut sh"), 0o666)))
	l.must(plan.Run(l.ctx, runner.Local{}, runner.Shard{}))
	if l.seen.epochs != 12 || len(l.log) != 1 || !strings.Contains(l.log[0], "is damaged") {
		t.Errorf("trained %d epochs, and logged %q", l.seen.epochs, l.log)
	}
}

func TestTheBestEpochIsKeptApartFromTheScore(t *testing.T) {
	l := newLab(t)
	key := l.run("  A: {type: probe, epochs: 20}", "curves=true").Cells[0].Keys[0]
	var curves record.Curves
	l.must(l.options.Store.Side(key, record.CurvesSide, &curves))
	accuracies, test := curves.Tests[0].Values, l.record(key).Tests[0]
	l.equal([]float64{test.Scores["accuracy"], test.Best["accuracy"]}, []float64{accuracies[19], slices.Max(accuracies)})
}

func TestTuningStaysWithinTheTrainingSamples(t *testing.T) {
	l := newLab(t)
	run := l.run("  A: {type: probe, tune: {act: [nan, ''], epochs: [1, 2]}}", "datasets.d.protocol.repeats=1")
	final := l.seen.trainedOn[4]
	for _, candidate := range l.seen.trainedOn[:4] {
		for item := range candidate {
			if !final[item] || len(candidate) >= len(final) {
				t.Fatalf("a candidate trained on %d samples that are not a part of the %d", len(candidate), len(final))
			}
		}
	}
	if rec := l.record(run.Cells[0].Keys[0]); !strings.Contains(string(rec.Tuned), `"act":""`) || len(rec.Notes) != 2 {
		t.Errorf("chose %s, with the notes %q", rec.Tuned, rec.Notes)
	}
}

func TestTrialsInFlightFitTheMemoryBudget(t *testing.T) {
	for bytes, most := range map[int]int{30e6: 2, 500e6: 1} {
		l := newLab(t)
		l.options.Workers, l.options.Memory = 8, 100e6
		run := l.run(fmt.Sprintf("  A: {type: probe, act: linger, bytes: %d}", bytes), "datasets.d.protocol.repeats=8")
		if run.Counts.Ran != 8 || l.seen.mostInFlight > most {
			t.Errorf("with %d bytes each, %d ran and %d were in flight", bytes, run.Counts.Ran, l.seen.mostInFlight)
		}
	}
}

func TestAStoreThatCannotBeWrittenStopsTheRun(t *testing.T) {
	l := newLab(t)
	l.options.Workers = 1
	plan, err := l.plan("  A: {type: probe}")
	l.must(errors.Join(err, os.WriteFile(filepath.Join(l.options.Store.Dir(), "records"), nil, 0o666)))
	err = plan.Run(l.ctx, runner.Local{}, runner.Shard{})
	if err == nil || !strings.Contains(err.Error(), "storing the result of A on d, split 1") || l.seen.epochs != 1 {
		t.Errorf("got %v after %d epochs", err, l.seen.epochs)
	}
}
