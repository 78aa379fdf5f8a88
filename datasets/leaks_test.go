package datasets_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/datasets"
	"repro/samples"
)

// sides returns the names of a split's training and test samples.
func sides(d *datasets.Dataset, split datasets.Split) (train, test []string) {
	return pick(d, split.Train), pick(d, split.Tests[0].Samples)
}

func wantNote(t *testing.T, d *datasets.Dataset, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(d.Notes(), "\n"), part) {
		t.Errorf("no note has %q: %q", part, d.Notes())
	}
}

func TestNoCopyOfATestSampleTrains(t *testing.T) {
	data := clips("{run,walk}/s{1,2,3,4}_t1.csv")
	data["run/s4_t2.csv"] = data["run/s1_t1.csv"]
	data["walk/s4_t2.npy"] = asNPY(noise("walk/s1_t1.csv", 12, 6)) // The same numbers in other bytes.
	data["run/s4_t3.csv"] = data["walk/s2_t1.csv"]                 // The same file in another class.
	dir := data.write(t)
	for _, protocol := range []string{"repeats: 20", "type: k-fold, folds: 2, repeats: 5", "type: leave-one-out", "type: leave-one-out, by: subject", "type: fixed, test: {subject: 4}"} {
		d := open(t, dir, `path: ., files: "{label}/s{subject}_t{take}.*", subspace: {order: 2}, protocol: {`+protocol+"}")
		wantNote(t, d, "3 samples duplicated another exactly")
		for _, split := range must(d.Splits(1))(t) {
			p := must(d.Prepare(t.Context(), split, samples.Vector))(t)
			for _, tested := range p.Tests[0].Views[0].Items {
				if slices.ContainsFunc(p.Train.Views[0].Items, func(m *mat.Dense) bool { return mat.Equal(m, tested) }) {
					t.Fatalf("%s: a test sample trains", protocol)
				}
			}
			if train, test := sides(d, split); d.Drawn() && slices.Contains(train, "run/s1_t1.csv") == slices.Contains(test, "run/s4_t2.csv") {
				t.Errorf("%s: copies were not dealt together: %q and %q", protocol, train, test)
			}
		}
	}
}

func TestSubClipsFollowTheirSequenceWithoutGroup(t *testing.T) {
	dir := clips("{run,walk}/{a,b,c,d}{,_p1,_p2}.csv").write(t)
	keys := func(files, protocol string) string {
		return fmt.Sprintf("path: ., files: [%s], subspace: {order: 2}, protocol: {train_only: part, %s}", files, protocol)
	}
	for _, protocol := range []string{"repeats: 5", "type: k-fold, folds: 2", "type: leave-one-out"} {
		d := open(t, dir, keys(`"{label}/{take}_p{part}.csv", "{label}/{take}.csv"`, protocol))
		for _, split := range must(d.Splits(1))(t) {
			train, test := sides(d, split)
			if len(train) != 24-3*len(test) || slices.ContainsFunc(test, func(name string) bool { return slices.Contains(train, strings.Replace(name, ".", "_p1.", 1)) }) {
				t.Errorf("%s: %q train, and %q test", protocol, train, test)
			}
		}
	}
	for _, unclear := range []string{`"{label}/*_p{part}.csv", "{label}/*.csv"`, `"{label}/{take}_p{part}.csv", "{label}/{name}.csv"`, `"{label}/{take}p{part}.csv", "{label}/{take}.csv"`} {
		_, err := tryOpen(t, dir, keys(unclear, "type: k-fold"))
		wantError(t, err, "train_only", "group: [label, take]")
	}
}

// withColumn puts a column of one value for each class before the others.
func withColumn(data files, header string) files {
	all := files{}
	for name, content := range data {
		value := map[bool]string{true: "1,", false: "2,"}[strings.HasPrefix(name, "run")]
		all[name] = []byte(header + value + strings.ReplaceAll(strings.TrimSpace(string(content)), "\n", "\n"+value))
	}
	return all
}

func sameMatrices(t *testing.T, got, want *datasets.Dataset) {
	t.Helper()
	a, b := allOf(t, got, samples.Frames), allOf(t, want, samples.Frames)
	if !slices.Equal(a.Labels, b.Labels) || !slices.EqualFunc(a.Views[0].Items, b.Views[0].Items, func(a, b *mat.Dense) bool { return mat.Equal(a, b) }) {
		t.Errorf("the samples differ: %v of %v, and %v of %v", a.Labels, got.Shape(samples.Frames), b.Labels, want.Shape(samples.Frames))
	}
}

func TestALabelIsNeverAFeature(t *testing.T) {
	clean := open(t, walks().under("walks").write(t), walkKeys)
	named, bare := withColumn(walks(), "Label,a,b,c,d,e,f\n").under("walks").write(t), withColumn(walks(), "").under("walks").write(t)
	d := open(t, named, walkKeys)
	sameMatrices(t, d, clean)
	wantNote(t, d, "the column label was taken for a label")
	sameMatrices(t, open(t, named, walkKeys+", views: {all: 2-7}"), clean)
	sameMatrices(t, open(t, bare, walkKeys+", columns: 2-"), clean)
	sameMatrices(t, open(t, named, `path: walks, files: "*/*.csv", labels: label, subspace: {order: 2}`), clean)
	for _, c := range [][3]string{{named, ", columns: 1-4", "column 1 is named label"}, {named, ", views: {all: 1-7}", "column 1 is named label"}, {bare, "", "feature 1 of"}, {bare, ", columns: 1-4", "feature 1 of"}} {
		_, err := tryOpen(t, c[0], walkKeys+c[1])
		wantError(t, err, c[2], "columns")
	}
	for _, chosen := range []string{"columns: [1, 2, 3]", "views: {a: 1-3}"} {
		_, err := tryOpen(t, bare, `path: walks, files: "*/*.csv", labels: column 1, subspace: {order: 2}, `+chosen)
		wantError(t, err, "column 1 holds the labels")
	}
	open(t, bare, walkKeys+", columns: '1,2-7'")
	if d := open(t, named, walkKeys+", columns: [label, a, b]"); d.Shape(samples.Vector)[0].Rows != 3 {
		t.Error("a column that was asked for by name was left out")
	}
}

func TestBookkeepingIsNoFeature(t *testing.T) {
	clean := open(t, walks().under("walks").write(t), walkKeys)
	for _, name := range []string{"Id", "frame", "Time (s)", "timestamp_ms", "subject_id"} {
		dir := eachWalk(func(_ string, frames *mat.Dense) []byte {
			return append([]byte(name+",a,b,c,d,e,f\n"), asCSV(beside(counter(12, 100, 2), frames))...)
		}).write(t)
		d := open(t, dir, walkKeys)
		sameMatrices(t, d, clean)
		wantNote(t, d, "was taken for bookkeeping")
		all := open(t, dir, walkKeys+", columns: 1-7")
		if all.Shape(samples.Vector)[0].Rows != 7 {
			t.Errorf("%s was asked for, and left out", name)
		}
		// A model of the first release has trained on every column, and its recipe names none.
		released := savedRecipe(t, all)
		released.Columns, released.Headers = nil, nil
		for _, recipe := range []*datasets.Recipe{savedRecipe(t, d), released} {
			if _, _, err := recipe.Read(t.Context(), dir, "", samples.Subspace); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestOrderSaysNothingOfTheLabels(t *testing.T) {
	p := evenly(4, 50)
	for _, protocol := range []string{"type: random-split", "type: clustering", "type: verification"} {
		d := p.open(t, protocol)
		prepared := must(d.Prepare(t.Context(), must(d.Splits(1))(t)[0], samples.Vector))(t)
		for _, set := range append(prepared.Tests, prepared.Train) {
			if runs := len(slices.Compact(slices.Clone(set.Labels))); runs < len(set.Labels)*2/5 {
				t.Errorf("%s: %d labels come in only %d runs", protocol, len(set.Labels), runs)
			}
			for item, i := range set.Indices {
				if !slices.Equal(set.Views[0].Items[item].RawMatrix().Data, noise("", len(p.label), 2).RawRowView(i)) {
					t.Fatalf("%s: item %d is not sample %d", protocol, item, i)
				}
			}
		}
	}
}

func TestAGraphIsShuffledOnBothAxes(t *testing.T) {
	graph := noise("", 12, 12)
	d := open(t, files{"g.mat": asMAT("A", matrixValue(graph))}.write(t), "path: g.mat, holds: graph, axes: [sample, sample], per_class: 6, protocol: {type: clustering}")
	set := must(d.Prepare(t.Context(), must(d.Splits(1))(t)[0], samples.Graph))(t).Tests[0]
	if slices.IsSorted(set.Labels) {
		t.Error("the samples are sorted by class")
	}
	for a, i := range set.Indices {
		if !slices.Equal(set.Views[0].Items[a].RawMatrix().Data, at(graph.RawRowView(i), set.Indices)) {
			t.Fatalf("the edges of sample %d are in another order than the samples", i)
		}
	}
}

func TestValidationHoldsOutAsTheTestDoes(t *testing.T) {
	p := evenly(3, 10)
	for protocol, bySubject := range map[string]bool{
		"type: fixed, test: {subject: [0, 1]}": true, "type: listed, tests: [{subject: 0}, {subject: 5}]": true, "type: k-fold, by: subject": true,
		"type: fixed, test: {group: [0, 10, 20]}, by: subject": true, "type: fixed, test: {group: [0, 10, 20]}": false, "repeats: 1": false,
	} {
		d := p.open(t, protocol)
		inner := must(d.Validation(must(d.Splits(1))(t)[0], 0.25, 1))(t)
		if shares(p.subject, inner) == bySubject || shares(p.group, inner) {
			t.Errorf("%s: %v train, and %v validate", protocol, inner.Train, inner.Tests)
		}
	}
}

func TestANamedValidationSetNeitherTrainsNorTests(t *testing.T) {
	p := evenly(3, 10)
	for _, protocol := range []string{"type: fixed, test: {subject: 0}", "type: k-fold", "train_per_class: 2"} {
		d := p.open(t, protocol+", validation: {subject: [8, 9]}")
		for _, split := range must(d.Splits(1))(t) {
			inner := must(d.Validation(split, 0.2, 1))(t)
			used := distinct(p.subject, slices.Concat(split.Train, split.Tests[0].Samples))
			if len(used) != 8 || used[7] != 7 || !slices.Equal(inner.Train, split.Train) || !slices.Equal(distinct(p.subject, inner.Tests[0].Samples), []float64{8, 9}) {
				t.Errorf("%s: the subjects %v are used, and %v validate", protocol, used, inner.Tests)
			}
		}
	}
	_, err := p.open(t, "type: fixed, test: {subject: [0, 8]}, validation: {subject: 8}").Splits(1)
	wantError(t, err, "both test and validation")
}

func TestAStepThatLearnsSeesNoTestSample(t *testing.T) {
	prepare := func(data files) *datasets.Prepared {
		d := open(t, data.under("walks").write(t), walkKeys+", steps: [velocity, standardize], clips: {count: 1, length: 1}"+secondTakesTest)
		return must(d.Prepare(t.Context(), must(d.Splits(1))(t)[0], samples.Frames))(t)
	}
	far := noise("far", 12, 6)
	far.Scale(1000, far)
	before, after := prepare(walks()), prepare(walks().with(files{"walk/s10_t2.csv": asCSV(far)}))
	training := &mat.Dense{}
	for i, frames := range before.Train.Views[0].Items {
		if training = stacked(training, frames); !mat.Equal(frames, after.Train.Views[0].Items[i]) {
			t.Fatal("a test sample changed a training sample")
		}
	}
	mean, covariance := moments(training)
	if math.Abs(mat.Trace(covariance)-6) > 1e-12 || mat.Norm(mean, 2) > 1e-12 {
		t.Errorf("the training frames have the mean %v and the total variance %g", mean.RawMatrix().Data, mat.Trace(covariance))
	}
	if !mat.Equal(inOrder(before.Tests[0]).Views[0].Items[0], inOrder(after.Tests[0]).Views[0].Items[0]) {
		t.Error("one test sample changed another")
	}
}
