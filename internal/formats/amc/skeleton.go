// Package amc turns Acclaim motion capture (an ASF skeleton and AMC motions) into joint positions.
package amc

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/text"
)

const (
	maxBones = 1 << 10
	degree   = math.Pi / 180
)

// channel is a degree of freedom: a rotation about, or a translation along, an axis.
type channel struct {
	axis      int
	translate bool
}

// bone is a bone as the ASF file gives it. The root is a bone of no length.
type bone struct {
	name      string
	line      int
	direction vector
	length    float64
	axis      vector // Euler angles of the frame that the channels refer to
	axisOrder []channel
	channels  []channel
	parent    int // -1 until the hierarchy names one
	children  []int

	fromParent rotation // the bone's frame in its parent's frame
	offset     vector   // the bone in its own frame
}

// Skeleton is a parsed ASF file. It is safe for concurrent use.
type Skeleton struct {
	bones      []bone // the root, then the file's order
	index      map[string]int
	order      []int // parents before children
	origin     vector
	lengthUnit float64
	angleUnit  float64 // in radians
}

// ReadSkeleton parses an ASF file.
func ReadSkeleton(data []byte) (*Skeleton, error) {
	source, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	p := skeletonParser{Skeleton: &Skeleton{
		bones:      []bone{{name: "root", parent: -1, axisOrder: xyz}},
		index:      map[string]int{"root": 0},
		lengthUnit: 1,
		angleUnit:  degree,
	}}
	for number, line := range text.Lines(source) {
		if line == "" || line[0] == '#' {
			continue
		}
		if err := p.parseLine(number, strings.Fields(line)); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if err := p.link(); err != nil {
		return nil, err
	}
	return p.Skeleton, nil
}

// JointNames names the joints in the order of [Skeleton.Positions]: the root, then the far end of each bone.
func (s *Skeleton) JointNames() []string {
	names := make([]string, len(s.bones))
	for i, b := range s.bones {
		names[i] = b.name
	}
	return names
}

var xyz = []channel{{axis: 0}, {axis: 1}, {axis: 2}}

type skeletonParser struct {
	*Skeleton
	section string
	open    *bone // between begin and end
}

func (p *skeletonParser) parseLine(number int, fields []string) error {
	keyword, arguments := strings.ToLower(fields[0]), fields[1:]
	if strings.HasPrefix(keyword, ":") {
		if p.section = keyword; p.open != nil {
			return fmt.Errorf("the bone that begins on line %d has no end", p.open.line)
		}
		return nil
	}
	switch p.section {
	case ":units":
		return p.parseUnit(keyword, arguments)
	case ":root":
		return p.parseRoot(keyword, arguments)
	case ":bonedata":
		return p.parseBone(number, keyword, arguments)
	case ":hierarchy":
		if len(arguments) > 0 {
			return p.parseChildren(fields[0], arguments)
		}
	}
	return nil
}

func (p *skeletonParser) parseUnit(keyword string, arguments []string) error {
	switch unit := strings.ToLower(strings.Join(arguments, " ")); {
	case keyword == "length":
		var ok bool
		if p.lengthUnit, ok = text.Number(unit); !ok || p.lengthUnit <= 0 {
			return fmt.Errorf("the length unit %s is not a positive number", text.Quote(unit))
		}
	case keyword == "angle" && strings.HasPrefix(unit, "rad"):
		p.angleUnit = 1
	case keyword == "angle" && !strings.HasPrefix(unit, "deg"):
		return fmt.Errorf("the angle unit %s is neither deg nor rad", text.Quote(unit))
	}
	return nil
}

func (p *skeletonParser) parseRoot(keyword string, arguments []string) (err error) {
	root := &p.bones[0]
	switch keyword {
	case "order":
		root.channels, err = parseChannels(arguments, "rt")
	case "axis":
		root.axisOrder, err = parseAxisOrder(strings.Join(arguments, ""))
	case "position":
		err = parseNumbers(p.origin[:], arguments)
	case "orientation":
		err = parseNumbers(root.axis[:], arguments)
	}
	return err
}

func (p *skeletonParser) parseBone(number int, keyword string, arguments []string) (err error) {
	b := p.open
	switch {
	case keyword == "begin" && b != nil:
		return fmt.Errorf("the bone that begins on line %d has no end", b.line)
	case keyword == "begin":
		p.open = &bone{line: number, parent: -1, length: math.NaN(), direction: vector{math.NaN()}}
	case b == nil:
		return fmt.Errorf("expected begin, found %s", text.Quote(keyword))
	case keyword == "end":
		return p.endBone()
	case keyword == "name":
		b.name = strings.Join(arguments, " ")
	case keyword == "direction":
		return parseNumbers(b.direction[:], arguments)
	case keyword == "length":
		var length [1]float64
		err = parseNumbers(length[:], arguments)
		b.length = length[0]
	case keyword == "axis" && len(arguments) != 4:
		return errors.New("axis needs three angles and their order, such as 0 0 20 XYZ")
	case keyword == "axis":
		b.axisOrder, err = parseAxisOrder(arguments[3])
		return errors.Join(err, parseNumbers(b.axis[:], arguments[:3]))
	case keyword == "dof":
		b.channels, err = parseChannels(arguments, "r")
	}
	return err
}

func (p *skeletonParser) endBone() error {
	b := *p.open
	if b.name == "" || math.IsNaN(b.length) || math.IsNaN(b.direction[0]) || b.axisOrder == nil {
		return fmt.Errorf("the bone that begins on line %d needs a name, a direction, a length and an axis", b.line)
	}
	if _, taken := p.index[b.name]; taken {
		return fmt.Errorf("a second bone is named %s", text.Quote(b.name))
	}
	if len(p.bones) == maxBones {
		return fmt.Errorf("the skeleton is %w of %d bones", array.ErrLimit, maxBones)
	}
	p.index[b.name] = len(p.bones)
	p.bones, p.open = append(p.bones, b), nil
	return nil
}

func (p *skeletonParser) parseChildren(parentName string, childNames []string) error {
	parent, err := p.find(parentName)
	if err != nil {
		return err
	}
	for _, name := range childNames {
		child, err := p.find(name)
		if err != nil {
			return err
		}
		if child == 0 || p.bones[child].parent >= 0 {
			return fmt.Errorf("%s already has a place in the hierarchy", text.Quote(name))
		}
		p.bones[child].parent = parent
		p.bones[parent].children = append(p.bones[parent].children, child)
	}
	return nil
}

func (s *Skeleton) find(name string) (int, error) {
	i, ok := s.index[name]
	if !ok {
		return 0, fmt.Errorf("the skeleton has no bone %s", text.Quote(name))
	}
	return i, nil
}

// link orders the bones from the root outwards and computes what is the same in every frame.
func (s *Skeleton) link() error {
	if len(s.bones) == 1 || s.bones[0].channels == nil {
		return errors.New("not an ASF skeleton: it needs a :root section with an order, and bones under :bonedata")
	}
	frames := make([]rotation, len(s.bones))
	reached := make([]bool, len(s.bones))
	s.order = []int{0}
	for next := 0; next < len(s.order); next++ {
		i := s.order[next]
		b := &s.bones[i]
		frames[i], reached[i] = identity, true
		for _, c := range slices.Backward(b.axisOrder) {
			frames[i].turn(c.axis, b.axis[c.axis]*s.angleUnit)
		}
		b.fromParent = frames[i]
		if i > 0 {
			b.fromParent.setProduct(frames[b.parent].inverse(), &frames[i])
		}
		atRest := b.direction.scaled(b.length / s.lengthUnit)
		frames[i].inverse().apply(&b.offset, &atRest)
		s.order = append(s.order, b.children...)
	}
	for i, b := range s.bones {
		if !reached[i] {
			return fmt.Errorf("line %d: the :hierarchy does not connect bone %s to the root", b.line, text.Quote(b.name))
		}
	}
	return nil
}

func parseNumbers(dst []float64, fields []string) error {
	ok := len(fields) == len(dst)
	for i := 0; i < len(dst) && ok; i++ {
		dst[i], ok = text.Number(fields[i])
	}
	if !ok {
		return fmt.Errorf("expected %d numbers, found %s", len(dst), text.Quote(strings.Join(fields, " ")))
	}
	return nil
}

// parseChannels parses names such as rx and TZ, whose first letter must be among kinds.
func parseChannels(names []string, kinds string) ([]channel, error) {
	var channels []channel
	for _, name := range names {
		name = strings.ToLower(name)
		if len(name) != 2 || !strings.Contains(kinds, name[:1]) || name[1] < 'x' || name[1] > 'z' {
			return nil, fmt.Errorf("the degree of freedom %s is not supported: bones turn by rx, ry and rz, and the root also moves by tx, ty and tz", text.Quote(name))
		}
		c := channel{axis: int(name[1] - 'x'), translate: name[0] == 't'}
		if slices.Contains(channels, c) {
			return nil, fmt.Errorf("the degree of freedom %s is listed twice", name)
		}
		channels = append(channels, c)
	}
	return channels, nil
}

func parseAxisOrder(order string) ([]channel, error) {
	if len(order) == 3 {
		if channels, err := parseChannels([]string{"r" + order[:1], "r" + order[1:2], "r" + order[2:]}, "r"); err == nil {
			return channels, nil
		}
	}
	return nil, fmt.Errorf("%s is not an order of axes such as XYZ", text.Quote(order))
}
