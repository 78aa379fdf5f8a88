package hdf5

import (
	"slices"

	"repro/internal/formats/array"
)

// Class is what the elements of a dataset are.
type Class int

// The classes of element.
const (
	Other     Class = iota // none that is read
	Number                 // see [Dataset.Numbers]
	String                 // see [Dataset.Strings]
	Reference              // see [Dataset.References]
	Compound               // records, such as complex numbers; not read
)

type datatype struct {
	class    Class
	size     int
	element  array.Element // of a Number
	variable bool          // a String kept in the global heap
}

func (c *cursor) datatype() datatype {
	const integer, float, fixedString, compound, reference, enumeration, sequence = 0, 1, 3, 6, 7, 8, 9
	class, bits := c.int(1)&15, c.int(3)
	t := datatype{size: c.int(4)}
	switch class {
	case integer, float:
		t.element = array.Element{Class: 'u', Size: t.size, BigEndian: bits&1 != 0}
		offset, precision := c.int(2), c.int(2)
		standard := offset == 0 && precision == 8*t.size
		if class == float {
			c.skip(3)
			mantissa := c.int(1)
			t.element.Class, standard = 'f', standard && (t.size != 2 || mantissa == 10) // not bfloat16
		} else if bits&8 != 0 {
			t.element.Class = 'i'
		}
		if standard && t.element.Valid() {
			t.class = Number
		}
	case enumeration: // h5py's booleans
		if c.more(1) && c.rest[0]&15 == integer {
			return c.datatype()
		}
	case fixedString:
		t.class = String
	case sequence: // of single bytes: h5py's strings and MATLAB's field names
		if c.skip(4); c.int(4) == 1 && t.size == 8+c.offsetSize {
			t.class, t.variable = String, true
		}
	case reference:
		if bits&15 == 0 && t.size == c.offsetSize {
			t.class = Reference
		}
	case compound:
		t.class = Compound
	}
	return t
}

func (c *cursor) dataspace() []int {
	const null = 2
	version, rank := c.int(1), c.int(1)
	c.skip(1)
	if version == 1 {
		c.skip(5)
	} else if c.int(1) == null {
		return []int{0}
	}
	return c.ints(rank, c.lengthSize)
}

func (c *cursor) ints(count, size int) []int {
	values := make([]int, count)
	for i := range values {
		values[i] = c.int(size)
	}
	return values
}

func (c *cursor) fillValue() []byte {
	var defined bool
	if version := c.int(1); version < 3 {
		c.skip(2)
		defined = c.int(1) != 0
	} else {
		defined = c.int(1)&(1<<5) != 0
	}
	if !defined {
		return nil
	}
	return c.bytes(max(int(int32(c.uint(4))), 0))
}

type layoutClass int

const (
	layoutUnknown layoutClass = iota
	layoutCompact
	layoutContiguous
	layoutChunked
)

type layout struct {
	class   layoutClass
	data    []byte  // compact
	address Address // of contiguous data or of the B-tree of chunks
	chunk   []int   // the shape of a chunk, then the size of an element
}

func (c *cursor) dataLayout() layout {
	version := c.int(1)
	if version < 3 {
		return c.oldDataLayout()
	}
	switch class := layoutClass(c.int(1) + 1); {
	case class == layoutCompact:
		return layout{class: class, data: c.bytes(c.int(2))}
	case class == layoutContiguous:
		return layout{class: class, address: c.address()}
	case class == layoutChunked && version == 3:
		rank := c.int(1)
		return layout{class: class, address: c.address(), chunk: c.ints(rank, 4)}
	}
	return layout{}
}

func (c *cursor) oldDataLayout() layout {
	rank, l := c.int(1), layout{class: layoutClass(c.int(1) + 1)}
	c.skip(5)
	if l.class != layoutCompact {
		l.address = c.address()
	}
	if l.chunk = c.ints(rank, 4); l.class == layoutCompact {
		l.data = c.bytes(c.int(4))
	}
	return l
}

// The filters that are undone, in the order in which they may have been applied.
const (
	filterShuffle  = 2
	filterDeflate  = 1
	filterFletcher = 3
)

func (c *cursor) filterPipeline() []int {
	version, count := c.int(1), c.int(1)
	if version == 1 {
		c.skip(6)
	}
	filters := make([]int, count)
	for i := range filters {
		filters[i] = c.int(2)
		nameSize := 0
		if version == 1 || filters[i] > 255 {
			nameSize = c.int(2)
		}
		c.skip(2)
		settings := 4 * c.int(2)
		if version == 1 {
			settings = padded(settings)
		}
		c.skip(nameSize + settings)
	}
	return filters
}

// supportedPipeline reports whether filters are some of shuffle, deflate and Fletcher's checksum, in that order.
func supportedPipeline(filters []int) bool {
	allowed := []int{filterShuffle, filterDeflate, filterFletcher}
	for _, filter := range filters {
		i := slices.Index(allowed, filter)
		if i < 0 {
			return false
		}
		allowed = allowed[i+1:]
	}
	return true
}
