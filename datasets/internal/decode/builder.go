package decode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/files"
	"repro/datasets/internal/filetype"
	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/internal/words"
)

// builder gathers the samples of one unit.
type builder struct {
	*Decoder
	companions map[string]files.File
	unit       Unit
	// blocks says where the samples of a variable are, for its other views to join them.
	blocks map[string]block
	// sequence gathers the files that are frames.
	sequence array.Array
	// dense counts the sparse matrices that were made dense.
	dense array.Budget
}

type block struct{ start, size int }

func (b *builder) addFile(p files.Part, index int, root array.Value, known spec.Fields) error {
	variables, axes := []Variable{{Value: root}}, []string{spec.AxisFrame, spec.AxisFeature}
	if filetype.ArrayReader(b.Extension(p.Files[index])) != nil {
		var err error
		if variables, err = b.variables(root); err != nil {
			return err
		}
		axes = b.AxisKinds()
	}
	if b.Sparse {
		root.Table = nil // Its columns are not the matrix's.
		for i, v := range variables {
			var err error
			if variables[i].Value, err = densify(v.Value, &b.dense); err != nil {
				return fmt.Errorf("sparse: %w", err)
			}
		}
	}
	t := table{text: root.Table != nil}
	if t.text && len(root.Table.Columns) > 0 && (p.Framed || axes[len(axes)-1] == spec.AxisFeature && b.holdsFeatures()) {
		t = b.headed(root.Array)
		variables[0].Value.Data = t.data.RawMatrix().Data
	}
	if p.Framed {
		if err := b.addFrame(variables, t, index, len(p.Files)); err != nil || index < len(p.Files)-1 {
			return err
		}
		variables, axes, t = []Variable{{Value: array.NewNumeric(b.sequence.Shape, b.sequence.Data)}}, []string{spec.AxisFrame, spec.AxisFeature}, table{}
	}
	for _, v := range variables {
		g, err := arrange(v.Value, axes)
		if err == nil && b.Cut != (spec.Cut{}) {
			t.data = g[0][0]
			g, err = b.cut(t, cmp.Or(root.Table, &array.Table{}).Breaks)
		}
		if err == nil {
			g = turnedToFit(g, b.blocks[v.Key].size, axes)
			err = b.addGrid(g, t, p, v, slices.Contains(axes, spec.AxisView))
		}
		if err == nil {
			err = b.label(root, v, known, t, g)
		}
		if err != nil && v.Name != "" {
			return fmt.Errorf("%s: %w", v.Name, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// headed notes the header of a text file, and returns its table with the columns in their usual order.
func (b *builder) headed(a array.Array) table {
	header := HeaderOf(a.Table.Columns)
	if !slices.Contains(b.unit.Headers, header) {
		b.unit.Headers = append(b.unit.Headers, header)
	}
	return b.aligned(table{data: mat.NewDense(a.Shape[0], a.Shape[1], a.Data), header: header, text: true})
}

// holdsFeatures reports whether the columns of a matrix are free to be chosen, as those of a covariance are not.
func (d *Decoder) holdsFeatures() bool {
	return d.Content() == spec.HoldsFrames || d.Content() == spec.HoldsVector
}

// addFrame takes in a file that is one frame. Its columns are those of its last axis.
func (b *builder) addFrame(variables []Variable, t table, index, frames int) error {
	if len(variables) > 1 || b.HoldsMany() {
		return errors.New("{frame} makes this file one frame, so it cannot hold several samples or views")
	}
	frame, err := Stack(variables[0].Value)
	if err != nil {
		return err
	}
	if shape := array.Squeezed(frame.Shape); len(frame.Data) > 0 && len(shape) > 0 && (t.header != "" || len(b.spans) > 0) {
		cols := shape[len(shape)-1]
		if t.text {
			cols = frame.Shape[1]
		}
		t.data = mat.NewDense(len(frame.Data)/cols, cols, frame.Data)
		if t, err = b.features(t); err != nil {
			return err
		}
		raw := t.data.RawMatrix()
		frame = array.Array{Shape: []int{raw.Rows, raw.Cols}, Data: raw.Data}
	}
	if index == 0 {
		const mostAhead = 1 << 22 // numbers to make room for before their files have been read
		b.sequence = array.Array{Shape: append([]int{0, 1}, array.Squeezed(frame.Shape)...), Data: make([]float64, 0, min(frames*len(frame.Data), mostAhead))}
	}
	if shape := array.Squeezed(frame.Shape); !slices.Equal(shape, b.sequence.Shape[2:]) {
		return fmt.Errorf("this frame is %s, but the first is %s; image: {size: [width, height]} gives pictures one size",
			array.FormatShape(shape), array.FormatShape(b.sequence.Shape[2:]))
	}
	b.sequence.Shape[0]++
	if b.sequence.Data = append(b.sequence.Data, frame.Data...); len(b.sequence.Data) > maxSequence {
		return errLongSequence
	}
	return nil
}

func (b *builder) addGrid(g grid, t table, p files.Part, v Variable, numberViews bool) error {
	at, seen := b.blocks[v.Key]
	if !seen {
		at = block{len(b.unit.Samples), len(g)}
		b.blocks[v.Key] = at
		for i := range g {
			b.unit.Samples = append(b.unit.Samples, b.newSample(v, i))
		}
	}
	if at.size != len(g) {
		return fmt.Errorf("it has %s, but the first view has %d; check the order of axes", words.Count(len(g), "sample"), at.size)
	}
	for i, views := range g {
		for j, data := range views {
			name := joinViews(p.View, v.Fields[spec.FieldView])
			if numberViews {
				name = joinViews(name, strconv.Itoa(j+1))
			}
			t.data = data
			if err := b.addView(&b.unit.Samples[at.start+i], name, p, t); err != nil {
				if len(g) > 1 {
					err = fmt.Errorf("sample %d: %w", i+1, err)
				}
				return err
			}
		}
	}
	return nil
}

func (b *builder) newSample(v Variable, index int) Sample {
	s := Sample{Fields: spec.Fields{}}
	for field, value := range v.Fields {
		if field != spec.FieldView {
			s.Fields[field] = value
			s.Suffix = "#" + v.Sample[:len(v.Sample)-1]
		}
	}
	if b.HoldsMany() {
		s.Suffix += "#" + strconv.Itoa(index+1)
	}
	if b.perClass > 0 {
		s.Fields[spec.FieldLabel] = strconv.Itoa(index/b.perClass + 1)
	}
	return s
}

// addView takes a table through listed ranges, columns, rows_per_frame, the trimming of padding, and views.
func (b *builder) addView(s *Sample, name string, p files.Part, t table) (err error) {
	if t, err = b.listedRows(t, p); err == nil && !p.Framed && b.holdsFeatures() {
		t, err = b.features(t)
	}
	if err != nil {
		return err
	}
	kind := b.Extension(p.Files[0])
	view := View{Name: name, File: p.Files[0], Header: t.header, Pictures: filetype.IsPicture(kind) || filetype.IsVideo(kind)}
	raw, each := t.data.RawMatrix(), max(1, b.RowsPerFrame)
	if b.Content() == spec.HoldsVector {
		each = raw.Rows
	}
	if each > 1 {
		t = table{data: mat.NewDense(raw.Rows/each, raw.Cols*each, raw.Data)}
	}
	if _, labelled := b.companions[spec.TruthSource]; b.Content() == spec.HoldsFrames && !view.Pictures && !labelled {
		t.data = unpadded(t.data)
		view.Padding = raw.Rows/each - t.data.RawMatrix().Rows
	}
	if view.Data = t.data; len(b.views) == 0 {
		s.Views = append(s.Views, view)
	}
	for _, some := range b.views {
		if last, cols := slices.Max(some.Columns), t.data.RawMatrix().Cols; last >= cols {
			return fmt.Errorf("the view %s ends at column %d, but there are only %d; check views and axes", some.Name, last+1, cols)
		}
		if err := b.refuseLabels(t, some.Columns, false); err != nil && len(b.spans) == 0 {
			return fmt.Errorf("views: %s: %w", some.Name, err)
		}
		picked := t.pick(some.Columns)
		view.Name, view.Data, view.Header = joinViews(name, some.Name), picked.data, cmp.Or(picked.header, view.Header)
		s.Views = append(s.Views, view)
		view.Padding = 0 // It has been counted.
	}
	return nil
}

func joinViews(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "/" + inner
}
