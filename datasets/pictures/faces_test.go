package pictures_test

import (
	"encoding/json"
	"image/color"
	"slices"
	"strings"
	"testing"

	"repro/datasets"
	"repro/internal/formats/frames"
	"repro/internal/formats/onnx/onnxtest"
	"repro/internal/testenv"
	"repro/samples"
)

// scene draws a row of squares from a text. To the test's detector a digit is a face, and its green tells which.
func scene(text string) *frames.Colour {
	row := make([][3]byte, len(text))
	for i, letter := range []byte(text) {
		if letter != '.' {
			row[i] = [3]byte{255, 10 * (letter - '0'), 0}
		}
	}
	return paint(32, row)
}

// faceProject returns the keys that cut out a face and give its mean colour, less their last brackets.
func faceProject(t *testing.T, clips map[string]string) (p *project, faces string) {
	testenv.ONNXRuntime(t)
	t.Parallel()
	p = newProject(t)
	p.write("yunet.onnx", onnxtest.Detector(0))
	p.write("net.onnx", onnxtest.Quarters(0, 32, 1))
	for name, text := range clips {
		var pictures []*frames.Colour
		for frame := range strings.FieldsSeq(text) {
			pictures = append(pictures, scene(frame))
		}
		p.clip(name, pictures...)
	}
	points, _ := json.Marshal(onnxtest.DetectorPoints)
	return p, inClips + "steps: [faces: {detector: yunet.onnx, refine: 0, size: 32, template: " + string(points)
}

const thenColour = "}, onnx: {model: net.onnx, output: map, pool: mean}]"

func TestOneFaceIsFollowedAndTheRestCounted(t *testing.T) {
	// The detector takes eight frames at once, so the first clip is followed from one batch into the next.
	p, faces := faceProject(t, map[string]string{"a": "..1 ... 9.2 9.. ... ... ... ... 9.. 9.3", "b": "4.. .5."})
	d := p.open(faces + thenColour)
	view := p.view(d, samples.Frames)
	p.wantMatrix("a", view.Items[0], 3, 255, 10, 0, 255, 20, 0, 255, 30, 0)
	p.wantMatrix("b", view.Items[1], 2, 255, 40, 0, 255, 50, 0)
	for _, want := range []string{
		"7 of 12 frames had no face, and went unused",
		"1 clip had a face in less than half of the frames: a/*.ppm (3 of 10)",
		"in 1 clip the face was lost, as at a cut, and the largest was followed from there: b/*.ppm",
	} {
		if !slices.Contains(d.Notes(), want) {
			t.Errorf("the notes lack %q: %q", want, d.Notes())
		}
	}
	if rows, _ := p.view(p.open(faces+", follow: false"+thenColour), samples.Frames).Items[0].Dims(); rows != 5 {
		t.Errorf("without following, %d frames have a face", rows)
	}
}

func TestAClipWithoutAFaceIsNamed(t *testing.T) {
	p, faces := faceProject(t, map[string]string{"a": "1. 2.", "b": "3. 4.", "dark": ".. .. ..", "dim": "5. .."})
	p.refuses(faces+"}]", "no frame has a face in 1 clip: dark/*.ppm (0 of 3)", "keep: {min_frames: 1}")
	d := p.open(faces + "}], keep: {min_frames: 2}")
	if want := "keep dropped the clips with a face in too few frames: dark/*.ppm (0 of 3), dim/*.ppm (1 of 2)"; d.Len() != 2 || !slices.Contains(d.Notes(), want) || p.extracted != nil {
		t.Errorf("%d samples are left, after the progress %v, with the notes %q", d.Len(), p.extracted, d.Notes())
	}
	p.clip("dark", scene("6."))
	if view := p.view(p.open(faces+"}], image: {size: [2, 1]}"), samples.Frames); view.Width != 2 {
		t.Errorf("the grey pictures are %d wide", view.Width)
	} else {
		const luma = 0.299*255 + 0.587*60
		p.wantMatrix("the mended clip", view.Items[2], 1, luma, luma)
	}

	recipe, err := d.Recipe(p.run(), everything(d))
	p.must(err)
	p.clip("new", scene(".."))
	_, _, err = recipe.Read(p.run(), p.dir+"/clips/new", "", samples.Vector)
	p.wantError(err, "no frame has a face")
}

func TestPreviewShowsWhatTheNetworkGets(t *testing.T) {
	p, faces := faceProject(t, map[string]string{"a": "1. .. 2. 3.", "b": "4.", "c": ".."})
	spec, err := parse(faces + thenColour)
	p.must(err)
	sheet, err := datasets.Preview(p.run(), spec, p.env(), 2, 2)
	p.must(err)
	if len(sheet) != 2 || sheet[0].Caption() != "a/*.ppm: 32×32, no face in 1 of 4 frames" || sheet[1].Caption() != "c/*.ppm: no frame has a face" {
		t.Fatalf("got %+v", sheet)
	}
	page, err := sheet.Image()
	p.must(err)
	if first, last := page.At(80, 100), page.At(240, 100); first != (color.RGBA{255, 10, 0, 255}) || last != (color.RGBA{255, 30, 0, 255}) {
		t.Errorf("the first strip shows %v and %v", first, last)
	}
}

func TestKeysThatCannotWorkAreRefused(t *testing.T) {
	const faces = "faces: {detector: d.onnx, template: arcface}"
	p := newProject(t)
	for keys, want := range map[string]string{
		"steps: [faces: {detector: d.onnx}]":  "template: give the one that the network was trained with",
		"steps: [faces: {template: arcface}]": "detector: name",
		"steps: [faces: {detector: d.onnx, template: [[30, 50], [70, 50], [50, 70], [40, 90], [70, 90]]}]":            "set size",
		"steps: [faces: {detector: d.onnx, size: 112, template: [[70, 50], [30, 50], [50, 70], [40, 90], [70, 90]]}]": "in this order",
		"steps: [faces: {detector: d.onnx, size: 112, template: [[.3, .4], [.7, .4], [.5, .6], [.4, .8], [.7, .8]]}]": "in pixels",
		"steps: [faces: {detector: d.onnx, size: 112, template: [[30, 50], [70, 50]]}]":                               "five points",
		"steps: [hog, " + faces + "]":                       "faces must come first",
		"steps: [hog, lbp]":                                 "at most one of",
		"steps: [velocity, hog]":                            "then the steps on numbers",
		"steps: [onnx: {model: m, pool: moment}, velocity]": "steps: needs frames",
		"steps: [onnx: {model: m, pool: moment}], pca: 3":   "pca: needs frames",
		"steps: [onnx: {model: m, mean: [1, 2]}]":           "mean: give one number",
		"steps: [hog], variable: X":                         "variable: does not fit",
		"steps: [" + faces + "], truth: labels.txt":         "faces drops some",
		"steps: [command]":                                  "run: name the program",
	} {
		_, err := parse(inClips + keys)
		p.wantError(err, want)
	}
}
