package ntu_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
	"repro/internal/formats/ntu"
)

func read(data []byte) (array.Value, error) {
	a, err := ntu.Read(data)
	return array.Value{Array: a}, err
}

// fileOf writes frames of the given bodies. Joint j of body b in frame f is at (b, f, j).
func fileOf(frames ...[]int) string {
	var file strings.Builder
	fmt.Fprintf(&file, "%d\r\n", len(frames))
	for f, bodies := range frames {
		fmt.Fprintf(&file, "%d\r\n", len(bodies))
		for _, b := range bodies {
			fmt.Fprintf(&file, "7205759403793110%d 0 1 1 1 1 0 0.02 0.05 2\r\n25\r\n", b)
			for j := range 25 {
				fmt.Fprintf(&file, "%d %d %d 277.4 191.8 NaN NaN -0.2 0.05 0.9 -0.1 2\r\n", b, f, j)
			}
		}
	}
	return file.String()
}

func TestOneBodyIsFollowed(t *testing.T) {
	got := formattest.Must(t, ntu.Read, []byte(fileOf(nil, []int{1}, []int{2, 1}, []int{2}, []int{1, 2})))
	var lastJoints []float64
	for frame := range slices.Chunk(got.Data, 75) {
		lastJoints = append(lastJoints, frame[72:]...)
	}
	if !slices.Equal(got.Shape, []int{4, 75}) || !slices.Equal(lastJoints, []float64{1, 1, 24, 1, 2, 24, 2, 3, 24, 2, 4, 24}) {
		t.Errorf("got %v with the last joints %v", got.Shape, lastJoints)
	}
	formattest.Expect(t, formattest.Must(t, read, []byte(fileOf(nil, nil))), map[string]string{"": "0×75[]"})
}

func TestRefusals(t *testing.T) {
	whole := fileOf([]int{1})
	for file, want := range map[string]string{
		"":                   "cut short",
		"999999999999\n0\n":  "cut short",
		whole[:len(whole)-9]: "line 29: found 10 values where a joint has 12",
		whole + "0\n":        "text follows the last frame",
		"1.5\n":              `line 1: "1.5" is not a number of frames`,
		strings.Replace(whole, "\n25\r", "\n20\r", 1):   "line 4: a body has 20 joints",
		strings.Replace(whole, "1 0 3 ", "1 NaN 3 ", 1): `line 8: "NaN" is not a finite number`,
	} {
		formattest.Refused(t, read, []byte(file), want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(fileOf(nil, []int{1, 2})))
	formattest.Fuzz(f, read)
}
