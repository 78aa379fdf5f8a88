package regression

import "repro/reports/results"

// Verify compares a run that someone else stored with the same run made again. It is stricter than [Check],
// since a rival's score that was stored too low misleads as much as one's own that was stored too high:
// each chosen cell must have been stored, and must be within the tolerance either way. At 0, so must each split.
func Verify(stored, again *results.Report, choice Choice, tolerancePoints float64) *Result {
	result := Check(snapshot(stored).Only(choice), again, tolerancePoints)
	for i := range result.Findings {
		switch f := &result.Findings[i]; {
		case f.Status == New || f.Status == Unchecked:
			f.Status, f.Detail = Incomplete, "a stored record of it is absent, or was altered"
		case f.Status == Improved || f.Status == Tolerated && result.Tolerance == 0:
			f.Status = Differs
		case f.Status == DataChanged:
			f.Detail = "these files, or their preparation, are not those that the stored scores were measured on"
		case f.Status == SplitsChanged:
			f.Detail = "the experiment gives other splits than those that the stored scores were measured on"
		case f.Status == Vanished:
			f.Detail = "it is stored, but the experiment does not have it"
		}
	}
	return result
}
