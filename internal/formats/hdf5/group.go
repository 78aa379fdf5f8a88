package hdf5

import (
	"bytes"

	"repro/internal/formats/array"
)

// walkTree visits the leaves of a version 1 B-tree in order, each with the key before it.
func (f *File) walkTree(node Address, keySize, depth int, visit func(key *cursor, child Address)) {
	if depth > array.MaxDepth {
		f.failf("a B-tree forms a cycle")
	}
	c := f.at(node)
	c.expect("TREE")
	c.skip(1)
	level, entries := c.int(1), c.int(2)
	c.skip(2 * f.offsetSize)
	for i := 0; i < entries && f.err == nil; i++ {
		if key, child := c.sub(keySize), c.address(); level > 0 {
			f.walkTree(child, keySize, depth+1, visit)
		} else {
			visit(key, child)
		}
	}
}

// symbolTable lists a group of the original format, in order of name.
func (c *cursor) symbolTable() []Link {
	tree, heap := c.address(), c.at(c.address())
	heap.expect("HEAP")
	heap.skip(4)
	size := heap.length()
	heap.length()
	names := c.slice(heap.address(), uint64(size))

	var links []Link
	c.walkTree(tree, c.lengthSize, 0, func(_ *cursor, child Address) {
		node := c.at(child)
		node.expect("SNOD")
		node.skip(2)
		for count := node.int(2); count > 0 && c.err == nil; count-- {
			name := &cursor{c.File, names[min(node.int(c.offsetSize), len(names)):]}
			links = append(links, Link{string(name.bytes(bytes.IndexByte(name.rest, 0))), node.address()})
			node.skip(24)
		}
	})
	return links
}

// link reads a member of a group of the newer format.
func (c *cursor) link() Link {
	const hasOrder, hasType, hasCharset = 1 << 2, 1 << 3, 1 << 4
	c.skip(1)
	flags := c.int(1)
	hard := flags&hasType == 0 || c.int(1) == 0
	if flags&hasOrder != 0 {
		c.skip(8)
	}
	if flags&hasCharset != 0 {
		c.skip(1)
	}
	name := string(c.bytes(c.int(1 << (flags & 3))))
	if !hard {
		return Link{name, undefined}
	}
	return Link{name, c.address()}
}

// heapObject returns an object of a global heap collection, where strings of variable length are kept.
func (f *File) heapObject(collection Address, index int) []byte {
	objects, known := f.heaps[collection]
	if !known {
		objects = map[int][]byte{}
		c := f.at(collection)
		c.expect("GCOL")
		c.skip(4)
		prefixSize := 8 + f.lengthSize // of the collection, and of each object
		for c = c.sub(c.length() - prefixSize); c.more(prefixSize); {
			id := c.int(2)
			if id == 0 { // free space
				break
			}
			c.skip(6)
			size := c.length()
			objects[id] = c.bytes(size)
			c.skip(min(padded(size)-size, len(c.rest)))
		}
		f.heaps[collection] = objects
	}
	object, found := objects[index]
	if !found {
		f.failf("a string is missing from its heap")
	}
	return object
}
