package regression_test

import (
	_ "embed"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"repro/reports/internal/fixture"
	"repro/reports/regression"
	"repro/reports/render"
)

// version1 must never change: every later version has to open it.
//
//go:embed testdata/baseline-v1.json
var version1 string

func TestBaselineHasNothingVolatile(t *testing.T) {
	later := fixture.New(t).Next()
	later.Machine.Host = "elsewhere"
	want := strings.ReplaceAll(version1, "\r", "")
	for _, run := range []*fixture.Run{scored(fixture.New(t), usual...), scored(later, shifted(1e-12)...)} {
		if got := baselineText(t, run); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestVersion1OpensAfterAnyEditor(t *testing.T) {
	windows := strings.ReplaceAll(version1, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	report := build(t, scored(fixture.New(t), usual...))
	for _, text := range []string{version1, "\ufeff" + windows, wide, strings.ReplaceAll(version1, `0.01`, ` 1e-2 `)} {
		if result := regression.Check(read(t, text), report, 0); statuses(result) != "same" || result.Findings[0].Options != nil {
			t.Errorf("%+v", result)
		}
	}
}

func TestBadBaselinesAreRefused(t *testing.T) {
	edited := func(old, replacement string) string { return strings.Replace(version1, old, replacement, 1) }
	cell := `{"dataset":"walks","model":"GrNet","metric":"accuracy","values":[0.8,0.666667,0.9]}`
	for text, want := range map[string]string{
		"":                                     "unexpected end",
		version1[:200]:                         "unexpected end",
		edited(`  "cells"`, "<<<<<<< HEAD"):    "line 12",
		`{"version":1,"cells":[]}`:             `"format"`,
		edited(`"version": 1`, `"version": 2`): "newer program",
		edited(cell, ""):                       "no cells",
		edited(cell, cell+","+cell):            "twice",
		edited("0.8,", ""):                     "2 values for 3 splits",
		edited("0.8,", "null,"):                "not a fraction",
		edited("0.8,", "80,"):                  "not a fraction",
		edited("GrNet", "Other"):               "not among its models",
	} {
		if _, err := regression.ReadBaseline(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestIncompleteRunsMakeNoBaseline(t *testing.T) {
	failed, absent := scored(fixture.New(t), 0.5, fixture.Absent), scored(fixture.New(t), usual...)
	failed.Cells[0].Failures = map[int]string{1: "diverged"}
	absent.Dataset("runs", 0).Missing = "ask for it"
	for want, run := range map[string]*fixture.Run{
		"diverged": failed, "--dataset": absent, "no record": scored(fixture.New(t), fixture.Absent), "without scores": fixture.New(t),
	} {
		if _, err := regression.NewBaseline(build(t, run)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzReadBaseline(f *testing.F) {
	f.Add(version1)
	f.Add("\ufeff" + strings.Replace(version1, `"options"`, `"source":"ab","tune":[1],"options"`, 1))
	report := build(f, scored(fixture.New(f), usual...))
	f.Fuzz(func(t *testing.T, text string) {
		baseline, err := regression.ReadBaseline(strings.NewReader(text))
		if err != nil {
			return
		}
		var again strings.Builder
		if err := baseline.Write(&again); err != nil {
			t.Fatal(err)
		}
		result := regression.Check(baseline, report, regression.DefaultTolerance)
		if reread := regression.Check(read(t, again.String()), report, regression.DefaultTolerance); statuses(reread) != statuses(result) {
			t.Errorf("%s became %s", statuses(result), statuses(reread))
		}
		for _, format := range render.CheckFormats {
			shown(t, render.Check{Result: result}, format)
		}
	})
}
