package regression

import (
	"fmt"
	"math"
	"slices"

	"repro/reports/results"
)

// Result is the gate's verdict on every cell.
type Result struct {
	Experiment string `json:"experiment"`
	// Tolerance is in points.
	Tolerance float64 `json:"tolerance"`
	// Findings has the baseline's cells, then the new ones, then any other failures.
	Findings []Finding `json:"cells"`
	// Warnings holds the report's, such as that the data is synthetic or that another build made the records.
	Warnings []results.Note `json:"warnings,omitempty"`
}

// Finding is the verdict on one cell. Its Metric is empty if it concerns a model that has no cell in the baseline.
type Finding struct {
	Place
	Change
	// Baseline and Current are the means over all splits, or nil where there is no complete cell.
	Baseline *float64 `json:"baseline,omitempty"`
	Current  *float64 `json:"current,omitempty"`
	// Splits is the number of splits behind Current.
	Splits int `json:"splits"`
	// Detail explains a failure other than a drop.
	Detail string `json:"detail,omitempty"`
}

// Passed reports whether there are cells, and every one passes.
func (r *Result) Passed() bool { return len(r.Findings) > 0 && r.Failures() == 0 }

// Failures counts the cells that do not pass.
func (r *Result) Failures() int {
	count := 0
	for _, finding := range r.Findings {
		if !finding.Status.Passes() {
			count++
		}
	}
	return count
}

var gapStatuses = map[results.GapKind]Status{
	results.NoData: NoData, results.Skipped: Skipped, results.Failed: Failed, results.Unfinished: Incomplete,
}

// Check compares a run with a baseline. A cell regresses if its mean, over the baseline's splits,
// is worse by more than the tolerance. A tolerance that is negative or NaN counts as 0.
func Check(baseline *Baseline, report *results.Report, tolerancePoints float64) *Result {
	result := &Result{Experiment: report.Experiment}
	result.Warnings = slices.DeleteFunc(slices.Clone(report.Notes), func(note results.Note) bool { return !note.Warning })
	if tolerancePoints > 0 {
		result.Tolerance = min(tolerancePoints, math.MaxFloat32)
	}
	current := snapshot(report)
	gaps, listed := map[pairing]results.Gap{}, map[pairing]bool{}
	for _, gap := range report.Gaps {
		gaps[pairing{gap.DatasetLabel, gap.ModelLabel}] = gap
	}
	for _, cell := range baseline.file.Cells {
		finding := current.finding(cell.Place)
		finding.Baseline = baseline.mean(cell.Place)
		if gap, ok := gapAt(gaps, cell.Place); ok {
			finding.Status, finding.Detail = gapStatuses[gap.Kind], gap.Reason
		} else {
			finding.judge(baseline, current, result.Tolerance)
		}
		result.Findings, listed[cell.pairing()] = append(result.Findings, finding), true
	}
	for _, cell := range current.file.Cells {
		if baseline.mean(cell.Place) == nil {
			finding := current.finding(cell.Place)
			finding.Status = New
			result.Findings = append(result.Findings, finding)
		}
	}
	for _, gap := range report.Gaps {
		at := Place{Dataset: gap.DatasetLabel, Model: gap.ModelLabel}
		if !listed[at.pairing()] && slices.Contains([]results.GapKind{results.Failed, results.Unfinished}, gap.Kind) {
			result.Findings = append(result.Findings, Finding{Place: at, Change: Change{Status: gapStatuses[gap.Kind]}, Detail: gap.Reason})
		}
	}
	if result.Passed() && !slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Paired != nil }) {
		for i := range result.Findings {
			result.Findings[i].Status, result.Findings[i].Detail = Unchecked, "the baseline has none of these cells, so nothing was compared"
		}
	}
	return result
}

// gapAt returns the gap of a cell, or of its whole dataset.
func gapAt(gaps map[pairing]results.Gap, at Place) (results.Gap, bool) {
	if gap, ok := gaps[at.pairing()]; ok {
		return gap, true
	}
	gap, ok := gaps[pairing{dataset: at.Dataset}]
	return gap, ok
}

func (b *Baseline) finding(at Place) Finding {
	return Finding{Place: at, Current: b.mean(at), Splits: len(b.cells[at].Values)}
}

func (b *Baseline) mean(at Place) *float64 {
	cell, ok := b.cells[at]
	if !ok {
		return nil
	}
	return new(mean(cell.Values))
}

func (f *Finding) judge(baseline, current *Baseline, tolerance float64) {
	if f.Current == nil {
		f.Status, f.Detail = Vanished, "the run no longer has it; if that is meant, write a new baseline"
		return
	}
	f.Change = compare(baseline, current, f.Place, tolerance)
	switch before := len(baseline.cells[f.Place].Values); {
	case f.Status == DataChanged:
		f.Detail = "the files or their preparation differ from the baseline's; if that is meant, write a new baseline"
	case f.Status == SplitsChanged:
		f.Detail = "the seed or the protocol differs from the baseline's; if that is meant, write a new baseline"
	case f.Paired.Splits < before:
		f.Status, f.Detail = Incomplete, fmt.Sprintf("the run has %d of the baseline's %d splits", f.Paired.Splits, before)
	}
}
