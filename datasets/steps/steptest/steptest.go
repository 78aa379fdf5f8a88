// Package steptest checks that a step keeps the contract of package steps.
// Every step on frames that ships passes it, and so should one of your own:
//
//	func TestConformance(t *testing.T) { steptest.Run(t, &MyStep{}) }
package steptest

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/spec"
	"repro/datasets/steps"
	"repro/internal/linalg"
	"repro/internal/seed"
	"repro/internal/strictyaml"
)

// Features is the size of the frames that [Run] makes: four joints of three columns.
const Features = 12

// Run checks a step whose type is registered, and whose options suit frames of [Features] numbers.
func Run(t *testing.T, step steps.Step) {
	options := strictyaml.Plain([]steps.Step{step})
	chain, err := steps.NewChain(t.Context(), spec.Steps{step}, ".", func(name string) (steps.File, error) { return steps.File{Path: name}, nil })
	if err != nil {
		t.Fatalf("the step cannot be written down and read back: %v", err)
	}
	learned := learn(t, chain)
	apply := func(frames *mat.Dense) (*mat.Dense, error) { return chain.Apply(frames, learned) }
	want, err := apply(clip(1, 20, Features))
	if err != nil {
		t.Fatal(err)
	}
	if !linalg.Finite(want) {
		t.Fatal("finite frames gave NaN or an infinity")
	}

	t.Run("leaves its input alone", func(t *testing.T) {
		frames := clip(1, 20, Features)
		if _, _ = apply(frames); !mat.Equal(frames, clip(1, 20, Features)) {
			t.Error("the frames were changed, but other trials share them")
		}
	})
	t.Run("remembers nothing", func(t *testing.T) {
		var group sync.WaitGroup
		for i := range 4 {
			group.Go(func() {
				_, _ = apply(clip(2+i, 9, Features))
				if got, err := apply(clip(1, 20, Features)); err != nil || !mat.Equal(got, want) {
					t.Errorf("after other samples, the same frames gave another result (%v)", err)
				}
			})
		}
		if group.Wait(); !reflect.DeepEqual(learn(t, chain), learned) {
			t.Error("the same training samples taught it something else")
		}
	})
	t.Run("keeps to one size", func(t *testing.T) {
		got, err := apply(clip(2, 33, Features))
		if err != nil {
			t.Fatal(err)
		}
		rows, cols := got.Dims()
		if cols != want.RawMatrix().Cols {
			t.Errorf("a longer sample got %d features, not %d", cols, want.RawMatrix().Cols)
		}
		if learned != nil && (rows != 33 || cols != Features) {
			t.Errorf("a step that learns must keep the size, but made %d×%d of 33×%d", rows, cols, Features)
		}
	})
	t.Run("does not panic", func(t *testing.T) { checkAwkward(t, chain, learned) })
	if !reflect.DeepEqual(strictyaml.Plain(chain.Steps), options) {
		t.Error("the step changed its options")
	}
}

// checkAwkward gives the step what users' files may hold. It may refuse any of it.
func checkAwkward(t *testing.T, chain steps.Chain, learned [][]float64) {
	missing := clip(1, 5, Features)
	missing.SetRow(0, slices.Repeat([]float64{math.NaN()}, Features))
	for what, frames := range map[string]*mat.Dense{
		"one frame": clip(1, 1, Features), "one feature": clip(1, 5, 1), "one feature more": clip(1, 5, Features+1),
		"zeros": mat.NewDense(5, Features, nil), "a frame of NaN": missing,
	} {
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("%s: it panicked, where it should return an error: %v", what, cause)
				}
			}()
			_, _ = chain.Apply(frames, learned)
			_, _ = chain.Apply(frames, [][]float64{{1}}) // as from a damaged saved model
		}()
	}
}

// learn fits the step if it is a learner, and otherwise returns nil.
func learn(t *testing.T, chain steps.Chain) (all [][]float64) {
	for _, learner := range chain.Learners() {
		fit := learner.NewFit()
		for i := range 5 {
			frames := clip(10+i, 8+i, Features)
			if err := fit.Add(frames); err != nil || !mat.Equal(frames, clip(10+i, 8+i, Features)) {
				t.Fatalf("learning failed, or changed the frames: %v", err)
			}
		}
		learned, err := fit.Learned()
		if _, unsaved := json.Marshal(learned); err != nil || unsaved != nil || len(learned) == 0 {
			t.Fatalf("it must learn some numbers, all finite, but learned %v: %v", learned, err)
		}
		all = append(all, learned)
	}
	return all
}

func clip(number, frames, features int) *mat.Dense {
	rng, m := seed.Rand(uint64(number)), mat.NewDense(frames, features, nil)
	m.Apply(func(int, int, float64) float64 { return 2 + rng.NormFloat64() }, m)
	return m
}
