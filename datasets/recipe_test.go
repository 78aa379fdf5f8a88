package datasets_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/datasets"
	"repro/datasets/steps"
	"repro/samples"
)

// savedRecipe returns a dataset's recipe after a trip through JSON.
func savedRecipe(t *testing.T, d *datasets.Dataset) *datasets.Recipe {
	var recipe datasets.Recipe
	check(t, json.Unmarshal(must(json.Marshal(must(d.Recipe(t.Context(), everything(d)))(t)))(t), &recipe))
	return &recipe
}

func TestRecipePreparesNewSamplesAlike(t *testing.T) {
	data := walks()
	d := open(t, data.under("walks").write(t), walkKeys+", pca: 4, embed_mean: true")
	recipe := savedRecipe(t, d)
	fresh := files{"new/b.csv": data["run/s1_t2.csv"], "new/a/deep.csv": data["run/s1_t1.csv"], "new/README.md": nil}
	dir := fresh.with(files{"new.zip": fresh.packed(t, ".zip"), "one.txt": data["run/s1_t1.csv"], "narrow.csv": asCSV(noise("", 9, 5))}).write(t)
	for _, form := range []samples.Form{samples.Subspace, samples.Covariance} {
		known := allOf(t, d, form).Views[0].Items
		for path, want := range map[string][]string{"new": {"a/deep.csv", "b.csv"}, "new.zip": {"new/a/deep.csv", "new/b.csv"}, "one.txt": {"one.txt"}} {
			names, set, err := recipe.Read(t.Context(), filepath.Join(dir, path), "", form)
			check(t, err)
			if !slices.Equal(names, want) || !slices.EqualFunc(set.Views[0].Items, known[:len(want)], func(a, b *mat.Dense) bool { return mat.Equal(a, b) }) {
				t.Errorf("%s: got %q, or other matrices", path, names)
			}
		}
	}
	for want, args := range map[string][2]string{"5 features, but the model was trained on 6": {"narrow.csv"}, "nothing at": {"absent"}, "fits *.npy": {"new", "*.npy"}} {
		_, _, err := recipe.Read(t.Context(), filepath.Join(dir, args[0]), args[1], samples.Subspace)
		wantError(t, err, want)
	}
	recipe.Outputs[0].PCA.Mean = nil
	_, _, err := recipe.Read(t.Context(), dir, "", samples.Subspace)
	wantError(t, err, "damaged")
}

func TestRecipeGathersViewsAndFrames(t *testing.T) {
	data := files{}
	for name := range clips("{a,b}/take/{left,right}/{1,2,3}.npy") {
		data[name] = asNPY(noise(name, 1, 6))
	}
	dir := data.write(t)
	d := open(t, dir, `path: ., files: "{label}/*/{view}/{frame}.npy", subspace: {order: 2}`)
	recipe, known := savedRecipe(t, d), allOf(t, d, samples.Subspace)
	for _, c := range []struct{ path, files string }{{"b", ""}, {"b/take", ""}, {"b", "{view}/{frame}.*"}} {
		_, set, err := recipe.Read(t.Context(), filepath.Join(dir, c.path), c.files, samples.Subspace)
		check(t, err)
		if len(set.Views) != 2 || !mat.Equal(set.Views[1].Items[0], known.Views[1].Items[1]) {
			t.Errorf("%+v: other matrices", c)
		}
	}
	_, _, err := recipe.Read(t.Context(), filepath.Join(dir, "b/take/left"), "{frame}.npy", samples.Subspace)
	wantError(t, err, "none of the views left, right")
}

func TestRecipeReadsAFileOfManySamplesWithoutLabels(t *testing.T) {
	x := matrixValue(noise("", 4, 3))
	dir := files{"train.mat": asMAT("X", x, "y", row(1, 1, 2, 2)), "new.mat": asMAT("Z", x)}.write(t)
	recipe := savedRecipe(t, open(t, dir, "path: train.mat, axes: [sample, feature], labels: y"))
	for _, file := range []string{"train.mat", "new.mat"} {
		names, set, err := recipe.Read(t.Context(), filepath.Join(dir, file), "", samples.Vector)
		check(t, err)
		if len(names) != 4 || names[3] != file+"#4" || !slices.Equal(set.Views[0].Items[3].RawMatrix().Data, x.Data[9:]) {
			t.Errorf("got %q", names)
		}
	}
}

func TestRecipeRepeatsColumnsAndSteps(t *testing.T) {
	headed := func(_ string, frames *mat.Dense) []byte { return append([]byte("a,b,c,d,e,f\n"), asCSV(frames)...) }
	d := open(t, eachWalk(headed).write(t), walkKeys+", rows_per_frame: 2, steps: [root, standardize, velocity: {positions: true}, standardize], pca: 5")
	frames := noise("run/s1_t1.csv", 12, 6)
	reordered := append([]byte("f,a,b,c,d,e\n"), asCSV(beside(frames.Slice(0, 12, 5, 6), frames.Slice(0, 12, 0, 5)))...)
	recipe, path := savedRecipe(t, d), filepath.Join(files{"new.csv": reordered}.write(t), "new.csv")
	_, set, err := recipe.Read(t.Context(), path, "", samples.Subspace)
	if check(t, err); !mat.Equal(set.Views[0].Items[0], allOf(t, d, samples.Subspace).Views[0].Items[0]) {
		t.Error("the new file was prepared in another way")
	}
	recipe.Outputs[0].Learned = recipe.Outputs[0].Learned[:1]
	_, _, err = recipe.Read(t.Context(), path, "", samples.Subspace)
	wantError(t, err, "damaged")
}

// offset is a step that adds the length of a file to each feature.
type offset struct {
	File string `yaml:"file"`
	size float64
}

func (o *offset) Resolve(_ context.Context, find func(string) (string, error)) (string, error) {
	path, err := find(o.File)
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(path)
	o.size = float64(len(content))
	return "", err
}

func (o *offset) Apply(frames *mat.Dense) (*mat.Dense, error) {
	var moved mat.Dense
	moved.Apply(func(_, _ int, x float64) float64 { return x + o.size }, frames)
	return &moved, nil
}

func init() { steps.Register(steps.Type{Name: "offset", New: func() steps.Step { return &offset{} }}) }

func TestAFileThatAStepNamesIsPartOfEveryKey(t *testing.T) {
	dir := walks().under("walks").with(files{"by": []byte("1")}).write(t)
	keys, env := must(parse("{"+walkKeys+", steps: [offset: {file: by}]}"))(t), datasets.Env{DataDir: dir, CacheDir: t.TempDir()}
	before := must(datasets.Open(t.Context(), keys, env))(t)
	recipe := savedRecipe(t, before)
	check(t, os.WriteFile(filepath.Join(dir, "by"), []byte("22"), 0o666))
	after := must(datasets.Open(t.Context(), keys, env))(t)
	if before.Hash() == after.Hash() || mat.Equal(allOf(t, before, samples.Subspace).Views[0].Items[0], allOf(t, after, samples.Subspace).Views[0].Items[0]) {
		t.Error("the change went unnoticed")
	}
	_, _, err := recipe.Read(t.Context(), filepath.Join(dir, "walks"), "", samples.Subspace)
	wantError(t, err, "not the file that the model was trained with")
}
