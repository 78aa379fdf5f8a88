package datasets_test

import (
	"path/filepath"
	"testing"

	"repro/datasets"
	"repro/datasets/catalogue"
	"repro/datasets/datasettest"
	"repro/internal/memo"
	"repro/internal/testenv"
	"repro/samples"
)

// toSubspaces does what a run does before its first trial.
func toSubspaces(b *testing.B, spec datasets.Spec, env datasets.Env) {
	b.Helper()
	ctx := memo.With(b.Context(), 1<<30)
	d := must(datasets.Open(ctx, spec, env))(b)
	must(d.Prepare(ctx, must(d.Splits(1))(b)[0], samples.Subspace))(b)
}

func BenchmarkFilesToSubspaces(b *testing.B) {
	for _, c := range []struct{ file, keys string }{
		{"hdm05-subset.zip", hdm05Keys}, {"dsa-subset.zip", dsaKeys}, {"eth80-32px.zip", eth80Keys}, {"nucla-skeletons.zip", "use: nucla-skeletons"},
	} {
		b.Run(c.file, func(b *testing.B) {
			spec := must(parse("{" + c.keys + ", path: " + c.file + "}"))(b)
			env := datasets.Env{DataDir: filepath.Dir(testenv.Data(b, c.file))}
			for b.Loop() {
				toSubspaces(b, spec, env)
			}
		})
	}
}

// BenchmarkHDM05Sized reads a generated archive of 19,491 covariances.
func BenchmarkHDM05Sized(b *testing.B) {
	spec, dir := must(catalogue.Lookup("hdm05"))(b), b.TempDir()
	check(b, datasettest.WriteHDM05Sized(filepath.Join(dir, spec.Path)))
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			toSubspaces(b, spec, datasets.Env{DataDir: dir, CacheDir: b.TempDir()})
		}
	})
	b.Run("cached", func(b *testing.B) {
		env := datasets.Env{DataDir: dir, CacheDir: b.TempDir()}
		toSubspaces(b, spec, env)
		for b.Loop() {
			toSubspaces(b, spec, env)
		}
	})
}
