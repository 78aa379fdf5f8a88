package spec

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"repro/internal/words"
)

// Span is one column by name, or a range of columns counted from 1. A Last of 0 means the last that there is.
type Span struct {
	Name        string
	First, Last int
}

const maxColumns = 1 << 22

var numberedSpan = regexp.MustCompile(`^(\d+)\s*(?:([-–])\s*(\d*))?$`)

// ParseSpan reads 7, 1-3, 2- or a name.
func ParseSpan(text string) (Span, error) {
	text = strings.TrimSpace(text)
	parts := numberedSpan.FindStringSubmatch(text)
	if parts == nil && text != "" {
		return Span{Name: text}, nil
	}
	if parts != nil {
		var s Span
		s.First, _ = strconv.Atoi(parts[1])
		if s.Last, _ = strconv.Atoi(parts[3]); parts[2] == "" {
			s.Last = s.First
		}
		if open := parts[2] != "" && parts[3] == ""; s.First >= 1 && (open || s.Last >= s.First) && max(s.First, s.Last) <= maxColumns {
			return s, nil
		}
	}
	return Span{}, fmt.Errorf("%q is not a column's name, its number counted from 1, or a range such as 1-3 or 2-", text)
}

// ColumnSpans parses columns. A name that holds a comma must be one of several in a list.
func (r Reading) ColumnSpans() ([]Span, error) {
	texts := r.Columns
	if len(texts) == 1 {
		texts = strings.Split(texts[0], ",")
	}
	var spans []Span
	for _, text := range texts {
		span, err := ParseSpan(text)
		if err != nil {
			return nil, fmt.Errorf("columns: %w", err)
		}
		spans = append(spans, span)
	}
	return spans, nil
}

// ColumnView is a view made of some of the columns, counted from 0.
type ColumnView struct {
	Name    string
	Columns []int
}

// ColumnViews parses views, and orders them by their columns.
func (r Reading) ColumnViews() ([]ColumnView, error) {
	var views []ColumnView
	for _, name := range words.Keys(r.Views) {
		view := ColumnView{Name: name}
		for text := range strings.SplitSeq(r.Views[name], ",") {
			span, err := ParseSpan(text)
			if err != nil || span.Last == 0 || span.Last > maxColumns-len(view.Columns) {
				return nil, fmt.Errorf("views: %s is %q, but must be columns counted from 1, such as 1-9 or '1-3,7'", name, r.Views[name])
			}
			for column := span.First; column <= span.Last; column++ {
				view.Columns = append(view.Columns, column-1)
			}
		}
		views = append(views, view)
	}
	slices.SortStableFunc(views, func(a, b ColumnView) int { return slices.Compare(a.Columns, b.Columns) })
	return views, nil
}

// blankLine is the separator that is no number.
const blankLine = "blank"

// Validate checks that there is one way to cut.
func (c Cut) Validate() error {
	if _, err := strconv.ParseFloat(c.Separator, 64); err != nil && c.Separator != "" && !strings.EqualFold(c.Separator, blankLine) {
		return fmt.Errorf("separator: %q is neither blank nor a number", c.Separator)
	}
	if c.Separator != "" && c.Column != "" {
		return errors.New("column: give separator or column, not both")
	}
	return nil
}

// checkColumns checks the keys that pick columns and join or cut rows.
func (r Reading) checkColumns() error {
	for key, column := range map[string]string{"cut: column": r.Cut.Column, "frame_numbers": r.FrameNumbers} {
		if span, err := ParseSpan(column); column != "" && (err != nil || span.First != span.Last) {
			return fmt.Errorf("%s: %q is not one column, by its name or its number counted from 1", key, column)
		}
	}
	holds := r.Content()
	given := words.Given(map[string]bool{"columns": len(r.Columns) > 0, "rows_per_frame": r.RowsPerFrame > 0, "cut": r.Cut != Cut{}, "frame_numbers": r.FrameNumbers != ""})
	switch {
	case len(given) > 0 && holds != HoldsFrames && holds != HoldsVector:
		return fmt.Errorf("%s: works on frames and vectors, but the files hold a %s for each sample", given[0], holds)
	case r.Cut != Cut{} && (slices.Contains(r.AxisKinds(), AxisSample) || slices.Contains(r.AxisKinds(), AxisView)):
		return errors.New("cut: divides one matrix of frames, so axes may name only frame and feature")
	}
	_, err := r.ColumnSpans()
	return err
}
