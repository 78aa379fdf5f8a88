package regression

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"repro/reports/internal/group"
	"repro/reports/results"
	"repro/runner/record"
)

// Timeline follows each cell of an experiment over its runs.
type Timeline struct {
	Experiment string   `json:"experiment"`
	Runs       []Run    `json:"runs"`
	Cells      []Series `json:"cells"`
}

// Run identifies one run of a timeline.
type Run struct {
	ID      string       `json:"id"`
	Started time.Time    `json:"started"`
	Commit  string       `json:"commit,omitempty"`
	Build   record.Build `json:"build"`
	// Modified says that the experiment's repository, or the program's, had uncommitted changes.
	Modified bool `json:"uncommitted,omitempty"`
}

// Series holds a cell's score in each run that measured it.
type Series struct {
	Place
	Synthetic bool    `json:"synthetic"`
	Points    []Point `json:"points"`
}

// Point is a cell in one run. Its change is from the last run that had the cell complete, and is
// [Improved] or [Regressed] where the score stepped by more than [DefaultTolerance].
type Point struct {
	// Run indexes [Timeline.Runs].
	Run     int     `json:"run"`
	Mean    float64 `json:"mean"`
	Std     float64 `json:"std"`
	Splits  int     `json:"splits"`
	Planned int     `json:"planned"`
	Change
}

// Stepped reports whether the score moved by more than [DefaultTolerance].
func (p Point) Stepped() bool { return p.Status == Improved || p.Status == Regressed }

// SetupChanged reports whether the data, splits or options differ from those of the point before.
func (p Point) SetupChanged() bool {
	return p.Status == DataChanged || p.Status == SplitsChanged || len(p.Options) > 0
}

// History follows the cells of some runs, given oldest first. A run that only repeats the one
// before it, at the same commit, is left out.
func History(store *record.Store, runs []*record.Manifest) (*Timeline, error) {
	if len(runs) == 0 {
		return nil, errors.New("the store has no run of this experiment: `repro run` makes one")
	}
	timeline := &Timeline{Experiment: runs[0].Experiment, Cells: []Series{}}
	var points group.Index[Place, Point]
	latest, synthetic := map[Place]*Baseline{}, map[Place]bool{}
	for i, run := range runs {
		if i > 0 && repeats(run, runs[i-1]) {
			continue
		}
		report, err := results.Measure(store, run)
		if err != nil {
			return nil, err
		}
		current := snapshot(report)
		for _, c := range report.Cells {
			at := placeOf(c)
			point := Point{Run: len(timeline.Runs), Mean: c.Mean, Std: c.Std, Splits: len(c.Values), Planned: c.Planned}
			switch {
			case !c.Complete():
				point.Status = Incomplete
			case latest[at] == nil:
				point.Status, latest[at] = New, current
			default:
				point.Change = compare(latest[at], current, at, DefaultTolerance)
				if before := len(latest[at].cells[at].Values); before != len(current.cells[at].Values) {
					point.Options = append(point.Options, fmt.Sprintf("splits: %d → %d", before, len(current.cells[at].Values)))
				}
				latest[at] = current
			}
			points.Add(at, point)
			synthetic[at] = synthetic[at] || c.Synthetic
		}
		timeline.Runs = append(timeline.Runs, Run{run.ID, run.Started, run.Commit, run.Build, run.Modified || run.Build.Modified})
	}
	for at, series := range points.All {
		timeline.Cells = append(timeline.Cells, Series{at, synthetic[at], series})
	}
	return timeline, nil
}

func repeats(run, previous *record.Manifest) bool {
	return run.Commit == previous.Commit && run.Modified == previous.Modified && run.Build.ID == previous.Build.ID &&
		slices.EqualFunc(run.Datasets, previous.Datasets, func(a, b record.Dataset) bool { return slices.Equal(a.Metrics, b.Metrics) }) &&
		slices.EqualFunc(run.Cells, previous.Cells, func(a, b record.Cell) bool {
			return a.Row == b.Row && a.Dataset == b.Dataset && slices.Equal(a.Keys, b.Keys)
		})
}
