package cli

import (
	"testing"
	"time"

	"repro/runner"
	"repro/runner/record"
)

func TestTheTimeLeftFollowsEachCellsOwnPace(t *testing.T) {
	quick, slow := []*runner.Trial{{Row: "quick"}, {Row: "quick"}}, []*runner.Trial{{Row: "slow"}, {Row: "slow"}}
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	e := newEstimate(append(quick, slow...), at(0))
	expect := func(now int64, want time.Duration) {
		t.Helper()
		if _, left, known := e.outlook(at(now)); left != want || known != (want > 0) {
			t.Errorf("after %d s, %v are left (known: %v), want %v", now, left, known, want)
		}
	}
	expect(0, 0)
	e.finish(quick[0], &record.Record{Seconds: 1})
	expect(1, 3*time.Second) // A cell that has not started is taken to be like the others.
	e.advance(slow[0], 0, at(1))
	e.advance(slow[0], 0.5, at(51))
	expect(51, 151*time.Second)
	e.finish(slow[1], nil) // It failed.
	expect(52, 52*time.Second)
}
