package regression_test

import (
	"encoding/csv"
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"repro/reports/internal/fixture"
	"repro/reports/regression"
	"repro/reports/render"
	"repro/runner/record"
)

func eventfulHistory(t *testing.T) *regression.Timeline {
	t.Helper()
	run := fixture.New(t)
	var runs []*record.Manifest
	for i, values := range [][]float64{
		usual, shifted(0.001), {0.1, fixture.Absent, 0.1}, shifted(-0.03), append(shifted(-0.03), 0.1), shifted(0.02), shifted(0.08), shifted(0.08),
	} {
		if run = run.Next(); i >= 5 {
			run.Options = `{"dims":[60],"rate":0.1}`
		}
		if dataset := run.Dataset("walks", len(values)); i >= 6 {
			dataset.Hash = "other"
		}
		run.Score("GrNet", "walks", values...)
		run.Score("=1+1 <i>", "walks", slices.Repeat([]float64{0.7}, len(values))...)
		// The second stands for a run that found everything in the store.
		runs = append(runs, run.Finish(), run.Finish())
	}
	timeline, err := regression.History(run.Store, runs)
	if err != nil {
		t.Fatal(err)
	}
	return timeline
}

func TestHistoryMarksStepsAndChanges(t *testing.T) {
	timeline := eventfulHistory(t)
	var got []string
	for _, point := range timeline.Cells[0].Points {
		got = append(got, strings.Join(append([]string{string(point.Status)}, point.Options...), ", "))
	}
	want := []string{"new", "within tolerance", "incomplete", "regressed", "same, splits: 3 → 4", "improved, rate: 0.01 → 0.1, splits: 4 → 3", "data changed", "same"}
	if !slices.Equal(got, want) || len(timeline.Runs) != len(want) {
		t.Errorf("%d runs with %q, want %q", len(timeline.Runs), got, want)
	}
	text := shown(t, render.History{Timeline: timeline}, "table")
	for _, want := range []string{"10.00 (2 of 3)", "75.89 ▼", "80.89 ▲◆", "86.89 ◆", "Accuracy −3.10", "splits: 4 → 3; Accuracy +5.00", "6 of 8 runs"} {
		if !strings.Contains(text, want) {
			t.Errorf("the table lacks %q:\n%s", want, text)
		}
	}
}

func TestHistoryFormats(t *testing.T) {
	timeline := eventfulHistory(t)
	rows, err := csv.NewReader(strings.NewReader(shown(t, render.History{Timeline: timeline}, "csv"))).ReadAll()
	if err != nil || len(rows) != 17 || rows[16][6] != "'=1+1 <i>" {
		t.Errorf("%q: %v", rows, err)
	}
	var chart struct {
		Texts []string `xml:"g>text"`
	}
	svg := shown(t, render.History{Timeline: timeline}, "svg")
	if err := xml.Unmarshal([]byte(svg), &chart); err != nil || !slices.Contains(chart.Texts, "=1+1 <i>") || strings.Count(svg, "stroke-dasharray") != 3 {
		t.Errorf("the chart lacks its legend or its three breaks: %q, %v", chart.Texts, err)
	}
	if page := shown(t, render.History{Timeline: timeline}, "html"); !strings.Contains(page, "<svg") || strings.Contains(page, "<i>") {
		t.Error("the page lacks its chart, or a name became markup")
	} else if !strings.Contains(page, "splits. Incomplete cells are left out.") {
		t.Error("the chart lacks its caption")
	}
	for _, format := range []string{"csv", "json", "html"} {
		if file := []byte(shown(t, render.History{Timeline: timeline}, format)); !render.IsHistory(file) || render.IsReport(file) || render.IsCheck(file) {
			t.Errorf("the %s is not known for a history alone", format)
		}
	}
}

func TestHistoryWithoutScores(t *testing.T) {
	run := scored(fixture.New(t), fixture.Absent)
	if _, err := regression.History(run.Store, nil); err == nil {
		t.Error("no error without runs")
	}
	timeline, err := regression.History(run.Store, []*record.Manifest{run.Finish()})
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range render.HistoryFormats {
		if shown(t, render.History{Timeline: timeline}, format) == "" {
			t.Errorf("%s is empty", format)
		}
	}
}
