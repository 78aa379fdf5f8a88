package datasets_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/datasets"
	"repro/datasets/datasettest"
	"repro/datasets/spec"
	"repro/internal/linalg"
	"repro/internal/memo"
	"repro/samples"
)

func TestSamplesSortNaturally(t *testing.T) {
	d := open(t, walks().under("walks").write(t), walkKeys)
	if got, want := d.Names()[:5], []string{"run/s1_t1.csv", "run/s1_t2.csv", "run/s2_t1.csv", "run/s2_t2.csv", "run/s10_t1.csv"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	set := allOf(t, d, samples.Subspace)
	for i, name := range d.Names() {
		wantSpan(t, name, set.Views[0].Items[i], noise(name, 12, 6).T())
		if !strings.HasPrefix(name, d.Classes()[set.Labels[i]]) {
			t.Errorf("%s has the label %d", name, set.Labels[i])
		}
	}
}

func TestPackingDoesNotMatter(t *testing.T) {
	want := open(t, walks().under("walks").write(t), walkKeys).Hash()
	litter := files{".DS_Store": {1}, "run/._s1_t1.csv": {1}, "__MACOSX/run/._s1_t1.csv": {1}, "walk/Thumbs.db": {1}}
	zipped := strings.Replace(walkKeys, "path: walks", "path: walks.zip", 1)
	inFolder := strings.Replace(zipped, "{label}", "set/{label}", 1)
	for name, c := range map[string]struct {
		files files
		keys  string
	}{
		"zip":                    {files{"walks.zip": walks().with(litter).packed(t, ".zip")}, zipped},
		"tar.gz for a folder":    {files{"walks.tar.gz": walks().with(litter).packed(t, ".tgz")}, walkKeys},
		"top folders":            {files{"walks.zip": walks().under("a/b").with(litter).packed(t, ".zip")}, zipped},
		"backslashes":            {files{"walks.zip": walks().renamed(func(n string) string { return strings.ReplaceAll(n, "/", `\`) }).packed(t, ".zip")}, zipped},
		"letter case":            {walks().renamed(strings.NewReplacer("csv", "CSV", "/s", "/S").Replace).under("walks"), walkKeys},
		"unpacked in its folder": {walks().with(litter).under("walks"), zipped},
		"unpacked in place":      {walks().under("set").with(clips("other/set/run/s1_t1.csv")), inFolder},
		"defaults spelled out":   {walks().under("walks"), walkKeys + ", axes: [frame, feature], holds: frames, clips: {length: 0.5}, keep: {min_frames: 1}, protocol: {type: k-fold}"},
	} {
		d := open(t, c.files.write(t), c.keys)
		if d.Hash() != want || len(d.Notes()) > 0 {
			t.Errorf("%s: another hash, or the notes %q", name, d.Notes())
		}
	}
}

func TestOptionsChangeTheHash(t *testing.T) {
	dir := walks().under("walks").write(t)
	seen := map[string]string{}
	for _, more := range []string{"", "pca: 4", "pca: 5", "embed_mean: true", "clips: {count: 2}", "clips: {count: 2, length: 0.7}", "views: {a: 1-3}", "views: {a: 2-4}",
		"axes: [feature, frame]", "group: subject", "keep: {except: {take: 1}}", "rename: {label: {run: x}}"} {
		hash := open(t, dir, walkKeys+", "+more).Hash()
		if other, ok := seen[hash]; ok {
			t.Errorf("%q and %q have one hash", more, other)
		}
		seen[hash] = more
	}
}

func TestNothingIsLeftOutSilently(t *testing.T) {
	data := walks().with(clips("run/extra.csv")).with(files{"notes.pdf": nil, "run/s7_t1.csv": asCSV(noise("", 1, 6))}).under("walks/top").with(files{"walks/README": nil})
	d := open(t, data.write(t), walkKeys+", keep: {min_frames: 2, where: {subject: [01, 2, 7, 99]}, except: {sample: run/s1_t1.csv}}")
	want := []string{
		"3 files did not fit the pattern and went unread: README, top/notes.pdf, top/run/extra.csv",
		"keep lists subject 99, which no sample has",
		"keep dropped 6 samples (1 by except, 1 by min_frames, 4 by where)",
	}
	if !slices.Equal(d.Notes(), want) || d.Len() != 7 || d.Dropped() != 6 {
		t.Errorf("%d samples, %d dropped, and the notes\n%s", d.Len(), d.Dropped(), strings.Join(d.Notes(), "\n"))
	}
}

func TestFaultsNameTheFileAndTheCure(t *testing.T) {
	const odd = "walk/s2_t1.csv"
	infinite := noise("", 12, 6)
	infinite.Set(2, 4, math.Inf(1))
	still := asCSV(mat.NewDense(7, 6, slices.Repeat([]float64{0.1, 0.7, 1e6 / 3, 4, 5, 6}, 7)))
	viewKeys := strings.Replace(walkKeys, "{take}", "{view}", 1)
	for name, c := range map[string]struct {
		files files
		keys  string
		want  []string
	}{
		"unreadable":            {walks().with(files{odd: []byte("1,2\n3,x\n")}), walkKeys, []string{odd, "line 2"}},
		"empty":                 {walks().with(files{odd: nil}), walkKeys, []string{odd}},
		"infinite":              {walks().without(odd).with(files{"walk/s2_t1.npy": asNPY(infinite)}), strings.Replace(walkKeys, ".csv", ".*", 1), []string{"feature 5 of frame 3 is +Inf", `except: {sample: ["walk/s2_t1.npy"]}`}},
		"narrow":                {walks().with(files{"run/s1_t1.csv": asCSV(noise("", 12, 5))}), walkKeys, []string{"run/s1_t1.csv has 5 features", "has 6"}},
		"short":                 {walks().with(files{odd: asCSV(noise("", 1, 6))}), walkKeys, []string{odd, "rank 1", "drop 1 of the 12 samples with keep: {min_frames: 2}"}},
		"still":                 {walks().with(files{odd: still}), walkKeys, []string{odd, "rank 1", "keep: {full_rank: true}"}},
		"still, moved":          {walks().with(files{odd: still}), strings.Replace(walkKeys, "order: 2", "order: 1, center: true", 1), []string{odd, "rank 0"}},
		"order":                 {walks(), strings.Replace(walkKeys, "order: 2", "order: 6", 1), []string{"below the 6 features"}},
		"pca":                   {walks(), walkKeys + ", pca: 7", []string{"only 6 features"}},
		"columns":               {walks(), walkKeys + ", views: {a: 5-7}", []string{"column 7", "only 6"}},
		"lacks a view":          {walks().without(odd), viewKeys, []string{"walk/s2_t*.csv has no view 1", "all_views"}},
		"lacks the chosen view": {walks().without(odd), viewKeys + ", keep: {views: 1}", []string{"walk/s2_t*.csv has no view 1"}},
		"unknown view":          {walks(), viewKeys + ", keep: {views: 3}", []string{"keep: views", `"3"`}},
		"twice":                 {walks().with(files{"walk/s2_t1.txt": nil}), strings.Replace(walkKeys, ".csv", ".*", 1), []string{odd, "walk/s2_t1.txt", "same sample"}},
		"no match":              {clips("a/b.csv"), walkKeys, []string{"{label}/s{subject}_t{take}.csv", "1 file, such as a/b.csv", "key files"}},
		"two roots":             {walks().under("train").with(walks().under("test")), walkKeys, []string{"test/, train/"}},
		"one class":             {clips("run/s{1,2}_t1.csv"), walkKeys, []string{"two classes"}},
		"spelling":              {clips("{1,01,2}/s1_t1.csv"), walkKeys, []string{`"01" and "1"`, "rename: {label:"}},
		"all dropped":           {walks(), walkKeys + ", keep: {where: {subject: 5}}", []string{"drops every sample", "subject 5"}},
		"no skeleton":           {files{"a/x.amc": nil}, `path: walks, files: "{label}/*.amc"`, []string{"a/x.amc", "ASF"}},
		"not square":            {walks(), walkKeys + ", holds: covariance", []string{"12×6"}},
		"asymmetric":            {files{"a/s1_t1.csv": asCSV(noise("", 6, 6))}, walkKeys + ", holds: covariance", []string{"a/s1_t1.csv", "no covariance"}},
		"two arrays":            {files{"a/x.mat": asMAT("p", row(1, 2), "q", row(1, 2))}, `path: walks, files: "{label}/*.mat"`, []string{"p, q", "variable"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := tryOpen(t, c.files.under("walks").write(t), c.keys)
			wantError(t, err, c.want...)
		})
	}
}

func TestKeysAreCheckedWithoutData(t *testing.T) {
	for keys, want := range map[string]string{
		`files: "{label}.csv"`:                                                 "needs a path",
		`path: a, files: "*.csv"`:                                              "nothing labels",
		`path: a, files: "{label.csv"`:                                         "where a field",
		`path: a, files: "{label}.xlsx"`:                                       ".xlsx files cannot be read",
		`path: a, files: {label}`:                                              "quotes",
		`path: a, labels: y, axes: [sampel]`:                                   "sample",
		`path: a, generate: {}`:                                                "not both",
		`generate: {classes: 100, subjects: 100, takes: 100}`:                  "fewer",
		`manifest: a, index: b`:                                                "only one",
		walkKeys + ", views: {a: 3-1}":                                         "counted from 1",
		walkKeys + ", image: {size: [4]}":                                      "[width, height]",
		walkKeys + ", holds: vector":                                           "spans no subspace",
		walkKeys + ", holds: covariance, pca: 2":                               "pca: needs frames",
		walkKeys + ", download: {url: ftp://a/b}":                              "http",
		walkKeys + ", download: {sha256: abc}":                                 "64",
		walkKeys + ", keep: {where: {subjekt: 1}}":                             "subject",
		walkKeys + ", protocol: {type: fixed}":                                 "needs test",
		walkKeys + ", protocol: {folds: 3}":                                    "has no key folds",
		walkKeys + ", protocol: {train: 1}":                                    "below 1",
		walkKeys + ", protocol: {by: view}":                                    "keep.views",
		walkKeys + ", clips: {count: 2}, protocol: {type: clustering}":         "clustering has none",
		walkKeys + ", protocol: {type: fixed, test: {take: 1}, sets: subject}": "must list its values",
	} {
		_, err := parse("{" + keys + "}")
		wantError(t, err, want)
	}
	_, err := datasets.Open(t.Context(), datasets.Spec{Generate: &spec.Generate{Classes: -1}}, datasets.Env{})
	wantError(t, err, "classes")
}

func TestDataDirComesBeforeBaseDir(t *testing.T) {
	spec := must(parse("{" + walkKeys + "}"))(t)
	few, all := clips("walks/{run,walk}/s1_t1.csv").write(t), walks().under("walks").write(t)
	for want, env := range map[int]datasets.Env{2: {DataDir: few, BaseDir: all}, 12: {DataDir: t.TempDir(), BaseDir: all}} {
		if got := must(datasets.Open(t.Context(), spec, env))(t).Len(); got != want {
			t.Errorf("got %d samples, want %d", got, want)
		}
	}
}

func TestCache(t *testing.T) {
	dir := walks().under("walks").write(t)
	spec, env := must(parse("{"+walkKeys+"}"))(t), datasets.Env{DataDir: dir, CacheDir: t.TempDir(), Build: "1"}
	load := func() (*datasets.Dataset, []*mat.Dense) {
		d := must(datasets.Open(t.Context(), spec, env))(t)
		return d, allOf(t, d, samples.Subspace).Views[0].Items
	}
	entries := func() []string { return must(filepath.Glob(filepath.Join(env.CacheDir, "*", "*")))(t) }
	cold, want := load()
	wantSame := func(when string) {
		t.Helper()
		if d, got := load(); d.Hash() != cold.Hash() || !slices.EqualFunc(got, want, func(a, b *mat.Dense) bool { return mat.Equal(a, b) }) {
			t.Errorf("%s, the dataset differs", when)
		}
	}
	wantSame("when cached")

	for _, entry := range entries() {
		intact := must(os.ReadFile(entry))(t)
		flipped := bytes.Clone(intact)
		flipped[len(flipped)-20] ^= 1
		for _, damaged := range [][]byte{nil, intact[:len(intact)/2], flipped, bytes.Repeat([]byte{0x7f}, 100)} {
			check(t, os.WriteFile(entry, damaged, 0o666))
			wantSame("with a damaged entry")
			if len(must(os.ReadFile(entry))(t)) != len(intact) {
				t.Errorf("%s was not redone", entry)
			}
		}
	}

	env.Build = "2"
	if wantSame("in another build"); len(entries()) != 4 {
		t.Errorf("two builds have the entries %q", entries())
	}

	warm, _ := load()
	file := filepath.Join(dir, "walks/run/s1_t1.csv")
	info, content := must(os.Stat(file))(t), must(os.ReadFile(file))(t)
	content[3] = '0' + (content[3]-'0'+1)%10
	check(t, errors.Join(os.WriteFile(file, content, 0o666), os.Chtimes(file, info.ModTime(), info.ModTime())))
	changed, got := load()
	if changed.Hash() == cold.Hash() || mat.Equal(got[0], want[0]) {
		t.Error("a changed digit went unnoticed")
	}
	_, err := warm.Prepare(t.Context(), everything(warm), samples.Covariance)
	wantError(t, err, "run/s1_t1.csv has changed")

	check(t, os.RemoveAll(filepath.Join(dir, "walks")))
	allOf(t, changed, samples.Subspace) // The cache needs no files.
}

func TestCachedVideoNeedsNoDecoding(t *testing.T) {
	env := datasets.Env{DataDir: t.TempDir(), CacheDir: t.TempDir()}
	datasettest.WriteSized(t, env.DataDir, "dthc", smallest)
	spec := must(parse("{use: dthc, keep: {views: 1, where: {clip: clip1}}}"))(t)
	first := allOf(t, must(datasets.Open(t.Context(), spec, env))(t), samples.Subspace).Views[0].Items[0]

	t.Setenv("PATH", "")
	spec.Subspace.Order = 3
	second := allOf(t, must(datasets.Open(t.Context(), spec, env))(t), samples.Subspace).Views[0].Items[0]
	wantSpan(t, "a lower order", second, first.Slice(0, 58*32, 0, 3))
	spec.Image.Equalize = true
	_, err := datasets.Open(t.Context(), spec, env)
	wantError(t, err, "clip1_cam1.avi", "needs the ffmpeg program")
}

func TestStoredBases(t *testing.T) {
	var stored []*mat.Dense
	var numbers []float64
	for i, scale := range []float64{1, 1 + 1e-9} {
		basis, _ := linalg.QR(noise(fmt.Sprint(i), 7, 3))
		basis.Scale(scale, basis)
		stored, numbers = append(stored, basis), append(numbers, basis.RawMatrix().Data...)
	}
	content := files{"bases.json": must(json.Marshal(slices.Collect(slices.Chunk(slices.Collect(slices.Chunk(numbers, 3)), 7))))(t)}
	const keys = "per_class: 1, holds: subspace, axes: [sample, feature, frame], "
	d := open(t, content.write(t), keys+"path: bases.json")
	got := allOf(t, d, samples.Subspace).Views[0].Items
	if !mat.Equal(got[0], stored[0]) {
		t.Error("an orthonormal basis was changed")
	}
	if wantSpan(t, "a scaled basis", got[1], stored[1]); !mat.EqualApprox(linalg.Gram(got[1]), linalg.Identity(3), 1e-14) {
		t.Error("a scaled basis was not made orthonormal")
	}
	if packed := open(t, files{"b.zip": content.packed(t, ".zip")}.write(t), keys+"path: b.zip, files: bases.json"); packed.Hash() != d.Hash() {
		t.Error("a lone file has another hash in an archive")
	}
}

func TestUnwritableCacheIsNoted(t *testing.T) {
	dir := walks().under("walks").with(files{"file": nil}).write(t)
	d := must(datasets.Open(t.Context(), must(parse("{"+walkKeys+"}"))(t), datasets.Env{DataDir: dir, CacheDir: filepath.Join(dir, "file")}))(t)
	if len(allOf(t, d, samples.Subspace).Labels) != 12 || !strings.Contains(d.Notes()[0], "nothing is cached") {
		t.Errorf("notes: %q", d.Notes())
	}
}

func TestARunReadsFilesOnce(t *testing.T) {
	dir := files{"walks.zip": walks().packed(t, ".zip")}.write(t)
	ctx, spec := memo.With(t.Context(), 1<<30), must(parse("{"+walkKeys+"}"))(t)
	first := func(form samples.Form) *mat.Dense {
		d := must(datasets.Open(ctx, spec, datasets.Env{DataDir: dir}))(t)
		return must(d.Prepare(ctx, everything(d), form))(t).Train.Views[0].Items[0]
	}
	basis := first(samples.Subspace)
	check(t, os.Truncate(filepath.Join(dir, "walks.zip"), 0))
	if spec.Protocol.Type = "k-fold"; first(samples.Subspace) != basis {
		t.Error("another protocol has its own copy of the subspaces")
	}
	spec.Subspace.Order = 3
	wantSpan(t, "another order", first(samples.Subspace), noise("run/s1_t1.csv", 12, 6).T())
	first(samples.Covariance)
}

func TestWorkersDoNotChangeABit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var runs [][]*mat.Dense
	for _, workers := range []int{1, 8} {
		runtime.GOMAXPROCS(workers)
		d := open(t, "", "generate: {classes: 4, subjects: 4, views: 1}, pca: 12, clips: {count: 2}, subspace: {order: 3}")
		runs = append(runs, allOf(t, d, samples.Subspace).Views[0].Items)
	}
	if !slices.EqualFunc(runs[0], runs[1], func(a, b *mat.Dense) bool { return mat.Equal(a, b) }) {
		t.Error("the subspaces differ")
	}
}

func TestOpenStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := datasets.Open(ctx, must(parse("{"+walkKeys+"}"))(t), datasets.Env{DataDir: walks().under("walks").write(t)}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheVersionOfFFmpegCountsOnlyForVideo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it wraps ffmpeg in a shell script")
	}
	env := datasets.Env{DataDir: walks().under("walks").write(t), CacheDir: t.TempDir()}
	datasettest.WriteSized(t, env.DataDir, "dthc", smallest)
	hashes := func() (all []string) {
		for _, keys := range []string{"use: dthc, keep: {views: 1, where: {clip: clip1}}", walkKeys} {
			all = append(all, must(datasets.Open(t.Context(), must(parse("{"+keys+"}"))(t), env))(t).Hash())
		}
		return all
	}
	before, dir := hashes(), t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *-version*) echo ffmpeg version 99.0;; *) : >%q; exec %q \"$@\";; esac\n", filepath.Join(dir, "decoded"), must(exec.LookPath("ffmpeg"))(t))
	check(t, os.WriteFile(filepath.Join(dir, "ffmpeg"), []byte(script), 0o777))
	t.Setenv("PATH", dir)
	if after := hashes(); after[0] == before[0] || after[1] != before[1] {
		t.Errorf("the hashes went from %q to %q", before, after)
	}
	must(os.Stat(filepath.Join(dir, "decoded")))(t)
}
