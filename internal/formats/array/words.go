package array

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Words reads a row or a column of numbers or texts. A matrix with one 1 for each sample gives its
// position, and a matrix whose rows or columns are all the same gives one of them.
func Words(v Value) ([]string, error) {
	switch v.Kind {
	case Text:
		return []string{strings.TrimSpace(v.Text)}, nil
	case List:
		var all []string
		for _, item := range v.Items {
			some, err := Words(item)
			if err != nil {
				return nil, err
			}
			all = append(all, some...)
		}
		return all, nil
	case Numeric:
		return numberWords(v.Array)
	}
	return nil, fmt.Errorf("it is %s, not a list of numbers or texts", v.Describe())
}

func numberWords(a Array) ([]string, error) {
	numbers := a.Data
	if shape := Squeezed(a.Shape); len(shape) > 1 {
		if numbers = nil; len(shape) == 2 && len(a.Data) > 0 {
			a.Shape = shape
			numbers = numberForEachSample(a)
		}
		if numbers == nil {
			return nil, fmt.Errorf("it is %s, not a row, a column or a one-hot matrix", FormatShape(shape))
		}
	}
	all := make([]string, len(numbers))
	for i, x := range numbers {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, errors.New("value " + strconv.Itoa(i+1) + " is not a finite number")
		}
		all[i] = strconv.FormatFloat(x+0, 'f', -1, 64)
	}
	return all, nil
}

// numberForEachSample returns nil unless a matrix is one-hot or repeats a vector, either way round.
func numberForEachSample(a Array) []float64 {
	if numbers := hotPositions(a); numbers != nil {
		return numbers
	}
	transposed := a.Permute(1, 0)
	if numbers := hotPositions(transposed); numbers != nil {
		return numbers
	}
	for _, m := range []Array{a, transposed} {
		if row := OneCopy(m.Data, m.Shape[1]); len(row) < len(m.Data) && len(row) > m.Shape[0] {
			return row
		}
	}
	return nil
}

// OneCopy returns the first n values if the rest only repeats them, as the labels of several views do.
// Otherwise it returns them all.
func OneCopy[T comparable](values []T, n int) []T {
	if n > 0 && len(values) > n && len(values)%n == 0 && slices.Equal(values[n:], values[:len(values)-n]) {
		return values[:n]
	}
	return values
}

// hotPositions returns where the 1 of each row is, counted from 1, or nil if a row is not one 1 among zeros.
func hotPositions(a Array) []float64 {
	var positions []float64
	for row := range slices.Chunk(a.Data, a.Shape[1]) {
		hot := slices.Index(row, 1)
		nonZero := func(x float64) bool { return x != 0 }
		if hot < 0 || slices.ContainsFunc(row[:hot], nonZero) || slices.ContainsFunc(row[hot+1:], nonZero) {
			return nil
		}
		positions = append(positions, float64(hot+1))
	}
	return positions
}

// Squeezed returns a shape without its axes of length 1.
func Squeezed(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
}
