package amc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/text"
)

// Positions parses an AMC file and returns frames × (3·joints): the world coordinates x, y, z
// of each joint of [Skeleton.JointNames], with lengths divided by the skeleton's length unit.
func (s *Skeleton) Positions(data []byte) (array.Array, error) {
	source, err := text.Decode(data)
	if err != nil {
		return array.Array{}, err
	}
	const usualBytesPerCoordinate = 8
	m := motion{
		Skeleton: s, angleUnit: s.angleUnit, joints: make([]joint, len(s.bones)),
		positions: make([]float64, 0, len(source)/usualBytesPerCoordinate),
	}
	for number, line := range text.Lines(source) {
		if err := m.parseLine(line); err != nil {
			return array.Array{}, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if m.frames == 0 {
		return array.Array{}, errors.New("the AMC file holds no frames")
	}
	if err := m.endFrame(); err != nil {
		return array.Array{}, fmt.Errorf("the file may be cut short: %w", err)
	}
	return array.Array{Shape: []int{m.frames, 3 * len(s.bones)}, Data: m.positions}, nil
}

// joint is the state of one bone in the current frame.
type joint struct {
	values    [6]float64 // one for each channel
	frame     int        // in which values were last set, counted from 1
	successor int        // the bone on the next line in the frame before
	world     rotation
}

type motion struct {
	*Skeleton
	angleUnit   float64
	joints      []joint
	lastBone    int
	frames      int // begun so far
	frameNumber int // as the file gives it
	budget      array.Budget
	positions   []float64
}

func (m *motion) parseLine(line string) error {
	if line == "" || line[0] == '#' {
		return nil
	}
	end := 0
	for end < len(line) && !isSpace(line[end]) {
		end++
	}
	switch {
	case line[0] == ':':
		m.parseKeyword(line[:end])
		return nil
	case end < len(line) && m.frames > 0:
		return m.parseBone(line[:end], line[end:])
	}
	number, err := strconv.Atoi(line)
	if err == nil {
		return m.beginFrame(number)
	}
	if m.frames > 0 {
		return m.parseBone(line, "")
	}
	return fmt.Errorf("expected the number of the first frame, found %s", text.Quote(line))
}

func (m *motion) parseKeyword(keyword string) {
	switch strings.ToUpper(keyword) {
	case ":DEGREES":
		m.angleUnit = degree
	case ":RADIANS":
		m.angleUnit = 1
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

func (m *motion) parseBone(name, values string) error {
	// Frames list their bones in one order, which spares nearly every map lookup.
	i := m.joints[m.lastBone].successor
	if m.bones[i].name != name {
		var err error
		if i, err = m.find(name); err != nil {
			return fmt.Errorf("%w; check that the ASF file belongs to this motion", err)
		}
		m.joints[m.lastBone].successor = i
	}
	j := &m.joints[i]
	if j.frame == m.frames {
		return fmt.Errorf("%s appears twice in frame %d", name, m.frameNumber)
	}
	m.lastBone, j.frame = i, m.frames
	rest, want, found := values, len(m.bones[i].channels), 0
	for ; found < want && rest != "" && isSpace(rest[0]); found++ {
		for rest != "" && isSpace(rest[0]) {
			rest = rest[1:]
		}
		value, length := text.LeadingNumber(rest)
		if length == 0 {
			break
		}
		j.values[found], rest = value, rest[length:]
	}
	if found < want || rest != "" {
		return fmt.Errorf("the skeleton gives %s %d numbers, found %s", name, want, text.Quote(strings.TrimSpace(values)))
	}
	return nil
}

func (m *motion) beginFrame(number int) error {
	if m.frames > 0 {
		if number <= m.frameNumber {
			return fmt.Errorf("frame %d follows frame %d; a file holds one motion, in order", number, m.frameNumber)
		}
		if err := m.endFrame(); err != nil {
			return err
		}
	}
	m.frames, m.frameNumber = m.frames+1, number
	return nil
}

// endFrame appends the positions of the current frame, by forward kinematics.
func (m *motion) endFrame() error {
	width, err := m.budget.Elements(3 * len(m.bones))
	if err != nil {
		return err
	}
	start := len(m.positions)
	m.positions = slices.Grow(m.positions, width)[:start+width]
	pose := m.positions[start:]
	for _, i := range m.order {
		b, j := &m.bones[i], &m.joints[i]
		if len(b.channels) > 0 && j.frame != m.frames {
			return fmt.Errorf("frame %d has no line for %s", m.frameNumber, b.name)
		}
		base := m.origin
		if i == 0 {
			j.world = b.fromParent
		} else {
			j.world.setProduct(&m.joints[b.parent].world, &b.fromParent)
			base = vector(pose[3*b.parent:])
		}
		// The first channel acts first, so it is the rightmost factor.
		for k, c := range slices.Backward(b.channels) {
			if c.translate {
				base[c.axis] += j.values[k]
			} else {
				j.world.turn(c.axis, j.values[k]*m.angleUnit)
			}
		}
		if i == 0 {
			base = base.scaled(1 / m.lengthUnit)
		}
		var along vector
		j.world.apply(&along, &b.offset)
		pose[3*i], pose[3*i+1], pose[3*i+2] = base[0]+along[0], base[1]+along[1], base[2]+along[2]
	}
	return nil
}
