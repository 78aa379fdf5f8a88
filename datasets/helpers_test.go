package datasets_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"
	"gonum.org/v1/gonum/mat"
	"gopkg.in/yaml.v3"

	"repro/datasets"
	"repro/datasets/catalogue"
	"repro/datasets/datasettest"
	"repro/internal/formats/array"
	"repro/internal/formats/matfile/mattest"
	"repro/internal/formats/npy"
	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/internal/strictyaml"
	"repro/samples"
)

// files is the content of a folder or an archive, by name.
type files map[string][]byte

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func (f files) without(names ...string) files {
	rest := maps.Clone(f)
	maps.DeleteFunc(rest, func(name string, _ []byte) bool { return slices.Contains(names, name) })
	return rest
}

func (f files) renamed(rename func(string) string) files {
	all := files{}
	for name, content := range f {
		all[rename(name)] = content
	}
	return all
}

func (f files) under(folder string) files {
	return f.renamed(func(name string) string { return folder + "/" + name })
}

// write puts the files in a new folder.
func (f files) write(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	check(tb, datasettest.Save(dir, f))
	return dir
}

// packed returns the files as an archive of the kind that the extension names.
func (f files) packed(tb testing.TB, extension string) []byte {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "archive"+extension)
	check(tb, datasettest.Save(path, f))
	return must(os.ReadFile(path))(tb)
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		check(tb, err)
		return value
	}
}

// wantError fails unless err's message has every part.
func wantError(tb testing.TB, err error, parts ...string) {
	tb.Helper()
	if err == nil {
		tb.Fatalf("got no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(filepath.ToSlash(err.Error()), part) {
			tb.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}

func parse(text string) (datasets.Spec, error) {
	node, err := strictyaml.Parse("test.yaml", []byte(text))
	if err != nil {
		return datasets.Spec{}, err
	}
	return decode(node)
}

// decode reads a dataset's keys, over a catalogue entry if they use one.
func decode(node *yaml.Node) (spec datasets.Spec, err error) {
	if use := strictyaml.Get(node, "use"); use != nil {
		if spec, err = catalogue.Lookup(use.Value); err != nil {
			return spec, err
		}
	}
	if strictyaml.Get(node, "protocol", "type") != nil {
		spec.Protocol = datasets.Spec{}.Protocol
	}
	err = strictyaml.Decode(node, &spec)
	return spec, err
}

func tryOpen(tb testing.TB, dir, keys string) (*datasets.Dataset, error) {
	tb.Helper()
	spec, err := parse("{" + keys + "}")
	if err != nil {
		return nil, err
	}
	d, err := datasets.Open(tb.Context(), spec, datasets.Env{DataDir: dir})
	if err != nil {
		return nil, err
	}
	return d, d.Check(spec.Forms()[0])
}

func open(tb testing.TB, dir, keys string) *datasets.Dataset {
	tb.Helper()
	return must(tryOpen(tb, dir, keys))(tb)
}

func everything(d *datasets.Dataset) datasets.Split {
	var all datasets.Split
	for i := range d.Len() {
		all.Train = append(all.Train, i)
	}
	return all
}

// allOf returns every sample in a form, in the order of their names.
func allOf(tb testing.TB, d *datasets.Dataset, form samples.Form) datasets.Set {
	tb.Helper()
	return inOrder(must(d.Prepare(tb.Context(), everything(d), form))(tb).Train)
}

// inOrder undoes the shuffle of a set's samples, though not that of a sample's sub-clips.
func inOrder(set datasets.Set) datasets.Set {
	places := make([]int, len(set.Indices))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(a, b int) int { return set.Indices[a] - set.Indices[b] })
	sorted := datasets.Set{Name: set.Name, Labels: at(set.Labels, places), Indices: at(set.Indices, places)}
	for _, view := range set.Views {
		view.Items = at(view.Items, places)
		for i, column := range view.Items {
			if set.Form == samples.Graph {
				view.Items[i] = mat.NewDense(len(places), 1, at(column.RawMatrix().Data, places))
			}
		}
		sorted.Views = append(sorted.Views, view)
	}
	return sorted
}

func at[T any](all []T, places []int) (some []T) {
	for _, i := range places {
		some = append(some, all[i])
	}
	return some
}

// noise returns random frames that depend on the name alone.
func noise(name string, frames, features int) *mat.Dense {
	rng := seed.Rand(xxhash.Sum64String(name))
	m := mat.NewDense(frames, features, nil)
	m.Apply(func(int, int, float64) float64 { return 3 + rng.NormFloat64() }, m)
	return m
}

func asNPY(m mat.Matrix) []byte {
	var buffer bytes.Buffer
	raw := mat.DenseCopyOf(m).RawMatrix()
	_ = npy.Write(&buffer, npy.Floats([]int{raw.Rows, raw.Cols}, raw.Data))
	return buffer.Bytes()
}

func asCSV(m *mat.Dense) []byte {
	var text []byte
	for i := range m.RawMatrix().Rows {
		text = fmt.Appendln(text, strings.ReplaceAll(strings.Trim(fmt.Sprint(m.RawRowView(i)), "[]"), " ", ","))
	}
	return text
}

// clips makes a CSV file of 12 frames × 6 features for each name that the braces expand to.
func clips(names ...string) files {
	all := files{}
	for _, name := range names {
		before, rest, expands := strings.Cut(name, "{")
		if !expands {
			all[name] = asCSV(noise(name, 12, 6))
			continue
		}
		choices, after, _ := strings.Cut(rest, "}")
		for choice := range strings.SplitSeq(choices, ",") {
			maps.Copy(all, clips(before+choice+after))
		}
	}
	return all
}

// walks is a small dataset, and walkKeys describe it.
func walks() files { return clips("{run,walk}/s{1,2,10}_t{1,2}.csv") }

const walkKeys = `path: walks, files: "{label}/s{subject}_t{take}.csv", subspace: {order: 2}`

func wantClose(tb testing.TB, what string, got, want mat.Matrix) {
	tb.Helper()
	if !mat.EqualApprox(got, want, 1e-9) {
		tb.Errorf("%s:\n got %.4v\nwant %.4v", what, mat.Formatted(got, mat.Prefix("     ")), mat.Formatted(want, mat.Prefix("     ")))
	}
}

// wantSpan compares a basis with the leading left singular vectors that gonum finds for features × frames.
func wantSpan(tb testing.TB, what string, basis *mat.Dense, columns mat.Matrix) {
	tb.Helper()
	var svd mat.SVD
	var u mat.Dense
	if !svd.Factorize(columns, mat.SVDThin) {
		tb.Fatal("no SVD")
	}
	svd.UTo(&u)
	rows, order := basis.Dims()
	leading := mat.DenseCopyOf(u.Slice(0, rows, 0, order))
	wantClose(tb, what+", its own products", linalg.Gram(basis), linalg.Identity(order))
	wantClose(tb, what+", projected", linalg.Mul(leading, linalg.Mul(leading.T(), basis)), basis)
}

func matrixValue(m mat.Matrix) array.Value {
	raw := mat.DenseCopyOf(m).RawMatrix()
	return array.NewNumeric([]int{raw.Rows, raw.Cols}, raw.Data)
}

func row(values ...float64) array.Value { return array.NewNumeric([]int{1, len(values)}, values) }

func cell(items ...array.Value) array.Value { return array.NewList([]int{1, len(items)}, items) }

// record makes a struct of alternating names and values.
func record(pairs ...any) array.Value {
	root := array.NewStruct(nil, nil)
	for pair := range slices.Chunk(pairs, 2) {
		root.Names, root.Items = append(root.Names, pair[0].(string)), append(root.Items, pair[1].(array.Value))
	}
	return root
}

func asMAT(pairs ...any) []byte { return mattest.Encode(record(pairs...), mattest.Options{}) }

// pick returns the names of some samples.
func pick(d *datasets.Dataset, samples []int) []string {
	all := d.Names()
	var names []string
	for _, i := range samples {
		names = append(names, all[i])
	}
	return names
}

// tally counts each label.
func tally(labels []int) []int {
	counts := make([]int, slices.Max(labels)+1)
	for _, label := range labels {
		counts[label]++
	}
	return counts
}
