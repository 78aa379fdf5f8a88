package runner_test

import (
	"strings"
	"testing"

	"repro/runner/record"
)

func TestAModelThatNeverReturnsGivesUpItsMemory(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.seen.released = t.Context().Done()
	l.options.Workers, l.options.Memory = 1, 100e6
	run := l.run("  Stuck: {type: probe, act: hang, bytes: 1e9}\n  Next: {type: probe, bytes: 1e9}", "datasets.d.protocol.repeats=1", "timeout=500ms")
	l.equal(run.Counts, record.Counts{Ran: 1, Failed: 1})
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
