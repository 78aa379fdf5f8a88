package reports_test

import (
	"strings"
	"testing"

	"repro/reports"
	"repro/runner/record"
)

func TestAStoreOfTheFirstReleaseIsReportedWhole(t *testing.T) {
	store := record.Open("../runner/record/testdata/v1")
	runs, err := store.Manifests("sample")
	if err != nil {
		t.Fatal(err)
	}
	report, err := reports.Build(store, runs[0])
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range report.Pairings {
		if p.Gap != nil && p.Gap.Kind == reports.Unfinished {
			t.Errorf("%+v", p.Gap)
		}
	}
	for _, format := range reports.Formats {
		if text := render(t, report, format, reports.Options{}); strings.Count(text, "\n") < 3 || strings.Contains(text, "Left out") {
			t.Errorf("%s:\n%s", format, text)
		}
	}
}
