package hdf5

import (
	"math/bits"
	"slices"
	"strings"

	"repro/internal/formats/array"
)

// denseLinks lists a large group of the newer format, in order of name. Its links lie in a fractal
// heap, and a version 2 B-tree holds their places.
func (f *File) denseLinks(heapAddress, index Address) []Link {
	heap := f.fractalHeap(heapAddress)
	var links []Link
	f.walkTree2(index, func(record *cursor) {
		record.skip(4) // the hash of the name
		if record.int(1) != 0 {
			f.failf("a link is not in its heap")
		}
		links = append(links, heap.object(record.int(heap.offsetSize)).link())
	})
	slices.SortFunc(links, func(a, b Link) int { return strings.Compare(a.Name, b.Name) })
	return links
}

// fractalHeap is a table of blocks. Its first two rows hold blocks of startSize, and each further row
// blocks of twice the size before. A block past maxDirectSize is itself such a table.
type fractalHeap struct {
	file                            *File
	width, startSize, maxDirectSize int
	offsetSize                      int // of a place in the heap
	root                            Address
	rootIsTable                     bool
}

func (f *File) fractalHeap(address Address) fractalHeap {
	c := f.at(address)
	c.expect("FRHP")
	c.skip(10 + 10*f.lengthSize + 2*f.offsetSize) // settings, and counts of objects and free space
	h := fractalHeap{file: f, width: c.int(2), startSize: c.length(), maxDirectSize: c.length(), offsetSize: (c.int(2) + 7) / 8}
	c.skip(2)
	h.root, h.rootIsTable = c.address(), c.int(2) > 0
	if h.width == 0 || h.startSize == 0 || h.offsetSize > 8 {
		f.failf("a fractal heap has no blocks")
	}
	return h
}

// object returns a cursor at a place in the heap.
func (h fractalHeap) object(offset int) *cursor {
	f, block := h.file, h.root
	for isTable := h.rootIsTable; isTable && f.err == nil; {
		row, size := 0, h.startSize
		for ; offset/size >= h.width; row++ {
			if offset -= h.width * size; row > 0 {
				size *= 2
			}
		}
		table := f.at(block)
		table.expect("FHIB")
		table.sub(1 + f.offsetSize + h.offsetSize + (row*h.width+offset/size)*f.offsetSize)
		block, offset, isTable = table.address(), offset%size, size > h.maxDirectSize
	}
	f.at(block).expect("FHDB")
	return f.at(block + Address(offset))
}

// walkTree2 visits the records of a version 2 B-tree, in no particular order.
func (f *File) walkTree2(address Address, visit func(record *cursor)) {
	c := f.at(address)
	c.expect("BTHD")
	c.skip(2)
	nodeSize, recordSize, depth := c.int(4), c.int(2), c.int(2)
	c.skip(2)
	if recordSize == 0 || depth > array.MaxDepth {
		f.failf("a B-tree is of an unknown kind")
		return
	}
	// A pointer to a node counts the node's records, and also all those below it unless it is a leaf.
	// Each count has just enough bytes for the fullest node.
	const overhead = 10
	bytesFor := func(n int) int { return (bits.Len(uint(n)) + 7) / 8 }
	most := (nodeSize - overhead) / recordSize
	countSize, totalSizes := bytesFor(most), []int{0}
	for level := range depth {
		pointerSize := f.offsetSize + countSize + totalSizes[level]
		records := (nodeSize - overhead - pointerSize) / (recordSize + pointerSize)
		most = (records+1)*most + records
		totalSizes = append(totalSizes, bytesFor(most))
	}
	var walk func(node Address, records, level int)
	walk = func(node Address, records, level int) {
		c := f.at(node)
		c.expect([]string{"BTLF", "BTIN"}[min(level, 1)])
		c.skip(2)
		for i := 0; i < records && f.err == nil; i++ {
			visit(c.sub(recordSize))
		}
		for i := 0; level > 0 && i <= records && f.err == nil; i++ {
			walk(c.address(), c.int(countSize), level-1)
			c.skip(totalSizes[level-1])
		}
	}
	if root := c.address(); root != undefined {
		walk(root, c.int(2), depth)
	}
}
