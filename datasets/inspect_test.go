package datasets_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"repro/datasets"
	"repro/datasets/datasettest"
	"repro/internal/formats/array"
	"repro/internal/linalg"
	"repro/internal/strictyaml"
	"repro/internal/testenv"
)

// wantProposal loads the keys that Inspect proposes, as an experiment file would.
func wantProposal(t *testing.T, path string, samples, classes, views int) {
	t.Helper()
	var out bytes.Buffer
	check(t, datasets.Inspect(t.Context(), path, &out))
	found := false
	for _, keys := range strictyaml.Pairs(strictyaml.Get(must(strictyaml.Parse("", out.Bytes()))(t), "datasets")) {
		d := must(datasets.Open(t.Context(), must(decode(keys))(t), datasets.Env{}))(t)
		must(d.Splits(1))(t)
		found = d.Len() == samples && len(d.Classes()) == classes && len(d.Shape(datasets.FormVector)) == views
	}
	if !found || !strings.Contains(out.String(), fmt.Sprintf("load %d samples", samples)) {
		t.Errorf("want %d samples, %d classes and %d views:\n%s", samples, classes, views, &out)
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

func TestInspectKnowsTheCatalogue(t *testing.T) {
	dir := t.TempDir()
	datasettest.WriteSized(t, dir, "afew", smallest)
	wantProposal(t, filepath.Join(dir, "AFEW_Gr_data.zip"), 12, 2, 1)
}

func TestInspectSaysWhenItHasNoAnswer(t *testing.T) {
	dir := files{"one.csv": asCSV(noise("", 3, 2)), "papers/a.pdf": nil, "flat/1.csv": asCSV(noise("", 9, 4))}.write(t)
	for path, want := range map[string]string{"one.csv": "3×2", "papers": "None is of a kind", "flat": "do not load yet"} {
		var out bytes.Buffer
		if check(t, datasets.Inspect(t.Context(), filepath.Join(dir, path), &out)); !strings.Contains(out.String(), want) {
			t.Errorf("%s lacks %q:\n%s", path, want, &out)
		}
	}
}

func TestInspectRealData(t *testing.T) {
	for file, want := range map[string][3]int{
		"dsa-subset.zip": {608, 19, 1}, "eth80-32px.zip": {80, 8, 1}, "eth80-20px.mat": {80, 8, 1}, "nucla-skeletons.zip": {428, 10, 3},
		"multiview/msrc-v1.mat": {210, 7, 6}, "multiview/dermatology-v73.mat": {366, 6, 2},
	} {
		wantProposal(t, testenv.Data(t, file), want[0], want[1], want[2])
	}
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
			_ = datasets.Inspect(t.Context(), path, &out)
		}
		if d, err := tryOpen(t, dir, "manifest: list.csv, "+readings[int(reading)%len(readings)]); err == nil {
			for _, form := range []datasets.Form{datasets.FormSubspace, datasets.FormVector} {
				if d.Offers(form) == nil && !linalg.Finite(allOf(t, d, form).Views[0].Items[0]) {
					t.Errorf("the %s is not finite", form)
				}
			}
		}
	})
}
