package runner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"repro/runner/saved"
)

const tunedOrder = "datasets.d.tune={subspace.order: [1, 4]}"

func TestATunedDatasetScoresAsItsWinnerDoes(t *testing.T) {
	for model, protocol := range map[string]string{"nearest-subspace": "{repeats: 3}", "g-lrr": "{type: clustering, repeats: 1}"} {
		l := newLab(t)
		entry, protocol := "  A: {type: "+model+"}", "datasets.d.protocol="+protocol
		tuned, swept := l.run(entry, protocol, tunedOrder), l.run(entry, protocol, "datasets.d.sweep={subspace.order: [1, 4]}")
		if fmt.Sprint(l.scores(swept)[0]) == fmt.Sprint(l.scores(swept)[1]) {
			t.Fatalf("%s: the order makes no difference, so this shows nothing", model)
		}
		secondWon := false
		for split, key := range tuned.Cells[0].Keys {
			winner := slices.Index([]string{`{"dataset.subspace.order":1}`, `{"dataset.subspace.order":4}`}, string(l.record(key).Tuned))
			l.equal(l.record(key).Tests, l.record(swept.Cells[winner].Keys[split]).Tests)
			secondWon = secondWon || winner == 1
		}
		l.equal(secondWon, true)
		l.equal(l.run(entry, protocol, "datasets.d.tune={subspace.order: [1, 3]}").Counts.Reused, 0)
	}
}

func TestADatasetIsTunedWithTheModelButOnlyWhereItMatters(t *testing.T) {
	l := newLab(t)
	plan, err := l.plan("  A: {type: grnet, tune: {epochs: [1, 2]}}\n  B: {type: spdnet}", tunedOrder)
	l.must(err)
	l.equal(strings.Count(string(plan.Manifest.Cells[0].Model.Tune), `{"dataset.subspace.order":`), 4)
	l.equal(string(plan.Manifest.Cells[1].Model.Tune), "")
}

func TestASavedModelKeepsTheTunedPreparation(t *testing.T) {
	l := newLab(t)
	l.options.KeepModels = true
	plan, err := l.plan("  A: {type: grnet, dims: [], epochs: 30, rate: 1}", tunedOrder, "datasets.d.generate.subjects=12")
	l.must(err)
	path, err := plan.Train(l.ctx, 0)
	l.must(err)
	model, err := saved.Open(path)
	l.must(err)
	l.equal(string(model.Tuned), `{"dataset.subspace.order":4}`)
	l.equal(model.Recipe.Outputs[0].Order, 4)
}

func TestCandidatesMustShareTheirSamples(t *testing.T) {
	_, err := newLab(t).plan("  A: {type: nearest-subspace}", "datasets.d.tune={generate.takes: [2, 3]}")
	if want := "must have the same samples, classes and splits; sweep this option instead (with generate.takes=3)"; !strings.HasSuffix(fmt.Sprint(err), want) {
		t.Errorf("got %v", err)
	}
}
