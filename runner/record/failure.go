package record

import (
	"os"
)

// A failure is kept where the record would be, so that every run that lists the trial can show it:
// another shard, or one that only submitted it to a cluster.
const failureSuffix = ".failure.json"

// PutFailure notes why a trial has no record.
func (s *Store) PutFailure(key string, failure error) error {
	return writeJSON(s.recordPath(key, failureSuffix), failure.Error())
}

// Failure returns why the last attempt at a trial failed, or "" if none has.
func (s *Store) Failure(key string) (message string) {
	_ = readJSON(s.recordPath(key, failureSuffix), &message) // without it, the trial counts as not run
	return message
}

// ClearFailure forgets a failure, when its trial is tried again.
func (s *Store) ClearFailure(key string) {
	_ = os.Remove(s.recordPath(key, failureSuffix)) // most trials have none
}

// Has reports whether there is a file for a trial's record, without reading it.
func (s *Store) Has(key string) bool {
	_, err := os.Stat(s.recordPath(key, ".json"))
	return err == nil
}

// AddFailures adds to a run's cells the failures that other runs met in its trials.
func (s *Store) AddFailures(run *Manifest) {
	for i := range run.Cells {
		cell := &run.Cells[i]
		for split, key := range cell.Keys {
			if cell.Failures[split] != "" || s.Has(key) {
				continue
			}
			if message := s.Failure(key); message != "" {
				if cell.Failures == nil {
					cell.Failures = map[int]string{}
				}
				cell.Failures[split] = message
			}
		}
	}
}
