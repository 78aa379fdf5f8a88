package inspect

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"repro/datasets/internal/decode"
	"repro/datasets/spec"
	"repro/internal/formats/array"
)

// This file proposes the keys for tables of text: which columns are features, and how many rows make a frame.

// proposeTable reads tables of text, whose rows are frames, or else the joints of frames.
func (p *proposal) proposeTable(tables []array.Array) {
	width := tables[0].Shape[1]
	tables = slices.DeleteFunc(slices.Clone(tables), func(t array.Array) bool { return t.Shape[1] != width })
	rowsPerFrame := findRowsPerFrame(tables)
	kept := p.chooseColumns(tables, rowsPerFrame)
	if column := labelColumn(tables[0]); column >= 0 {
		p.labelColumn = tables[0].Table.Columns[column]
		if slices.ContainsFunc(tables, func(t array.Array) bool { return !allEqual(columnOf(t, column)) }) {
			p.Labels, p.Cut.Column = p.labelColumn, p.labelColumn
			p.remarkf("Each run of rows with one %s is taken as a sample.", p.labelColumn)
		}
	}
	layout := withFrames(tables, 0)
	layout.frames, layout.features = layout.frames/rowsPerFrame, kept*rowsPerFrame
	if rowsPerFrame > 1 {
		p.RowsPerFrame = rowsPerFrame
		p.remarkf("Each row resembles the one %d further on, as the joints of a skeleton do. Without rows_per_frame, each row would be a frame of %d features.", rowsPerFrame, kept)
	}
	p.adopt(layout, func([]string) []string { return nil })
}

// proposeRows takes each row of a table that has a column of labels for a sample.
func (p *proposal) proposeRows(table array.Array) {
	p.Labels, p.Axes, p.Protocol.Type = table.Table.Columns[labelColumn(table)], []string{spec.AxisSample, spec.AxisFeature}, spec.Clustering
	p.chooseColumns([]array.Array{table}, 1)
	p.remarkf("Each row is taken as a sample. If the rows are frames, replace axes with cut: {column: NAME}, for the column that changes where a sample begins.")
}

// labelColumn returns the first column that is named as labels are, or -1.
func labelColumn(table array.Array) int {
	if table.Table == nil {
		return -1
	}
	return slices.IndexFunc(table.Table.Columns, decode.IsLabelHeading)
}

func columnOf(table array.Array, column int) (values []float64) {
	for row := range slices.Chunk(table.Data, table.Shape[1]) {
		values = append(values, row[column])
	}
	return values
}

// chooseColumns sets columns if some are no features, and returns how many are.
func (p *proposal) chooseColumns(tables []array.Array, rowsPerFrame int) int {
	var kept []int
	for column := range tables[0].Shape[1] {
		if why := notAFeature(tables, column, rowsPerFrame); why != "" {
			p.remarkf("Column %d is no feature, since %s.", column+1, why)
		} else {
			kept = append(kept, column+1)
		}
	}
	if len(kept) < tables[0].Shape[1] {
		p.Columns = formatRanges(kept)
	}
	return len(kept)
}

// notAFeature says why a column should be left out, if it should.
func notAFeature(tables []array.Array, column, rowsPerFrame int) string {
	inAll := func(holds func(values []float64) bool) bool {
		return !slices.ContainsFunc(tables, func(t array.Array) bool { return !holds(columnOf(t, column)) })
	}
	countsFrames := func(values []float64) bool {
		frames := len(values) / rowsPerFrame
		return frames >= leastFrames && slices.IsSorted(values) && values[len(values)-1]-values[0] >= float64(frames-1) &&
			!slices.ContainsFunc(values, func(x float64) bool { return x != math.Trunc(x) })
	}
	isConfidence := func(values []float64) bool { return slices.Min(values) >= 0 && slices.Max(values) <= 1 }
	switch names, width := tables[0].Table.Columns, tables[0].Shape[1]; {
	case names != nil && (decode.IsBookkeepingHeading(names[column]) || decode.IsLabelHeading(names[column])):
		return "it is named " + names[column]
	case column == 0 && width > 1 && inAll(countsFrames):
		return "it counts the rows"
	case column == 3 && width == 4 && rowsPerFrame > 1 && inAll(isConfidence):
		return "it follows x, y and z and lies between 0 and 1, as a confidence does"
	}
	return ""
}

// findRowsPerFrame looks, in narrow tables, for the shortest lag at which rows are far more alike
// than neighbours are. It must divide the length of every table.
func findRowsPerFrame(tables []array.Array) int {
	const widest, mostRows, farMoreAlike = 12, 200, 0.25
	width := tables[0].Shape[1]
	change := func(lag int) (sum float64) {
		for _, t := range tables {
			earlier, later := t.Data[:len(t.Data)-lag*width], t.Data[lag*width:]
			distance := floats.Distance(earlier, later, 2)
			sum += distance * distance / float64(len(later))
		}
		return sum
	}
	for lag := 2; lag <= mostRows && width <= widest; lag++ {
		divides := !slices.ContainsFunc(tables, func(t array.Array) bool { return t.Shape[0]%lag != 0 || t.Shape[0] == lag })
		if divides && change(lag) < farMoreAlike*change(1) {
			return lag
		}
	}
	return 1
}

// formatRanges writes rising numbers as 1-3,7.
func formatRanges(numbers []int) (ranges spec.Values) {
	for start, i := 0, 0; i < len(numbers); i++ {
		switch {
		case i+1 < len(numbers) && numbers[i+1] == numbers[i]+1:
			continue
		case i == start:
			ranges = append(ranges, fmt.Sprint(numbers[i]))
		default:
			ranges = append(ranges, fmt.Sprintf("%d-%d", numbers[start], numbers[i]))
		}
		start = i + 1
	}
	return ranges
}
