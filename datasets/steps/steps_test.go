package steps_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"
	"pgregory.net/rapid"

	"repro/datasets/spec"
	"repro/datasets/steps"
	"repro/datasets/steps/steptest"
	"repro/internal/property"
	"repro/internal/seed"
	"repro/internal/strictyaml"
)

func chainOf(t *testing.T, list string) steps.Chain {
	t.Helper()
	var listed spec.Steps
	if err := strictyaml.Unmarshal([]byte("["+list+"]"), (*[]steps.Step)(&listed)); err != nil {
		t.Fatal(err)
	}
	chain, err := steps.NewChain(t.Context(), listed, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	return chain
}

// matrix is a list of rows in JSON, where null is NaN.
type matrix [][]*float64

func (rows matrix) dense() *mat.Dense {
	m := mat.NewDense(len(rows), len(rows[0]), nil)
	m.Apply(func(i, j int, _ float64) float64 { return *cmp.Or(rows[i][j], new(math.NaN())) }, m)
	return m
}

// testdata/reference.py makes the file.
func TestEachStepEqualsNumPyAndConforms(t *testing.T) {
	var reference struct {
		Clip, Holes matrix
		Training    []matrix
		Results     map[string]matrix
	}
	text, err := os.ReadFile("testdata/reference.json")
	if err = errors.Join(err, json.Unmarshal(text, &reference)); err != nil {
		t.Fatal(err)
	}
	tested := map[string]bool{}
	for step, want := range reference.Results {
		t.Run(step, func(t *testing.T) {
			chain, input := chainOf(t, step), reference.Clip
			if tested[spec.StepKinds.Name(chain.Steps[0])] = true; step == "fill_missing" {
				input = reference.Holes
			}
			var learned [][]float64
			for _, learner := range chain.Learners() {
				fit := learner.NewFit()
				err := errors.Join(fit.Add(reference.Training[0].dense()), fit.Add(reference.Training[1].dense()))
				numbers, failure := fit.Learned()
				if learned = append(learned, numbers); err != nil || failure != nil {
					t.Fatal(err, failure)
				}
			}
			if got, err := chain.Apply(input.dense(), learned); err != nil || !mat.EqualApprox(got, want.dense(), 1e-12) {
				t.Errorf("got %v, %v", got, err)
			}
			steptest.Run(t, chain.Steps[0])
		})
	}
	for _, kind := range steps.Types() {
		if strings.HasSuffix(reflect.TypeOf(kind.New()).Elem().PkgPath(), "/steps") && !tested[kind.Name] {
			t.Errorf("%s has no reference", kind.Name)
		}
	}
}

func TestSkeletonStepsUndoPlaceSizeAndHeading(t *testing.T) {
	chain := chainOf(t, "root, scale: {bone: [1, 3]}, rotate: {across: [1, 2], up: [3, 4]}")
	property.Check(t, func(t *rapid.T) {
		rng := seed.Rand(rapid.Uint64().Draw(t, "seed"))
		point := func() r3.Vec { return r3.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()} }
		turn, size := r3.NewRotation(7*rng.Float64(), point()), 0.1+9*rng.Float64()
		var original, moved []float64
		for range 5 {
			place := point()
			for range 4 {
				p := point()
				q := r3.Add(place, r3.Scale(size, turn.Rotate(p)))
				original, moved = append(original, p.X, p.Y, p.Z), append(moved, q.X, q.Y, q.Z)
			}
		}
		a, errA := chain.Apply(mat.NewDense(5, 12, original), nil)
		b, errB := chain.Apply(mat.NewDense(5, 12, moved), nil)
		if errA != nil || errB != nil || !mat.EqualApprox(a, b, 1e-8) {
			t.Fatal("the poses differ", errA, errB)
		}
	})
}

func TestStepsSayWhatIsWrong(t *testing.T) {
	for list, want := range map[string]string{
		"root: {size: 4}":                      "steps.root: 6 features are not joints of 4 columns",
		"root, root: {joint: 3}":               "steps.root#2: there is no joint 3",
		"velocity":                             "min_frames: 2",
		"scale: {bone: [1, 2]}":                "never apart",
		"rotate: {across: [1, 2], up: [2, 1]}": "parallel",
		"fill_missing":                         "feature 1 is missing from every frame",
	} {
		if _, err := chainOf(t, list).Apply(mat.NewDense(1, 6, nil), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", list, err, want)
		}
	}
	for list, want := range map[string]string{"[resample]": "at least 2", "[scale: {bone: [1]}]": "two different joints", "[velocty]": "velocity"} {
		if err := strictyaml.Unmarshal([]byte(list), new([]steps.Step)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", list, err, want)
		}
	}
}

// A key that followed the executable would make 'repro check' see other data after every rebuild.
func TestTheKeyOfAStepOfOnesOwnIsTheSameInEveryBuild(t *testing.T) {
	if key := chainOf(t, "clamp").Key; !strings.HasPrefix(key, "3270aaa35bb37b3a") {
		t.Errorf("the key is %s", key)
	}
}
