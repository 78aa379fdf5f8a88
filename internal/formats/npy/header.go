package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/text"
)

const (
	magic           = "\x93NUMPY"
	maxHeaderLength = 1 << 20
)

var errNotNPY = errors.New("not an NPY file: it does not start with NumPy's signature")

// The header is a Python dictionary with these three entries, in any order.
var (
	typeEntry  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:\[|['"]([<>|=]?)([a-zA-Z?])(\d{0,9})[^'"]*['"])`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

type header struct {
	element array.Element // Class is NumPy's type code, or 0 for records; a string's Size is in characters
	fortran bool
	shape   []int
	length  int64 // bytes before the data
}

func readHeader(r io.Reader) (header, error) {
	var prefix [12]byte
	if _, err := io.ReadFull(r, prefix[:10]); err != nil || string(prefix[:6]) != magic {
		return header{}, errNotNPY
	}
	prefixLength := 10
	switch version := prefix[6]; version {
	case 1:
	case 2, 3:
		prefixLength = 12
	default:
		return header{}, fmt.Errorf("NPY version %d is not supported, only 1 to 3", version)
	}
	_, err := io.ReadFull(r, prefix[10:prefixLength])
	length := binary.LittleEndian.Uint32(prefix[8:])
	if length > maxHeaderLength {
		return header{}, fmt.Errorf("the NPY header is %w of %d bytes", array.ErrLimit, maxHeaderLength)
	}
	dictionary := make([]byte, length)
	if err == nil {
		_, err = io.ReadFull(r, dictionary)
	}
	if err != nil {
		return header{}, fmt.Errorf("the NPY header is cut short: %w", err)
	}
	h, ok := parseDictionary(string(dictionary))
	if !ok {
		return header{}, fmt.Errorf("the NPY header is damaged: it starts %s", text.Quote(string(dictionary)))
	}
	h.length = int64(prefixLength + len(dictionary))
	return h, nil
}

func parseDictionary(s string) (h header, ok bool) {
	dtype, order, shape := typeEntry.FindStringSubmatch(s), orderEntry.FindStringSubmatch(s), shapeEntry.FindStringSubmatch(s)
	if dtype == nil || order == nil || shape == nil {
		return header{}, false
	}
	h.fortran = order[1] == "True"
	if code := dtype[2]; code != "" {
		size, _ := strconv.Atoi(dtype[3]) // objects have no size
		h.element = array.Element{Class: code[0], Size: size, BigEndian: dtype[1] == ">"}
	}
	if h.element.Class == 'b' || h.element.Class == '?' {
		h.element = array.Element{Class: 'u', Size: 1}
	}
	for field := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.Atoi(strings.TrimSuffix(field, "L")) // Python 2 marks long integers
		if err != nil {
			return header{}, false
		}
		h.shape = append(h.shape, n)
	}
	return h, true
}

func (h header) isText() bool { return h.element.Class == 'U' || h.element.Class == 'S' }

func (h header) characterSize() int {
	if h.element.Class == 'U' {
		return 4
	}
	return 1
}

// unsupported says why the array is not read, or returns "".
func (h header) unsupported() string {
	switch {
	case h.element.Valid() || h.isText():
		return ""
	case h.element.Class == 'O':
		return "pickled Python objects, which are never loaded; save an array of numbers or of str, and clips of unequal length as a file each"
	case h.element.Class == 'c':
		return "complex numbers; save the real and imaginary parts as features"
	case h.element.Class == 0:
		return "a structured array; save each field as its own array"
	}
	return fmt.Sprintf("the NumPy type %c%d; convert it with astype(float)", h.element.Class, h.element.Size)
}
