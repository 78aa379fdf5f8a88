package matfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"repro/internal/formats/array"
	"repro/internal/formats/inflate"
)

// variable is a top-level element of the file, with its tag.
type variable struct {
	data       []byte
	compressed bool
}

func readV5(data []byte, order binary.ByteOrder, budget *array.Budget) (array.Value, error) {
	variables, err := splitVariables(data, order, budget)
	if err != nil {
		return array.Value{}, err
	}
	root := array.NewStruct(nil, nil)
	for _, v := range variables {
		name, value, err := v.read(order, budget)
		if err != nil && name != "" {
			err = fmt.Errorf("variable %s: %w", name, err)
		}
		if err != nil {
			return array.Value{}, err
		}
		if name != "" { // the nameless variable is MATLAB's store for objects
			root.Names, root.Items = append(root.Names, name), append(root.Items, value)
		}
	}
	return root, nil
}

// splitVariables finds the variables and charges for all their stated sizes before any is read.
func splitVariables(data []byte, order binary.ByteOrder, budget *array.Budget) ([]variable, error) {
	var variables []variable
	for len(data) > 0 {
		if len(data) < tagLength || int64(order.Uint32(data[4:])) > int64(len(data)-tagLength) {
			return nil, damaged(io.ErrUnexpectedEOF)
		}
		if _, err := budget.Values(); err != nil {
			return nil, err
		}
		end := tagLength + int(order.Uint32(data[4:]))
		v := variable{data: data[:end]}
		if order.Uint32(data) == typeCompressed {
			v = variable{data: data[tagLength:end], compressed: true}
		}
		// Inflating a tag costs a whole window of output. A lone variable is spared that,
		// since read checks its size anyway.
		if v.compressed && (len(variables) > 0 || end < len(data)) {
			if err := v.chargeSize(order, budget); err != nil {
				return nil, err
			}
		}
		variables, data = append(variables, v), data[end:]
	}
	return variables, nil
}

func (v variable) chargeSize(order binary.ByteOrder, budget *array.Budget) error {
	r, err := inflate.Open(v.data)
	if err != nil {
		return damaged(err)
	}
	defer r.Release()
	s := stream{r: r, order: order, left: tagLength}
	words, err := s.words()
	if err != nil {
		return err
	}
	return budget.Inflate(len(v.data), uint64(words[1]))
}

func (v variable) read(order binary.ByteOrder, budget *array.Budget) (string, array.Value, error) {
	s := &stream{r: bytes.NewReader(v.data), order: order, left: tagLength, budget: budget}
	if v.compressed {
		r, err := inflate.Open(v.data)
		if err != nil {
			return "", array.Value{}, damaged(err)
		}
		defer r.Release()
		s.r = r
	}
	words, err := s.words()
	if err != nil {
		return "", array.Value{}, err
	}
	s.left = int64(words[1])
	if err := new(array.Budget).Inflate(len(v.data), uint64(s.left)); err != nil {
		return "", array.Value{}, err
	}
	name, value, err := s.matrixBody(words, 0)
	if err == nil {
		err = damaged(inflate.ExpectEnd(s.r))
	}
	return name, value, err
}
