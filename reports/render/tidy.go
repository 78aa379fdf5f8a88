package render

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"

	"repro/reports/internal/group"
	"repro/reports/internal/phrase"
	"repro/reports/render/internal/table"
	"repro/reports/results"
	"repro/runner/record"
)

// The columns that every tidy file starts with, and those that follow in each.
var (
	placeColumns      = []string{"dataset", "test", "model"}
	valueColumns      = []string{"metric", "split", "value", "seconds"}
	predictionColumns = []string{"split", "sample", "label", "predicted"}
	curveColumns      = []string{"split", "epoch", "loss"}
)

// tidy is a CSV file with a line for each observation, whose last columns hold the swept options.
type tidy struct {
	columns []table.Column
	// columnOf finds the column of a swept option.
	columnOf map[option]int
}

// option is the key of a swept option, and whether it is of the "model" or the "dataset".
type option struct{ of, key string }

// newTidy returns a file with the given columns after placeColumns.
func (r report) newTidy(names []string) tidy {
	names = slices.Concat(placeColumns, names)
	columnOf := map[option]int{}
	for _, p := range r.Pairings {
		for o := range sweptOptions(p) {
			if _, placed := columnOf[o]; placed {
				continue
			}
			name := o.key
			if slices.Contains(names, name) {
				name = o.of + "." + name // an option may well be called metric
			}
			columnOf[o], names = len(names), append(names, name)
		}
	}
	return tidy{table.Names(names...), columnOf}
}

func sweptOptions(p *results.Pairing) iter.Seq2[option, any] {
	return func(yield func(option, any) bool) {
		for i, param := range slices.Concat(p.Method.Params, p.Data.Params) {
			o := option{"model", param.Key}
			if i >= len(p.Method.Params) {
				o.of = "dataset"
			}
			if !yield(o, param.Value) {
				return
			}
		}
	}
}

// lines returns a function that makes the lines of one row on one dataset, each in the memory of the last.
func (t tidy) lines(p *results.Pairing) func(test string, cells ...table.Cell) []table.Cell {
	line := make([]table.Cell, len(t.columns))
	line[0], line[2] = table.Text(p.Data.Name), table.Text(p.Method.Name)
	for o, value := range sweptOptions(p) {
		line[t.columnOf[o]] = table.Text(phrase.Value(value))
	}
	return func(test string, cells ...table.Cell) []table.Cell {
		line[1] = table.Text(test)
		copy(line[3:], cells)
		return line
	}
}

func whole(n int) table.Cell { return table.Cell{Number: strconv.Itoa(n)} }

// scoreLines writes a line for each value of each cell.
func (r report) scoreLines(w io.Writer) error {
	file := r.newTidy(valueColumns)
	return table.WriteCSV(w, file.columns, func(yield func([]table.Cell) bool) {
		for _, c := range r.Cells {
			line := file.lines(c.Pairing)
			for i, value := range c.Values {
				if !yield(line(c.Test, table.Text(c.Metric), whole(c.Splits[i]), table.Exact(value), table.Exact(c.Seconds(i)))) {
					return
				}
			}
		}
	})
}

// sideLines writes the lines that each split's side file gives. It fails on a file that the store
// has lost, since a data frame would not show that lines are absent.
func (r report) sideLines(w io.Writer, file tidy, side record.Side, lines func(p *results.Pairing, split int, add func(test string, cells ...table.Cell)) error) error {
	var lost error
	err := table.WriteCSV(w, file.columns, func(yield func([]table.Cell) bool) {
		wanted := true
		for _, p := range r.Pairings {
			line := file.lines(p)
			add := func(test string, cells ...table.Cell) { wanted = wanted && yield(line(test, cells...)) }
			for split := range p.Records {
				if !p.Has(split, side) {
					continue
				}
				if err := lines(p, split, add); err != nil {
					lost = fmt.Errorf("the store has lost the %s of %s on %s; run the experiment in a new store: %w", side, p.Row, p.Dataset, err)
				}
				if lost != nil || !wanted {
					return
				}
			}
		}
	})
	return cmp.Or(err, lost)
}

// predictionLines writes a line for each test sample of each split.
func (r report) predictionLines(w io.Writer) error {
	file := r.newTidy(predictionColumns)
	return r.sideLines(w, file, record.PredictionsSide, func(p *results.Pairing, split int, add func(string, ...table.Cell)) error {
		predictions, err := p.Predictions(split)
		if err != nil {
			return err
		}
		class := func(label int) table.Cell {
			if spare := label - len(p.Data.Classes); spare >= 0 {
				return table.Text(fmt.Sprintf("(unmatched %d)", spare+1))
			}
			return table.Text(p.Data.Classes[label])
		}
		for _, answers := range predictions {
			for i, label := range answers.Truth {
				var sample table.Cell
				if answers.Samples != nil && answers.Samples[i] < len(p.Data.Names) {
					sample.Text = p.Data.Names[answers.Samples[i]]
				}
				add(answers.Test, whole(split), sample, class(label), class(answers.Predicted[i]))
			}
		}
		return nil
	})
}

// curveLines writes a line for each epoch of each split, and for each test set.
func (r report) curveLines(w io.Writer) error {
	var metrics []string
	for _, dataset := range r.Run.Datasets {
		metrics = group.Distinct(append(metrics, dataset.Metrics...))
	}
	file := r.newTidy(slices.Concat(curveColumns, metrics))
	return r.sideLines(w, file, record.CurvesSide, func(p *results.Pairing, split int, add func(string, ...table.Cell)) error {
		var curves record.Curves
		if err := p.Side(split, record.CurvesSide, &curves); err != nil {
			return err
		}
		for _, test := range results.Tests(p.Data) {
			for epoch, loss := range curves.Loss {
				scores := make([]table.Cell, len(metrics))
				for _, curve := range curves.Tests {
					if j := slices.Index(metrics, curve.Metric); j >= 0 && curve.Test == test && epoch < len(curve.Values) {
						scores[j] = table.Exact(curve.Values[epoch])
					}
				}
				add(test, append([]table.Cell{whole(split), whole(epoch + 1), table.Exact(loss)}, scores...)...)
			}
		}
		return nil
	})
}
