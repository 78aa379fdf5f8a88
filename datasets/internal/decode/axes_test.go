package decode

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
	"repro/internal/property"
)

func TestAnyAxesKeepEveryNumberOrAreRefused(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		v, axes := formattest.AnyValue(t, 2), rapid.SliceOfN(rapid.SampledFrom(spec.AxisOrder), 1, 5).Draw(t, "axes")
		g, err := arrange(v, axes)
		if err != nil {
			return
		}
		numbers := 0
		for _, m := range slices.Concat(g...) {
			numbers += len(m.RawMatrix().Data)
		}
		if want := numbersIn(v) + blanksFor(v, axes); numbers != want {
			t.Fatalf("%d of %d numbers are left", numbers, want)
		}
	})
}

func TestAClipWithoutFramesBecomesABlankFrame(t *testing.T) {
	g, err := arrange(array.NewNumeric([]int{0, 4}, nil), []string{spec.AxisFrame, spec.AxisFeature})
	if err != nil || len(g) != 1 || len(g[0]) != 1 || !mat.Equal(g[0][0], mat.NewDense(1, 4, nil)) {
		t.Errorf("got %v, %v", g, err)
	}
}

// blanksFor counts the numbers in the blank frames that stand for the clips without frames.
func blanksFor(v array.Value, axes []string) (n int) {
	if v.Kind == array.Numeric && len(v.Shape) == 2 && v.Shape[0] == 0 && slices.Equal(axes, []string{spec.AxisFrame, spec.AxisFeature}) {
		return v.Shape[1]
	}
	if len(axes) > 0 && (axes[0] == spec.AxisSample || axes[0] == spec.AxisView) {
		for _, item := range OuterItems(v) {
			n += blanksFor(item, axes[1:])
		}
	}
	return n
}

func numbersIn(v array.Value) int {
	n := len(v.Data)
	for _, item := range v.Items {
		n += numbersIn(item)
	}
	return n
}
