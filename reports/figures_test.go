package reports_test

import (
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repro/reports"
	"repro/reports/internal/fixture"
	"repro/runner/record"
)

func TestFigureFilesStayInTheirFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	run := awkwardScene(t)
	run.Edit = trained
	// These differ only in what a file name drops.
	run.Dataset("α", 1)
	run.Dataset("β", 1)
	run.Score("GrNet", "α", 0.5)
	run.Score("GrNet", "β", 0.5)
	paths, err := build(t, run).SaveFigures(dir)
	if err != nil {
		t.Fatal(err)
	}
	if files, err := os.ReadDir(dir); err != nil || len(files) != len(paths) || len(paths) < 20 {
		t.Fatalf("%d files for %d paths: %v", len(files), len(paths), err)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		switch {
		case err != nil || filepath.Dir(path) != dir:
			t.Errorf("%s: %v", path, err)
		case strings.HasSuffix(path, ".pdf"):
			if !strings.HasPrefix(string(content), "%PDF") {
				t.Errorf("%s is no PDF", path)
			}
		default:
			if err := xml.Unmarshal(content, new(struct{})); err != nil || strings.Contains(string(content), "<script") {
				t.Errorf("%s is no plain SVG: %v", path, err)
			}
		}
	}
}

func requireAll(t *testing.T, page string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(page, "NaN,") || strings.Contains(page, `"NaN`) || strings.Contains(page, "Inf,") {
		t.Error("a figure has coordinates that are not finite")
	}
}

func TestEachKindOfFigureIsDrawn(t *testing.T) {
	for scene, titles := range map[string][]string{
		"tasks":     {"Training loss on actions (synthetic)", "Test score by epoch on actions (synthetic)", "Confusion of G-LRR on views (synthetic)", "Affinity of PG-LRR on views (synthetic)"},
		"sweep":     {"Sweep of PG-MFLRR on rooms", "Sweep of subspace.order on walks", "80.0"},
		"ablations": {"Ablations of GrNet on walks: Accuracy", "rotateArms000Reps", "rotateArms077Reps", "rotateArms129Reps"},
		"awkward":   {"ROC on ../../up/=1+1"},
	} {
		page := render(t, build(t, scenes[scene](t)), "html", reports.Options{})
		for _, title := range titles {
			requireAll(t, page, ">"+title+"</text>")
		}
	}
}

func TestSweepAxes(t *testing.T) {
	run := fixture.New(t)
	run.Dataset("walks", 1)
	for i := range 8 {
		for name, params := range map[string][]record.Param{
			"Tied": {{Key: "dims", Value: []int{i, 2}}, {Key: "filters", Value: 2 * i}, {Key: "update", Value: "psd"}},
			"Cube": {{Key: "a", Value: i % 2}, {Key: "b", Value: i / 2 % 2}, {Key: "c", Value: i > 3}},
		} {
			label := fmt.Sprint(name, i)
			*run.Row(label) = record.Row{Name: name, Label: label, Params: params}
			run.Score(label, "walks", 0.5)
		}
	}
	requireAll(t, render(t, build(t, run), "html", reports.Options{}),
		">Sweep of dims, filters on walks<", ">[3,2], 6</text>", ">Sweep of Cube, c=false on walks<", ">Sweep of Cube, c=true on walks<")
}

func TestOddSideFiles(t *testing.T) {
	run := fixture.New(t)
	run.Dataset("walks", 2)
	run.Edit = func(_ *record.Record, split int) map[record.Side]any {
		return map[record.Side]any{
			record.CurvesSide:      record.Curves{Loss: []float64{1e308, 2}[:1+split]},
			record.PredictionsSide: []record.Predictions{{Truth: []int{0, 0, 0, 0, -1, 7, 1}, Predicted: []int{0, 0, 0, 9, 0, 0}}},
			record.ROCSide:         []record.ROC{{FalseAccept: []float64{0, 1}, TrueAccept: []float64{1, 1}}},
			record.AffinitySide:    record.Affinity{Size: 3, Levels: []byte{1}},
		}
	}
	run.Score("GrNet", "walks", 0.5, 0.5)
	requireAll(t, render(t, build(t, run), "html", reports.Options{}),
		">Training loss on walks<", ">ROC on walks<", ">(unmatched)</text>", ">75</text>", "Left out: 1 side file")
}

func TestLostSideFilesAreCountedAndTablesDoNotNeedThem(t *testing.T) {
	run := tasksScene(t)
	before := render(t, build(t, run), "table", reports.Options{})
	err := filepath.WalkDir(run.Store.Dir(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains(strings.Split(entry.Name(), "."), string(record.CurvesSide)) {
			return os.Truncate(path, 5)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	report := build(t, run)
	if render(t, report, "table", reports.Options{}) != before {
		t.Error("the table changed")
	}
	requireAll(t, render(t, report, "html", reports.Options{}), "Left out: 13 side files", "Confusion of")
}
