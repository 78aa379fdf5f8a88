package datasets_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/array"
	"repro/internal/linalg"
	"repro/samples"
)

// sequence is a view of a sample, 5 frames × 6 features.
func sequence(sample, view int) *mat.Dense { return noise(fmt.Sprint(sample, view), 5, 6) }

func cells(n int, item func(i int) array.Value) array.Value {
	items := make([]array.Value, n)
	for i := range items {
		items[i] = item(i)
	}
	return cell(items...)
}

func TestEveryArrangementGivesTheSameSamples(t *testing.T) {
	block := array.Array{Shape: []int{4, 2, 5, 6}}
	for i := range 8 {
		block.Data = append(block.Data, sequence(i/2, i%2).RawMatrix().Data...)
	}
	permuted := func(axes ...int) array.Value { return array.Value{Array: block.Permute(axes...)} }
	ofView := func(v int) array.Value {
		return cells(4, func(s int) array.Value { return matrixValue(sequence(s, v).T()) })
	}
	half := func(i int) array.Value { return array.NewNumeric([]int{2, 2, 5, 6}, block.Data[i*120:][:120]) }
	table := array.NewList([]int{2, 4}, append(ofView(0).Items, ofView(1).Items...))
	y, text := row(1, 1, 2, 2), array.NewText
	for keys, data := range map[string]files{
		"axes: [sample, view, frame, feature], labels: y":                              {"a.mat": asMAT("X", permuted(0, 1, 2, 3), "y", y)},
		"axes: [Feature, sample, frame, view], labels: in.y, variable: in.X":           {"a.mat": asMAT("in", record("X", permuted(3, 0, 2, 1), "y", array.NewNumeric([]int{4, 1}, y.Data)))},
		"axes: [sample, view, frame, feature], per_class: 2":                           {"a.mat": asMAT("X", array.NewNumeric([]int{4, 2, 5, 3, 2}, block.Data))},
		"axes: [view, sample, feature, frame], labels: names":                          {"a.mat": asMAT("X", cells(2, ofView), "names", cell(text("a"), text("a"), text("b"), text("b")))},
		"axes: [view, sample, feature, frame], labels: hot":                            {"a.mat": asMAT("X", table, "hot", array.NewNumeric([]int{2, 4}, []float64{1, 1, 0, 0, 0, 0, 1, 1}))},
		`axes: [sample, feature, frame], labels: y, variable: "X{view}"`:               {"a.mat": asMAT("X2", ofView(1), "X1", ofView(0), "y", y)},
		`axes: [sample, feature, frame], labels: y.csv, files: "v{view}.mat"`:          {"v1.mat": asMAT("X", ofView(0)), "v2.mat": asMAT("X", ofView(1)), "y.csv": []byte("label\n1\n1\n2\n2\n")},
		`axes: [sample, view, frame, feature], labels: "y{part}", variable: "X{part}"`: {"a.mat": asMAT("X1", half(0), "X2", half(1), "y1", row(1, 1), "y2", row(2, 2))},
	} {
		path := "path: a.mat"
		if len(data) > 1 {
			path = "path: ."
		}
		set := allOf(t, open(t, data.write(t), path+", subspace: {order: 2}, "+keys), samples.Subspace)
		if !slices.Equal(set.Labels, []int{0, 0, 1, 1}) || len(set.Views) != 2 {
			t.Fatalf("%s: labels %v, %d views", keys, set.Labels, len(set.Views))
		}
		for i := range 8 {
			wantSpan(t, keys, set.Views[i%2].Items[i/2], sequence(i/2, i%2).T())
		}
	}
}

func TestWrongAxesAreExplained(t *testing.T) {
	dir := files{"a.mat": asMAT("X", matrixValue(noise("", 4, 6)), "y", row(1, 1, 2, 2), "V", cell(matrixValue(noise("", 4, 6)), matrixValue(noise("", 4, 3))))}.write(t)
	for keys, want := range map[string]string{
		"variable: X, labels: y, axes: [feature, sample]":              "y has 4 values, but by axes: [feature sample] there are 6 samples",
		"variable: X, labels: y, axes: [sample, view, frame, feature]": "4×6, which does not fit",
		"variable: V, labels: y, axes: [view, feature, sample]":        "view 2 has 3 samples",
		"variable: V, labels: y, axes: [frame, sample, feature]":       "item 2 is 4×3",
		"variable: X, labels: X, axes: [sample, feature]":              "not a row",
		"variable: X, per_class: 3, axes: [sample, feature]":           "does not divide",
		"variable: Z, labels: y":                                       "variable: ",
	} {
		_, err := tryOpen(t, dir, "path: a.mat, "+keys)
		wantError(t, err, want)
	}
}

func TestViewsByColumnWithTheirOwnOrders(t *testing.T) {
	dir := walks().under("walks").write(t)
	keys := strings.Replace(walkKeys, "order: 2", "order: 1, orders: {legs: 2}", 1) + `, views: {arms: "4,6", legs: 1-3}`
	d := open(t, dir, keys)
	if got := d.Shape(samples.Subspace); !slices.Equal(got, []samples.ViewShape{{Name: "legs", Rows: 3, Cols: 2}, {Name: "arms", Rows: 2, Cols: 1}}) {
		t.Errorf("got %v", got)
	}
	wantSpan(t, "legs", allOf(t, d, samples.Subspace).Views[0].Items[0], noise("run/s1_t1.csv", 12, 6).Slice(0, 12, 0, 3).T())
	if got := open(t, dir, keys+", keep: {views: [arms, legs]}").Shape(samples.Subspace); got[0].Name != "arms" {
		t.Errorf("got %v", got)
	}
	_, err := tryOpen(t, dir, strings.Replace(keys, "{legs: 2}", "{leg: 2}", 1))
	wantError(t, err, "orders", "legs")
}

func TestStoredCovariancesAndBases(t *testing.T) {
	a, b := noise("a", 12, 6), noise("b", 12, 6)
	basis, _ := linalg.QR(noise("", 6, 3))
	dir := files{"c/a/1.npy": asNPY(linalg.Gram(a)), "c/b/1.npy": asNPY(linalg.Gram(b)), "s/a/1.npy": asNPY(basis), "s/b/1.npy": asNPY(basis)}.write(t)
	const keys = `files: "{label}/*.npy", `

	d := open(t, dir, keys+"path: c, holds: covariance, subspace: {order: 2}")
	wantSpan(t, "eigenvectors", allOf(t, d, samples.Subspace).Views[0].Items[1], b.T())
	wantClose(t, "covariance", allOf(t, d, samples.Covariance).Views[0].Items[0], linalg.Gram(a))
	wantError(t, d.Offers(samples.Moment), "hold a covariance")

	d = open(t, dir, keys+"path: s, holds: subspace")
	wantSpan(t, "all columns", allOf(t, d, samples.Subspace).Views[0].Items[0], basis)
	d = open(t, dir, keys+"path: s, holds: subspace, subspace: {order: 2}")
	wantSpan(t, "the first columns", allOf(t, d, samples.Subspace).Views[0].Items[0], basis.Slice(0, 6, 0, 2))
}

func TestGraphsShrinkWithTheirSamples(t *testing.T) {
	graph := noise("", 6, 6)
	dir := files{"a.mat": asMAT("A", matrixValue(graph), "y", row(0, 1, 1, 1, 2, 2))}.write(t)
	d := open(t, dir, "path: a.mat, holds: graph, labels: y, keep: {except: {label: 0}}, protocol: {type: clustering, subsample: 0.5}")
	split := must(d.Splits(1))(t)[0]
	items, samples := must(d.Prepare(t.Context(), split, samples.Graph))(t).Tests[0].Views[0].Items, split.Tests[0].Samples
	for i, a := range samples {
		var want []float64
		for _, b := range samples {
			want = append(want, graph.At(a+1, b+1))
		}
		wantClose(t, "affinities", items[i], mat.NewDense(3, 1, want))
	}
}
