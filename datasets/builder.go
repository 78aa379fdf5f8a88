package datasets

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/pattern"
	"repro/internal/formats/array"
	"repro/internal/formats/truth"
)

// builder gathers the samples of one unit.
type builder struct {
	*decoder
	companions map[string]file
	samples    []rawSample
	// blocks says where the samples of a variable are, for its other views to join them.
	blocks map[string]block
	// sequence gathers the files that are frames.
	sequence array.Array
}

type block struct{ start, size int }

func (b *builder) addFile(p part, index int, root array.Value, known fields) error {
	variables, axes := []variable{{value: root}}, []string{axisFrame, axisFeature}
	if arrayReaders[extension(p.Files[index])] != nil {
		var err error
		if variables, err = b.variables(root); err != nil {
			return err
		}
		axes = b.axes()
	}
	if p.Framed {
		if err := b.addFrame(variables, index, len(p.Files)); err != nil || index < len(p.Files)-1 {
			return err
		}
		variables, axes = []variable{{value: array.NewNumeric(b.sequence.Shape, b.sequence.Data)}}, []string{axisFrame, axisFeature}
	}
	for _, v := range variables {
		g, err := arrange(v.value, axes)
		if err == nil {
			err = b.addGrid(g, p, v, slices.Contains(axes, axisView))
		}
		if err == nil {
			err = b.label(root, v, known)
		}
		if err != nil && v.name != "" {
			return fmt.Errorf("%s: %w", v.name, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addFrame(variables []variable, index, frames int) error {
	if len(variables) > 1 || b.bundles() {
		return errors.New("{frame} makes this file one frame, so it cannot hold several samples or views")
	}
	frame, err := stack(variables[0].value)
	if err != nil {
		return err
	}
	if index == 0 {
		const mostAhead = 1 << 22 // numbers to make room for before their files have been read
		b.sequence = array.Array{Shape: append([]int{0, 1}, squeezed(frame.Shape)...), Data: make([]float64, 0, min(frames*len(frame.Data), mostAhead))}
	}
	if shape := squeezed(frame.Shape); !slices.Equal(shape, b.sequence.Shape[2:]) {
		return fmt.Errorf("this frame is %s, but the first is %s; image: {size: [width, height]} gives pictures one size",
			array.FormatShape(shape), array.FormatShape(b.sequence.Shape[2:]))
	}
	b.sequence.Shape[0]++
	if b.sequence.Data = append(b.sequence.Data, frame.Data...); len(b.sequence.Data) > maxSequence {
		return errLongSequence
	}
	return nil
}

func (b *builder) addGrid(g grid, p part, v variable, numberViews bool) error {
	at, seen := b.blocks[v.Key]
	if !seen {
		at = block{len(b.samples), len(g)}
		b.blocks[v.Key] = at
		for i := range g {
			b.samples = append(b.samples, b.newSample(v, i))
		}
	}
	if at.size != len(g) {
		return fmt.Errorf("it has %s, but the first view has %d; check the order of axes", count(len(g), "sample"), at.size)
	}
	for i, views := range g {
		for j, data := range views {
			name := joinViews(p.View, v.Fields[fieldView])
			if numberViews {
				name = joinViews(name, strconv.Itoa(j+1))
			}
			if err := b.addView(&b.samples[at.start+i], name, p, data); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) newSample(v variable, index int) rawSample {
	s := rawSample{fields: fields{}}
	for field, value := range v.Fields {
		if field != fieldView {
			s.fields[field] = value
			s.suffix = "#" + v.Sample[:len(v.Sample)-1]
		}
	}
	if b.bundles() {
		s.suffix += "#" + strconv.Itoa(index+1)
	}
	if b.perClass > 0 {
		s.fields[fieldLabel] = strconv.Itoa(index/b.perClass + 1)
	}
	return s
}

func (b *builder) addView(s *rawSample, name string, p part, data *mat.Dense) error {
	rows, cols := data.Dims()
	if p.First > rows || p.Last > rows {
		return fmt.Errorf("the manifest asks for frame %d, but there are only %d", max(p.First, p.Last), rows)
	}
	if p.Last > 0 {
		rows = p.Last
	}
	if data = frameRange(data, max(p.First-1, 0), rows); b.holds() == holdsVector {
		raw := data.RawMatrix()
		data = mat.NewDense(1, raw.Rows*cols, raw.Data)
	}
	if len(b.columns) == 0 {
		s.views = append(s.views, rawView{name, p.Files[0], data})
	}
	for _, view := range b.columns {
		some, err := view.of(data)
		if err != nil {
			return err
		}
		s.views = append(s.views, rawView{joinViews(name, view.Name), p.Files[0], some})
	}
	return nil
}

// frameRange returns the rows from first up to end, sharing their memory.
func frameRange(frames *mat.Dense, first, end int) *mat.Dense {
	raw := frames.RawMatrix()
	return mat.NewDense(end-first, raw.Cols, raw.Data[first*raw.Cols:end*raw.Cols])
}

func joinViews(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "/" + inner
}

// label gives the samples of a variable the fields that labels and fields name.
func (b *builder) label(root array.Value, v variable, known fields) error {
	at := b.blocks[v.Key]
	if b.perClass > 0 && at.size%b.perClass != 0 {
		return fmt.Errorf("per_class: %d does not divide its %s", b.perClass, count(at.size, "sample"))
	}
	for _, source := range b.sources {
		values, err := b.fieldValues(source, root, known.with(v.Fields))
		if err != nil {
			return fmt.Errorf("%s: %s: %w", source.key(), source.from, err)
		}
		if len(values) != at.size {
			return fmt.Errorf("%s: %s has %s, but by axes: %v there are %s", source.key(), source.from, count(len(values), "value"), b.axes(), count(at.size, "sample"))
		}
		for i, value := range values {
			b.samples[at.start+i].fields[source.field] = value
		}
	}
	return nil
}

func (b *builder) fieldValues(source fieldSource, root array.Value, known fields) ([]string, error) {
	var value array.Value
	var err error
	if f, ok := b.companions[source.field]; ok {
		if value, err = arrayReaders[extension(f.name)](f.content); value.Kind == array.Struct && len(value.Items) == 1 {
			value = value.Items[0]
		}
	} else {
		template, _ := pattern.Parse(source.from)
		var name string
		if name, err = template.Fill(known); err == nil {
			value, err = root.Lookup(name)
		}
	}
	if err != nil {
		return nil, err
	}
	return words(value)
}

// cutByTruth makes a sample of each run of one label.
func (b *builder) cutByTruth() error {
	f := b.companions[truthSource]
	runs, err := truth.Read(f.content)
	if err != nil {
		return fmt.Errorf("%s: %w", b.origin.show(f.name), err)
	}
	recordings := b.samples
	b.samples = nil
	for _, whole := range recordings {
		for _, run := range runs {
			cut := rawSample{suffix: fmt.Sprintf("%s#%d-%d", whole.suffix, run.First+1, run.Last+1), fields: whole.fields.with(fields{fieldLabel: strconv.Itoa(run.Label)})}
			for _, view := range whole.views {
				if frames, labelled := view.data.RawMatrix().Rows, runs[len(runs)-1].Last+1; frames != labelled {
					return fmt.Errorf("%s labels %s, but the view that starts with %s has %d", b.origin.show(f.name), count(labelled, "frame"), view.file, frames)
				}
				cut.views = append(cut.views, rawView{view.name, view.file, frameRange(view.data, run.First, run.Last+1)})
			}
			b.samples = append(b.samples, cut)
		}
	}
	return nil
}
