package record

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// What a program reads is known only once it has run, so it cannot be part of a key. Instead each run's attempt at
// such a trial is filed apart, as TRIAL-CODE_RUN, and its record says what it read.
const (
	runMark = "_"
	// awaitMark starts the last part of a key that stands for another shard's attempt, whose run is not known.
	awaitMark = "after-"
)

// KeyInRun returns the key of a run's attempt at a program's trial.
func KeyInRun(key, runID string) string { return BareKey(key) + runMark + runID }

// BareKey returns a key without its run, as TRIAL-CODE.
func BareKey(key string) string {
	bare, _, _ := strings.Cut(key, runMark)
	return bare
}

// RunOf returns the run that a key names, or "".
func RunOf(key string) string {
	_, runID, _ := strings.Cut(key, runMark)
	return runID
}

// Attempts returns the keys under which any code has left a record or a failure of the same trial as key, newest first.
func (s *Store) Attempts(key string) (keys []string) {
	entries, _ := readDirIfAny(filepath.Dir(s.recordPath(key, ""))) // Storing the next attempt will report what is wrong.
	for _, entry := range entries {
		stem, suffix := splitName(entry.Name())
		if trialOf(stem) == trialOf(key) && (suffix == "json" || "."+suffix == failureSuffix) {
			keys = append(keys, stem)
		}
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(strings.Compare(RunOf(b), RunOf(a)), strings.Compare(a, b)) })
	return slices.Compact(keys)
}

// AwaitedKey stands for an attempt that another shard will make: one that is newer than all the records
// that there are now, since those are out of date.
func (s *Store) AwaitedKey(key string) string {
	records := slices.DeleteFunc(s.Attempts(key), func(a string) bool { return BareKey(a) != BareKey(key) || !s.Has(a) })
	latest := append(records, "")[0]
	return KeyInRun(key, awaitMark+RunOf(latest))
}

// Settle replaces each awaited key of a run by that of the attempt, if there is one by now. It takes the
// one that is nearest in time, and no record that read another version of a file than the run's others did.
func (s *Store) Settle(run *Manifest) {
	var versions Versions
	for _, cell := range run.Cells {
		for i, key := range cell.Keys {
			outdated, awaited := strings.CutPrefix(RunOf(key), awaitMark)
			if !awaited {
				continue
			}
			if versions == nil {
				versions = s.versionsOf(run)
			}
			attempts := slices.DeleteFunc(s.Attempts(key), func(a string) bool { return BareKey(a) != BareKey(key) || RunOf(a) <= outdated })
			cell.Keys[i] = cmp.Or(s.fitting(nearestFirst(attempts, run.ID), versions), key)
		}
	}
}

func (s *Store) versionsOf(run *Manifest) Versions {
	versions := Versions{}
	for key := range run.Keys {
		if rec, err := s.Get(key); err == nil {
			versions.Add(rec.Reads)
		}
	}
	return versions
}

// nearestFirst orders attempts, given newest first: those before a run from the latest, then those after it from the earliest.
func nearestFirst(attempts []string, runID string) []string {
	later := 0
	for later < len(attempts) && RunOf(attempts[later]) > runID {
		later++
	}
	slices.Reverse(attempts[:later])
	return slices.Concat(attempts[later:], attempts[:later])
}

// fitting returns the first attempt whose record agrees with versions, or else the first that failed.
func (s *Store) fitting(attempts []string, versions Versions) (failed string) {
	for _, key := range attempts {
		rec, err := s.Get(key)
		if err != nil {
			failed = cmp.Or(failed, key)
		} else if len(versions.Add(rec.Reads)) == 0 {
			return key
		}
	}
	return failed
}
