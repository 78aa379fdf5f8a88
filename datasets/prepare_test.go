package datasets_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"repro/internal/formats/npy"
	"repro/internal/linalg"
	"repro/samples"
)

// moments returns the mean, and the covariance divided by the number of frames, by gonum.
func moments(frames *mat.Dense) (mean, covariance *mat.Dense) {
	rows, cols := frames.Dims()
	mean, covariance = mat.NewDense(cols, 1, nil), &mat.Dense{}
	for j := range cols {
		mean.Set(j, 0, stat.Mean(mat.Col(nil, j, frames), nil))
	}
	var unbiased mat.SymDense
	stat.CovarianceMatrix(&unbiased, frames, nil)
	covariance.Scale(float64(rows-1)/float64(rows), &unbiased)
	return mean, covariance
}

func TestForms(t *testing.T) {
	dir := walks().under("walks").write(t)
	mean, covariance := moments(noise("run/s1_t1.csv", 12, 6))
	var moment, top, bottom, embedding mat.Dense
	moment.Add(covariance, linalg.Mul(mean, mean.T()))
	top.Augment(&moment, mean)
	bottom.Augment(mean.T(), linalg.Identity(1))
	embedding.Stack(&top, &bottom)

	first := func(keys string, form samples.Form) *mat.Dense {
		d := open(t, dir, keys)
		m := allOf(t, d, form).Views[0].Items[0]
		if rows, cols := m.Dims(); d.Shape(form)[0] != (samples.ViewShape{Rows: rows, Cols: cols}) {
			t.Errorf("the %s is %d×%d, but Shape gives %v", form, rows, cols, d.Shape(form))
		}
		return m
	}
	wantClose(t, "vector", first(walkKeys, samples.Vector), mean)
	wantClose(t, "covariance", first(walkKeys, samples.Covariance), covariance)
	wantClose(t, "moment", first(walkKeys+", embed_mean: true", samples.Moment), &moment)
	wantClose(t, "embedding", first(walkKeys+", embed_mean: true", samples.Covariance), &embedding)
	wantSpan(t, "embedded subspace", first(walkKeys+", embed_mean: true", samples.Subspace), &embedding)
	wantSpan(t, "centred subspace", first(strings.Replace(walkKeys, "order: 2", "order: 2, center: true", 1), samples.Subspace), covariance)
	wantError(t, open(t, dir, walkKeys).Offers(samples.Graph), "not a graph")
}

func TestHugeCovariancesAreRefused(t *testing.T) {
	dir := files{"a/1.npy": asNPY(noise("a", 2, 40000)), "b/1.npy": asNPY(noise("b", 2, 40000))}.write(t)
	wantError(t, open(t, dir, `path: ., files: "{label}/*.npy", subspace: {order: 1}`).Offers(samples.Covariance), "24 GiB", "pca")
}

const secondTakesTest = ", protocol: {type: fixed, test: {take: 2}}"

func TestPCAIsFittedOnTrainingFramesAlone(t *testing.T) {
	for _, size := range [][2]int{{4, 40}, {500, 6}} { // Fewer frames than features, and enough to be summed in parts.
		data, training := files{}, &mat.Dense{}
		for name := range walks() {
			frames := noise(name, size[0], size[1])
			if data["walks/"+name] = asCSV(frames); strings.Contains(name, "t1") {
				training = stacked(training, frames)
			}
		}
		var pc stat.PC
		var components mat.Dense
		pc.PrincipalComponents(training, nil)
		pc.VectorsTo(&components)
		centre, _ := moments(training)
		project := func(name string) *mat.Dense {
			mean, _ := moments(noise(name, size[0], size[1]))
			mean.Sub(mean, centre)
			return linalg.Mul(components.Slice(0, size[1], 0, 3).T(), mean)
		}

		d := open(t, data.write(t), walkKeys+", pca: 3"+secondTakesTest)
		p := must(d.Prepare(t.Context(), must(d.Splits(1))(t)[0], samples.Vector))(t)
		// A component's sign is free, and cancels in this product.
		var got, want mat.Dense
		got.MulElem(inOrder(p.Train).Views[0].Items[0], inOrder(p.Tests[0]).Views[0].Items[0])
		want.MulElem(project("run/s1_t1.csv"), project("run/s1_t2.csv"))
		wantClose(t, fmt.Sprint(size), &got, &want)
	}
}

func stacked(top, bottom *mat.Dense) *mat.Dense {
	if top.IsEmpty() {
		return bottom
	}
	var both mat.Dense
	both.Stack(top, bottom)
	return &both
}

func TestOnlyTrainingSequencesAreCut(t *testing.T) {
	resting := noise("", 12, 6)
	for i := range 6 {
		resting.SetRow(i, resting.RawRowView(0))
	}
	d := open(t, walks().with(files{"run/s2_t1.csv": asCSV(resting)}).under("walks").write(t), walkKeys+", clips: {count: 3}"+secondTakesTest)
	split := must(d.Splits(1))(t)[0]
	p := must(d.Prepare(t.Context(), split, samples.Subspace))(t)
	covariances := must(d.Prepare(t.Context(), split, samples.Covariance))(t)
	if !slices.Equal(tally(p.Train.Labels), []int{9, 9}) || len(p.Tests[0].Labels) != 6 {
		t.Fatalf("labels %v and %v", p.Train.Labels, p.Tests[0].Labels)
	}
	windows := must(d.Prepare(t.Context(), split, samples.Frames))(t).Train.Views[0].Items
	for _, i := range split.Train {
		name := d.Names()[i]
		whole := map[bool]*mat.Dense{false: noise(name, 12, 6), true: resting}[name == "run/s2_t1.csv"]
		for _, first := range []int{0, 3, 6} {
			window := mat.DenseCopyOf(whole.Slice(first, first+6, 0, 6))
			item := slices.IndexFunc(windows, func(m *mat.Dense) bool { return mat.Equal(m, window) })
			if item < 0 || p.Train.Indices[item] != i {
				t.Fatalf("%s has no window from frame %d", name, first)
			}
			_, covariance := moments(window)
			if wantClose(t, name, covariances.Train.Views[0].Items[item], covariance); whole == resting && first == 0 {
				window = whole // It has no movement.
			}
			wantSpan(t, name, p.Train.Views[0].Items[item], window.T())
		}
	}
	wantSpan(t, "a test sample", inOrder(p.Tests[0]).Views[0].Items[0], noise("run/s1_t2.csv", 12, 6).T())
}

func TestKeysIdentifyTheMatrices(t *testing.T) {
	dir := walks().under("walks").write(t)
	keys := func(more string, form samples.Form) (keys []string) {
		d := open(t, dir, walkKeys+", views: {a: 1-3, b: 4-6}, "+more)
		for _, split := range must(d.Splits(1))(t) {
			for _, view := range must(d.Prepare(t.Context(), split, form))(t).Tests[0].Views {
				keys = append(keys, view.Key)
			}
		}
		return keys
	}
	repeated := keys("protocol: {type: clustering, repeats: 2}", samples.Subspace)
	if !slices.Equal(repeated[:2], repeated[2:]) {
		t.Error("clustering repeats have different keys")
	}
	all := slices.Concat(repeated[:2], keys("protocol: {type: clustering}", samples.Vector), keys("protocol: {repeats: 2}", samples.Subspace))
	if len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(all) {
		t.Errorf("different matrices have one key: %q", all)
	}
}

func picture(width int, levels ...byte) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, &image.Gray{Pix: levels, Stride: width, Rect: image.Rect(0, 0, width, len(levels)/width)})
	return file.Bytes()
}

func TestPictures(t *testing.T) {
	data := files{"a/1.png": picture(2, 10, 11, 12, 13), "b/1.png": picture(1, 50, 50)}
	const keys = `path: ., files: "{label}/*.png", holds: vector`
	_, err := tryOpen(t, data.write(t), keys)
	wantError(t, err, "image: {size")

	plain := allOf(t, open(t, data.write(t), keys+", image: {size: [2, 2]}"), samples.Vector).Views[0].Items
	wantClose(t, "resized", plain[1], mat.NewDense(4, 1, []float64{50, 50, 50, 50}))
	equalised := allOf(t, open(t, data.write(t), keys+", image: {size: [2, 2], equalize: true}"), samples.Vector).Views[0].Items
	if spread := equalised[0].At(3, 0) - equalised[0].At(0, 0); spread < 190 {
		t.Errorf("the levels span %g", spread)
	}

	_, err = tryOpen(t, data.write(t), `path: ., files: "{label}/*.png", image: {size: [4, 4]}`)
	wantError(t, err, "put {frame} in files")
}

func TestExport(t *testing.T) {
	d := open(t, walks().under("walks").write(t), walkKeys+secondTakesTest)
	var file bytes.Buffer
	check(t, d.Export(t.Context(), &file, 1))
	root := must(npy.ReadNPZ(file.Bytes()))(t)
	bases := must(root.Lookup("bases"))(t)
	if !slices.Equal(bases.Shape, []int{12, 6, 2}) {
		t.Fatalf("bases is %v", bases.Shape)
	}
	wantSpan(t, "the second basis", mat.NewDense(6, 2, bases.Data[12:24]), noise("run/s1_t2.csv", 12, 6).T())
	got := fmt.Sprint(must(root.Lookup("labels"))(t).Data, must(root.Lookup("splits"))(t).Data, must(root.Lookup("classes.2"))(t).Text, " ", must(root.Lookup("names.2"))(t).Text)
	if want := "[0 0 0 0 0 0 1 1 1 1 1 1] [0 1 0 1 0 1 0 1 0 1 0 1]walk run/s1_t2.csv"; got != want {
		t.Errorf("got %s", got)
	}
}
