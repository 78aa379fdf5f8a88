package pictures_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"repro/internal/testenv"
	"repro/samples"
)

// realProject returns a project, and the steps faces and onnx with the real networks.
func realProject(t *testing.T) (p *project, faces, onnx string) {
	faces = fmt.Sprintf("faces: {detector: %q, template: dlib}", testenv.Data(t, "faces/models/yunet_n_dynamic.onnx"))
	onnx = fmt.Sprintf("onnx: {model: %q}", testenv.Data(t, "faces/models/face-resnet29.onnx"))
	testenv.ONNXRuntime(t)
	return newProject(t), faces, onnx
}

func TestDescriptorMatchesPyTorch(t *testing.T) {
	p, _, onnx := realProject(t)
	picture, err := os.ReadFile(testenv.Data(t, "faces/golden/resnet29-input.png"))
	p.must(err)
	text, err := os.ReadFile(testenv.Data(t, "faces/golden/faces.json"))
	p.must(err)
	var golden struct{ ResNet29 struct{ Output []float64 } }
	p.must(json.Unmarshal(text, &golden))
	p.write("clips/a.png", picture)
	p.write("clips/b.png", picture)
	got := p.view(p.open(`path: clips, files: "{label}.png", steps: [`+onnx+"]"), samples.Frames).Items[0].RawRowView(0)
	worst := floats.Distance(got, golden.ResNet29.Output, math.Inf(1))
	if t.Logf("within %.1e", worst); worst > 1e-5 {
		t.Fail()
	}
}

func TestORLIsVerified(t *testing.T) {
	p, faces, onnx := realProject(t)
	if rate := p.verifyORL(faces + ", " + onnx); rate < 0.98 {
		t.Errorf("with the network's own template, the rate is %.4f", rate)
	}
	if rate := p.verifyORL(strings.Replace(faces, "template: dlib", "template: arcface, size: 150", 1) + ", " + onnx); rate > 0.98 {
		t.Errorf("the manual says that another template costs accuracy, but the rate is %.4f", rate)
	}
}

// verifyORL returns the share of the pairs of one person that are accepted when 1% of the others are.
func (p *project) verifyORL(steps string) float64 {
	d := p.open(fmt.Sprintf(`path: %q, files: "s{label}/*.pgm", steps: [%s, unit_length]`, testenv.Data(p, "faces/orl.zip"), steps))
	vectors, labels := p.view(d, samples.Frames).Items, d.Labels()
	var same, different []float64
	for i, a := range vectors {
		for j, b := range vectors[:i] {
			if cosine := floats.Dot(a.RawRowView(0), b.RawRowView(0)); labels[i] == labels[j] {
				same = append(same, cosine)
			} else {
				different = append(different, cosine)
			}
		}
	}
	slices.Sort(different)
	threshold := different[len(different)-1-len(different)/100]
	rate := float64(floats.Count(func(cosine float64) bool { return cosine > threshold }, same)) / float64(len(same))
	p.Logf("%.2f%% of %d pairs of %d pictures", 100*rate, len(same), d.Len())
	return rate
}

func TestEveryFrameOfTheRealClipsHasItsFace(t *testing.T) {
	p, faces, _ := realProject(t)
	testenv.Program(t, "ffmpeg")
	d := p.open(fmt.Sprintf(`path: %q, files: ["{label}-clips/*.flv", "{label}-clips/*.mpg"], steps: [%s], image: {size: [20, 20]}`, filepath.Dir(testenv.Data(t, "faces/grid-clips")), faces))
	frames := 0
	for _, clip := range p.view(d, samples.Frames).Items {
		frames += clip.RawMatrix().Rows
	}
	if t.Logf("%d frames, with the notes %q", frames, d.Notes()); d.Len() != 17 || slices.ContainsFunc(d.Notes(), func(note string) bool { return strings.Contains(note, "the face") || strings.Contains(note, "no face") }) {
		t.Fail()
	}
}
