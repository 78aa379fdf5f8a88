package runner

import (
	"repro/datasets"
	"repro/runner/record"
)

// Progress hears how a run goes. Its methods are called concurrently.
type Progress interface {
	// Log reports something that the user should know now.
	Log(message string)
	// Download reports the bytes fetched of a dataset. The total is negative if unknown.
	Download(dataset string, done, total int64)
	// Begin is called once, with the trials that will run.
	Begin(pending []*Trial, reused int)
	// Advance says what share of a trial is done. It is called with 0 when the trial starts.
	Advance(t *Trial, share float64)
	// Finish is called when a trial ends, unless the run was interrupted.
	Finish(t *Trial, outcome Outcome)
}

// EpochProgress is a Progress that also hears of each epoch of a training, before the call of Advance that follows from it.
type EpochProgress interface {
	Epoch(t *Trial, epoch, epochs int, loss float64)
}

// ExtractionProgress is a Progress that also hears how a dataset's steps on pictures get on, which can take hours.
type ExtractionProgress interface {
	Extract(dataset string, now datasets.Extraction)
}

// Outcome is how a trial ended.
type Outcome struct {
	// Record is the trial's result, unless Err says why there is none.
	Record *record.Record
	Err    error
	// Reused says that another run stored the record in the meantime.
	Reused bool
}

// Count adds the outcome to counts.
func (o Outcome) Count(counts *record.Counts) {
	switch {
	case o.Err != nil:
		counts.Failed++
	case o.Reused:
		counts.Reused++
	default:
		counts.Ran++
	}
}

// Silent is a Progress that ignores everything. Embed it to hear only some events.
type Silent struct{}

// Log does nothing.
func (Silent) Log(string) {}

// Download does nothing.
func (Silent) Download(string, int64, int64) {}

// Begin does nothing.
func (Silent) Begin([]*Trial, int) {}

// Advance does nothing.
func (Silent) Advance(*Trial, float64) {}

// Finish does nothing.
func (Silent) Finish(*Trial, Outcome) {}
