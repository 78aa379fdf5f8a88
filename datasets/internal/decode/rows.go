package decode

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/files"
	"repro/datasets/spec"
	"repro/internal/formats/truth"
	"repro/internal/words"
)

// FrameRange returns the rows from first up to end, sharing their memory.
func FrameRange(frames *mat.Dense, first, end int) *mat.Dense {
	raw := frames.RawMatrix()
	return mat.NewDense(end-first, raw.Cols, raw.Data[first*raw.Cols:end*raw.Cols])
}

// cut divides a file's rows into samples. Breaks are the rows that follow a blank line.
func (d *Decoder) cut(t table, breaks []int) (grid, error) {
	rows, _ := t.data.Dims()
	separates, starts := func(int) bool { return false }, func(int) bool { return false }
	if mark, err := strconv.ParseFloat(d.Cut.Separator, 64); err == nil {
		separates = func(i int) bool {
			return !slices.ContainsFunc(t.data.RawRowView(i), func(x float64) bool { return cmp.Compare(x, mark) != 0 })
		}
	} else if d.Cut.Column == "" {
		starts = func(i int) bool { _, found := slices.BinarySearch(breaks, i); return found }
	} else if j, err := t.column(d.Cut.Column); err == nil {
		starts = func(i int) bool { return t.data.At(i, j) != t.data.At(i-1, j) }
	} else {
		return nil, fmt.Errorf("cut: %w", err)
	}
	var pieces grid
	for first := 0; first < rows; {
		if separates(first) {
			first++
			continue
		}
		end := first + 1
		for end < rows && !separates(end) && !starts(end) {
			end++
		}
		pieces, first = append(pieces, []*mat.Dense{FrameRange(t.data, first, end)}), end
	}
	if pieces == nil {
		return nil, errors.New("cut: every row is a separator")
	}
	return pieces, nil
}

// listedRows returns the rows of the frames that a list asks for, which are all if it sets no bounds.
func (d *Decoder) listedRows(t table, p files.Part) (table, error) {
	rows, each := t.data.RawMatrix().Rows, max(1, d.RowsPerFrame)
	if rows%each != 0 {
		return t, fmt.Errorf("rows_per_frame: %d does not divide its %s", each, words.Count(rows, "row"))
	}
	frames := rows / each
	if d.FrameNumbers == "" {
		if p.First > frames || p.Last > frames {
			return t, errTooFewFrames(p, frames)
		}
		return t.rows(max(p.First-1, 0)*each, cmp.Or(p.Last, frames)*each), nil
	}
	j, err := t.column(d.FrameNumbers)
	if err != nil {
		return t, fmt.Errorf("frame_numbers: %w", err)
	}
	if p.First == 0 && p.Last == 0 {
		return t, nil
	}
	numbers := mat.Col(nil, j, t.data)
	if !slices.IsSorted(numbers) {
		return t, fmt.Errorf("frame_numbers: the numbers in column %d do not rise", j+1)
	}
	first, _ := slices.BinarySearch(numbers, float64(p.First))
	end, _ := slices.BinarySearch(numbers, float64(cmp.Or(p.Last, math.MaxInt32))+0.5)
	if first >= end || first%each != 0 || end%each != 0 {
		return t, fmt.Errorf("its list asks for the frames %d to %d, but no whole frame has such a number; they run from %g to %g", p.First, p.Last, numbers[0], numbers[rows-1])
	}
	return t.rows(first, end), nil
}

func errTooFewFrames(p files.Part, frames int) error {
	return fmt.Errorf("its list asks for frame %d, but there are only %d", max(p.First, p.Last), frames)
}

// IsBlank reports whether numbers are all zero or all NaN, which is how arrays are padded and missing views are marked.
func IsBlank(numbers []float64) bool {
	return !slices.ContainsFunc(numbers, func(x float64) bool { return x != 0 }) || !slices.ContainsFunc(numbers, func(x float64) bool { return !math.IsNaN(x) })
}

// unpadded trims blank frames from the end, and from the start if there are several:
// a path may well start at the origin. Frames that are all blank stay, as the mark of a missing view.
func unpadded(frames *mat.Dense) *mat.Dense {
	first, end := 0, frames.RawMatrix().Rows
	for end > 0 && IsBlank(frames.RawRowView(end-1)) {
		end--
	}
	if end == 0 {
		return frames
	}
	for IsBlank(frames.RawRowView(first)) {
		first++
	}
	if first == 1 && frames.At(0, 0) == 0 {
		first = 0
	}
	return FrameRange(frames, first, end)
}

// cutByTruth makes a sample of each run of one label.
func (b *builder) cutByTruth() error {
	f := b.companions[spec.TruthSource]
	runs, err := truth.Read(f.Content)
	if err != nil {
		return fmt.Errorf("%s: %w", b.source.Show(f.Name), err)
	}
	recordings := b.unit.Samples
	b.unit.Samples = nil
	for _, whole := range recordings {
		for _, run := range runs {
			cut := Sample{Suffix: fmt.Sprintf("%s#%d-%d", whole.Suffix, run.First+1, run.Last+1), Fields: whole.Fields.With(spec.Fields{spec.FieldLabel: strconv.Itoa(run.Label)})}
			for _, view := range whole.Views {
				if frames, labelled := view.Data.RawMatrix().Rows, runs[len(runs)-1].Last+1; frames != labelled {
					return fmt.Errorf("%s labels %s, but the view that starts with %s has %d", b.source.Show(f.Name), words.Count(labelled, "frame"), view.File, frames)
				}
				view.Data = FrameRange(view.Data, run.First, run.Last+1)
				cut.Views = append(cut.Views, view)
			}
			b.unit.Samples = append(b.unit.Samples, cut)
		}
	}
	return nil
}
