// Package matrixmarket reads sparse matrices in the coordinate form of the Matrix Market format (.mtx).
package matrixmarket

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/text"
)

var banner = regexp.MustCompile(`^%%matrixmarket\s+matrix\s+coordinate\s+(real|integer|pattern)\s+(general|symmetric)$`)

// Read returns the matrix, dense. A symmetric file stores one triangle, and a pattern's entries are 1.
func Read(data []byte) (array.Array, error) {
	content, err := text.Decode(data)
	if err != nil {
		return array.Array{}, err
	}
	first, _, _ := strings.Cut(content, "\n")
	kind := banner.FindStringSubmatch(strings.ToLower(strings.TrimSpace(first)))
	if kind == nil {
		return array.Array{}, fmt.Errorf("line 1 is %.80q, but must be %%%%MatrixMarket matrix coordinate, then real, integer or pattern, then general or symmetric", first)
	}
	var size, entries []float64 // size is rows, columns and entries
	stored, above, below := 0, false, false
	for number, line := range text.Lines(content) {
		if line == "" || line[0] == '%' {
			continue
		}
		if kind[1] == "pattern" && size != nil {
			line += " 1"
		}
		entry, ok := threeNumbers(line)
		switch {
		case !ok:
			return array.Array{}, fmt.Errorf("line %d: %s is not a row, a column and a value", number, text.Quote(line))
		case size == nil:
			size = entry[:]
			continue
		case entry[0] > size[0] || entry[1] > size[1]:
			return array.Array{}, fmt.Errorf("line %d: the entry lies outside the matrix of %g×%g", number, size[0], size[1])
		}
		stored, entries = stored+1, append(entries, entry[:]...)
		if kind[2] == "symmetric" && entry[0] != entry[1] {
			if above, below = above || entry[0] < entry[1], below || entry[0] > entry[1]; above && below {
				return array.Array{}, fmt.Errorf("line %d: a symmetric file must hold one triangle, and this has entries of both, which would count twice; write general in line 1", number)
			}
			entries = append(entries, entry[1], entry[0], entry[2])
		}
	}
	if size == nil || float64(stored) != size[2] {
		return array.Array{}, errors.New("the file has another number of entries than it states, so it is cut short or damaged")
	}
	entries = slices.Concat(entries, size[:2], []float64{0}) // A zero in the far corner gives the size.
	return array.FromTriplets(array.Array{Shape: []int{len(entries) / 3, 3}, Data: entries}, new(array.Budget))
}

// threeNumbers parses two whole numbers from 1, and any third.
func threeNumbers(line string) (numbers [3]float64, ok bool) {
	count := 0
	for field := range strings.FieldsSeq(line) {
		value, ok := text.Number(field)
		if !ok || count == 3 || count < 2 && (value < 1 || value != math.Trunc(value)) {
			return numbers, false
		}
		numbers[count] = value
		count++
	}
	return numbers, count == 3
}
