package files

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/internal/formats/delimited"
	"repro/internal/formats/matfile"
	"repro/internal/words"
)

// The columns of a manifest that are not fields.
const (
	columnFile   = "file"
	columnSample = "sample"
	columnFirst  = "first"
	columnLast   = "last"
)

// columnAliases are other usual headings.
var columnAliases = map[string]string{"path": columnFile, "filename": columnFile, "file_name": columnFile, "filepath": columnFile, "class": spec.FieldLabel}

func readManifest(content []byte) (listing, error) {
	table, err := delimited.ReadTable(content)
	if err != nil {
		return listing{}, err
	}
	columns, err := manifestColumns(table.Header)
	if err != nil {
		return listing{}, err
	}
	var listed listing
	lines := map[string]int{}
	for _, row := range table.Rows {
		cells := spec.Fields{}
		for i, cell := range row.Cells {
			if cell = strings.TrimSpace(cell); cell != "" && i < len(columns) && columns[i] != "" {
				cells[columns[i]] = cell
			}
		}
		file, err := manifestRow(cells, columns)
		if err != nil {
			return listing{}, fmt.Errorf("line %d: %w", row.Line, err)
		}
		place := fmt.Sprintf("%q", []string{file.key, file.fields[spec.FieldView], file.fields[spec.FieldFrame]})
		if before, twice := lines[place]; twice {
			return listing{}, fmt.Errorf("lines %d and %d describe the same sample and view; remove one, or tell samples apart in a column named sample", before, row.Line)
		}
		lines[place] = row.Line
		listed.rows = append(listed.rows, file)
	}
	return listed, nil
}

func manifestColumns(header []string) ([]string, error) {
	columns := make([]string, len(header))
	for i, heading := range header {
		columns[i] = strings.ToLower(strings.Join(strings.Fields(heading), "_"))
	}
	for i, column := range columns {
		if usual := columnAliases[column]; usual != "" && !slices.Contains(columns, usual) {
			columns[i] = usual
		}
		if column != "" && slices.Index(columns, columns[i]) != i {
			return nil, fmt.Errorf("two columns are named %s", column)
		}
	}
	if !slices.Contains(columns, columnFile) {
		return nil, fmt.Errorf("it needs a column named file, but its header is %q", header)
	}
	return columns, nil
}

// manifestRow works out which sample a row belongs to. Without a sample column, rows that
// have a view or a frame belong together if their other fields agree.
func manifestRow(cells spec.Fields, columns []string) (file placed, err error) {
	for _, column := range []string{columnFile, columnSample, spec.FieldLabel, spec.FieldView, spec.FieldFrame} {
		if slices.Contains(columns, column) && cells[column] == "" {
			return file, fmt.Errorf("the column %s is empty", column)
		}
	}
	file = placed{name: slashed(cells[columnFile]), sample: cells[columnSample], fields: cells}
	for i, bound := range []*int{&file.first, &file.last} {
		column := []string{columnFirst, columnLast}[i]
		if *bound, err = strconv.Atoi(words.Canonical(cmp.Or(cells[column], "0"))); err != nil || cells[column] != "" && *bound < 1 {
			return file, fmt.Errorf("%s is %q, but must be a frame number counted from 1", column, cells[column])
		}
	}
	if file.last != 0 && file.first > file.last {
		return file, fmt.Errorf("first is %d, after last, which is %d", file.first, file.last)
	}
	for _, column := range []string{columnFile, columnSample, columnFirst, columnLast} {
		delete(cells, column)
	}
	switch {
	case file.sample != "":
	case cells[spec.FieldView] != "" || cells[spec.FieldFrame] != "":
		var values []string
		for _, field := range words.Keys(cells) {
			if field != spec.FieldView && field != spec.FieldFrame {
				values = append(values, field+"="+cells[field])
			}
		}
		file.sample = strings.Join(values, " ")
	case file.first != 0 || file.last != 0:
		file.sample = fmt.Sprintf("%s#%d-%d", file.name, max(file.first, 1), file.last)
	default:
		file.sample = file.name
	}
	file.key = file.sample
	return file, nil
}

// indexSets names the values of an index's set, which follow MatConvNet's custom.
var indexSets = map[string]string{"1": "train", "2": "val", "3": "test"}

// readIndex reads the struct that has name, label and set, wherever in the file it is.
func readIndex(content []byte) (listing, error) {
	root, err := matfile.Read(content)
	if err != nil {
		return listing{}, err
	}
	index, folder, ok := findIndex(root)
	if !ok {
		return listing{}, errors.New("an index holds a struct with the fields name, label and set, and this file has none")
	}
	var columns [3][]string
	for i, name := range indexFields {
		value, _ := index.Lookup(name)
		if columns[i], err = array.Words(value); err != nil {
			return listing{}, fmt.Errorf("%s: %w", name, err)
		}
		if len(columns[i]) != len(columns[0]) {
			return listing{}, fmt.Errorf("it has %d of name, but %d of %s", len(columns[0]), len(columns[i]), name)
		}
	}
	listed := listing{folder: folder}
	for i, name := range columns[0] {
		name, set := slashed(name), columns[2][i]
		listed.rows = append(listed.rows, placed{name: name, sample: name, key: name,
			fields: spec.Fields{spec.FieldLabel: columns[1][i], spec.FieldSplit: cmp.Or(indexSets[set], set)}})
	}
	return listed, nil
}

var indexFields = []string{"name", "label", "set"}

// findIndex also returns the last part of a folder, such as grDir, named beside the struct.
func findIndex(v array.Value) (index array.Value, folder string, ok bool) {
	if !slices.ContainsFunc(indexFields, func(name string) bool { return !slices.Contains(v.Names, name) }) {
		return v, "", true
	}
	for i, name := range v.Names {
		if item := v.Items[i]; item.Kind == array.Text && strings.HasSuffix(name, "Dir") {
			folder = path.Base(slashed(item.Text))
		}
	}
	for _, item := range v.Items {
		if index, inner, ok := findIndex(item); ok {
			return index, cmp.Or(inner, folder), true
		}
	}
	return v, "", false
}
