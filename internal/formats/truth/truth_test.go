package truth_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/formattest"
	"repro/internal/formats/truth"
	"repro/internal/property"
)

func TestRead(t *testing.T) {
	want := []truth.Run{{Label: 0, First: 0, Last: 1}, {Label: 12, First: 2, Last: 3}, {Label: 0, First: 4, Last: 4}}
	for _, file := range []string{"0 0 12 12 0 \n", "label\r\n0\r\n0\r\n12\r\n12\r\n0", "  0.0e+00  0.0e+00  1.2e+01  1.2e+01  0.0e+00"} {
		if got := formattest.Must(t, truth.Read, []byte(file)); !slices.Equal(got, want) {
			t.Errorf("%q gives %v", file, got)
		}
	}
	formattest.Refused(t, truth.Read, []byte("5 1\n6 1\n"), "a table of 2×2")
	formattest.Refused(t, truth.Read, []byte("1 1.5"), "label number 2 is 1.5")
}

// expand returns the label of each frame, having checked that the runs are longest and leave no gap.
func expand(t rapid.TB, runs []truth.Run) (labels []string) {
	for i, run := range runs {
		if run.First != len(labels) || run.Last < run.First || i > 0 && run.Label == runs[i-1].Label {
			t.Fatalf("run %d of %v", i, runs)
		}
		labels = append(labels, slices.Repeat([]string{strconv.Itoa(run.Label)}, run.Last-run.First+1)...)
	}
	return labels
}

func TestRunsRestoreTheLabels(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		labels := rapid.SliceOfN(rapid.StringMatching(`[0-2]`), 1, 30).Draw(t, "labels")
		file := strings.Join(labels, rapid.SampledFrom([]string{" ", "\n", ",", "\t"}).Draw(t, "separator"))
		if got := expand(t, formattest.Must(t, truth.Read, []byte(file))); !slices.Equal(got, labels) {
			t.Fatalf("got %v", got)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("0 0 1 1 2\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		runs, _ := truth.Read(data)
		expand(t, runs)
	})
}

const ranges = "s01_e01\r\nwalk: 252 390\r\npull:  164 168 \r\n\r\ns10_e02\ncarry: NaN NaN\nsit down: 5 5"

func TestReadRanges(t *testing.T) {
	if got := fmt.Sprint(formattest.Must(t, truth.ReadRanges, []byte(ranges))); got != "map[s01_e01:[{walk 252 390} {pull 164 168}] s10_e02:[{sit down 5 5}]]" {
		t.Errorf("got %s", got)
	}
	for file, want := range map[string]string{"walk: 1 2": "line 1", "s1\nwalk: 2 1": "line 2", "s1\nwalk 1 2": "line 2", "s1\nwalk: 1": "line 2"} {
		formattest.Refused(t, truth.ReadRanges, []byte(file), want)
	}
}

func FuzzReadRanges(f *testing.F) {
	f.Add([]byte(ranges))
	f.Fuzz(func(t *testing.T, data []byte) {
		all, _ := truth.ReadRanges(data)
		for recording, some := range all {
			if recording == "" || some[0].First > some[0].Last {
				t.Errorf("%q has %v", recording, some)
			}
		}
	})
}
