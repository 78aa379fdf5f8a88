package datasets_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/datasets"
	"repro/internal/linalg"
	"repro/internal/testenv"
	"repro/samples"
)

func openReal(tb testing.TB, file, keys string) *datasets.Dataset {
	tb.Helper()
	return open(tb, filepath.Dir(testenv.Data(tb, file)), "path: "+filepath.Base(file)+", "+keys)
}

func kernel(a, b *mat.Dense) float64 { return math.Pow(mat.Norm(linalg.Mul(a.T(), b), 2), 2) }

const (
	dsaKeys   = `files: "a{label}/p{subject}/s*.txt", subspace: {order: 3}, views: {torso: 1-9, right-arm: 10-18, left-arm: 19-27, right-leg: 28-36, left-leg: 37-45}`
	hdm05Keys = `files: "HDM05_cut_amc/{label}/HDM_{subject}_*.amc", subspace: {order: 10, center: true}`
	eth80Keys = `files: "{label}/{object}/{frame}.png", image: {size: [20, 20]}`
)

// The reference values come from NumPy.
func TestRealKernels(t *testing.T) {
	for _, c := range []struct {
		file, keys     string
		samples, views int
		first          float64
	}{
		{"nucla-skeletons.zip", "use: nucla-skeletons", 428, 3, 5.088102},
		{"dsa-subset.zip", dsaKeys, 608, 5, 14.490744},
		{"eth80-20px.mat", "variable: X, axes: [feature, frame, sample], labels: y", 80, 1, 6.418751},
		{"eth80-20px-v73.mat", `variable: "ETH_{split}", axes: [sample, feature, frame], per_class: 5, keep: {where: {split: train}}`, 40, 1, 6.418751},
	} {
		t.Run(c.file, func(t *testing.T) {
			set := allOf(t, openReal(t, c.file, c.keys), samples.Subspace)
			sum := 0.0
			for _, view := range set.Views {
				sum += kernel(view.Items[0], view.Items[1])
			}
			if len(set.Labels) != c.samples || len(set.Views) != c.views || math.Abs(sum-c.first) > 1e-6 {
				t.Errorf("got %d samples, %d views and kernel %.6f; want %d, %d and %.6f", len(set.Labels), len(set.Views), sum, c.samples, c.views, c.first)
			}
		})
	}
}

// The reference values come from NumPy.
func TestRealNearestSubspace(t *testing.T) {
	for _, c := range []struct {
		file, keys     string
		right, samples int
	}{
		{"hdm05-subset.zip", hdm05Keys + ", protocol: {type: fixed, test: {subject: [mm, tr]}}", 90, 99},
		{"eth80-20px-v73.mat", `variable: "ETH_{split}", axes: [sample, feature, frame], per_class: 5, protocol: {type: fixed, test: {split: test}}`, 36, 40},
	} {
		t.Run(c.file, func(t *testing.T) {
			d := openReal(t, c.file, c.keys)
			p := must(d.Prepare(t.Context(), must(d.Splits(1))(t)[0], samples.Subspace))(t)
			right, test := 0, p.Tests[0]
			for i, query := range test.Views[0].Items {
				var scores []float64
				for _, known := range p.Train.Views[0].Items {
					scores = append(scores, kernel(query, known))
				}
				if p.Train.Labels[slices.Index(scores, slices.Max(scores))] == test.Labels[i] {
					right++
				}
			}
			if right != c.right || len(test.Labels) != c.samples {
				t.Errorf("got %d of %d, want %d of %d", right, len(test.Labels), c.right, c.samples)
			}
		})
	}
}

func TestRealShapes(t *testing.T) {
	for _, c := range []struct {
		file, keys       string
		form             samples.Form
		samples, classes int
		rows             []int
	}{
		{"eth80-32px.zip", eth80Keys, samples.Subspace, 80, 8, []int{400}},
		{"multiview/msrc-v1.mat", "variable: X, axes: [view, feature, sample], labels: gt", samples.Vector, 210, 7, []int{1302, 48, 512, 100, 256, 210}},
		{"multiview/bbcsport.mat", "variable: X, axes: [view, feature, sample], labels: gt", samples.Vector, 544, 5, []int{3183, 3203}},
		{"multiview/dermatology-v73.mat", "variable: M, axes: [view, sample, feature], labels: gnd", samples.Vector, 366, 6, []int{11, 22}},
		{"multiview/handwritten.mat", "axes: [view, sample, feature], labels: Y", samples.Vector, 2000, 10, []int{216, 76, 64, 6, 240, 47}},
		{"multiview/two-moons.mat", `variable: "X{view}", axes: [sample, feature], labels: gt`, samples.Vector, 200, 2, []int{2, 2}},
		{"multiview/three-circles.mat", `variable: "X{view}", axes: [sample, feature], labels: gt`, samples.Vector, 300, 3, []int{2, 2}},
		{"multiview/handwritten-graphs.mat", "variable: A, holds: graph, axes: [sample, sample, view], labels: truth, protocol: {type: clustering}",
			samples.Graph, 2000, 10, slices.Repeat([]int{2000}, 6)},
	} {
		t.Run(c.file, func(t *testing.T) {
			d := openReal(t, c.file, c.keys)
			var rows []int
			for _, view := range allOf(t, d, c.form).Views {
				rows = append(rows, view.Items[0].RawMatrix().Rows)
			}
			notes := slices.DeleteFunc(d.Notes(), func(note string) bool { return strings.Contains(note, "is a copy of") }) // Three of the files do have copies.
			if d.Len() != c.samples || len(d.Classes()) != c.classes || !slices.Equal(rows, c.rows) || len(notes) > 0 {
				t.Errorf("got %d samples, %d classes, sizes %v and notes %q", d.Len(), len(d.Classes()), rows, d.Notes())
			}
		})
	}
}
