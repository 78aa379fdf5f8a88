package array_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"repro/internal/formats/array"
	"repro/internal/formats/formattest"
	"repro/internal/property"
)

func TestFromColumnMajor(t *testing.T) {
	got := array.FromColumnMajor([]int{2, 3}, []float64{1, 4, 2, 5, 3, 6})
	if !slices.Equal(got.Data, []float64{1, 2, 3, 4, 5, 6}) {
		t.Errorf("got %v", got)
	}
}

func TestPermuteMovesEveryElement(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		shape := rapid.SliceOfN(rapid.SampledFrom([]int{1, 2, 3, 19}), 1, 4).Draw(t, "shape")
		if len(shape) < 3 {
			shape[0] *= 10 // past one run of the copying loop
		}
		a := array.Array{Shape: shape, Data: make([]float64, array.Count(shape))}
		for i := range a.Data {
			a.Data[i] = float64(i)
		}
		axes := rapid.Permutation([]int{0, 1, 2, 3}[:len(shape)]).Draw(t, "axes")
		b := a.Permute(axes...)
		for i, got := range b.Data {
			want := 0
			for k, axis := range axes {
				want += i / array.Count(b.Shape[k+1:]) % shape[axis] * array.Count(shape[axis+1:])
			}
			if got != float64(want) {
				t.Fatalf("element %d is %g, want %d", i, got, want)
			}
		}
	})
}

func TestLookup(t *testing.T) {
	person := func(name string) array.Value {
		return array.NewStruct([]string{"name"}, []array.Value{array.NewText(name)})
	}
	root := array.NewStruct([]string{"db", "a.b", "odd"}, []array.Value{
		array.NewStruct([]string{"people"}, []array.Value{array.NewList([]int{1, 2}, []array.Value{person("x"), person("y")})}),
		person("z"),
		array.NewUnsupported("complex numbers"),
	})
	formattest.Expect(t, root, map[string]string{"db.people.name": `1×2("x", "y")`, "db.people.2.name": `"y"`, "a.b.name": `"z"`})
	for path, want := range map[string]string{
		"X":             `no "X" in the file, which is a struct of db, a.b, odd`,
		"db.persons":    `no "persons" in db, which is a struct of people`,
		"db.people.age": `no "age" in db.people, whose item 1 is a struct of name`,
		"db.people.0":   `no "0" in db.people`,
		"odd.x":         "unsupported: complex numbers",
	} {
		if _, err := root.Lookup(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}

func TestBudgetRefusesWithoutOverflow(t *testing.T) {
	for _, shape := range [][]int{
		{array.MaxElements + 1}, {1 << 32, 1 << 32}, {math.MaxInt, math.MaxInt, 2}, {0, 1 << 40}, slices.Repeat([]int{1}, 65),
	} {
		if _, err := new(array.Budget).Elements(shape...); !errors.Is(err, array.ErrLimit) {
			t.Errorf("shape %v: got %v", shape, err)
		}
	}
	var budget array.Budget
	_, first := budget.Elements(array.MaxElements)
	_, second := budget.Elements(1)
	if first != nil || !errors.Is(second, array.ErrLimit) {
		t.Errorf("at the limit: %v; past it: %v", first, second)
	}
}

func TestFromTriplets(t *testing.T) {
	for want, list := range map[string][]float64{
		"2×3[0 4 0 0 0 5]": {1, 2, 1, 2, 3, 5, 1, 2, 3},
		"2×2[7 0 0 8]":     {0, 0, 7, 1, 1, 8},
		"a whole number":   {1.5, 1, 1},
		"over the limit":   {1e9, 1e9, 1},
	} {
		a, err := array.FromTriplets(array.Array{Shape: []int{len(list) / 3, 3}, Data: list}, new(array.Budget))
		if got := fmt.Sprint(array.FormatShape(a.Shape)+fmt.Sprint(a.Data), err); !strings.Contains(got, want) {
			t.Errorf("%v gives %s, want %s", list, got, want)
		}
	}
}
