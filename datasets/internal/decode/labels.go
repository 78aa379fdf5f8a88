package decode

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"repro/datasets/internal/filetype"
	"repro/datasets/internal/pattern"
	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/internal/formats/delimited"
	"repro/internal/words"
)

// label gives the samples of a variable the fields that labels and fields name.
func (b *builder) label(root array.Value, v Variable, known spec.Fields, t table, g grid) error {
	at := b.blocks[v.Key]
	if b.perClass > 0 && at.size%b.perClass != 0 {
		return fmt.Errorf("per_class: %d does not divide its %s", b.perClass, words.Count(at.size, "sample"))
	}
	for _, source := range b.sources {
		var values []string
		var err error
		if column, ok := t.columnOf(source.From); ok && !source.IsFile {
			values, err = columnValues(column, t, g)
		} else {
			values, err = b.fieldValues(source, root, known.With(v.Fields))
		}
		if err != nil {
			return fmt.Errorf("%s: %s: %w", source.Key, source.From, err)
		}
		if values = array.OneCopy(values, at.size); len(values) != at.size {
			by := fmt.Sprint("axes: ", b.AxisKinds())
			if b.Cut != (spec.Cut{}) {
				by = "cut"
			}
			return fmt.Errorf("%s: %s has %s, but by %s there are %s", source.Key, source.From, words.Count(len(values), "value"), by, words.Count(at.size, "sample"))
		}
		for i, value := range values {
			b.unit.Samples[at.start+i].Fields[source.Field] = value
		}
	}
	return nil
}

func (b *builder) fieldValues(source spec.FieldSource, root array.Value, known spec.Fields) ([]string, error) {
	var value array.Value
	var err error
	if f, ok := b.companions[source.Field]; ok {
		read := filetype.ArrayReader(b.Extension(f.Name))
		if read == nil || filetype.IsText(b.Extension(f.Name)) {
			read = filetype.TextReader(delimited.Options{Literal: true})
		}
		if value, err = read(f.Content); value.Kind == array.Struct && len(value.Items) == 1 {
			value = value.Items[0]
		}
	} else {
		template, _ := pattern.Parse(source.From)
		var name string
		if name, err = template.Fill(known); err == nil {
			value, err = root.Lookup(name)
		}
	}
	if err != nil {
		return nil, err
	}
	if source.Key == spec.ClassSizesKey {
		return labelsOfSizes(value.Data)
	}
	return array.Words(value)
}

// columnValues reads a column in the first view of each sample.
func columnValues(column string, t table, g grid) (values []string, err error) {
	values = make([]string, len(g))
	for i := 0; i < len(g) && err == nil; i++ {
		t.data = g[i][0]
		values[i], err = t.field(column)
	}
	return values, err
}

// labelsOfSizes numbers classes from 1, and repeats each number as often as its class has samples.
func labelsOfSizes(sizes []float64) (labels []string, err error) {
	const most = 1 << 26
	for class, size := range sizes {
		if size != math.Trunc(size) || size < 0 || size > float64(most-len(labels)) {
			return nil, fmt.Errorf("%g is not a number of samples", size)
		}
		labels = append(labels, slices.Repeat([]string{strconv.Itoa(class + 1)}, int(size))...)
	}
	return labels, nil
}
