package datasets_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"repro/datasets"
	"repro/datasets/datasettest"
	"repro/datasets/inspect"
	"repro/internal/formats/array"
	"repro/internal/linalg"
	"repro/internal/strictyaml"
	"repro/internal/testenv"
	"repro/samples"
)

// wantProposal loads the keys that Inspect proposes, as an experiment file would, and looks for texts in all that it says.
func wantProposal(t *testing.T, path string, size, classes, views int, texts ...string) {
	t.Helper()
	var out bytes.Buffer
	check(t, inspect.Inspect(t.Context(), path, &out))
	found := false
	for _, keys := range strictyaml.Pairs(strictyaml.Get(must(strictyaml.Parse("", out.Bytes()))(t), "datasets")) {
		d := must(datasets.Open(t.Context(), must(decode(keys))(t), datasets.Env{}))(t)
		must(d.Splits(1))(t)
		found = d.Len() == size && len(d.Classes()) == classes && len(d.Shape(samples.Vector)) == views
	}
	if !found || !strings.Contains(out.String(), "These keys load") {
		t.Errorf("want %d samples, %d classes and %d views:\n%s", size, classes, views, &out)
	}
	for _, text := range texts {
		if !strings.Contains(out.String(), text) {
			t.Errorf("want %q in:\n%s", text, &out)
		}
	}
}

func TestInspectProposesKeysThatLoad(t *testing.T) {
	pictures, covariances := files{}, files{}
	for name := range clips("{a,b}/{x,y}/{1,2,3,4}.png") {
		pictures[name] = picture(8, asNPY(noise(name, 2, 4))[128:]...)
		covariances[name+".npy"] = asNPY(linalg.Gram(noise(name, 9, 8)))
	}
	y := row(1, 1, 2, 2)
	sequences := cells(4, func(i int) array.Value { return matrixValue(noise(fmt.Sprint(i), 8, 5+i)) })
	for name, c := range map[string]struct {
		files                   files
		path                    string
		samples, classes, views int
	}{
		"folders":     {walks(), "", 12, 2, 1},
		"names":       {clips("all/s{1,2,3}_a{1,2}_cam{1,2}.csv").without("all/s3_a1_cam2.csv"), "", 5, 2, 2},
		"split":       {files{"x.zip": clips("top/{Train,Test}/{a,b}/{1,2}.csv").packed(t, ".zip")}, "x.zip", 8, 2, 1},
		"pictures":    {pictures, "", 4, 2, 1},
		"covariances": {covariances, "", 16, 2, 1},
		"manifest":    {walks().with(files{"list.csv": []byte(strings.ReplaceAll(walksManifest(), "run,10", "hop,10"))}), "", 12, 3, 1},
		"cells":       {files{"a.mat": asMAT("X", sequences, "y", y)}, "a.mat", 4, 2, 1},
		"views":       {files{"a.mat": asMAT("X1", matrixValue(noise("", 4, 3)), "X2", matrixValue(noise("", 4, 5)), "gt", y)}, "a.mat", 4, 2, 2},
	} {
		t.Run(name, func(t *testing.T) {
			wantProposal(t, filepath.Join(c.files.write(t), c.path), c.samples, c.classes, c.views)
		})
	}
}

func TestInspectAccountsForEveryVariable(t *testing.T) {
	y := row(1, 1, 1, 2, 2, 2)
	matrix := func(rows, cols int) array.Value { return matrixValue(noise(fmt.Sprint(rows, cols), rows, cols)) }
	list := func(items ...array.Value) array.Value { return array.NewList([]int{1, len(items)}, items) }
	triplets := array.NewNumeric([]int{7, 3}, []float64{1, 1, 2, 2, 2, 3, 3, 1, 4, 4, 2, 5, 5, 1, 6, 6, 2, 7, 6, 1, 8})
	clip := func(i int) array.Value { return matrix(8+i, 8) }
	// Each of five channels has its own strength, at all of 40 times.
	trials := noise("trials", 6, 5*40)
	trials.Apply(func(_, j int, x float64) float64 { return x * float64(1+j/40%2*9) }, trials)
	for name, c := range map[string]struct {
		variables      []any
		samples, views int
		texts          []string
	}{
		"labels for each view": {[]any{"data", list(matrix(4, 6), matrix(5, 6)), "truelabel", list(y, y)}, 6, 2, nil},
		"labels in columns":    {[]any{"X", matrix(6, 4), "y", array.NewNumeric([]int{6, 2}, []float64{1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2})}, 6, 1, nil},
		"inside a struct":      {[]any{"set", record("a", matrix(6, 4), "b", matrix(6, 3), "info", record("gnd", y))}, 6, 2, []string{"labels: set.info.gnd"}},
		"struct array":         {[]any{"clips", cells(6, func(i int) array.Value { return record("frames", clip(i), "label", row(float64(i%2))) })}, 6, 1, nil},
		"free names":           {[]any{"HOG", matrix(6, 4), "LBP", matrix(3, 6), "mean", matrix(2, 4), "gt", y}, 6, 2, []string{"{view:HOG|LBP}", "Left out: mean."}},
		"either way round":     {[]any{"X", list(matrix(6, 6), matrix(4, 6), matrix(6, 3)), "gt", y}, 6, 3, []string{"[view, feature, sample]", "A square array"}},
		"halves": {[]any{"x1_train", matrix(6, 3), "x2_train", matrix(6, 5), "x1_test", matrix(2, 3), "x2_test", matrix(2, 5), "gt_train", y, "gt_test", row(1, 2)},
			8, 2, []string{"x{view}_{split}"}},
		"sparse":   {[]any{"X1", triplets, "X2", triplets, "truth", y}, 6, 2, []string{"sparse: true"}},
		"subjects": {[]any{"X", cells(6, clip), "y", y, "subjects", row(1, 2, 3, 1, 2, 3)}, 6, 1, []string{"by: subject"}},
		"frames last": {[]any{"X", array.NewNumeric([]int{6, 5, 40}, trials.RawMatrix().Data), "y", y}, 6, 1,
			[]string{"read as 40 frames of 5 features", "With axes: [sample, frame, feature], a sample would be 5 frames of 40 features"}},
	} {
		t.Run(name, func(t *testing.T) {
			wantProposal(t, filepath.Join(files{"a.mat": asMAT(c.variables...)}.write(t), "a.mat"), c.samples, 2, c.views, c.texts...)
		})
	}
}

func TestInspectAccountsForEveryFileAndColumn(t *testing.T) {
	// tables gives each of the walks a header and rows of its own.
	tables := func(header string, rows int, row func(i int, random []float64) []any) files {
		all := walks()
		for name := range all {
			all[name] = []byte(header)
			for i, random := 0, noise(name, rows, 4); i < rows; i++ {
				all[name] = fmt.Appendln(all[name], row(i, random.RawRowView(i))...)
			}
		}
		return all
	}
	joints := tables("", 5*12, func(i int, r []float64) []any { return []any{r[0] + float64(i%5*9), r[1], r[2], 1} })
	counted := tables("", 12, func(i int, r []float64) []any { return []any{2 * i, r[0], r[1], r[2], r[3]} })
	recordings := tables("time x y z activity\n", 24, func(i int, r []float64) []any { return []any{r[0], r[1], r[2], r[3], i / 12} })
	gaps := tables("", 12, func(i int, r []float64) []any { return []any{r[0], r[1], r[2], r[3] + 0/float64(i-5)} })
	session := func(name string) []byte {
		return asMAT("X", cells(4, func(i int) array.Value { return matrixValue(noise(name, 8+i, 8)) }), "y", row(1, 2, 1, 2))
	}
	labels := []byte("0\n0\n0\n1\n1\n1\n")
	for name, c := range map[string]struct {
		files          files
		path           string
		samples, views int
		texts          []string
	}{
		"a stray file":        {clips("x{1,2}_s{1,2}.txt").with(files{"README.txt": []byte("words")}), "", 4, 1, []string{"went unread: README.txt", "by: subject"}},
		"a stray that fits":   {clips("{a,b}/{1,2}.txt").with(files{"a/notes.txt": []byte("words")}), "", 4, 1, []string{"a/notes.txt is left out"}},
		"an odd extension":    {walks().renamed(func(name string) string { return name + ".mfcc" }), "", 12, 1, []string{"format: text"}},
		"a row for a joint":   {joints, "", 12, 1, []string{"columns: 1-3", "rows_per_frame: 5", "12 frames of 15 features"}},
		"gaps":                {gaps, "", 12, 1, []string{"steps: [fill_missing]"}},
		"a validation set":    {clips("{train,val,test}/{a,b}/1.csv"), "", 6, 1, []string{"test: {split: test}, validation: {split: val}"}},
		"frame numbers":       {counted, "", 12, 1, []string{"columns: 2-5"}},
		"a column of labels":  {recordings, "", 24, 1, []string{"columns: 2-4", "cut: {column: activity}"}},
		"a row for a sample":  {recordings, "run/s1_t1.csv", 24, 1, []string{"labels: activity", "axes: [sample, feature]"}},
		"a file for a person": {files{"ann.mat": session("ann"), "bob.mat": session("bob")}, "", 8, 1, []string{"{subject}.mat", "by: subject"}},
		"a file for a view":   {files{"hog.csv": asCSV(noise("", 6, 4)), "lbp.csv": asCSV(noise("", 6, 3)), "labels.csv": labels}, "", 6, 2, nil},
		"a file for a split":  {files{"X_train.npy": asNPY(noise("1", 6, 4)), "X_test.npy": asNPY(noise("2", 6, 4)), "y_train.txt": labels, "y_test.txt": labels}, "", 12, 1, nil},
	} {
		t.Run(name, func(t *testing.T) {
			wantProposal(t, filepath.Join(c.files.write(t), c.path), c.samples, 2, c.views, c.texts...)
		})
	}
}

func TestInspectKnowsTheCatalogue(t *testing.T) {
	dir := t.TempDir()
	datasettest.WriteSized(t, dir, "afew", smallest)
	wantProposal(t, filepath.Join(dir, "AFEW_Gr_data.zip"), 12, 2, 1)
}

func TestInspectSaysWhenItHasNoAnswer(t *testing.T) {
	dir := files{"one.csv": asCSV(noise("", 3, 2)), "papers/a.pdf": nil, "flat/1.csv": asCSV(noise("", 9, 4))}.write(t)
	for path, want := range map[string]string{"one.csv": "3×2", "papers": "None is of a kind", "flat": "do not load yet"} {
		var out bytes.Buffer
		if check(t, inspect.Inspect(t.Context(), filepath.Join(dir, path), &out)); !strings.Contains(out.String(), want) {
			t.Errorf("%s lacks %q:\n%s", path, want, &out)
		}
	}
}

func TestInspectRealData(t *testing.T) {
	for file, want := range map[string][3]int{
		"dsa-subset.zip": {608, 19, 1}, "eth80-32px.zip": {80, 8, 1}, "eth80-20px.mat": {80, 8, 1}, "nucla-skeletons.zip": {428, 10, 3},
		"multiview/gbs/100leaves.mat": {1600, 100, 3}, "multiview/gbs/HW.mat": {2000, 10, 6}, "multiview/gbs/HW2sources.mat": {2000, 10, 2},
		"multiview/msrc-v1.mat": {210, 7, 6}, "multiview/dermatology-v73.mat": {366, 6, 2},
	} {
		wantProposal(t, testenv.Data(t, file), want[0], want[1], want[2])
	}
	wantProposal(t, testenv.Data(t, "eth80-20px.mat"), 80, 8, 1, "read as 41 frames of 400 features")
}

// FuzzOpen feeds a manifest and a file of many samples through everything that interprets them.
// Give FuzzOpen -fuzzminimizetime 0. Its coverage varies with scheduling, so the fuzzer would
// otherwise spend nearly all its time shrinking inputs that only seem new.
func FuzzOpen(f *testing.F) {
	f.Add([]byte("file,label,first\na.json,x,2\na.json,y,1\n"), []byte("[[1,2,4],[3,5,4],[9,1,1]]"), uint8(0))
	f.Add([]byte("file\na.json\n"), []byte(`{"X":[[[1,2],[3,4],[1,1],[0,2]],[[1],[2],[3],[4]]],"y":[1,1,2,2]}`), uint8(1))
	readings := []string{"subspace: {order: 1}", "labels: y, axes: [view, sample, feature]", "labels: y, axes: [sample, feature, frame]", "holds: covariance", "holds: subspace"}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, manifest, content []byte, reading uint8) {
		if bytes.ContainsAny(manifest, `/\`) || bytes.Contains(manifest, []byte("..")) {
			t.Skip("it could name files outside the test's folder")
		}
		check(t, datasettest.Save(dir, files{"list.csv": manifest, "a.json": content}))
		var out bytes.Buffer
		for _, path := range []string{dir, filepath.Join(dir, "a.json")} {
			_ = inspect.Inspect(t.Context(), path, &out)
		}
		if d, err := tryOpen(t, dir, "manifest: list.csv, "+readings[int(reading)%len(readings)]); err == nil {
			for _, form := range []samples.Form{samples.Subspace, samples.Vector} {
				if d.Offers(form) == nil && !linalg.Finite(allOf(t, d, form).Views[0].Items[0]) {
					t.Errorf("the %s is not finite", form)
				}
			}
		}
	})
}
