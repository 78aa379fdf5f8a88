package cli

import (
	"time"

	"repro/runner"
	"repro/runner/record"
)

// estimate predicts the time left. Trials of one cell take about equally long, while cells
// differ by orders of magnitude, so each cell's pace is measured on its own.
type estimate struct {
	began   time.Time
	cells   map[[2]string]*pace
	running map[*runner.Trial]stint

	// The last outlook, which takes a pass over all cells.
	at    time.Time
	share float64
	left  time.Duration
}

// pace is the work of one cell, in trials, and the seconds that the done part took.
type pace struct {
	trials, done, seconds float64
}

// stint is what a running trial has added to its cell's pace.
type stint struct {
	started        time.Time
	share, seconds float64
}

func newEstimate(pending []*runner.Trial, now time.Time) *estimate {
	e := &estimate{began: now, cells: map[[2]string]*pace{}, running: map[*runner.Trial]stint{}}
	for _, t := range pending {
		e.paceOf(t).trials++
	}
	return e
}

func (e *estimate) paceOf(t *runner.Trial) *pace {
	cell := [2]string{t.Row, t.Dataset}
	if e.cells[cell] == nil {
		e.cells[cell] = &pace{}
	}
	return e.cells[cell]
}

func (e *estimate) advance(t *runner.Trial, share float64, now time.Time) {
	before, isRunning := e.running[t]
	if !isRunning {
		before.started = now
	}
	e.replace(t, stint{before.started, share, now.Sub(before.started).Seconds()})
}

func (e *estimate) replace(t *runner.Trial, now stint) {
	cell, before := e.paceOf(t), e.running[t]
	cell.done += now.share - before.share
	cell.seconds += now.seconds - before.seconds
	e.running[t] = now
}

// finish counts a trial as done or, if it failed and so has no record, forgets it.
func (e *estimate) finish(t *runner.Trial, rec *record.Record) {
	if rec != nil {
		e.replace(t, stint{share: 1, seconds: rec.Seconds})
	} else {
		e.replace(t, stint{})
		e.paceOf(t).trials--
	}
	delete(e.running, t)
}

// outlook returns the share of the work that is done and, once there is a basis for it, the time left.
func (e *estimate) outlook(now time.Time) (share float64, left time.Duration, known bool) {
	if now.Sub(e.at) < 200*time.Millisecond {
		return e.share, e.left, e.share > 0
	}
	var spent, ahead, paces, measured, unmeasured float64
	for _, cell := range e.cells {
		if cell.done < 1e-9 {
			unmeasured += cell.trials
			continue
		}
		each := cell.seconds / cell.done
		spent, ahead = spent+cell.seconds, ahead+each*(cell.trials-cell.done)
		paces, measured = paces+each, measured+1
	}
	if spent <= 0 {
		return 0, 0, false
	}
	ahead += unmeasured * paces / measured
	// Scaling the elapsed time accounts for however many trials run at once.
	e.at, e.share, e.left = now, spent/(spent+ahead), time.Duration(float64(now.Sub(e.began))*ahead/spent)
	return e.share, e.left, true
}
