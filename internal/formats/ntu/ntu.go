// Package ntu reads the .skeleton files of NTU RGB+D.
//
// A file holds the number of frames; each frame the number of bodies; each body a line that starts
// with its identity, and the number of joints; and each joint a line that starts with x, y and z.
package ntu

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/text"
)

const (
	joints      = 25
	bodyFields  = 10
	jointFields = 12
)

// Read returns frames × 75: x, y and z of each joint of one body. That is the first body of the file
// for as long as it is tracked, and then the first of the next frame. Frames without a body are left out.
func Read(data []byte) (array.Array, error) {
	content, err := text.Decode(data)
	if err != nil {
		return array.Array{}, err
	}
	r := reader{rest: content}
	var positions []float64
	var followed string
	for frames := r.count("frames"); frames > 0 && r.err == nil; frames-- {
		var chosen body
		for bodies := r.count("bodies"); bodies > 0 && r.err == nil; bodies-- {
			if b := r.body(); chosen.id == "" || b.id == followed && chosen.id != followed {
				chosen = b
			}
		}
		if chosen.id != "" {
			followed, positions = chosen.id, append(positions, chosen.positions[:]...)
		}
	}
	if r.err == nil && strings.TrimSpace(r.rest) != "" {
		r.err = fmt.Errorf("text follows the last frame, which ends on line %d", r.line)
	}
	return array.Array{Shape: []int{len(positions) / (3 * joints), 3 * joints}, Data: positions}, r.err
}

type body struct {
	id        string
	positions [3 * joints]float64
}

// reader keeps its first error, after which it gives empty fields.
type reader struct {
	rest   string
	line   int
	fields []string
	err    error
}

func (r *reader) failf(format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf("line %d: %s", r.line, fmt.Sprintf(format, args...)))
}

// next returns the fields of the next line that is not blank.
func (r *reader) next(count int, what string) []string {
	for r.fields = r.fields[:0]; len(r.fields) == 0 && r.err == nil; r.line++ {
		if r.rest == "" {
			r.err = errors.New("the file is cut short; copy it again")
		}
		var line string
		line, r.rest, _ = strings.Cut(r.rest, "\n")
		for field := range strings.FieldsSeq(line) {
			r.fields = append(r.fields, field)
		}
	}
	if len(r.fields) != count {
		r.failf("found %d values where %s has %d", len(r.fields), what, count)
		return make([]string, count)
	}
	return r.fields
}

func (r *reader) count(what string) int {
	field := r.next(1, "the number of "+what)[0]
	count, err := strconv.Atoi(field)
	if err != nil || count < 0 {
		r.failf("%s is not a number of %s", text.Quote(field), what)
	}
	return count
}

func (r *reader) body() body {
	b := body{id: r.next(bodyFields, "a body")[0]}
	if count := r.count("joints"); count != joints {
		r.failf("a body has %d joints, not %d", count, joints)
	}
	for joint := 0; joint < joints && r.err == nil; joint++ {
		for axis, field := range r.next(jointFields, "a joint")[:3] {
			value, ok := text.Number(field)
			if !ok {
				r.failf("%s is not a finite number", text.Quote(field))
			}
			b.positions[3*joint+axis] = value
		}
	}
	return b
}
