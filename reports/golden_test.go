package reports_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"repro/reports"
	"repro/reports/internal/fixture"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func build(tb testing.TB, run *fixture.Run) *reports.Report {
	tb.Helper()
	report, err := reports.Build(run.Store, run.Finish())
	if err != nil {
		tb.Fatal(err)
	}
	return report
}

func render(tb testing.TB, report *reports.Report, format string, opts reports.Options) string {
	tb.Helper()
	var out strings.Builder
	if err := report.Write(&out, format, opts); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func TestTerminalLayouts(t *testing.T) {
	for name, scene := range scenes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, path := render(t, build(t, scene(t)), "table", reports.Options{Width: 100}), filepath.Join("testdata", name+".txt")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
