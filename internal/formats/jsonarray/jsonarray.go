// Package jsonarray reads JSON files of numeric arrays without building a value for each number.
package jsonarray

import (
	"fmt"
	"slices"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/text"
)

// Read decodes a JSON document. Rectangular nested lists of numbers become one Numeric value,
// other lists a List, and objects a Struct. True and false are 1 and 0, and null is Unsupported.
// Python's NaN and Infinity are numbers.
func Read(data []byte) (array.Value, error) {
	source, err := text.Decode(data)
	if err != nil {
		return array.Value{}, err
	}
	const usualBytesPerNumber = 8
	p := parser{source: source, numbers: make([]float64, 0, len(source)/usualBytesPerNumber), scalar: &shape{size: 1}}
	value, err := p.value(0)
	if p.peek(); err == nil && p.at < len(source) {
		err = p.expected("the end of the file, which holds one JSON value")
	}
	if err != nil {
		return array.Value{}, fmt.Errorf("line %d: %w", 1+strings.Count(source[:p.at], "\n"), err)
	}
	return value, nil
}

var null = array.NewUnsupported("null")

type parser struct {
	source  string
	at      int
	budget  array.Budget
	numbers []float64 // every number so far, so that equal neighbours join into an array without copying
	scalar  *shape
}

// shape is the shape of a numeric item. Equal shapes are one pointer, so they compare at no cost.
type shape struct {
	lengths []int
	size    int
	lists   map[int]*shape // the shapes of lists of this shape, by length
	last    *shape         // the entry of lists that was used last
}

// item is what was just parsed: a value, or else the last numbers in the given shape.
type item struct {
	value *array.Value
	shape *shape
}

func (p *parser) value(depth int) (array.Value, error) {
	it, err := p.item(depth)
	if err != nil {
		return array.Value{}, err
	}
	return p.settle(it, len(p.numbers))
}

// settle makes a value of an item, whose numbers end at p.numbers[end].
func (p *parser) settle(it item, end int) (array.Value, error) {
	if _, err := p.budget.Values(); err != nil {
		return array.Value{}, err
	}
	if it.value != nil {
		return *it.value, nil
	}
	_, err := p.budget.Elements(it.shape.size)
	return array.NewNumeric(slices.Clone(it.shape.lengths), p.numbers[end-it.shape.size:end:end]), err
}

func (p *parser) item(depth int) (item, error) {
	switch p.peek() {
	case '[':
		return p.list(depth)
	case '{':
		return p.object(depth)
	case '"':
		s, err := p.string()
		return item{value: new(array.NewText(s))}, err
	}
	if number, ok := p.number(); ok {
		p.numbers = append(withRoom(p.numbers), number)
		return item{shape: p.scalar}, nil
	}
	if p.word("null") {
		return item{value: &null}, nil
	}
	return item{}, p.expected("a JSON value")
}

func (p *parser) object(depth int) (item, error) {
	if err := array.CheckDepth(depth + 1); err != nil {
		return item{}, err
	}
	p.at++
	object, seen := array.NewStruct(nil, nil), map[string]bool{}
	for !p.accept('}') {
		if len(seen) > 0 && !p.accept(',') {
			return item{}, p.expected("a comma or }")
		}
		name, err := p.string()
		switch {
		case err != nil:
			return item{}, err
		case seen[name]:
			return item{}, fmt.Errorf("the key %s appears twice; remove one", text.Quote(name))
		case !p.accept(':'):
			return item{}, p.expected("a colon")
		}
		value, err := p.value(depth + 1)
		if err != nil {
			return item{}, err
		}
		object.Names, object.Items, seen[name] = append(object.Names, name), append(withRoom(object.Items), value), true
	}
	return item{value: &object}, nil
}

// list reads a list as one array for as long as its items are numeric and of one shape.
func (p *parser) list(depth int) (item, error) {
	if err := array.CheckDepth(depth + 1); err != nil {
		return item{}, err
	}
	p.at++
	start, common, count := len(p.numbers), p.scalar, 0
	for more := !p.accept(']'); more; count++ {
		it, err := p.item(depth + 1)
		if err != nil {
			return item{}, err
		}
		if it.shape == nil || count > 0 && it.shape != common {
			return p.mixedList(depth, start, common, count, it)
		}
		common = it.shape
		if more = p.accept(','); !more && !p.accept(']') {
			return item{}, p.expected("a comma or ]")
		}
	}
	return p.listOf(common, count)
}

func (p *parser) listOf(s *shape, length int) (item, error) {
	if s.last != nil && s.last.lengths[0] == length {
		return item{shape: s.last}, nil
	}
	if s.last = s.lists[length]; s.last != nil {
		return item{shape: s.last}, nil
	}
	if s.lists == nil {
		s.lists = map[int]*shape{}
	}
	s.last = &shape{lengths: append([]int{length}, s.lengths...), size: length * s.size}
	s.lists[length] = s.last
	_, err := p.budget.Values(len(s.last.lengths))
	return item{shape: s.last}, err
}

// mixedList finishes a list that began, at p.numbers[start], with count items of one shape and then an odd one.
func (p *parser) mixedList(depth, start int, common *shape, count int, odd item) (item, error) {
	if _, err := new(array.Budget).Values(count); err != nil {
		return item{}, err
	}
	items := make([]array.Value, 0, count+1)
	var err error
	add := func(value array.Value, failure error) {
		if err = failure; err == nil {
			items = append(withRoom(items), value)
		}
	}
	for i := 1; i <= count && err == nil; i++ {
		add(p.settle(item{shape: common}, start+i*common.size))
	}
	if err == nil {
		add(p.settle(odd, len(p.numbers)))
	}
	for err == nil && p.accept(',') {
		add(p.value(depth + 1))
	}
	if err == nil && !p.accept(']') {
		err = p.expected("a comma or ]")
	}
	return item{value: new(array.NewList([]int{len(items)}, items))}, err
}

// withRoom doubles a full slice; append grows long ones by a quarter, and so copies them far more.
func withRoom[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return append(make([]T, 0, max(2*len(s), 4)), s...)
}
