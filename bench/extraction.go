package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"

	"repro/internal/formats/onnx/onnxtest"
	"repro/internal/seed"
)

// extractions times `repro plan` on an empty store: the whole process, with the starts of Python and ffmpeg.
// The peer is ONNX Runtime alone on the same passes, with no start, decoding or alignment. Without REPRO_DATA there are no rows.
func (h *harness) extractions() []benchmark {
	if os.Getenv("REPRO_DATA") == "" {
		return nil
	}
	root, err := filepath.Abs(filepath.Join(os.Getenv("REPRO_DATA"), "faces"))
	check(err)
	yunet, resnet, vgg := filepath.Join(root, "models", "yunet_n_dynamic.onnx"), filepath.Join(root, "models", "face-resnet29.onnx"), h.path("vgg.onnx")
	row := func(name string, clips, frames, side int, network string, findFaces bool) benchmark {
		return benchmark{name: fmt.Sprintf("%s, %d clips of %d frames", name, clips, frames), work: float64(clips * frames), unit: "frames", prepare: func() (timer, []timer) {
			steps, passes := fmt.Sprintf("onnx: {model: %q}", network), []string{fmt.Sprintf("1,%d,%[1]d,%s", side, network)}
			filter := fmt.Sprintf("crop=180:180,scale=%d:%[1]d", side)
			if findFaces {
				steps = fmt.Sprintf("faces: {detector: %q, template: dlib, size: %d}, %s", yunet, side, steps)
				filter, passes = "null", append(passes, "1,384,288,"+yunet, "2,160,160,"+yunet)
			}
			if network == vgg {
				check(os.WriteFile(vgg, vgg16(), 0o666))
			}
			check(os.Setenv("REPRO_PYTHON", h.pythons[0].program))
			h.experiment(fmt.Sprintf(`path: %q, files: "{label}_*.mp4", steps: [%s]`, h.writeFaceClips(root, clips, frames, filter), steps), "type: mean-cosine")
			ours := func() float64 { h.forget(""); return h.repro("plan") }
			return ours, []timer{func() float64 {
				return float64(clips*frames) * h.pythons[0].ask("onnx_alone.py", "", passes...).Seconds
			}}
		}}
	}
	return []benchmark{
		row("ResNet-29", 4, 2000, 150, resnet, false),
		row("ResNet-29", 44, 75, 150, resnet, false),
		row("Faces and VGG-16", 4, 75, 224, vgg, true),
		row("Faces and ResNet-29", 4, 1000, 150, resnet, true),
		row("Faces and ResNet-29", 44, 75, 150, resnet, true),
	}
}

// writeFaceClips repeats the GRID clips of 360×288 to a length. A title makes each file differ, so that none is found in the cache.
func (h *harness) writeFaceClips(root string, clips, frames int, filter string) string {
	sources, err := filepath.Glob(filepath.Join(root, "grid-clips", "*.mpg"))
	check(err)
	dir := h.path("faces")
	check(os.RemoveAll(dir))
	check(os.Mkdir(dir, 0o777))
	for i := range clips {
		execute(exec.Command("ffmpeg", "-i", sources[i%len(sources)], "-an", "-vf", filter+",setsar=1,loop=-1:75", "-frames:v", fmt.Sprint(frames),
			"-codec:v", "mpeg4", "-q:v", "3", "-metadata", fmt.Sprint("title=", i), filepath.Join(dir, fmt.Sprintf("%d_%d.mp4", i%2, i))))
	}
	return dir
}

// vgg16 returns VGG-16's convolutions, with random weights, and the mean of their last maps.
func vgg16() []byte {
	g, rng := onnxtest.New(onnxtest.Float, 0, 3, 224, 224), seed.Rand(1)
	x, inputs := "pictures", 3
	for _, group := range [][]int{{64, 64}, {128, 128}, {256, 256, 256}, {512, 512, 512}, {512, 512, 512}} {
		for _, outputs := range group {
			weights := make([]float32, outputs*inputs*9)
			for i := range weights {
				weights[i] = float32(rng.NormFloat64() * math.Sqrt(2/float64(9*inputs)))
			}
			x = g.Node(x+"c", "Conv", onnxtest.Attributes{"pads": []int{1, 1, 1, 1}}, x, g.Weights(x+"w", weights, outputs, inputs, 3, 3))
			x, inputs = g.Node(x+"r", "Relu", nil, x), outputs
		}
		x = g.Node(x+"p", "MaxPool", onnxtest.Square(2), x)
	}
	return g.File(g.Node("output", "GlobalAveragePool", nil, x))
}
