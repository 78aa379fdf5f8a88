package reports_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"repro/experiments"
	"repro/reports"
	"repro/reports/internal/fixture"
	"repro/runner/record"
)

func TestJSONShape(t *testing.T) {
	run := fixture.New(t)
	run.Dataset("walks", 2)
	*run.Row("GrNet filters=16") = record.Row{Name: "GrNet", Label: "GrNet filters=16", Params: []record.Param{{Key: "filters", Value: 16}}}
	run.Score("GrNet filters=16", "walks", 0.97, 0.98)
	run.Score("Nearest", "walks", fixture.Absent, 0.9)
	run.Score("Broken", "walks", fixture.Absent, fixture.Absent)
	type cell struct {
		Dataset, Model, Metric string
		Params                 map[string]any
		Values                 []float64
		Splits                 []int
		Mean, Std              float64
	}
	var got struct {
		Trials map[string]int
		Cells  []cell
	}
	if err := json.Unmarshal([]byte(render(t, build(t, run), "json", reports.Options{})), &got); err != nil {
		t.Fatal(err)
	}
	want := []cell{
		{"walks", "GrNet", "accuracy", map[string]any{"filters": 16.0}, []float64{0.97, 0.98}, []int{0, 1}, 0.975, 0.01 / math.Sqrt2},
		{"walks", "Nearest", "accuracy", map[string]any{}, []float64{0.9}, []int{1}, 0.9, 0},
	}
	if diff := cmp.Diff(want, got.Cells, cmpopts.EquateApprox(0, 1e-12)) + cmp.Diff(map[string]int{"ran": 3, "reused": 0, "failed": 0}, got.Trials); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPublishedVerdicts(t *testing.T) {
	steady := fixture.Around(0.6, 0.01, 4, 0)
	fixed := func(deterministic bool) func(*fixture.Run) {
		return func(run *fixture.Run) {
			fixture.Fixed(&run.Datasets[0], 371, 1)
			run.Cells[0].Deterministic = deterministic
		}
	}
	drawnOnce := func(size int) func(*fixture.Run) {
		return func(run *fixture.Run) { run.Datasets[0].TestSizes = []int{size} }
	}
	bySubject := func(run *fixture.Run) {
		run.Datasets[0].Folds, run.Datasets[0].Drawn, run.Cells[0].Deterministic = 3, false, true
	}
	untold := func(run *fixture.Run) { run.Shown.Published.UnknownRows = []string{"GrNet"} }
	for name, c := range map[string]struct {
		values    []float64
		published float64
		edit      func(*fixture.Run)
		want      reports.Verdict
		reason    string
	}{
		"near":                  {values: steady, published: 0.61, want: reports.Reproduced},
		"above":                 {values: steady, published: 0.57, want: reports.Above},
		"below":                 {values: steady, published: 0.63, want: reports.Below},
		"noisy":                 {values: fixture.Around(0.6, 0.1, 4, 0), published: 0.6, want: reports.NotComparable, reason: "too noisy"},
		"noisy but far below":   {values: fixture.Around(0.3, 0.1, 4, 0), published: 0.9, want: reports.Below},
		"partial":               {values: []float64{0.6, 0.6, fixture.Absent}, published: 0.6, want: reports.NotComparable, reason: "no score"},
		"one split":             {values: []float64{0.62}, published: 0.6, edit: drawnOnce(1000), want: reports.Reproduced},
		"one large split":       {values: []float64{0.62}, published: 0.6, edit: drawnOnce(10000), want: reports.Above},
		"one tiny split":        {values: []float64{0.6}, published: 0.6, edit: drawnOnce(20), want: reports.NotComparable, reason: "too noisy"},
		"the same test set":     {[]float64{0.3315, 0.3315}, 0.2911, fixed(true), reports.Above, ""},
		"the same score":        {[]float64{0.2911}, 0.2911, fixed(true), reports.Reproduced, ""},
		"within the seeds":      {steady, 0.63, fixed(false), reports.Reproduced, ""},
		"beyond the seeds":      {steady, 0.64, fixed(false), reports.Below, ""},
		"one seed":              {[]float64{0.3315}, 0.2911, fixed(false), reports.NotComparable, "one seed"},
		"one seed, far below":   {[]float64{0.186}, 0.2911, fixed(false), reports.Below, ""},
		"the same folds":        {[]float64{0.4, 0.6, 0.8}, 0.62, bySubject, reports.Below, ""},
		"one row is not told":   {steady, 0.57, untold, reports.Above, "omits this method's settings"},
		"synthetic":             {steady, 0.6, func(run *fixture.Run) { run.Datasets[0].Synthetic = true }, reports.NotComparable, "synthetic"},
		"other data":            {steady, 0.6, func(run *fixture.Run) { run.Datasets[0].NotComparable = "a subset" }, reports.NotComparable, "a subset"},
		"settings are not told": {steady, 0.6, func(run *fixture.Run) { run.Shown.Published.UnknownSettings = true }, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			run := fixture.New(t)
			run.Dataset("walks", len(c.values))
			run.Score("GrNet", "walks", c.values...)
			run.Quote("accuracy", "GrNet", "walks", c.published)
			if c.edit != nil {
				c.edit(run)
			}
			report := build(t, run)
			if got := report.Cells[0].Published; got.Verdict != c.want || !strings.Contains(got.Reason, c.reason) {
				t.Errorf("got %+v, want %q because of %q", got, c.want, c.reason)
			}
			for _, orientation := range []experiments.Orientation{experiments.ModelsDown, experiments.ModelsAcross} {
				text := render(t, report, "markdown", reports.Options{Orientation: orientation})
				if !strings.Contains(text, string(c.want)) || !strings.Contains(text, c.reason) {
					t.Errorf("%s does not say so:\n%s", orientation, text)
				}
			}
		})
	}
}

func TestClaimVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		gain float64
		edit func(*record.Dataset)
		want reports.ClaimVerdict
		test bool
	}{
		"large gain":      {0.2, nil, reports.Supported, true},
		"small gain":      {0.001, nil, reports.InOrder, true},
		"tie":             {0, nil, reports.NotInOrder, true},
		"small loss":      {-0.001, nil, reports.NotInOrder, true},
		"large loss":      {-0.2, nil, reports.Contradicted, true},
		"seeds only":      {0.2, func(d *record.Dataset) { d.Resampled = false }, reports.InOrder, false},
		"not the paper's": {0.2, func(d *record.Dataset) { d.NotComparable = "a subset" }, reports.Supported, true},
		"synthetic":       {0.2, func(d *record.Dataset) { d.Synthetic = true }, reports.NotJudged, false},
		"lower is better": {-0.2, func(d *record.Dataset) { d.Metrics = []string{"equal-error-rate"} }, reports.Supported, true},
	} {
		t.Run(name, func(t *testing.T) {
			run := fixture.New(t)
			if dataset := run.Dataset("walks", 4); c.edit != nil {
				c.edit(dataset)
			}
			run.Score("A", "walks", fixture.Around(0.5, 0.01, 4, 0)...)
			run.Score("B", "walks", fixture.Around(0.5+c.gain, 0.01, 4, 1)...)
			run.Score("Partial", "walks", 0.9, 0.9, 0.9, fixture.Absent)
			run.Shown.Claims = []experiments.Claim{{Order: []string{"A", "B"}}, {Order: []string{"A", "Partial"}}, {Order: []string{"A", "Not run"}}}
			claims := build(t, run).Claims
			if got := claims[0]; got.Verdict != c.want || (got.P != nil) != c.test {
				t.Errorf("got %+v, want %q with a test: %t", got, c.want, c.test)
			}
			if claims[1].Verdict != reports.NotJudged || claims[2].Verdict != reports.NotJudged {
				t.Errorf("judged claims without full results: %+v", claims[1:])
			}
		})
	}
}

func TestAblationsPairTheSharedSplits(t *testing.T) {
	run := fixture.New(t)
	run.Dataset("walks", 4)
	run.Score("GrNet", "walks", fixture.Absent, 0.5, 0.7, 0.9)
	run.Score("GrNet/frozen", "walks", 0.1, fixture.Absent, 0.69, 0.87)
	run.Row("GrNet/frozen").Base = "GrNet"
	got := build(t, run).Ablations[0]
	// SciPy: t.ppf(0.975, 1) * std([-0.01, -0.03], ddof=1) * sqrt(1/2 + 1)
	const half = 12.706204736174694 * 0.01 * math.Sqrt2 * 1.224744871391589
	if got.Pairs != 2 || math.Abs(got.Difference+0.02) > 1e-12 || math.Abs(got.Significance.Interval[1]-(half-0.02)) > 1e-9 {
		t.Errorf("got %+v with %+v", got, got.Significance.Interval)
	}
}

func TestBestFollowsTheMetricAndIgnoresPartialCells(t *testing.T) {
	run := fixture.New(t)
	run.Dataset("pairs", 2).Metrics = []string{"verification-rate", "equal-error-rate"}
	run.Score("Low", "pairs", 0.2, 0.2)
	run.Score("High", "pairs", 0.8, 0.8)
	run.Score("Tied", "pairs", 0.7, 0.9)
	run.Score("Partial", "pairs", 0.99, fixture.Absent)
	var got []string
	for _, c := range build(t, run).Cells {
		if c.Best {
			got = append(got, c.Model+" "+c.Metric)
		}
	}
	if want := []string{"Low equal-error-rate", "High verification-rate", "Tied verification-rate"}; !slices.Equal(got, want) {
		t.Errorf("best: %q, want %q", got, want)
	}
}

func TestAnotherFormOfTheDataSharesItsColumn(t *testing.T) {
	run := fixture.New(t)
	run.Dataset("faces", 1)
	run.Dataset("faces-spd", 1)
	run.Dataset("faces-cropped", 1)
	run.Score("GDA", "faces", 0.3)
	run.Score("GrNet", "faces", 0.4)
	run.Score("SPDNet", "faces-spd", 0.5)
	run.Score("GrNet", "faces-cropped", 0.6)
	run.Quote("accuracy", "First", "faces", 0.1)
	run.Quote("accuracy", "GDA", "faces-cropped", 0.2)
	run.Quote("accuracy", "Third", "faces", 0.1)
	run.Quote("accuracy", "SPDNet", "faces-spd", 0.5)
	want := `| Model | faces: Measured | faces: Published | faces: Difference | faces: Verdict | faces-cropped |
|---|---|---|---|---|---|
| First | – | 10.00 |  | quoted | – |
| GDA | 30.00 |  |  |  | *20.00*† |
| GrNet | 40.00 |  |  |  | 60.00 |
| Third | – | 10.00 |  | quoted | – |
| SPDNet | **50.00**§ | 50.00 | 0.00 | reproduced | – |
`
	if text := render(t, build(t, run), "markdown", reports.Options{}); !strings.Contains(text, want) || !strings.Contains(text, "form of the data: faces-spd.") {
		t.Error(text)
	}
}

func TestOtherBuildsAreFlagged(t *testing.T) {
	run := fixture.New(t)
	run.Dataset("walks", 2)
	run.Score("Fresh", "walks", 0.5, 0.5)
	for i, name := range []string{"Old", "Mixed"} {
		run.Edit = func(rec *record.Record, split int) map[record.Side]any {
			if split >= i {
				rec.Build.ID = strings.Repeat("ab", 32)
			}
			return nil
		}
		run.Score(name, "walks", 0.5, 0.5)
	}
	want := []reports.Note{
		{DatasetLabel: "walks", ModelLabel: "Old", Text: "reuses the records of another build, abababab", Warning: true},
		{DatasetLabel: "walks", ModelLabel: "Mixed", Text: "mixes the records of 2 builds", Warning: true},
	}
	if diff := cmp.Diff(want, build(t, run).Notes); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRunsWithoutScoresRenderInEveryFormat(t *testing.T) {
	killed := fixture.New(t)
	killed.Dataset("walks", 1)
	killed.Score("GrNet", "walks", fixture.Absent)
	absent := fixture.New(t)
	absent.Dataset("walks", 0).Missing = "ask the authors"
	absent.Row("GrNet")
	for want, run := range map[string]*fixture.Run{"run the experiment again": killed, "walks": absent, "": fixture.New(t)} {
		for _, format := range reports.Formats {
			if slices.Contains([]string{"scores", "predictions", "curves"}, format) {
				if text := render(t, build(t, run), format, reports.Options{}); strings.Count(text, "\n") != 1 {
					t.Errorf("%s has more than its heading:\n%s", format, text)
				}
				continue
			}
			for _, orientation := range []experiments.Orientation{experiments.ModelsDown, experiments.ModelsAcross} {
				want := want
				if format == "latex" {
					want = "" // a paper gets no diagnostics
				}
				if text := render(t, build(t, run), format, reports.Options{Orientation: orientation}); !strings.Contains(text, want) || strings.Contains(text, "NaN") {
					t.Errorf("%s lacks %q:\n%s", format, want, text)
				}
			}
		}
	}
}

func TestMissingDataComesWithInstructionsExceptInAPaper(t *testing.T) {
	report := build(t, slidesScene(t))
	for _, format := range []string{"table", "markdown", "latex", "csv", "json", "html"} {
		text := render(t, report, format, reports.Options{})
		if strings.Contains(text, "repro data fetch crowds") == (format == "latex") {
			t.Errorf("%s:\n%s", format, text)
		}
	}
}

func TestRefusals(t *testing.T) {
	run := fixture.New(t)
	if err := build(t, run).Write(io.Discard, "docx", reports.Options{}); err == nil || !strings.Contains(err.Error(), "markdown") {
		t.Errorf("unknown format: %v", err)
	}
	for _, manifest := range []record.Manifest{{Presentation: []byte(`{"title":1}`)}, {Cells: []record.Cell{{Row: "stray"}}}} {
		if _, err := reports.Build(run.Store, &manifest); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("damaged manifest: %v", err)
		}
	}
}

// largeRun sweeps a model over rows points of 5 splits. Only the first few have records of their own.
func largeRun(tb testing.TB, rows, distinct int) *fixture.Run {
	run := fixture.New(tb)
	run.Dataset("walks", 5)
	run.Edit = trained
	for i := range rows {
		label := fmt.Sprintf("GrNet rate=%d batch=%d", i/50, i%50)
		run.Rows = append(run.Rows, record.Row{Name: "GrNet", Label: label, Params: []record.Param{{Key: "rate", Value: i / 50}, {Key: "batch", Value: i % 50}}})
		if i < distinct {
			run.Score(label, "walks", fixture.Around(0.6+0.2*math.Sin(float64(i)), 0.02, 5, 0)...)
		} else {
			run.Cells = append(run.Cells, record.Cell{Row: label, Dataset: "walks", Keys: run.Cells[i%distinct].Keys})
		}
	}
	return run
}

func TestPageOfTenThousandTrialsIsSmall(t *testing.T) {
	page := render(t, build(t, largeRun(t, 2000, 3)), "html", reports.Options{})
	if figures := strings.Count(page, "<figure"); len(page) > 1<<20 || figures == 0 || figures > 8 {
		t.Errorf("the page has %d bytes and %d figures", len(page), figures)
	}
}

func BenchmarkTenThousandTrials(b *testing.B) {
	run := largeRun(b, 2000, 2000)
	manifest := run.Finish()
	for _, format := range reports.Formats {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				report, err := reports.Build(run.Store, manifest)
				if err != nil {
					b.Fatal(err)
				}
				render(b, report, format, reports.Options{})
			}
		})
	}
}
