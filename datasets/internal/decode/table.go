package decode

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/internal/strictyaml"
	"repro/internal/words"
)

// table is a matrix as a file holds it: before columns are chosen, and rows are joined into frames.
type table struct {
	data   *mat.Dense
	header Header
	// text is set if the file has no variables, so that a source of fields can only name a column.
	text bool
}

func (t table) rows(first, end int) table {
	t.data = FrameRange(t.data, first, end)
	return t
}

// pick returns the given columns, counted from 0.
func (t table) pick(columns []int) table {
	rows, _ := t.data.Dims()
	data := make([]float64, 0, rows*len(columns))
	for i := range rows {
		row := t.data.RawRowView(i)
		for _, j := range columns {
			data = append(data, row[j])
		}
	}
	t.data = mat.NewDense(rows, len(columns), data)
	if names := t.header.Names(); names != nil {
		picked := make([]string, len(columns))
		for i, j := range columns {
			picked[i] = names[j]
		}
		t.header = HeaderOf(picked)
	}
	return t
}

// find returns the columns of a span, counted from 0. A name stands for every column that has it.
func (t table) find(span spec.Span) (columns []int, err error) {
	_, cols := t.data.Dims()
	if span.Name == "" {
		if last := max(span.First, span.Last); last > cols {
			return nil, fmt.Errorf("there is no column %d, but only %s", last, words.Count(cols, "column"))
		}
		for j := span.First; j <= cmp.Or(span.Last, cols); j++ {
			columns = append(columns, j-1)
		}
		return columns, nil
	}
	names := t.header.Names()
	if names == nil {
		return nil, fmt.Errorf("the file has no header, so it has no column named %q; give the column's number", span.Name)
	}
	for j, name := range names {
		if words.Canonical(name) == words.Canonical(span.Name) {
			columns = append(columns, j)
		}
	}
	if columns == nil {
		return nil, strictyaml.Unknown("column", span.Name, names)
	}
	return columns, nil
}

// column finds one column by its number or its name.
func (t table) column(text string) (int, error) {
	span, err := spec.ParseSpan(text)
	if err != nil {
		return 0, err
	}
	found, err := t.find(span)
	if err != nil {
		return 0, err
	}
	if len(found) > 1 {
		return 0, fmt.Errorf("%s stands for %s, where one is needed", text, words.Count(len(found), "column"))
	}
	return found[0], nil
}

// columnOf returns the column that a source of fields names, if it names one.
func (t table) columnOf(source string) (column string, ok bool) {
	column, ok = strings.CutPrefix(source, "column ")
	return column, ok || t.text
}

// labelHeading matches the names under which tables usually hold the class.
var labelHeading = regexp.MustCompile(`^(labels?|class(es)?|category|target|activity|action|gesture)([ _-]?(id|index|number|code))?$`)

// IsLabelHeading reports whether a column of that name is never taken for a feature.
func IsLabelHeading(name string) bool { return labelHeading.MatchString(words.Canonical(name)) }

// bookkeepingHeading matches the names of columns that number or date the rows. Those would swamp the measurements, and
// give the class away if the data was recorded class by class. It leaves "index" alone, which is also a finger.
var bookkeepingHeading = regexp.MustCompile(`^(id|(subject|participant|user|frame)([ _-]?(id|index|number|no))?|time([ _-]?stamp)?([ _-]?[(\[]?([mun]?s|sec|seconds)[)\]]?)?)$`)

// IsBookkeepingHeading reports whether a column of that name is a feature only if the key columns lists it.
func IsBookkeepingHeading(name string) bool {
	return bookkeepingHeading.MatchString(words.Canonical(name))
}

// features returns the columns that the key columns lists, or else all that do not label, number or cut the rows.
func (b *builder) features(t table) (table, error) {
	if len(b.spans) == 0 && len(b.views) > 0 {
		return t, nil // The views choose among all columns.
	}
	var columns []int
	for _, span := range b.spans {
		some, err := t.find(span)
		if err == nil {
			err = b.refuseLabels(t, some, span.Name != "")
		}
		if err != nil {
			return t, fmt.Errorf("columns: %w", err)
		}
		columns = append(columns, some...)
	}
	if columns != nil {
		return t.pick(columns), nil
	}
	spent := b.spentColumns(t)
	if len(spent) == 0 {
		return t, nil
	}
	for j := range t.data.RawMatrix().Cols {
		if !slices.Contains(spent, j) {
			columns = append(columns, j)
		}
	}
	if columns == nil {
		return t, errors.New("every column labels or numbers the rows, so none is left as a feature")
	}
	return t.pick(columns), nil
}

// spentColumns returns those that a key puts to another use, and those that are named like a label or like bookkeeping.
func (b *builder) spentColumns(t table) (spent []int) {
	named := []string{b.FrameNumbers, b.Cut.Column}
	for _, source := range b.labelling {
		if column, ok := t.columnOf(source); ok {
			named = append(named, column)
		}
	}
	for _, column := range slices.DeleteFunc(named, func(column string) bool { return column == "" }) {
		if j, err := t.column(column); err == nil { // New files for a saved model need no labels.
			spent = append(spent, j)
		}
	}
	for j, name := range t.header.Names() {
		bookkeeping := b.holdsFeatures() && !b.KeepBookkeeping && bookkeepingHeading.MatchString(name)
		if (bookkeeping || labelHeading.MatchString(name)) && !slices.Contains(spent, j) {
			if spent = append(spent, j); !slices.Contains(b.unit.LeftOut, name) {
				b.unit.LeftOut = append(b.unit.LeftOut, name)
			}
		}
	}
	return spent
}

// refuseLabels reports, among chosen columns, the one that labels the samples, or one that is named like a label and was chosen by its number.
func (d *Decoder) refuseLabels(t table, columns []int, byName bool) error {
	for _, source := range d.sources {
		if column, ok := t.columnOf(source.From); ok && source.Field == spec.FieldLabel && !source.IsFile {
			if j, err := t.column(column); err == nil && slices.Contains(columns, j) {
				return fmt.Errorf("column %d holds the labels, so as a feature it would give the class away; leave it out", j+1)
			}
		}
	}
	if names := t.header.Names(); names != nil && !byName {
		for _, j := range columns {
			if labelHeading.MatchString(names[j]) {
				return fmt.Errorf("column %d is named %s, and as a feature it would give the class away; leave it out, or if it is a measurement, list it by name in columns", j+1, names[j])
			}
		}
	}
	return nil
}

// field returns the one value that a column has in a sample's rows.
func (t table) field(column string) (string, error) {
	j, err := t.column(column)
	if err != nil {
		return "", err
	}
	values := slices.Compact(mat.Col(nil, j, t.data))
	if len(values) > 1 {
		return "", fmt.Errorf("it changes from %g to %g within a sample; cut: {column: %s} starts a new sample there, and axes: [sample, feature] makes one of each row", values[0], values[1], column)
	}
	texts, err := array.Words(array.NewNumeric([]int{1}, values))
	return strings.Join(texts, ""), err
}
