package pictures_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"repro/datasets"
	"repro/datasets/internal/inference"
	"repro/internal/formats/onnx/onnxtest"
	"repro/internal/testenv"
	"repro/samples"
)

// quartered has the clip a: a picture whose quarters differ, and two plain ones.
func quartered(t *testing.T) *project {
	testenv.ONNXRuntime(t)
	t.Parallel()
	p := newProject(t)
	p.clip("a", paint(2, [][3]byte{{1, 10, 100}, {2, 20, 110}}, [][3]byte{{3, 30, 120}, {6, 40, 130}}), plain(4, [3]byte{0, 0, 0}), plain(4, [3]byte{2, 0, 0}))
	p.clip("b", plain(4, [3]byte{9, 9, 9}))
	p.write("net.onnx", onnxtest.Quarters(0, 4, 2))
	return p
}

func TestONNXGivesAnyLayerOfAnyInput(t *testing.T) {
	p := quartered(t)
	p.write("pairs.onnx", onnxtest.Quarters(2, 4, 2))
	last := onnxtest.New(onnxtest.Byte, 0, 0, 0, 3)
	p.write("last.onnx", last.File(last.Node("output", "Cast", onnxtest.Attributes{"to": onnxtest.Float}, "pictures")))
	grey := onnxtest.New(onnxtest.Float, 1, 1, 4, 4)
	p.write("grey.onnx", grey.File(grey.Node("output", "GlobalAveragePool", nil, "pictures")))
	for options, want := range map[string][]float64{
		"model: net.onnx": {
			2, 4, 6, 12, 20, 40, 60, 80, 200, 220, 240, 260,
			0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
			4, 4, 4, 4, 0, 0, 0, 0, 0, 0, 0, 0,
		},
		"model: pairs.onnx, output: map, pool: mean, channels: bgr, mean: [100, 5, 1], scale: [0.5]": {7.5, 10, 1, -50, -2.5, -0.5, -50, -2.5, 0.5},
		"model: last.onnx, pool: mean, batch: 2":                                                     {3, 25, 115, 0, 0, 0, 2, 0, 0},
		"model: grey.onnx":                                                                           {0.299*3 + 0.587*25 + 0.114*115, 0, 0.299 * 2},
	} {
		p.wantMatrix(options, p.view(p.open(inClips+"steps: [onnx: {"+options+"}]"), samples.Frames).Items[0], 3, want...)
	}
}

func TestAModelForOnePictureNeverMixesABatch(t *testing.T) {
	p := quartered(t)
	plainly := []float64{3, 25, 115, 0, 0, 0, 2, 0, 0}
	for name, c := range map[string]struct {
		output func(g *onnxtest.Graph, means string) string
		want   []float64
	}{
		"takes a batch":  {func(_ *onnxtest.Graph, means string) string { return means }, plainly},
		"fails on one":   {func(g *onnxtest.Graph, means string) string { return g.Reshape("row", means, 1, 3) }, plainly},
		"joins its rows": {func(g *onnxtest.Graph, means string) string { return g.Reshape("row", means, 1, -1) }, plainly},
		"adds its largest level": {func(g *onnxtest.Graph, means string) string {
			return g.Node("more", "Add", nil, means, g.Node("most", "ReduceMax", nil, "pictures"))
		}, []float64{133, 155, 245, 0, 0, 0, 4, 2, 2}},
	} {
		g := onnxtest.New(onnxtest.Float, 1, 3, 4, 4)
		p.write("net.onnx", g.File(c.output(g, g.Node("means", "GlobalAveragePool", nil, "pictures"))))
		p.wantMatrix("a model that "+name, p.view(p.open(inClips+"steps: [onnx: {model: net.onnx, batch: 3}]"), samples.Frames).Items[0], 3, c.want...)
	}
}

func TestMomentIsOverPositionsAndFrames(t *testing.T) {
	p := quartered(t)
	d := p.open(inClips + "steps: [onnx: {model: net.onnx, output: map, pool: moment}], keep: {min_frames: 1}")
	const n = 12.0
	p.wantMatrix("the moment", p.view(d, samples.Moment).Items[0], 3, (50+16)/n, 380/n, 1460/n, 380/n, 3000/n, 12000/n, 1460/n, 12000/n, 53400/n)
	p.wantError(d.Offers(samples.Covariance), "hold a moment")
}

func TestTheContentOfModelFilesIsInTheKeys(t *testing.T) {
	p := quartered(t)
	save := func(gain float32) {
		g := onnxtest.New(onnxtest.Float, 1, 3, 4, 4)
		g.Outside = "weights.data"
		p.write("nets/net.onnx", g.File(g.Node("output", "Mul", nil, g.Node("mean", "GlobalAveragePool", nil, "pictures"), g.Weights("gain", []float32{gain}, 1))))
		p.write("nets/weights.data", g.Data)
	}
	const keys = inClips + "steps: [onnx: {model: nets/net.onnx}"
	save(1)
	first := p.open(keys + "]")
	if p.open(keys + ", unit_length]"); p.extracted != nil {
		t.Error("a later step made the network run again")
	}
	save(3)
	second := p.open(keys + "]")
	if p.wantMatrix("b", p.view(second, samples.Frames).Items[1], 1, 27, 27, 27); first.Hash() == second.Hash() {
		t.Error("other weights gave the same hash")
	}
	p.must(os.Remove(filepath.Join(p.dir, "nets/weights.data")))
	p.refuses(keys+"]", "keeps its weights in another file", "weights.data")
}

func TestABadModelIsNamedAndLeavesNothing(t *testing.T) {
	p := quartered(t)
	network := func(operator string, inputs ...string) []byte {
		g := onnxtest.New(onnxtest.Float, 0, 3, 4, 4)
		return g.File(g.Node("output", operator, nil, append(inputs, "pictures")...))
	}
	vectors := onnxtest.New(onnxtest.Float, 0, 512)
	const keys = inClips + "steps: [onnx: {model: net.onnx}]"
	for want, content := range map[string][]byte{
		"net.onnx: it is not an ONNX model":                []byte("PK\x03\x04 weights for PyTorch"),
		"has the shape any×512":                            vectors.File(vectors.Node("output", "Relu", nil, "pictures")),
		"takes pictures of 8×8, and these are 4×4; resize": onnxtest.Quarters(1, 8, 1),
		"Levitate":            network("Levitate"),
		"frame 2 holds -Inf":  network("Log"),
		"has several outputs": onnxtest.Detector(0),
	} {
		p.write("net.onnx", content)
		p.refuses(keys, want)
	}
	p.write("net.onnx", onnxtest.Quarters(0, 4, 1))
	p.refuses(inClips+"steps: [onnx: {model: net.onnx, output: fc7}]", `no layer "fc7"`, "map (AveragePool)")
	p.refuses(inClips+"steps: [faces: {detector: net.onnx, template: dlib}]", "is not a YuNet detector")
	if _, err := p.tryOpen(inClips + "steps: [onnx: {model: absent.onnx}]"); !errors.As(err, new(*datasets.MissingError)) {
		t.Errorf("an absent model gave %v", err)
	}
	p.wantMatrix("b", p.view(p.open(keys), samples.Vector).Items[1], 12, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9)
}

func TestWithoutTheRuntimeOnlyItsStepsFail(t *testing.T) {
	p := newProject(t)
	p.clip("a", plain(4, [3]byte{}))
	p.clip("b", plain(4, [3]byte{}))
	p.write("net.onnx", onnxtest.Quarters(0, 4, 1))
	t.Setenv("REPRO_PYTHON", filepath.Join(p.dir, "python"))
	_, err := p.tryOpen(inClips + "steps: [onnx: {model: net.onnx}]")
	if p.wantError(err, "pip install onnxruntime"); !errors.Is(err, inference.ErrNoRuntime) {
		t.Errorf("got %v", err)
	}
	p.open(inClips + "steps: [lbp: {grid: [1, 1]}]")
}
