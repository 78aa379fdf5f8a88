package face

import (
	"encoding/json"
	"math"
	"math/cmplx"
	"os"
	"os/exec"
	"testing"

	"repro/datasets/internal/inference"
	"repro/internal/formats/frames"
	"repro/internal/testenv"
)

func realDetector(t *testing.T, name string) Detector {
	path := testenv.Data(t, "faces/models/"+name)
	testenv.ONNXRuntime(t)
	file, err := inference.Inspect(t.Context(), path)
	if err == nil {
		err = CheckDetector(file)
	}
	if err != nil {
		t.Fatal(err)
	}
	var runtime inference.Runtime
	t.Cleanup(runtime.Close)
	return NewDetector(&runtime, file)
}

// photograph decodes a JPEG file with libjpeg, as the reference did. Go's decoder does not interpolate
// the colours that JPEG keeps for each four pixels, which moves a point by up to a pixel or so.
func photograph(t *testing.T, name string) *frames.Colour {
	const convert = "import sys, PIL.Image; PIL.Image.open(sys.argv[1]).save(sys.stdout.buffer, 'ppm')"
	content, err := exec.Command(testenv.ONNXRuntime(t), "-c", convert, testenv.Data(t, "faces/voc-faces/"+name)).Output()
	if err != nil {
		t.Fatal("decoding with Pillow:", err)
	}
	picture, err := frames.DecodeColour(content)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func find(t *testing.T, d Detector, picture *frames.Colour, maxSide int) []Face {
	found, err := d.Find(t.Context(), []*frames.Colour{picture}, maxSide, 0.7)
	if err != nil {
		t.Fatal(err)
	}
	return found[0]
}

// distance returns how far the worst of the points is from its partner.
func distance(a, b Points) (worst float64) {
	for j := range a {
		worst = max(worst, cmplx.Abs(a[j]-b[j]))
	}
	return worst
}

func nearest(faces []Face, points Points) (best Face) {
	for i, f := range faces {
		if i == 0 || distance(f.Points, points) < distance(best.Points, points) {
			best = f
		}
	}
	return best
}

func TestDetectionsMatchTheGoldenOnes(t *testing.T) {
	d := realDetector(t, "yunet_n_dynamic.onnx")
	var golden struct {
		YuNet struct{ Faces map[string][][15]float64 } `json:"yunet_n"`
	}
	content, err := os.ReadFile(testenv.Data(t, "faces/golden/faces.json"))
	if err == nil {
		err = json.Unmarshal(content, &golden)
	}
	if err != nil {
		t.Fatal(err)
	}
	var count int
	var worstPoint, worstBox, worstScore float64
	for name, rows := range golden.YuNet.Faces {
		faces := find(t, d, photograph(t, name), 640)
		if len(faces) != len(rows) {
			t.Errorf("%s has %d faces, not %d", name, len(faces), len(rows))
		}
		for _, row := range rows {
			var points Points
			for j := range points {
				points[j] = complex(row[4+2*j], row[5+2*j])
			}
			got := nearest(faces, points)
			count++
			worstPoint, worstScore = max(worstPoint, distance(got.Points, points)), max(worstScore, math.Abs(got.Score-row[14]))
			for j, side := range []float64{got.Left, got.Top, got.Width, got.Height} {
				worstBox = max(worstBox, math.Abs(side-row[j]))
			}
		}
	}
	t.Logf("%d faces: points within %.4f pixels, boxes within %.4f, scores within %.4f", count, worstPoint, worstBox, worstScore)
	if count == 0 || max(worstPoint, worstBox, worstScore) > 0.001 { // the reference has three decimals
		t.Error("that is too far")
	}
}

func TestAFixedSizeFileFindsLargeFacesWhereTheyAre(t *testing.T) {
	d, small := realDetector(t, "yunet_s_640_640.onnx"), photograph(t, "2008_001009.jpg")
	want := find(t, d, small, 640)
	got := find(t, d, small.Resize(3*small.Width, 3*small.Height), max(small.Width, small.Height))
	if len(got) != 2 || len(want) != 2 {
		t.Fatalf("found %d and %d of the 2 faces", len(want), len(got))
	}
	for _, f := range want {
		enlarged := similarity{3, 1 + 1i}.apply(f.Points)
		if off := distance(nearest(got, enlarged).Points, enlarged); off > 1.5 {
			t.Errorf("a point is %.1f pixels off", off)
		}
	}
}

func TestRefiningSetsATiltedFaceUpright(t *testing.T) {
	d, upright := realDetector(t, "yunet_n_dynamic.onnx"), photograph(t, "2008_001009.jpg")
	truth := find(t, d, upright, 640)[0].Points
	const middle = 150 + 150i
	turn := cmplx.Rect(1, math.Pi/6)
	source := similarity{turn, truth.centre() - turn*middle}
	tilted, want := warp(upright, source, 300), source.inverse().apply(truth)
	points := []Points{nearest(find(t, d, tilted, 640), want).Points}
	before := distance(points[0], want)
	for range 2 {
		if err := d.Refine(t.Context(), []*frames.Colour{tilted}, points); err != nil {
			t.Fatal(err)
		}
	}
	if after := distance(points[0], want); after > before/2 {
		t.Errorf("the worst point was %.1f pixels off, and is %.1f now", before, after)
	}
}
