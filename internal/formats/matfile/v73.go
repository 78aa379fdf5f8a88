package matfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/hdf5"
)

// converter turns HDF5 objects into values. MATLAB marks each with attributes, writes its
// axes in reverse, and keeps the items of cells and struct arrays elsewhere, by reference.
type converter struct {
	file   *hdf5.File
	budget *array.Budget
	// seen holds the objects met so far: nil for one that is still being converted.
	seen map[hdf5.Address]*array.Value
	// unmarked holds the lists of references that have no class, and so are not cells.
	unmarked map[hdf5.Address]bool
}

func readV73(data []byte, budget *array.Budget) (array.Value, error) {
	file, err := hdf5.Open(data, budget)
	if err != nil {
		return array.Value{}, err
	}
	c := converter{file, budget, map[hdf5.Address]*array.Value{}, map[hdf5.Address]bool{}}
	root, err := c.value(file.Root, 0)
	if err != nil {
		return array.Value{}, err
	}
	if root.Kind == array.Unsupported {
		return array.Value{}, fmt.Errorf("the file holds %s", root.Text)
	}
	return root, file.CheckSkipped()
}

func (c converter) value(address hdf5.Address, depth int) (array.Value, error) {
	if known, met := c.seen[address]; met {
		if known == nil {
			return array.Value{}, errors.New("a cell, struct or group contains itself; remove that link")
		}
		return *known, c.chargeAgain(*known, depth)
	}
	if err := array.CheckDepth(depth); err != nil {
		return array.Value{}, err
	}
	c.seen[address] = nil
	var value array.Value
	object, err := c.file.Object(address)
	if err == nil {
		if object.Class() == hdf5.Reference && object.Attributes["MATLAB_class"] == nil {
			c.unmarked[address] = true
		}
		value, err = c.convert(object, depth)
	}
	if reason, ok := errors.AsType[hdf5.UnsupportedError](err); ok {
		value, err = array.NewUnsupported(string(reason)), nil
	}
	c.seen[address] = &value
	return value, err
}

// chargeAgain charges for another use of an object, such as a hard link, or the one empty array that
// MATLAB uses for all empty cells. Shared containers would otherwise multiply without limit.
func (c converter) chargeAgain(v array.Value, depth int) error {
	_, err := c.budget.Elements(array.Count(v.Shape) + len(v.Text))
	if err == nil {
		_, err = c.budget.Values(len(v.Items))
	}
	err = cmp.Or(err, array.CheckDepth(depth))
	for i := 0; i < len(v.Items) && err == nil; i++ {
		err = c.chargeAgain(v.Items[i], depth+1)
	}
	return err
}

func (c converter) convert(o *hdf5.Object, depth int) (array.Value, error) {
	class, err := className(o)
	if err != nil {
		return array.Value{}, err
	}
	shape := matlabShape(o.Shape)
	switch {
	case o.Attributes["MATLAB_object_decode"] != nil || class == "function_handle":
		return array.NewUnsupported(objectReason), nil
	case o.Attributes["MATLAB_sparse"] != nil:
		return c.sparse(o)
	case o.IsGroup:
		return c.group(o, class, depth)
	case o.Attributes["MATLAB_empty"] != nil:
		return c.empty(o, class)
	case o.Class() == hdf5.Reference:
		items, err := c.referenced(o, depth)
		if class == "" {
			return array.NewList(o.Shape, items), err
		}
		return array.NewList(shape, array.RowMajor(shape, items)), err
	case o.Class() == hdf5.String:
		return c.strings(o)
	case o.Class() == hdf5.Compound && class != "":
		return array.NewUnsupported(complexReason), nil
	case o.Class() != hdf5.Number:
		return array.NewUnsupported("an HDF5 type other than real numbers and strings"), nil
	}
	numbers, err := o.Numbers()
	switch {
	case err != nil:
		return array.Value{}, err
	case class == "":
		return array.NewNumeric(o.Shape, numbers), nil
	case class == "char" && !c.budget.Checking():
		return characters(array.FromColumnMajor(shape, numbers), c.budget)
	}
	return array.Value{Array: array.FromColumnMajor(shape, numbers)}, nil
}

// className returns MATLAB's class of an object, or "" if another program wrote it.
func className(o *hdf5.Object) (string, error) {
	attribute := o.Attributes["MATLAB_class"]
	if attribute == nil {
		return "", nil
	}
	names, err := attribute.Strings()
	return strings.Join(names, ""), err
}

func matlabShape(stored []int) []int {
	shape := slices.Clone(stored)
	slices.Reverse(shape)
	for len(shape) < 2 {
		shape = append(shape, 1)
	}
	return shape
}

// empty converts an empty array, which stores its shape as its data.
func (c converter) empty(o *hdf5.Object, class string) (array.Value, error) {
	lengths, err := o.Numbers()
	if err == nil {
		err = array.CheckDepth(len(lengths))
	}
	if err != nil {
		return array.Value{}, err
	}
	shape := make([]int, len(lengths))
	for i, length := range lengths {
		shape[i] = boundedInt(length)
	}
	count, err := c.budget.Elements(shape...)
	switch {
	case err != nil:
		return array.Value{}, err
	case class == "char":
		return array.NewText(""), nil
	case class == "struct" && count != 0: // it has no fields
		return array.NewStruct(nil, nil), nil
	case count != 0:
		return array.Value{}, damagedf("an array of %s is marked as empty", array.FormatShape(shape))
	case class == "cell" || class == "struct":
		return array.NewList(shape, nil), nil
	}
	return array.NewNumeric(shape, nil), nil
}

// boundedInt converts a length so that the budget refuses any that is absurd.
func boundedInt(length float64) int {
	if length >= 0 {
		return int(min(length, 1<<53))
	}
	return -1
}

// referenced converts the objects that a dataset refers to, in its stored order.
func (c converter) referenced(o *hdf5.Object, depth int) ([]array.Value, error) {
	addresses, err := o.References()
	if err != nil {
		return nil, err
	}
	items := make([]array.Value, len(addresses))
	for i, address := range addresses {
		if items[i], err = c.value(address, depth+1); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (c converter) strings(o *hdf5.Object) (array.Value, error) {
	if _, err := c.budget.Values(o.Shape...); err != nil {
		return array.Value{}, err
	}
	texts, err := o.Strings()
	if err != nil {
		return array.Value{}, err
	}
	return array.NewTexts(o.Shape, texts), nil
}

func (c converter) sparse(o *hdf5.Object) (array.Value, error) {
	height, err := o.Attributes["MATLAB_sparse"].Numbers()
	if err != nil {
		return array.Value{}, err
	}
	if len(height) != 1 {
		return array.Value{}, errSparse
	}
	m := sparse{shape: []int{boundedInt(height[0]), 0}}
	for _, link := range o.Links {
		part, err := c.file.Object(link.Address)
		if err != nil {
			return array.Value{}, err
		}
		if part.Class() == hdf5.Compound {
			return array.NewUnsupported(complexReason), nil
		}
		numbers, err := part.Numbers()
		if err != nil {
			return array.Value{}, err
		}
		switch link.Name {
		case "ir":
			m.rows = numbers
		case "jc":
			m.starts, m.shape[1] = numbers, array.Count(part.Shape)-1
		case "data":
			m.values, m.stored = numbers, array.Count(part.Shape)
		}
	}
	return m.dense(c.budget)
}

// group converts the root, a struct or a struct array.
func (c converter) group(o *hdf5.Object, class string, depth int) (array.Value, error) {
	links, err := fieldLinks(o)
	if err == nil {
		_, err = c.budget.Values(len(links))
	}
	if err != nil {
		return array.Value{}, err
	}
	names, fields := make([]string, len(links)), make([]array.Value, len(links))
	for i, link := range links {
		names[i] = link.Name
		fields[i], err = c.value(link.Address, depth+1)
		if err != nil && depth == 0 {
			err = fmt.Errorf("variable %s: %w", link.Name, err)
		}
		if err != nil {
			return array.Value{}, err
		}
	}
	if class != "struct" || len(links) == 0 || !c.unmarked[links[0].Address] {
		return array.NewStruct(names, fields), nil
	}
	return c.structArray(names, fields)
}

// structArray regroups a struct array, which is stored as one unmarked list for each field.
func (c converter) structArray(names []string, fields []array.Value) (array.Value, error) {
	stored := fields[0].Shape
	count, err := c.budget.Values(stored...)
	if err != nil {
		return array.Value{}, err
	}
	elements := make([][]array.Value, count)
	for _, field := range fields {
		if field.Kind != array.List || len(field.Items) != count {
			return array.Value{}, damagedf("the fields of a struct array differ in length")
		}
	}
	for i := range elements {
		elements[i] = make([]array.Value, len(fields))
		for k, field := range fields {
			elements[i][k] = field.Items[i]
		}
	}
	shape := matlabShape(stored)
	return structArray(shape, names, array.RowMajor(shape, elements)), nil
}

// fieldLinks returns the members of a group in MATLAB's order, without its private groups such as #refs#.
func fieldLinks(o *hdf5.Object) ([]hdf5.Link, error) {
	links := slices.DeleteFunc(o.Links, func(link hdf5.Link) bool { return link.Name == "#refs#" || link.Name == "#subsystem#" })
	attribute := o.Attributes["MATLAB_fields"]
	if attribute == nil || attribute.Class() != hdf5.String {
		return links, nil
	}
	names, err := attribute.Strings()
	position := make(map[string]int, len(names))
	for i, name := range names {
		position[name] = i
	}
	slices.SortStableFunc(links, func(a, b hdf5.Link) int { return position[a.Name] - position[b.Name] })
	return links, err
}
