package datasets_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/datasets"
	"repro/samples"
)

// eachWalk rewrites the files of walks, given their frames.
func eachWalk(write func(name string, frames *mat.Dense) []byte) files {
	all := files{}
	for name := range walks() {
		all["walks/"+name] = write(name, noise(name, 12, 6))
	}
	return all
}

func beside(left, right mat.Matrix) *mat.Dense {
	var both mat.Dense
	both.Augment(left, right)
	return &both
}

// counter is a column that counts in steps.
func counter(rows int, first, step float64) *mat.Dense {
	m := mat.NewDense(rows, 1, nil)
	m.Apply(func(i, _ int, _ float64) float64 { return first + step*float64(i) }, m)
	return m
}

func TestTablesAsPeopleSaveThemGiveTheCleanFrames(t *testing.T) {
	clean := open(t, walks().under("walks").write(t), walkKeys)
	numbered := func(_ string, frames *mat.Dense) []byte { return asCSV(beside(counter(12, 0, 1), frames)) }
	reordered := func(name string, frames *mat.Dense) []byte {
		if strings.Contains(name, "s1_") {
			return append([]byte("E,f,a,b,c,d\n"), asCSV(beside(frames.Slice(0, 12, 4, 6), frames.Slice(0, 12, 0, 4)))...)
		}
		return append([]byte("a,b,c,d,e,f\n"), asCSV(frames)...)
	}
	for _, c := range []struct {
		keys, note string
		write      func(string, *mat.Dense) []byte
	}{
		{"columns: 2-7", "", numbered},
		{"views: {joints: 2-7}", "", numbered},
		{"frame_numbers: 1", "", numbered},
		{"holds: frames", "4 files listed the columns in another order", reordered},
		{"columns: [a, b, c, d, e, f]", "", reordered},
		{"columns: '1-2,3', rows_per_frame: 2", "", func(_ string, frames *mat.Dense) []byte {
			return asCSV(beside(mat.NewDense(24, 3, frames.RawMatrix().Data), counter(24, 1, 0)))
		}},
		{"holds: frames", "60 frames of zeros or NaN, at the ends of 12 samples", func(_ string, frames *mat.Dense) []byte {
			return asCSV(stacked(stacked(mat.NewDense(2, 6, nil), frames), mat.NewDense(3, 6, nil)))
		}},
	} {
		t.Run(c.keys, func(t *testing.T) {
			d := open(t, eachWalk(c.write).write(t), walkKeys+", "+c.keys)
			sameMatrices(t, d, clean)
			wantNote(t, d, c.note)
		})
	}

	odd := walks().renamed(func(name string) string { return "walks/" + strings.Replace(name, ".csv", ".joints", 1) }).write(t)
	oddKeys := strings.Replace(walkKeys, ".csv", ".joints", 1)
	sameMatrices(t, open(t, odd, oddKeys+", format: text"), clean)
	_, err := tryOpen(t, odd, oddKeys)
	wantError(t, err, "format: text")
}

func TestFaultsInColumns(t *testing.T) {
	dir := eachWalk(func(name string, frames *mat.Dense) []byte {
		return append([]byte(map[bool]string{false: "a,b,c,d,e,f\n", true: "b,c,d,e,f,g\n"}[name == "walk/s2_t1.csv"]), asCSV(frames)...)
	}).write(t)
	for keys, want := range map[string]string{
		"holds: frames": "has b as column 1", "columns: [a, b]": `column "a"`, "columns: 2-9": "no column 9", "columns: 0-3": "counted from 1",
		"rows_per_frame: 5": "5 does not divide its 12 rows", "cut: {separator: dashes}": "neither blank nor a number", "fields: {age: b}": "changes from",
	} {
		_, err := tryOpen(t, dir, walkKeys+", "+keys)
		wantError(t, err, want)
	}
}

func TestOneFileIsCutIntoSamples(t *testing.T) {
	clean := open(t, walks().under("walks").write(t), walkKeys)
	var blank, marked, columns []byte
	for i, name := range clean.Names() {
		frames := noise(name, 12, 6)
		blank = append(append(blank, asCSV(frames)...), '\n')
		marked = append(append(marked, asCSV(frames)...), "1.0,1.0,1.0,1.0,1.0,1.0\n\n"...)
		columns = append(columns, asCSV(beside(beside(counter(12, float64(i), 0), counter(12, float64(i/6), 0)), frames))...)
	}
	dir := files{"blank.txt": blank, "marked.train": marked, "size.train": []byte("6 6\n"), "columns.csv": columns}.write(t)
	for _, keys := range []string{
		"path: blank.txt, cut: {separator: blank}, per_class: 6",
		`path: ., files: "marked.{split}", format: text, cut: {separator: 1}, class_sizes: "size.{split}"`,
		"path: columns.csv, cut: {column: 1}, labels: column 2",
	} {
		d := open(t, dir, keys+", subspace: {order: 2}")
		if sameMatrices(t, d, clean); slices.Max(d.Groups()) != 11 {
			t.Errorf("%s: the samples are of the recordings %v", keys, d.Groups())
		}
	}
}

func TestAnExtensionMayBeAField(t *testing.T) {
	d := open(t, clips("{run,walk}.{train,test}").write(t), `path: ., files: "{label}.{split}", format: text, subspace: {order: 2}`)
	if d.Len() != 4 {
		t.Errorf("got %q", d.Names())
	}
}

func TestListedRangesFollowTheFrameNumbers(t *testing.T) {
	frames := noise("", 12, 6)
	dir := files{"a.txt": asCSV(beside(counter(12, 100, 2), frames)), "list.csv": []byte("file,label,first,last\na.txt,sit,101,108\na.txt,wave,112,400\n")}.write(t)
	got := allOf(t, open(t, dir, "manifest: list.csv, frame_numbers: 1, subspace: {order: 2}"), samples.Frames).Views[0].Items
	wantClose(t, "the first range", got[0], frames.Slice(1, 5, 0, 6))
	wantClose(t, "the second range", got[1], frames.Slice(6, 12, 0, 6))
}

func TestRangesThatCountFromZeroAreRefused(t *testing.T) {
	dir := files{"d/s1.csv": asCSV(noise("", 12, 6)), "d/list.txt": []byte("s1\nsit: 0 5\nwave: 6 11\n")}.write(t)
	_, err := tryOpen(t, dir, `path: d, files: "s{subject}.csv", ranges: list.txt, subspace: {order: 2}`)
	wantError(t, err, "s1 has a range that starts at 0", "frame_numbers")
}

func TestBlankViewsAreMissing(t *testing.T) {
	write := func(fill float64, sparse bool) string {
		second := noise("2", 8, 5)
		second.Apply(func(i, j int, x float64) float64 {
			if i%3 == 0 {
				return fill
			}
			return map[bool]float64{false: x}[sparse && j != i%5]
		}, second)
		return files{"a.mat": asMAT("X", cell(matrixValue(noise("1", 8, 4)), matrixValue(second)))}.write(t)
	}
	const keys = "path: a.mat, axes: [view, sample, feature], per_class: 4"
	for _, fill := range []float64{0, math.NaN()} {
		_, err := tryOpen(t, write(fill, false), keys)
		wantError(t, err, "a.mat#1 (view 2) is all", "(3 of 8)", "all_views")
		if d := open(t, write(fill, false), keys+", keep: {all_views: true}"); d.Len() != 5 {
			t.Errorf("%g: %d samples are left", fill, d.Len())
		}
	}
	wantNote(t, open(t, write(0, true), keys), "3 samples had only zeros in some view, which were taken as data")

	_, err := tryOpen(t, walks().with(files{"run/s1_t1.csv": asCSV(mat.NewDense(12, 6, nil))}).under("walks").write(t), walkKeys)
	wantError(t, err, "run/s1_t1.csv is all zeros")
}

func TestOnlyTheFormThatIsAskedForIsChecked(t *testing.T) {
	keys := must(parse(`{path: ., files: "{label}/*.csv"}`))(t)
	d := must(datasets.Open(t.Context(), keys, datasets.Env{DataDir: walks().write(t)}))(t)
	check(t, d.Check(samples.Vector))
	allOf(t, d, samples.Covariance)
	_, err := d.Prepare(t.Context(), everything(d), samples.Subspace)
	wantError(t, err, "subspace.order is 10")
}
