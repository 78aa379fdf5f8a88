package onnx_test

import (
	"slices"
	"strings"
	"testing"

	"repro/internal/formats/onnx"
	"repro/internal/formats/onnx/onnxtest"
)

func TestCutEndsAtALayer(t *testing.T) {
	m, err := onnx.Read(onnxtest.Quarters(0, 8, 2))
	if err != nil {
		t.Fatal(err)
	}
	if len(m.Layers) != 3 || !slices.Equal(m.Input.Shape, []int{0, 3, 8, 8}) || !slices.Equal(m.Outputs, []string{"output"}) {
		t.Fatalf("got %+v, %v and %v", m.Input, m.Layers, m.Outputs)
	}
	m.Input.Shape[3] = 0
	cut, err := onnx.Read(slices.Concat(m.Cut([]string{"map"})...))
	if err != nil {
		t.Fatal(err)
	}
	if len(cut.Layers) != 1 || cut.Layers[0].Operator != "AveragePool" || !slices.Equal(cut.Input.Shape, []int{0, 3, 8, 0}) || !slices.Equal(cut.Outputs, []string{"map"}) {
		t.Errorf("got %+v, %v and %v", cut.Input, cut.Layers, cut.Outputs)
	}
}

func TestFilesOfWeightsAreListedOnce(t *testing.T) {
	g := onnxtest.New(onnxtest.Float, 1, 3, 8, 8)
	g.Outside = "net.onnx.data"
	m, err := onnx.Read(g.File(g.Node("output", "Sum", nil, "pictures", g.Weights("a", []float32{1}, 1), g.Weights("b", []float32{2}, 1))))
	if err != nil || !slices.Equal(m.DataFiles, []string{g.Outside}) {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	whole := onnxtest.Quarters(1, 8, 1)
	for content, want := range map[string]string{
		"":                           "not an ONNX model",
		"<!DOCTYPE html>":            "not an ONNX model",
		string(whole[:len(whole)/2]): "cut short",
		"version https://git-lfs.github.com/spec/v1\noid sha256:0\n": "git lfs pull",
	} {
		if _, err := onnx.Read([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gave %v", content, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(onnxtest.Quarters(1, 8, 1))
	f.Fuzz(func(t *testing.T, content []byte) {
		if m, err := onnx.Read(content); err == nil {
			last := m.Layers[len(m.Layers)-1].Name
			if cut, err := onnx.Read(slices.Concat(m.Cut([]string{last})...)); err == nil && !slices.Equal(cut.Outputs, []string{last}) {
				t.Errorf("cut at %q, the outputs are %q", last, cut.Outputs)
			}
		}
	})
}
