package regression

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"repro/reports/results"
)

// DefaultTolerance is the mean paired drop, in points, that the gate allows unless told otherwise.
// A larger change, either way, is a step in a history.
const DefaultTolerance = 0.5

// Status says how a cell stands to its earlier self.
type Status string

// The statuses that pass the gate.
const (
	Same      Status = "same"
	Tolerated Status = "within tolerance"
	Improved  Status = "improved"
	New       Status = "new"
)

// The statuses that fail it.
const (
	Regressed     Status = "regressed"
	DataChanged   Status = "data changed"
	SplitsChanged Status = "splits changed"
	Vanished      Status = "vanished"
	NoData        Status = "no data"
	Skipped       Status = "skipped"
	Failed        Status = "failed"
	Incomplete    Status = "incomplete"
	// Differs takes the place of a passing change in [Verify].
	Differs Status = "differs"
	// Unchecked takes the place of New if no cell of the run could be compared.
	Unchecked Status = "unchecked"
)

// Passes reports whether the gate lets the status through.
func (s Status) Passes() bool { return s == Same || s == Tolerated || s == Improved || s == New }

// Change is the difference between two measurements of a cell. Scores are fractions.
type Change struct {
	Status Status `json:"status"`
	// Paired is nil unless the two could be paired.
	Paired *Paired `json:"paired,omitempty"`
	// Options names each option that differs, as "key: old → new".
	Options []string `json:"changed_options,omitempty"`
}

// Paired holds the means over the splits that two measurements share.
type Paired struct {
	Splits int     `json:"splits"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Difference is After minus Before.
	Difference float64 `json:"difference"`
}

// mismatch returns the status of a dataset whose scores cannot be paired, or nothing if they can.
func mismatch(before, after datasetEntry) Status {
	shared := min(len(before.Splits), len(after.Splits))
	switch {
	case before.Data != after.Data:
		return DataChanged
	case shared == 0 || !slices.Equal(before.Splits[:shared], after.Splits[:shared]):
		return SplitsChanged
	}
	return ""
}

// compare pairs a cell that both sides have complete. The tolerance is in points.
func compare(before, after *Baseline, at Place, tolerance float64) Change {
	change := Change{
		Status:  mismatch(before.datasets[at.Dataset], after.datasets[at.Dataset]),
		Options: changedOptions(before.settings(at.pairing()), after.settings(at.pairing())),
	}
	if change.Status != "" {
		return change
	}
	old, now := before.cells[at].Values, after.cells[at].Values
	paired := Paired{Splits: min(len(old), len(now))}
	paired.Before, paired.After = mean(old[:paired.Splits]), mean(now[:paired.Splits])
	paired.Difference = paired.After - paired.Before
	change.Paired = &paired
	// Either side may have been rounded the other way.
	const slack = 1.5 * resolution
	switch gain := results.Gain(at.Metric, paired.Difference); {
	case gain < -tolerance/100-slack:
		change.Status = Regressed
	case gain > tolerance/100+slack:
		change.Status = Improved
	case slices.EqualFunc(old[:paired.Splits], now[:paired.Splits], func(a, b score) bool { return math.Abs(float64(a-b)) <= slack }):
		change.Status = Same
	default:
		change.Status = Tolerated
	}
	return change
}

func mean(values []score) float64 {
	var sum score
	for _, value := range values {
		sum += value
	}
	return float64(sum) / float64(len(values))
}

func changedOptions(before, after map[string]string) []string {
	keys := maps.Clone(before)
	maps.Copy(keys, after)
	var changes []string
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if before[key] != after[key] {
			changes = append(changes, fmt.Sprintf("%s: %s → %s", key, cmp.Or(before[key], "unset"), cmp.Or(after[key], "unset")))
		}
	}
	return changes
}
