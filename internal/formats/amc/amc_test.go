package amc_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"repro/internal/formats/amc"
	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
	"repro/internal/property"
)

// arm lies along x. The forearm's frame is turned by 90° about x, so its ry turns about the world's z.
const arm = `# a comment in Latin-1: ` + "\xfc" + `
:units
  length 0.5
  angle deg
:documentation
  any text
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 0 0
  orientation 0 0 0
:bonedata
  begin
    name fore
    direction 1 0 0
    length 1.5
    axis 90 0 0e-016 XYZ
    dof rx ry
    limits (-160.0 20.0)
           (-inf inf)
  end
  begin
    name upper
    direction 1 0 0
    length 1
    axis 0 0 0 XYZ
  end
:hierarchy
  begin
    root upper
    upper fore
  end
`

const wave = ":FULLY-SPECIFIED\n:DEGREES\n1\nroot 1 2 3 0 0 0\nfore 0 90\n2\nfore\t0 0\nroot 0 0 0 90 0 90\n"

func TestPositions(t *testing.T) {
	skeleton := formattest.Must(t, amc.ReadSkeleton, []byte(strings.ReplaceAll(arm, "\n", "\r\n")))
	if names := skeleton.JointNames(); !slices.Equal(names, []string{"root", "fore", "upper"}) {
		t.Errorf("joints %v", names)
	}
	want := []float64{2, 4, 6, 4, 7, 6, 4, 4, 6, 0, 0, 0, 0, 5, 0, 0, 2, 0}
	inRadians := strings.NewReplacer("DEGREES", "RADIANS", "90", fmt.Sprint(math.Pi/2)).Replace(wave)
	for _, motion := range []string{wave, inRadians} {
		got := formattest.Must(t, skeleton.Positions, []byte(motion))
		if !slices.Equal(got.Shape, []int{2, 9}) || !floats.EqualApprox(got.Data, want, 1e-12) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestBonesKeepTheirLengths(t *testing.T) {
	skeleton := formattest.Must(t, amc.ReadSkeleton, []byte(arm))
	property.Check(t, func(t *rapid.T) {
		v := rapid.SliceOfN(rapid.Float64Range(-720, 720), 8, 8).Draw(t, "channels")
		motion := fmt.Sprintf("1\nroot %s\nfore %g %g", strings.Trim(fmt.Sprint(v[:6]), "[]"), v[6], v[7])
		p := formattest.Must(t, skeleton.Positions, []byte(motion)).Data
		root, fore, upper := p[:3], p[3:6], p[6:]
		got := []float64{root[0], root[1], root[2], floats.Distance(root, upper, 2), floats.Distance(upper, fore, 2)}
		if want := []float64{2 * v[0], 2 * v[1], 2 * v[2], 2, 3}; !floats.EqualApprox(got, want, 1e-9) {
			t.Fatalf("root and lengths %v, want %v", got, want)
		}
	})
}

func TestBadSkeletons(t *testing.T) {
	for _, c := range [][3]string{
		{arm, "1,2,3", "not an ASF"},
		{"length 0.5", "length 0", "line 3: the length unit"},
		{"length 1.5", "length 1,5", `line 16: expected 1 numbers, found "1,5"`},
		{"length 1.5", "", "line 13 needs"},
		{"dof rx ry", "dof rx l", `"l" is not supported`},
		{"dof rx ry", "dof rx rx", "twice"},
		{"name upper", "name fore", "a second bone"},
		{"upper fore", "upper hand", `line 31: the skeleton has no bone "hand"`},
		{"upper fore", "upper fore root", "already has a place"},
		{"root upper", "fore upper", "does not connect"},
	} {
		formattest.Refused(t, amc.ReadSkeleton, []byte(strings.Replace(arm, c[0], c[1], 1)), c[2])
	}
}

func TestBadMotions(t *testing.T) {
	skeleton := formattest.Must(t, amc.ReadSkeleton, []byte(arm))
	for _, c := range [][3]string{
		{wave, ":DEGREES", "no frames"},
		{"1\n", "", "line 3: expected the number of the first frame"},
		{"fore 0 90\n", "", "frame 1 has no line for fore"},
		{"root 0 0 0 90 0 90\n", "", "cut short: frame 2 has no line for root"},
		{"fore 0 90", "fore 0", "line 5: the skeleton gives fore 2 numbers"},
		{"fore 0 90", "fore 0 90 1", "line 5"},
		{"fore 0 90", "fore 0-90", "line 5"},
		{"fore 0 90", "fore 0 nan", "line 5"},
		{"fore 0 90", "hand 0 90", "belongs to this motion"},
		{"\n2\n", "\n", "appears twice"},
		{"\n2\n", "\n1\n", "frame 1 follows frame 1"},
	} {
		formattest.Refused(t, skeleton.Positions, []byte(strings.Replace(wave, c[0], c[1], 1)), c[2])
	}
}

func FuzzPositions(f *testing.F) {
	f.Add([]byte(arm), []byte(wave))
	f.Fuzz(func(t *testing.T, asf, motion []byte) {
		skeleton, err := amc.ReadSkeleton(asf)
		if err != nil {
			return
		}
		if positions, err := skeleton.Positions(motion); err == nil {
			formattest.WellFormed(t, array.Value{Array: positions})
		}
	})
}
