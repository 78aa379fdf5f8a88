package hdf5

// The types of header message that are read.
const (
	messageDataspace    = 0x01
	messageLinkInfo     = 0x02
	messageDatatype     = 0x03
	messageFillValue    = 0x05
	messageLink         = 0x06
	messageExternal     = 0x07
	messageLayout       = 0x08
	messageFilters      = 0x0b
	messageAttribute    = 0x0c
	messageContinuation = 0x10
	messageSymbolTable  = 0x11
	messageDenseInfo    = 0x15
)

const defaultSettings = "; save the file with h5py's default settings"

// Object is a group or a dataset.
type Object struct {
	IsGroup    bool
	Links      []Link // of a group
	Dataset           // of a dataset
	Attributes map[string]*Dataset

	unsupported UnsupportedError
}

// Link is a member of a group.
type Link struct {
	Name    string
	Address Address
}

// Object reads the header of an object. A sound file allows one call for each address.
func (f *File) Object(address Address) (*Object, error) {
	if address == undefined {
		return nil, UnsupportedError("a soft or external HDF5 link; name its target instead")
	}
	o := &Object{Dataset: Dataset{file: f}}
	first, format := f.headerStart(address)
	for blocks := []*cursor{first}; len(blocks) > 0; blocks = blocks[1:] {
		for c := blocks[0]; c.more(format.prefixSize); {
			kind, size, flags := c.int(format.kindSize), c.int(2), c.int(1)
			c.skip(format.prefixSize - format.kindSize - 3)
			switch body := c.sub(size); {
			case kind == messageContinuation:
				blocks = append(blocks, format.continuation(body))
			case flags&2 != 0:
				o.unsupported = "a shared HDF5 type or message" + defaultSettings
			default:
				o.readMessage(kind, body)
			}
		}
	}
	switch {
	case f.err != nil:
		return nil, f.err
	case o.unsupported != "":
		return nil, o.unsupported
	}
	return o, nil
}

// headerFormat holds what differs between the two versions of object header.
type headerFormat struct {
	kindSize, prefixSize int // of a message
	signed               bool
}

func (f *File) headerStart(address Address) (*cursor, headerFormat) {
	c := f.at(address)
	if c.more(1) && c.rest[0] == 1 {
		c.skip(8)
		size := c.int(4)
		c.skip(4)
		return c.sub(size), headerFormat{kindSize: 2, prefixSize: 8}
	}
	c.expect("OHDR")
	c.skip(1)
	const hasOrder, hasThresholds, hasTimes = 1 << 2, 1 << 4, 1 << 5
	flags, format := c.int(1), headerFormat{kindSize: 1, prefixSize: 4, signed: true}
	if flags&hasTimes != 0 {
		c.skip(16)
	}
	if flags&hasThresholds != 0 {
		c.skip(4)
	}
	if flags&hasOrder != 0 {
		format.prefixSize += 2
	}
	return c.sub(c.int(1 << (flags & 3))), format
}

func (h headerFormat) continuation(c *cursor) *cursor {
	block, size := c.at(c.address()), c.length()
	if h.signed {
		block.expect("OCHK")
		size -= 8 // the signature and the checksum
	}
	return block.sub(size)
}

func (o *Object) readMessage(kind int, c *cursor) {
	switch kind {
	case messageDataspace:
		o.Shape = c.dataspace()
	case messageDatatype:
		o.datatype = c.datatype()
	case messageFillValue:
		o.fill = c.fillValue()
	case messageLayout:
		o.layout = c.dataLayout()
	case messageFilters:
		o.filters = c.filterPipeline()
	case messageExternal:
		o.unsupported = "data kept in another file"
	case messageAttribute:
		o.readAttribute(c)
	case messageSymbolTable:
		o.IsGroup, o.Links = true, c.symbolTable()
	case messageLink:
		o.Links = append(o.Links, c.link())
	case messageLinkInfo:
		o.IsGroup = true
		if heap := c.fractalHeapAddress(8); heap != undefined {
			o.Links = c.denseLinks(heap, c.address())
		}
	case messageDenseInfo:
		if c.fractalHeapAddress(2) != undefined {
			o.unsupported = "many attributes in the newer HDF5 format" + defaultSettings
		}
	}
}

// fractalHeapAddress reads the start of a link info or attribute info message, whose creation index has indexSize bytes.
func (c *cursor) fractalHeapAddress(indexSize int) Address {
	c.skip(1)
	if c.int(1)&1 != 0 {
		c.skip(indexSize)
	}
	return c.address()
}

func (o *Object) readAttribute(c *cursor) {
	version, shared := c.int(1), c.int(1)
	nameSize, typeSize, spaceSize := c.int(2), c.int(2), c.int(2)
	switch {
	case version == 1:
		nameSize, typeSize, spaceSize = padded(nameSize), padded(typeSize), padded(spaceSize)
	case shared != 0:
		return
	case version == 3:
		c.skip(1)
	}
	name := cString(c.bytes(nameSize))
	attribute := &Dataset{file: c.File, datatype: c.sub(typeSize).datatype(), Shape: c.sub(spaceSize).dataspace()}
	attribute.layout = layout{class: layoutCompact, data: c.bytes(len(c.rest))}
	if o.Attributes == nil {
		o.Attributes = map[string]*Dataset{}
	}
	o.Attributes[name] = attribute
}

func padded(size int) int { return (size + 7) &^ 7 }
