package regression_test

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"repro/reports/internal/fixture"
	"repro/reports/regression"
	"repro/reports/render"
	"repro/reports/results"
)

var usual = []float64{0.8, 2.0 / 3, 0.9}

func shifted(by float64) []float64 { return []float64{usual[0] + by, usual[1] + by, usual[2] + by} }

func build(tb testing.TB, run *fixture.Run) *results.Report {
	tb.Helper()
	report, err := results.Build(run.Store, run.Finish())
	if err != nil {
		tb.Fatal(err)
	}
	return report
}

// scored fills a run with one cell.
func scored(run *fixture.Run, values ...float64) *fixture.Run {
	run.Dataset("walks", len(values))
	run.Score("GrNet", "walks", values...)
	return run
}

func baselineText(tb testing.TB, run *fixture.Run) string {
	tb.Helper()
	baseline, err := regression.NewBaseline(build(tb, run))
	if err != nil {
		tb.Fatal(err)
	}
	var text strings.Builder
	if err := baseline.Write(&text); err != nil {
		tb.Fatal(err)
	}
	return text.String()
}

func read(tb testing.TB, text string) *regression.Baseline {
	tb.Helper()
	baseline, err := regression.ReadBaseline(strings.NewReader(text))
	if err != nil {
		tb.Fatal(err)
	}
	return baseline
}

type writer interface {
	Write(w io.Writer, format string, opts render.Options) error
}

func shown(tb testing.TB, what writer, format string) string {
	tb.Helper()
	var text strings.Builder
	if err := what.Write(&text, format, render.Options{}); err != nil {
		tb.Fatal(err)
	}
	return text.String()
}

func statuses(result *regression.Result) string {
	var words []string
	for _, finding := range result.Findings {
		words = append(words, string(finding.Status))
	}
	return strings.Join(words, ", ")
}

func TestGate(t *testing.T) {
	baseline := read(t, baselineText(t, scored(fixture.New(t), usual...)))
	values := func(values ...float64) func(*fixture.Run) { return func(run *fixture.Run) { scored(run, values...) } }
	then := func(edit func(*fixture.Run)) func(*fixture.Run) {
		return func(run *fixture.Run) { edit(scored(run, usual...)) }
	}
	for name, c := range map[string]struct {
		fill   func(*fixture.Run)
		want   string
		passes bool
		says   string
	}{
		"moved by 1e-12":       {values(shifted(-1e-12)...), "same", true, "passed"},
		"down 3 points":        {values(shifted(-0.03)...), "regressed", false, "−3.00"},
		"down just 0.5":        {values(shifted(-0.005)...), "within tolerance", true, "−0.50"},
		"down 0.51":            {values(shifted(-0.0051)...), "regressed", false, "−0.51"},
		"up 3 points":          {values(shifted(0.03)...), "improved", true, "+3.00"},
		"splits trade places":  {values(0.9, 2.0/3, 0.8), "within tolerance", true, "0.00"},
		"more repeats":         {values(append(shifted(0), 0.1, 0.1)...), "same", true, "first 3"},
		"more repeats hide it": {values(append(shifted(-0.03), 1, 1)...), "regressed", false, "−3.00"},
		"fewer repeats":        {values(usual[:2]...), "incomplete", false, "2 of the baseline's 3"},
		"a record is lost":     {values(0.8, fixture.Absent, 0.9), "incomplete", false, "no record"},
		"a trial fails": {func(run *fixture.Run) {
			scored(run, 0.8, fixture.Absent, 0.9).Cells[0].Failures = map[int]string{1: "diverged"}
		}, "failed", false, "diverged"},
		"better on other data": {func(run *fixture.Run) { scored(run, shifted(0.05)...).Datasets[0].Hash = "other" }, "data changed", false, "preparation"},
		"other splits":         {then(func(run *fixture.Run) { run.Datasets[0].Splits[2] = "other" }), "splits changed", false, "protocol"},
		"other metric": {func(run *fixture.Run) {
			run.Dataset("walks", 3).Metrics = []string{"nmi"}
			run.Score("GrNet", "walks", usual...)
		}, "vanished, new", false, "no longer"},
		"skipped":  {then(func(run *fixture.Run) { run.Cells[0].Keys, run.Cells[0].Skipped = nil, "too large" }), "skipped", false, "too large"},
		"no data":  {func(run *fixture.Run) { run.Dataset("walks", 0).Missing = "ask for it" }, "no data", false, "ask for it"},
		"new cell": {then(func(run *fixture.Run) { run.Score("Other", "walks", shifted(-0.5)...) }), "same, new", true, "Other"},
		"a new model fails": {then(func(run *fixture.Run) {
			run.Score("Other", "walks", fixture.Absent).Failures = map[int]string{0: "panic"}
		}), "same, failed", false, "panic"},
		"changed option": {func(run *fixture.Run) {
			run.Options = `{"rate":0.1,"dims":[60],"solver":{"steps":3}}`
			scored(run, shifted(-0.03)...)
		}, "regressed", false, "rate: 0.01 → 0.1; solver.steps: unset → 3"},
		"another build's records": {then(func(run *fixture.Run) { run.Build.ID = "other" }), "same", true, "another build"},
		"harmless option":         {then(func(run *fixture.Run) { run.Seed = 2 }), "same", true, "seed: 1 → 2"},
	} {
		t.Run(name, func(t *testing.T) {
			run := fixture.New(t).Next()
			c.fill(run)
			result := regression.Check(baseline, build(t, run), regression.DefaultTolerance)
			if statuses(result) != c.want || result.Passed() != c.passes {
				t.Errorf("%s, passed %t; want %s, %t", statuses(result), result.Passed(), c.want, c.passes)
			}
			if text := shown(t, render.Check{Result: result}, "markdown"); !strings.Contains(text, c.says) {
				t.Errorf("no %q in:\n%s", c.says, text)
			}
			var decoded struct{ Passed bool }
			if err := json.Unmarshal([]byte(shown(t, render.Check{Result: result}, "json")), &decoded); err != nil || decoded.Passed != c.passes {
				t.Errorf("JSON says %+v: %v", decoded, err)
			}
			if strings.Contains(shown(t, render.Check{Result: result}, "junit"), "<failure") == c.passes {
				t.Error("the JUnit file disagrees")
			}
		})
	}
}

func TestGateKnowsWhichWayIsBetter(t *testing.T) {
	fill := func(values []float64) *fixture.Run {
		run := fixture.New(t)
		run.Dataset("pairs", 3).Metrics = []string{"verification-rate", "equal-error-rate"}
		run.Score("GrNet", "pairs", values...)
		return run
	}
	if got := statuses(regression.Check(read(t, baselineText(t, fill(usual))), build(t, fill(shifted(0.02))), 0.5)); got != "improved, regressed" {
		t.Error(got)
	}
}

func TestTolerances(t *testing.T) {
	baseline := read(t, baselineText(t, scored(fixture.New(t), usual...)))
	same, worse := build(t, scored(fixture.New(t), usual...)), build(t, scored(fixture.New(t), shifted(-0.0001)...))
	for _, tolerance := range []float64{0, -1, math.NaN()} {
		if !regression.Check(baseline, same, tolerance).Passed() || regression.Check(baseline, worse, tolerance).Passed() {
			t.Errorf("a tolerance of %g is not exact", tolerance)
		}
	}
	if text := shown(t, render.Check{Result: regression.Check(baseline, worse, math.Inf(1))}, "json"); !strings.Contains(text, `"passed": true`) {
		t.Error(text)
	}
}

func TestJUnitKeepsText(t *testing.T) {
	fill := func(values []float64) *fixture.Run {
		run := scored(fixture.New(t), usual...)
		run.Score("a_b & <i>50%</i>\x1b]]>", "walks", values...)
		return run
	}
	result := regression.Check(read(t, baselineText(t, fill(usual))), build(t, fill(shifted(-0.1))), 0.5)
	var file struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Cases    []struct {
				Name    string `xml:"name,attr"`
				Failure string `xml:"failure"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(shown(t, render.Check{Result: result}, "junit")), &file); err != nil {
		t.Fatal(err)
	}
	suite := file.Suite
	want := []string{`a_b & <i>50%</i>\x1b]]>: accuracy`, "regressed; 78.89 → 68.89 (−10.00 points over 3 splits)"}
	if suite.Tests != 2 || suite.Failures != 1 || !slices.Equal([]string{suite.Cases[1].Name, suite.Cases[1].Failure}, want) {
		t.Errorf("%+v", suite)
	}
}
