package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"repro/runner"
	"repro/runner/record"
)

func TestAModelThatNeverReturnsGivesUpItsMemory(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.seen.released = t.Context().Done()
	l.options.Workers, l.options.Memory = 1, 100e6
	run := l.run("  Stuck: {type: probe, act: hang, bytes: 1e9}\n  Next: {type: probe, bytes: 1e9}", "datasets.d.protocol.repeats=1", "timeout=1ms")
	l.equal(run.Cells[0].Failures[0], "timed out after 1ms")
	// The limit is the next trial's too, so whether that one finishes is up to the machine. It must get to train.
	l.seen.Lock()
	defer l.seen.Unlock()
	l.equal(len(l.seen.trainedOn), 2)
}

func TestAnAccidentDoesNotDecideTuning(t *testing.T) {
	l := newLab(t)
	run := l.run("  A: {type: probe, tune: {act: [lose a file, '']}}")
	l.equal(run.Counts, record.Counts{Failed: 3})
}

func TestTuningWithTooFewSamplesIsRefusedBeforeTraining(t *testing.T) {
	_, err := newLab(t).plan("  A: {type: probe, tune: {epochs: [1, 2]}}", "datasets.d.protocol.train=0.01")
	if err == nil || !strings.Contains(err.Error(), "tune: validation") {
		t.Errorf("got %v", err)
	}
}

func TestARunThatLostRecordsFails(t *testing.T) {
	l := newLab(t)
	l.run("  A: {type: probe}")
	plan, err := l.plan("  A: {type: probe}")
	l.must(err)
	l.must(os.RemoveAll(filepath.Join(l.options.Store.Dir(), "records")))
	if err := plan.Run(l.ctx, runner.Local{}, runner.Shard{}); err == nil || !strings.Contains(err.Error(), "3 records went missing") {
		t.Errorf("got %v", err)
	}
}
