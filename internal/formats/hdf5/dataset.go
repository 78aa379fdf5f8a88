package hdf5

import (
	"bytes"
	"slices"

	"repro/internal/formats/array"
)

// Dataset is an array that has not been read yet: the content of an object, or an attribute.
// Its elements are in row-major order.
type Dataset struct {
	Shape []int

	file     *File
	datatype datatype
	layout   layout
	filters  []int
	fill     []byte
}

// Class says which method reads the elements.
func (d *Dataset) Class() Class { return d.datatype.class }

// Numbers reads a dataset of class Number. It returns nil while the budget is only checking.
func (d *Dataset) Numbers() ([]float64, error) {
	count, err := d.file.budget.Elements(d.Shape...)
	if err != nil {
		return nil, err
	}
	keep := !d.file.budget.Checking() || count <= array.MaxDepth // a few numbers may be a shape
	raw, err := d.raw(Number, count, keep)
	if err != nil || !keep {
		return nil, err
	}
	numbers := make([]float64, count)
	d.datatype.element.Decode(numbers, raw)
	return numbers, nil
}

// References reads a dataset of class Reference.
func (d *Dataset) References() ([]Address, error) {
	count, err := d.file.budget.Values(d.Shape...)
	if err != nil {
		return nil, err
	}
	raw, err := d.raw(Reference, count, true)
	if err != nil {
		return nil, err
	}
	addresses, c := make([]Address, count), d.elements(raw)
	for i := range addresses {
		addresses[i] = c.address()
	}
	return addresses, d.file.err
}

// Strings reads a dataset of class String.
func (d *Dataset) Strings() ([]string, error) {
	// Attributes, which every array has, do not count as values of the file.
	count, err := new(array.Budget).Values(d.Shape...)
	if err == nil {
		err = d.file.budget.Names(int64(count) * int64(max(d.datatype.size, 1)))
	}
	if err != nil {
		return nil, err
	}
	raw, err := d.raw(String, count, true)
	if err != nil {
		return nil, err
	}
	texts, c := make([]string, count), d.elements(raw)
	for i := 0; i < count && c.err == nil; i++ {
		if !d.datatype.variable {
			texts[i] = cString(c.bytes(d.datatype.size))
		} else if length, collection, index := c.int(4), c.address(), c.int(4); length > 0 {
			object := d.file.heapObject(collection, index)
			c.fail(d.file.budget.Names(int64(len(object))))
			texts[i] = cString(object)
		}
	}
	return texts, d.file.err
}

// elements returns a cursor on data that the budget has paid for.
func (d *Dataset) elements(raw []byte) *cursor {
	d.file.allowance += int64(len(raw))
	return &cursor{d.file, raw}
}

// raw returns the bytes of count elements. Unless keep is set, it only checks that the file has them.
func (d *Dataset) raw(want Class, count int, keep bool) ([]byte, error) {
	f, size := d.file, count*d.datatype.size
	switch l := d.layout; {
	case d.datatype.class != want:
		return nil, UnsupportedError("an HDF5 type that is not the expected one")
	case count == 0:
		return nil, nil
	case l.class == layoutCompact:
		return (&cursor{f, l.data}).sub(size).rest, f.err
	case l.class == layoutContiguous && l.address != undefined:
		return f.slice(l.address, uint64(size)), f.err
	case l.class != layoutContiguous && l.class != layoutChunked:
		return nil, UnsupportedError("chunks in the newer HDF5 format, or a virtual dataset" + defaultSettings)
	case !supportedPipeline(d.filters):
		return nil, UnsupportedError("a compression other than gzip; save it with gzip or with none")
	}
	chunks := d.chunks(count)
	if f.err != nil || !keep {
		f.skipped = append(f.skipped, chunks...)
		return nil, f.err
	}
	raw := d.blank(count)
	for _, c := range chunks {
		block, err := c.decode(d.datatype.size)
		if err != nil {
			return nil, err
		}
		place(raw, block, d.Shape, d.layout.chunk, c.origin)
	}
	return raw, nil
}

// blank returns count elements of the value that stands for what was never written.
func (d *Dataset) blank(count int) []byte {
	if len(d.fill) == d.datatype.size && slices.ContainsFunc(d.fill, func(b byte) bool { return b != 0 }) {
		return bytes.Repeat(d.fill, count)
	}
	return make([]byte, count*d.datatype.size)
}
