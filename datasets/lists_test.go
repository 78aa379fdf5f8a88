package datasets_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"repro/datasets"
	"repro/internal/formats/array"
	"repro/samples"
)

func walksManifest() string {
	text := []byte("file,label,subject\n")
	for _, label := range []string{"run", "walk"} {
		for _, subject := range []int{1, 2, 10} {
			text = fmt.Appendf(text, "%[1]s/s%[2]d_t1.csv,%[1]s,%[2]d\n%[1]s/s%[2]d_t2.csv,%[1]s,%[2]d\n", label, subject)
		}
	}
	return string(text)
}

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	want := open(t, walks().under("walks").write(t), walkKeys).Hash()
	clean, replace := walksManifest(), strings.NewReplacer
	lines := strings.SplitAfter(clean, "\n")
	slices.Reverse(lines[1:])
	for name, text := range map[string]string{
		"clean":       clean,
		"spreadsheet": "\uFEFF" + replace(",", ";", "\n", "\r\n").Replace("Walks of May\n\n"+clean+",,\n"),
		"headings":    replace("file,label,subject", " Path ,CLASS,Subject").Replace(clean),
		"windows":     replace("/s", `\S`, "\nrun", "\n.\\RUN").Replace(clean),
		"reordered":   strings.Join(lines, ""),
	} {
		data := walks().with(files{"list.csv": []byte(text)})
		for keys, dir := range map[string]files{
			"manifest: set/list.csv":           data.under("set"),
			"manifest: list.csv, path: set":    walks().under("set/top").with(files{"list.csv": []byte(text)}),
			"manifest: list.csv, path: in.zip": {"in.zip": data.under("top").packed(t, ".zip")},
		} {
			if d := open(t, dir.write(t), keys+", subspace: {order: 2}, protocol: {by: subject}"); d.Hash() != want || len(d.Notes()) > 0 {
				t.Errorf("%s with %s: another hash, or the notes %q", name, keys, d.Notes())
			}
		}
	}
}

func TestSpellingsInAManifest(t *testing.T) {
	const composed, decomposed = "saut\u00e9", "saute\u0301"
	list := "file,label,subject,first\n" + composed + ".csv," + composed + ",1.0,2.0\na.csv," + decomposed + ",2E+00,\nb.csv,run,1,\nc.csv,run,2,\nd.csv,rnu,1,\n"
	data := clips("{a,b,c,d," + decomposed + "}.csv").with(files{"list.csv": []byte(list)})
	d := open(t, data.write(t), "manifest: list.csv, subspace: {order: 2}, protocol: {type: fixed, test: {subject: 2}}")
	if tested := pick(d, must(d.Splits(1))(t)[0].Tests[0].Samples); !slices.Equal(tested, []string{"a.csv", "c.csv"}) || !slices.Equal(d.Classes(), []string{"rnu", "run", composed}) {
		t.Errorf("%q test, and the classes are %q", tested, d.Classes())
	}
	if !strings.Contains(strings.Join(d.Notes(), ""), `mistyped: "rnu"`) {
		t.Errorf("notes: %q", d.Notes())
	}
	for _, label := range []string{"run.", "ｒｕｎ", "RUN"} {
		data["list.csv"] = []byte(strings.Replace(list, "rnu", label, 1))
		_, err := tryOpen(t, data.write(t), "manifest: list.csv, subspace: {order: 2}")
		wantError(t, err, "spelled both", label)
	}
}

func TestManifestViewsRangesAndFolders(t *testing.T) {
	data := clips("{left,right}.csv").with(files{"list.csv": []byte(
		"sample,view,file,first,last,label\na,L,left.csv,1,5,x\na,R,right.csv,2,6,x\nb,L,left.csv,7,,y\nb,R,frames,,,y\n")})
	frames := noise("frames", 11, 6)
	for i := range 11 {
		data[fmt.Sprintf("frames/%d.npy", i+1)] = asNPY(frames.Slice(i, i+1, 0, 6))
	}
	d := open(t, data.write(t), "manifest: list.csv, subspace: {order: 2}")
	views := allOf(t, d, samples.Subspace).Views
	wantSpan(t, "a, L", views[0].Items[0], noise("left.csv", 12, 6).Slice(0, 5, 0, 6).T())
	wantSpan(t, "a, R", views[1].Items[0], noise("right.csv", 12, 6).Slice(1, 6, 0, 6).T())
	wantSpan(t, "b, L", views[0].Items[1], noise("left.csv", 12, 6).Slice(6, 12, 0, 6).T())
	wantSpan(t, "b, R", views[1].Items[1], frames.T())
}

func TestCutsOfOneFileAreOneRecording(t *testing.T) {
	list := "file,first,last,label,side\na.csv,1,6,x,train\na.csv,7,12,x,test\nb.csv,,,y,train\n"
	d := open(t, clips("{a,b}.csv").with(files{"list.csv": []byte(list)}).write(t), "manifest: list.csv, subspace: {order: 2}, protocol: {type: fixed, test: {side: test}}")
	_, err := d.Splits(1)
	wantError(t, err, "a.csv#1-6 would train", "one recording")
}

func TestFaultyManifests(t *testing.T) {
	for list, want := range map[string]string{
		"name,label\na.csv,x\n":                              "column named file",
		"file,label,Label\na.csv,x,x\n":                      "two columns",
		"file,label\na.csv,x\nb.csv,\n":                      "line 3: the column label is empty",
		"file,label\na.csv,x\na.csv,y\n":                     "lines 2 and 3",
		"file,label\na.csv,x\nc.csv,y\n":                     "lacks 1 of them, such as c.csv",
		"file,subject\na.csv,x\n":                            "a.csv has no label",
		"file,label\na.csv,Run\nb.csv,run\n":                 `"Run" and "run"`,
		"file,label,first\na.csv,x,0\n":                      "counted from 1",
		"file,label,last\na.csv,x,13\n":                      "only 12",
		"file,label,view\na.csv,x,1\nb.csv,x,1\n":            "column named sample",
		"file,label,view,sample\na.csv,x,1,s\nb.csv,y,2,s\n": "fields differ",
	} {
		_, err := tryOpen(t, clips("{a,b}.csv").with(files{"list.csv": []byte(list)}).write(t), "manifest: list.csv, subspace: {order: 2}")
		wantError(t, err, want)
	}
}

func TestIndex(t *testing.T) {
	text := array.NewText
	index := files{"db.mat": asMAT("gr_train", record("grDir", text(`.\data\bases`), "gr", record(
		"name", cell(text(`t\1.csv`), text(`t\2.csv`), text(`v\1.csv`)), "set", row(1, 1, 2), "label", row(7, 3, 7))))}
	listed := clips("set/{bases,other}/{t/1,t/2,v/1}.csv")
	const keys = "path: set, index: db.mat, subspace: {order: 2}, protocol: {type: fixed, test: {split: val}}"

	d := open(t, listed.with(index).write(t), keys)
	p := must(d.Prepare(t.Context(), must(d.Splits(1))(t)[0], samples.Subspace))(t)
	wantSpan(t, "the test sample", p.Tests[0].Views[0].Items[0], noise("set/bases/v/1.csv", 12, 6).T())
	if !slices.Equal(p.Train.Labels, []int{1, 0}) || !strings.Contains(d.Notes()[0], "3 files had no place in the index") {
		t.Errorf("labels %v, notes %q", p.Train.Labels, d.Notes())
	}

	for want, data := range map[string]files{"db.mat, which lists the samples": listed, "bases/t/1.csv": index.with(files{"set/README": nil})} {
		_, err := tryOpen(t, data.write(t), keys)
		if _, ok := errors.AsType[*datasets.MissingError](err); !ok {
			t.Errorf("got %v, want a MissingError", err)
		}
		wantError(t, err, want)
	}
}

func TestSigsets(t *testing.T) {
	sigset := []byte("<set>")
	for _, video := range []string{"a1", "a2", "b1"} {
		sigset = fmt.Appendf(sigset, `<biometric-signature name="%c"><presentation file-name="videos/%s.MP4"/></biometric-signature>`, video[0], video)
	}
	data := clips("train/{p,q}/1.csv", "test/{a1,a2,b1,stray}.csv").with(files{"c.xml": append(sigset, "</set>"...)})
	const keys = `path: ., files: ["train/{label}/{video}.csv", "test/{video}.csv"], sigsets: {control: c.xml}, subspace: {order: 2}, protocol: {type: verification, test: {split: control}}`
	d := open(t, data.write(t), keys)
	p := must(d.Prepare(t.Context(), must(d.Splits(1))(t)[0], samples.Subspace))(t)
	if !slices.Equal(p.Tests[0].Labels, []int{0, 0, 1}) || !slices.Equal(p.Train.Labels, []int{0, 1}) || p.Classes != 2 || !strings.Contains(d.Notes()[0], "test/stray.csv") {
		t.Errorf("labels %v and %v, %d classes, notes %q", p.Train.Labels, p.Tests[0].Labels, p.Classes, d.Notes())
	}
	_, err := tryOpen(t, data.without("test/b1.csv").write(t), keys)
	wantError(t, err, "no file for 1 of them", "b1.MP4")
}

func TestTruth(t *testing.T) {
	data := clips("amy1/cam{0,1}.csv").with(files{"truth/amy1_truth.txt": []byte("0 0 5 5 5 5 0 2 2 2 2 2\n")})
	const keys = `path: ., files: "{who}/cam{view}.csv", truth: "{who}_truth.txt", keep: {except: {label: 0}}, rename: {label: {5: get-up}}, subspace: {order: 2}`
	d := open(t, data.write(t), keys)
	if !slices.Equal(d.Names(), []string{"amy1/cam*.csv#3-6", "amy1/cam*.csv#8-12"}) || !slices.Equal(d.Classes(), []string{"2", "get-up"}) || d.Dropped() != 2 {
		t.Errorf("got %q in %q, and %d dropped", d.Names(), d.Classes(), d.Dropped())
	}
	wantSpan(t, "the first run", allOf(t, d, samples.Subspace).Views[1].Items[0], noise("amy1/cam1.csv", 12, 6).Slice(2, 6, 0, 6).T())

	_, err := tryOpen(t, data.with(files{"truth/amy1_truth.txt": []byte("1 1 1 2 2 2\n")}).write(t), keys)
	wantError(t, err, "labels 6 frames", "has 12")
	_, err = tryOpen(t, data.without("truth/amy1_truth.txt").write(t), keys)
	wantError(t, err, "needs one file named amy1_truth.txt")
}
