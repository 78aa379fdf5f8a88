package reports_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"repro/experiments"
	"repro/reports"
	"repro/reports/internal/fixture"
	"repro/runner/record"
)

// disagreeing makes rows A and B on one fixed split. B alone is right on the first samples, A alone on the next.
func disagreeing(t *testing.T, seeds, clips, onlyB, onlyA int) *fixture.Run {
	run := fixture.New(t)
	fixture.Fixed(run.Dataset("faces", seeds), 360, clips)
	run.Answer("A", func(_, i int) bool { return i >= onlyB && i < 200 }).Deterministic = true
	run.Answer("B", func(_, i int) bool { return i < onlyB || i >= onlyB+onlyA && i < 200 }).Deterministic = true
	run.Shown.Claims = []experiments.Claim{{Order: []string{"A", "B"}}}
	return run
}

func TestFixedSplitPairsItsSamples(t *testing.T) {
	// SciPy: ttest_1samp([1]*60 + [-1]*30 + [0]*270, 0) has t = 3.2027, which has p = 0.001735 at 122.6 degrees of freedom.
	claim := build(t, disagreeing(t, 1, 1, 60, 30)).Claims[0]
	if claim.Verdict != reports.Supported || math.Abs(claim.P[0]-0.001735) > 1e-6 || claim.OneSeed {
		t.Errorf("got %+v", claim)
	}
	if again := build(t, disagreeing(t, 6, 1, 60, 30)).Claims[0]; math.Abs(again.P[0]-claim.P[0]) > 1e-9 {
		t.Errorf("repeats moved p from %g to %g", claim.P[0], again.P[0])
	}
	// The same answers are less evidence if they come from only nine recordings.
	if claim := build(t, disagreeing(t, 1, 10, 60, 30)).Claims[0]; claim.Verdict != reports.InOrder || claim.Detectable[0] < 30.0/360 {
		t.Errorf("by recording: %+v", claim)
	}
	// As in McNemar's exact test, four samples are too few.
	if claim := build(t, disagreeing(t, 1, 1, 4, 0)).Claims[0]; claim.Verdict != reports.InOrder {
		t.Errorf("four samples: %+v", claim)
	}
	if claim := build(t, disagreeing(t, 1, 180, 60, 30)).Claims[0]; !strings.Contains(claim.Untested, "too few") {
		t.Errorf("two recordings: %+v", claim)
	}
}

func TestUnsteadySeedsHideADifference(t *testing.T) {
	run := disagreeing(t, 3, 1, 0, 0)
	run.Answer("Unsteady", func(seed, i int) bool { return i < 200+40*seed })
	run.Shown.Claims[0].Order[1] = "Unsteady"
	if claim := build(t, run).Claims[0]; claim.Verdict != reports.InOrder || claim.P == nil {
		t.Errorf("got %+v", claim)
	}
}

func TestRepeatedSplitsAreNoNewEvidence(t *testing.T) {
	p := func(repeats int) float64 {
		run := fixture.New(t)
		walks := run.Dataset("walks", 3*repeats)
		walks.Splits, walks.Overlap = slices.Repeat(walks.Splits[:3], repeats), 0.5
		run.Score("A", "walks", slices.Repeat([]float64{0.5, 0.5, 0.5}, repeats)...)
		run.Score("B", "walks", slices.Repeat([]float64{0.55, 0.6, 0.7}, repeats)...)
		run.Shown.Claims = []experiments.Claim{{Order: []string{"A", "B"}}}
		return build(t, run).Claims[0].P[0]
	}
	if once, often := p(1), p(10); math.Abs(once-often) > 1e-9 || once < 0.05 {
		t.Errorf("p is %g for one repeat, and %g for ten", once, often)
	}
}

func TestLeaveOneOutIsPooled(t *testing.T) {
	run := fixture.New(t)
	walks := run.Dataset("walks", 12)
	walks.Samples, walks.Folds, walks.Pooled, walks.Drawn = 12, 12, true, false
	walks.Metrics = []string{"accuracy", "macro-f1"}
	run.Answer("A", func(_, i int) bool { return i != 0 && i != 3 && i != 4 })
	report := build(t, run)
	// scikit-learn: f1_score(truth, predicted, average="macro")
	if text := render(t, report, "markdown", reports.Options{}); !strings.Contains(text, "| A | 75.00 | 74.07 |") {
		t.Error(text)
	}
	if got := report.Cells[0].BySplit(); len(got) != 12 || got[0] != 0 || got[1] != 1 {
		t.Errorf("a baseline would get %v", got)
	}
}

func TestMeaninglessScoresWinAndDecideNothing(t *testing.T) {
	run := fixture.New(t)
	run.Dataset("walks", 4).Guessing = []map[string]float64{{"accuracy": 0.6}}
	run.Score("Guesser", "walks", 0.6, 0.6, 0.6, 0.6)
	run.Score("Fair", "walks", fixture.Around(0.7, 0.01, 4, 0)...)
	run.Edit = func(rec *record.Record, split int) map[record.Side]any {
		if split == 2 {
			rec.Meaningless = "the training stopped far from done"
		}
		return nil
	}
	run.Score("Unfinished", "walks", fixture.Around(0.9, 0.01, 4, 0)...)
	run.Shown.Claims = []experiments.Claim{{Order: []string{"Guesser", "Fair"}}, {Order: []string{"Fair", "Unfinished"}}}
	report := build(t, run)
	for _, claim := range report.Claims {
		if claim.Verdict != reports.NotJudged {
			t.Errorf("judged %+v", claim)
		}
	}
	requireAll(t, render(t, report, "markdown", reports.Options{}), "| 60.00 ± 0.00¶ |", "| **70.00 ± 1.00** |", "| 90.00 ± 1.00¶ |",
		"no better than the largest class (60.00%) for Guesser", "far from done for Unfinished")
}
