// Package jsonarray reads JSON files of numeric arrays without building a value for each number.
package jsonarray

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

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
	p := parser{source: source}
	value, err := p.value(0)
	if p.peek(); err == nil && p.at < len(source) {
		err = p.expected("the end of the file, which holds one JSON value")
	}
	if err != nil {
		return array.Value{}, fmt.Errorf("line %d: %w", 1+strings.Count(source[:p.at], "\n"), err)
	}
	return value, nil
}

type parser struct {
	source string
	at     int
	budget array.Budget
}

func (p *parser) value(depth int) (array.Value, error) {
	if err := array.CheckDepth(depth); err != nil {
		return array.Value{}, err
	}
	if _, err := p.budget.Values(); err != nil {
		return array.Value{}, err
	}
	switch p.peek() {
	case '{':
		return p.object(depth)
	case '[':
		return p.list(depth)
	case '"':
		s, err := p.string()
		return array.NewText(s), err
	}
	if p.word("null") {
		return array.NewUnsupported("null"), nil
	}
	if number, ok := p.number(); ok {
		return array.NewNumeric(nil, []float64{number}), nil
	}
	return array.Value{}, p.expected("a JSON value")
}

func (p *parser) object(depth int) (array.Value, error) {
	var names []string
	seen := map[string]bool{}
	items, err := p.members('}', func() (array.Value, error) {
		name, err := p.string()
		switch {
		case err != nil:
			return array.Value{}, err
		case seen[name]:
			return array.Value{}, fmt.Errorf("the key %s appears twice; remove one", text.Quote(name))
		case !p.accept(':'):
			return array.Value{}, p.expected("a colon")
		}
		names, seen[name] = append(names, name), true
		return p.value(depth + 1)
	})
	return array.NewStruct(names, items), err
}

func (p *parser) list(depth int) (array.Value, error) {
	start := p.at
	var numeric grid
	if p.fill(&numeric, 0, array.MaxDepth-depth) {
		_, err := p.budget.Elements(numeric.shape...)
		return array.NewNumeric(numeric.shape, numeric.data), err
	}
	p.at = start
	items, err := p.members(']', func() (array.Value, error) { return p.value(depth + 1) })
	return array.NewList([]int{len(items)}, items), err
}

// members reads from an opening bracket to the closing one.
func (p *parser) members(closing byte, member func() (array.Value, error)) ([]array.Value, error) {
	p.at++
	var items []array.Value
	for !p.accept(closing) {
		if len(items) > 0 && !p.accept(',') {
			return nil, p.expected("a comma or " + string(closing))
		}
		item, err := member()
		if err != nil {
			return nil, err
		}
		items = append(withRoom(items), item)
	}
	return items, nil
}

// withRoom doubles a full slice; append grows long ones by a quarter, and so copies them far more.
func withRoom[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return append(make([]T, 0, max(2*len(s), 4)), s...)
}

// grid is a rectangular array being read. An axis has length -1 until its first list ends.
type grid struct {
	shape []int
	data  []float64
}

// fill reads the list at p.at as the given axis of g, and reports whether it fits there.
func (p *parser) fill(g *grid, axis, maxAxes int) bool {
	first := axis == len(g.shape)
	if first {
		if len(g.data) > 0 || axis >= maxAxes || slices.Contains(g.shape, 0) {
			return false
		}
		g.shape = append(g.shape, -1)
	}
	p.at++
	count := 0
	for ; count == 0 && p.peek() != ']' || count > 0 && p.accept(','); count++ {
		if p.peek() == '[' {
			if !p.fill(g, axis+1, maxAxes) {
				return false
			}
			continue
		}
		number, ok := p.number()
		if !ok || axis != len(g.shape)-1 {
			return false
		}
		g.data = append(withRoom(g.data), number)
	}
	if first {
		g.shape[axis] = count
	}
	return g.shape[axis] == count && p.accept(']')
}

func (p *parser) number() (float64, bool) {
	if value, length := text.LeadingNumber(p.source[p.at:]); length > 0 {
		// A leading zero is not JSON. It betrays a decimal comma or a thousands separator: [1,05].
		digits := strings.TrimPrefix(p.source[p.at:p.at+length], "-")
		if len(digits) > 1 && digits[0] == '0' && digits[1]-'0' <= 9 {
			return 0, false
		}
		p.at += length
		return value, true
	}
	switch {
	case p.word("true"):
		return 1, true
	case p.word("false"):
		return 0, true
	case p.word("NaN"):
		return math.NaN(), true
	case p.word("Infinity"):
		return math.Inf(1), true
	case p.word("-Infinity"):
		return math.Inf(-1), true
	}
	return 0, false
}

func (p *parser) string() (string, error) {
	if p.peek() != '"' {
		return "", p.expected("a key in double quotes")
	}
	end := p.at + 1
	for ; end < len(p.source) && p.source[end] != '"'; end++ {
		if p.source[end] == '\\' {
			end++
		}
	}
	literal := p.source[p.at:min(end+1, len(p.source))]
	if !utf8.ValidString(literal) {
		return "", fmt.Errorf("%s is not UTF-8; save the file as UTF-8", text.Quote(literal))
	}
	var s string
	if err := json.Unmarshal([]byte(literal), &s); err != nil {
		return "", fmt.Errorf("the string %s: %w", text.Quote(literal), err)
	}
	p.at += len(literal)
	return s, nil
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.source); p.at++ {
		if c := p.source[p.at]; c != ' ' && c != '\n' && c != '\t' {
			return c
		}
	}
	return 0
}

func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) word(word string) bool {
	if !strings.HasPrefix(p.source[p.at:], word) {
		return false
	}
	p.at += len(word)
	return true
}

func (p *parser) expected(what string) error {
	if p.at == len(p.source) {
		return fmt.Errorf("expected %s, but the file ends", what)
	}
	found, _, _ := strings.Cut(p.source[p.at:], "\n")
	return fmt.Errorf("expected %s, found %s", what, text.Quote(found))
}
