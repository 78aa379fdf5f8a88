package figure

import (
	"image"
	_ "image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repro/internal/atomicfile"
	"repro/internal/testenv"
)

// rasterised returns the figure's PDF as a picture of one pixel to a point.
func rasterised(t *testing.T, f Figure) image.Image {
	t.Helper()
	stem := filepath.Join(t.TempDir(), "figure")
	if err := atomicfile.Write(stem+".pdf", f.PDF); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(testenv.Program(t, "pdftoppm"), "-png", "-singlefile", "-r", "72", stem+".pdf", stem).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	file, err := os.Open(stem + ".png")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	picture, _, err := image.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func dark(picture image.Image, x, y int) bool {
	red, _, _, _ := picture.At(x, y).RGBA()
	return red < 0x8000
}

func TestPDFPicturesAreUpright(t *testing.T) {
	picture := rasterised(t, Heat{Values: [][]float64{{1, 0}, {0, 0}}, High: 1}.Figure("", ""))
	if !dark(picture, 110, 80) || dark(picture, 110, 210) || dark(picture, 240, 80) {
		t.Error("the first value is not at the top left")
	}
}

func TestPDFDrawsOneGlyphForAGreekLetter(t *testing.T) {
	picture, right := rasterised(t, Stack("ΠΠΠΠ", nil)), 0
	for x := range picture.Bounds().Dx() {
		for y := range picture.Bounds().Dy() {
			if red, _, _, _ := picture.At(x, y).RGBA(); red < 0xc000 {
				right = x
			}
		}
	}
	if want := margin + textStyle(titleSize).Width("ΠΠΠΠ"); math.Abs(float64(right)-float64(want)) > 3 {
		t.Errorf("the title ends at %d, want about %.0f", right, want)
	}
}

func TestTicksAreRound(t *testing.T) {
	for want, ends := range map[string]span{"0 20 40 60 80 100": {0, 100}, "−0.2 −0.1 0 0.1 0.2 0.3": {-0.23, 0.31}, "97.5 98 98.5 99": {97.2, 99.1}} {
		var labels []string
		for _, tick := range (roundTicks{}).Ticks(ends.low, ends.high) {
			labels = append(labels, tick.Label)
		}
		if !slices.Equal(labels, strings.Fields(want)) {
			t.Errorf("ticks %q, want %s", labels, want)
		}
	}
}

func TestLongLabelsKeepBothEnds(t *testing.T) {
	style := textStyle(tickSize)
	got := fit("GrNet "+strings.Repeat("long ", 10_000)+"rate=0.1", style, longestLabel)
	if style.Width(got) > longestLabel || !strings.HasPrefix(got, "GrNet") || !strings.HasSuffix(got, "rate=0.1") {
		t.Errorf("got %q", got)
	}
}
