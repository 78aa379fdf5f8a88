package stream

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"repro/internal/formats/array"
)

type answer struct {
	ID    int    `json:"id"`
	Shape []int  `json:"shape"`
	DType string `json:"dtype"`
	Error string `json:"error"`
	data  []float32
}

// readAnswer's errors continue a sentence about the program.
func readAnswer(r *bufio.Reader) (a answer, err error) {
	line, err := r.ReadSlice('\n')
	if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
		return a, err
	}
	if json.Unmarshal(line, &a) != nil || a.Shape == nil && a.Error == "" {
		return a, fmt.Errorf("printed %.80q in place of an answer's line of JSON; it must print all else to its error output", bytes.TrimSpace(line))
	}
	if a.Error != "" {
		return a, nil
	}
	count := 1
	for _, size := range a.Shape {
		if size < 0 || size > 0 && count > array.MaxElements/size {
			return a, fmt.Errorf("answered with the shape %v, which is negative or has more than 2^28 numbers", a.Shape)
		}
		count *= size
	}
	switch a.DType {
	case "float32":
		a.data, err = readNumbers(r, count, 4, func(dst []float32, src []byte) {
			for i := range dst {
				dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:]))
			}
		})
	case "float64":
		a.data, err = readNumbers(r, count, 8, func(dst []float32, src []byte) {
			for i := range dst {
				dst[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(src[8*i:])))
			}
		})
	default:
		return a, fmt.Errorf("answered with the dtype %q, not float32 or float64", a.DType)
	}
	if err != nil {
		return a, err
	}
	// The newline shows that the numbers were as many, and as wide, as the line said.
	last, err := r.ReadByte()
	if err == nil && last != '\n' {
		err = fmt.Errorf("wrote no newline after %d numbers of %s; check the answer's shape and dtype", count, a.DType)
	}
	return a, err
}

// readNumbers converts the numbers where the reader has buffered them.
func readNumbers(r *bufio.Reader, count, width int, convert func(dst []float32, src []byte)) ([]float32, error) {
	numbers := make([]float32, count)
	for rest := numbers; len(rest) > 0; {
		n := min(len(rest), r.Size()/width)
		src, err := r.Peek(n * width)
		if err != nil {
			return nil, io.ErrUnexpectedEOF
		}
		convert(rest[:n], src)
		rest = rest[n:]
		_, _ = r.Discard(len(src)) // They are buffered.
	}
	return numbers, nil
}
