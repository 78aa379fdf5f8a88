package datasets_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repro/datasets"
	"repro/datasets/catalogue"
	"repro/datasets/datasettest"
	"repro/internal/formats/matfile"
	"repro/internal/linalg"
	"repro/internal/memo"
	"repro/internal/seed"
	"repro/internal/testenv"
	"repro/samples"
)

var smallest = datasettest.Size{Classes: 2, PerClass: 2}

func TestVectorsOfThePapersSizeAreComparable(t *testing.T) {
	dir := t.TempDir()
	datasettest.WriteSized(t, dir, "100leaves", datasettest.Size{Classes: 100, PerClass: 16})
	if reason := open(t, dir, "use: 100leaves").NotComparable(); reason != "" {
		t.Error(reason)
	}
}

func TestEveryEntryRunsOnACopyOfItsLayout(t *testing.T) {
	type sizes struct{ samples, views, rows, order, splits, train int }
	want := map[string]sizes{
		"afew": {12, 1, 400, 10, 1, 8}, "afew-spd": {12, 1, 400, 10, 1, 8}, "afew-frames": {8, 1, 400, 10, 1, 4}, "afew-videos": {8, 1, 400, 10, 1, 4},
		"hdm05": {12, 1, 93, 10, 10, 8}, "hdm05-gr": {12, 1, 93, 10, 10, 8}, "hdm05-amc": {4, 1, 93, 10, 10, 30}, "hdm05-117": {4, 1, 93, 10, 10, 2},
		"pasc": {12, 1, 401, 10, 1, 4}, "pasc-spd": {12, 1, 401, 10, 1, 4}, "pasc-features": {12, 1, 401, 10, 1, 44}, "pasc-videos": {26, 1, 401, 10, 1, 198},
		"act4": {4, 4, 768, 10, 10, 0}, "nucla": {4, 3, 768, 10, 10, 0}, "nucla-skeletons": {4, 3, 60, 3, 10, 0}, "dthc": {4, 3, 1856, 10, 10, 0},
		"ixmas": {4, 5, 768, 10, 10, 0}, "ixmas-silhouettes": {4, 5, 768, 10, 10, 0}, "ixmas-clips": {4, 5, 768, 10, 10, 0},
		"fpha": {8, 1, 63, 10, 1, 4}, "msr-action3d": {20, 1, 60, 5, 1, 10}, "utkinect": {20, 1, 60, 3, 1, 10}, "florence3d": {4, 1, 45, 3, 2, 2},
		"ntu": {80, 1, 75, 10, 1, 40}, "ntu-cross-view": {80, 1, 75, 10, 1, 52}, "eth80": {4, 1, 400, 10, 10, 2},
		"100leaves": {4, 3, 8, 1, 10, 0}, "hw": {4, 6, 8, 1, 10, 0}, "hw2sources": {4, 2, 8, 1, 10, 0},
		"synthetic-actions": {240, 3, 40, 4, 3, 120},
	}
	for _, entry := range catalogue.Entries() {
		t.Run(entry.Name, func(t *testing.T) {
			t.Parallel()
			if entry.Summary == "" || entry.Citation == "" || entry.Terms == "" || entry.Evidence == "" {
				t.Error("the entry is not fully described")
			}
			dir, ctx := t.TempDir(), memo.With(t.Context(), 1<<30)
			datasettest.WriteSized(t, dir, entry.Name, smallest)
			d := must(datasets.Open(ctx, entry.Spec, datasets.Env{DataDir: dir}))(t)
			splits := must(d.Splits(1))(t)
			form := samples.Subspace
			if want[entry.Name].order == 1 {
				form = samples.Vector
			}
			p := must(d.Prepare(ctx, splits[0], form))(t)
			rows, order := p.Tests[0].Views[0].Items[0].Dims()
			if got := (sizes{d.Len(), len(p.Tests[0].Views), rows, order, len(splits), len(p.Train.Labels)}); got != want[entry.Name] {
				t.Errorf("got %+v, want %+v", got, want[entry.Name])
			}
			if shape := d.Shape(form)[0]; shape.Rows != rows || shape.Cols != order || d.TrainSize(splits[0]) != len(p.Train.Labels) {
				t.Errorf("Shape gives %v and TrainSize %d", shape, d.TrainSize(splits[0]))
			}
			if n := entry.Spec.Splits(); n != 0 && n != len(splits) {
				t.Errorf("the keys promise %d splits", n)
			}
			for i, name := range entry.Spec.Tests() {
				if p.Tests[i].Name != name {
					t.Errorf("test set %d is %q, want %q", i, p.Tests[i].Name, name)
				}
			}
			if d.NotComparable() == "" {
				t.Error("a small copy passes for the paper's data")
			}
			if notes := strings.Join(d.Notes(), "\n"); strings.Contains(notes, "unread") {
				t.Errorf("notes: %s", notes)
			}
		})
	}
}

func TestAbsentEntriesSayHowToGetThem(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my data")
	for _, entry := range catalogue.Entries() {
		if entry.Spec.Generate != nil {
			continue
		}
		_, err := datasets.Open(t.Context(), entry.Spec, datasets.Env{DataDir: dir})
		absent, ok := errors.AsType[*datasets.MissingError](err)
		switch {
		case !ok || absent.Fetchable != (entry.Spec.Download.URL != "") || !absent.Fetchable && entry.Obtain == "":
			t.Errorf("%s: %v", entry.Name, err)
		case absent.Fetchable:
			wantError(t, err, fmt.Sprintf("repro data fetch %s --data '%s'", entry.Name, filepath.ToSlash(dir)))
		default:
			wantError(t, err, append([]string{entry.Obtain, entry.Spec.Path}, entry.Spec.Files[:min(1, len(entry.Spec.Files))]...)...)
		}
	}
}

func TestLookup(t *testing.T) {
	first := must(catalogue.Lookup("PaSC"))(t)
	first.Protocol.Test["split"][0] = "changed"
	if again := must(catalogue.Lookup("pasc"))(t); again.Use != "pasc" || !slices.Equal(again.Tests(), []string{"control", "handheld"}) {
		t.Errorf("got %q with tests %q", again.Use, again.Tests())
	}
	_, err := catalogue.Lookup("hdm5")
	wantError(t, err, "hdm05")
}

func TestDocsListEveryEntry(t *testing.T) {
	page := string(must(os.ReadFile("../docs/catalogue.md"))(t))
	for _, entry := range catalogue.Entries() {
		for _, text := range append([]string{"`" + entry.Name + "`", entry.Spec.Path}, entry.Spec.Files...) {
			if !strings.Contains(page, text) {
				t.Errorf("docs/catalogue.md lacks %s", text)
			}
		}
	}
}

func TestHDM05IsSplitAnewUnlessItsFilesAreOneSplit(t *testing.T) {
	dir := t.TempDir()
	datasettest.WriteSized(t, dir, "hdm05", smallest)
	if d := open(t, dir, "use: hdm05"); d.Resampled() || !strings.Contains(strings.Join(d.Notes(), ""), "one fixed split") {
		t.Errorf("resampled: %v, notes: %q", d.Resampled(), d.Notes())
	}

	mixed := clips("feature/{a,b}/{1,2,3,4}{,_1,_2}.mat")
	for name := range mixed {
		mixed[name] = asMAT("Y1", matrixValue(linalg.Gram(noise(name, 12, 12))))
	}
	d := open(t, mixed.under("HDM05_SPDData").write(t), "use: hdm05")
	splits := must(d.Splits(1))(t)
	if !d.Resampled() || len(splits) != 10 {
		t.Fatalf("resampled: %v, %d splits", d.Resampled(), len(splits))
	}
	for _, split := range splits {
		train, test := pick(d, split.Train), pick(d, split.Tests[0].Samples)
		for _, name := range test {
			if strings.Contains(name, "_") || strings.Contains(strings.Join(train, " "), strings.TrimSuffix(name, ".mat")) {
				t.Errorf("%s tests, and %q train", name, train)
			}
		}
		if len(train) != 12 || len(test) != 4 {
			t.Errorf("%d train and %d test", len(train), len(test))
		}
	}
}

// The index is the authors'; the bases in the files that it lists are random.
func TestAFEWAtFullSizeFromItsIndex(t *testing.T) {
	index := testenv.Data(t, "afew-index/grdb_afew_train_gr400_10_int_histeq.mat")
	listed := must(must(matfile.Read(must(os.ReadFile(index))(t)))(t).Lookup("gr_train.gr.name"))(t)
	rng, bases := seed.Rand(1), files{}
	for _, name := range listed.Items {
		basis := matrixValue(linalg.RandomOrthonormal(rng, 400, 10))
		bases["grface_400_inter_histeq/"+strings.ReplaceAll(name.Text, `\`, "/")] = asMAT("Y1", basis)
	}
	dir := bases.write(t)
	indexed := fmt.Sprintf("use: afew, index: %q", index)

	for _, keys := range []string{"use: afew", indexed, "use: afew, protocol: {repeats: 3}"} {
		d := open(t, dir, keys)
		p := must(d.Prepare(t.Context(), must(d.Splits(1))(t)[0], samples.Subspace))(t)
		if train, val := tally(p.Train.Labels), tally(p.Tests[0].Labels); !slices.Equal(train, []int{267, 235, 173, 292, 342, 288, 150}) || !slices.Equal(val, []int{59, 39, 44, 63, 61, 59, 46}) {
			t.Errorf("%s: the classes have %v and %v", keys, train, val)
		}
		if d.NotComparable() != "" || len(d.Notes()) > 0 {
			t.Errorf("%s: %s %q", keys, d.NotComparable(), d.Notes())
		}
	}
	for keys, reason := range map[string]string{"subspace: {order: 5}": "order", "protocol: {type: k-fold}": "protocol", "keep: {except: {label: 7}}": "keep"} {
		if got := open(t, dir, "use: afew, "+keys).NotComparable(); !strings.Contains(got, "changes the catalogue's "+reason) {
			t.Errorf("%s: %q", keys, got)
		}
	}

	check(t, os.Remove(filepath.Join(dir, "grface_400_inter_histeq/val/7/371_1.mat")))
	if got := open(t, dir, "use: afew").NotComparable(); !strings.Contains(got, "371 val samples, and this has 370") {
		t.Error(got)
	}
	_, err := tryOpen(t, dir, indexed)
	wantError(t, err, "lacks 1 of them", "val/7/371_1.mat")
	_, err = tryOpen(t, dir, fmt.Sprintf("index: %q, holds: covariance", testenv.Data(t, "afew-index/spddb_afew_train_spd400_int_histeq.mat")))
	wantError(t, err, "lacks 2118 of them", "spdface_400_inter_histeq/train/1/10_1.mat")
}

func TestComparableIsDeclaredButNeverSynthetic(t *testing.T) {
	dir := walks().under("walks").write(t)
	if open(t, dir, walkKeys).NotComparable() == "" || open(t, dir, walkKeys+", comparable: true").NotComparable() != "" {
		t.Error("comparable does not decide")
	}
	d := open(t, dir, "generate: {classes: 2, subjects: 2, takes: 1}, comparable: true")
	if !d.Synthetic() || d.NotComparable() == "" || d.Len() != 4 {
		t.Errorf("synthetic: %v, %q, %d samples", d.Synthetic(), d.NotComparable(), d.Len())
	}
}

func TestListedRangesAreCutByFrameNumber(t *testing.T) {
	numbered := []byte("10 1 1\n12 2 4\n14 3 9\n16 4 16\n")
	data := files{"j_s1.txt": numbered, "j_s10.txt": numbered, "list.txt": []byte("s1\nwalk: 11 16\nsit: 10 12\n")}
	const keys = `path: ., files: "j_s{subject}.txt", ranges: list.txt, frame_numbers: 1, subspace: {order: 1}`
	d := open(t, data.write(t), keys)
	means := allOf(t, d, samples.Vector).Views[0].Items
	if got := fmt.Sprint(d.Names(), d.Groups(), means[0].At(0, 0), means[1].At(0, 0)); got != "[j_s1.txt#10-12 j_s1.txt#11-16] [0 0] 1.5 3" {
		t.Errorf("got %s", got)
	}
	if notes := strings.Join(d.Notes(), "\n"); !strings.Contains(notes, "had no range in list.txt, and went unread: j_s10.txt") {
		t.Errorf("notes: %s", notes)
	}
	_, err := tryOpen(t, data.without("j_s1.txt").write(t), keys)
	wantError(t, err, "lists 1 recording", "such as s1")
}

func TestAPickleSaysHowToConvertIt(t *testing.T) {
	_, err := parse(`{path: d, files: "{split}_data.npy", labels: "{split}_label.pkl", axes: [sample, feature]}`)
	wantError(t, err, "{split}_label.pkl", "pickle", "numpy.save")
}
