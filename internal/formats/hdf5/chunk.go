package hdf5

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"repro/internal/formats/array"
	"repro/internal/formats/inflate"
)

// chunk is a stored block of a dataset.
type chunk struct {
	origin                         []int
	stored                         []byte
	size                           int // in bytes, once decoded
	shuffled, deflated, withDigest bool
}

// chunks lists the stored blocks of a dataset of count elements, and charges for them and for the gaps.
func (d *Dataset) chunks(count int) []chunk {
	f, rank := d.file, len(d.Shape)
	if d.layout.address == undefined {
		f.fail(f.budget.Zeros(count, 0))
		return nil
	}
	shape := d.layout.chunk
	if rank == 0 || len(shape) != rank+1 || shape[rank] != d.datatype.size || slices.Contains(shape, 0) {
		f.failf("chunks of %s do not fit a dataset of %s", array.FormatShape(shape), array.FormatShape(d.Shape))
		return nil
	}
	each, err := new(array.Budget).Elements(shape[:rank]...)
	f.fail(err)
	const freeOverhang = 1 << 20 // a chunk may be larger than its dataset, within reason
	f.fail(f.budget.Zeros((each-count)*d.datatype.size/8-freeOverhang, 0))

	var chunks []chunk
	f.walkTree(d.layout.address, 8+8*len(shape), 0, func(key *cursor, address Address) {
		storedSize, omitted := key.uint(4), key.uint(4)
		applied := func(filter int) bool {
			i := slices.Index(d.filters, filter)
			return i >= 0 && omitted>>i&1 == 0
		}
		c := chunk{
			origin: key.ints(rank, 8), stored: f.slice(address, storedSize), size: each * d.datatype.size,
			shuffled: applied(filterShuffle), deflated: applied(filterDeflate), withDigest: applied(filterFletcher),
		}
		for axis, start := range c.origin {
			if start%shape[axis] != 0 || start >= d.Shape[axis] {
				f.failf("a chunk lies outside its dataset")
			}
		}
		if len(chunks) > 0 && slices.Compare(chunks[len(chunks)-1].origin, c.origin) >= 0 {
			f.failf("its chunks are out of order")
		}
		f.fail(f.budget.Inflate(len(c.stored), uint64(c.size)))
		chunks = append(chunks, c)
	})
	f.fail(f.budget.Zeros(count, min(count, len(chunks)*each)))
	return chunks
}

// CheckSkipped verifies, in little memory, the chunks that were passed over while the budget was
// only checking. It comes last so that a file past a limit is refused before anything is inflated.
func (f *File) CheckSkipped() error {
	for _, c := range f.skipped {
		content, err := c.verified()
		if err == nil && c.deflated {
			err = inflate.Check(content, int64(c.size))
		}
		if err != nil {
			return damagedChunk(err)
		}
	}
	return nil
}

func damagedChunk(err error) error {
	return fmt.Errorf("the HDF5 file is damaged: in a chunk of data: %w", err)
}

// verified returns the stored bytes without their checksum.
func (c chunk) verified() ([]byte, error) {
	content := c.stored
	if c.withDigest {
		end := len(content) - 4
		if end < 0 || !fletcherMatches(content[:end], binary.LittleEndian.Uint32(content[end:])) {
			return nil, errors.New("the checksum is wrong")
		}
		content = content[:end]
	}
	if !c.deflated && len(content) != c.size {
		return nil, errors.New("the size is wrong")
	}
	return content, nil
}

func (c chunk) decode(elementSize int) ([]byte, error) {
	block, err := c.verified()
	if err == nil && c.deflated {
		compressed := block
		block = make([]byte, c.size)
		err = inflate.Into(block, compressed)
	}
	if err != nil {
		return nil, damagedChunk(err)
	}
	if c.shuffled { // all first bytes, then all second bytes, and so on
		block = array.RowMajor([]int{c.size / elementSize, elementSize}, block)
	}
	return block, nil
}

// fletcherMatches checks Fletcher's sum of big-endian 16-bit words, in which 0 and 65535 are equal.
func fletcherMatches(data []byte, digest uint32) bool {
	const modulus = 65535
	var low, high uint32
	for word := range slices.Chunk(data, 2) {
		low += uint32(word[0]) << 8
		if len(word) == 2 {
			low += uint32(word[1])
		}
		low %= modulus
		high = (high + low) % modulus
	}
	return low == digest&0xffff%modulus && high == digest>>16%modulus
}

// place copies the part of a block at origin that lies inside the dataset dst.
func place(dst, block []byte, shape, blockShape, origin []int) {
	dstStep, blockStep := len(dst)/shape[0], len(block)/blockShape[0]
	inside := min(blockShape[0], shape[0]-origin[0])
	dst = dst[origin[0]*dstStep:]
	if len(shape) == 1 {
		copy(dst, block[:inside*blockStep])
		return
	}
	for i := range inside {
		place(dst[i*dstStep:][:dstStep], block[i*blockStep:][:blockStep], shape[1:], blockShape[1:], origin[1:])
	}
}
