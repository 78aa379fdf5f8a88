package reports

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"repro/reports/internal/figure"
	"repro/reports/internal/table"
)

// mostGridCells bounds a heat map, which a sparse sweep could make far larger than itself.
const mostGridCells = 250_000

// axis is an option that varies in a sweep, or several that vary together.
type axis struct {
	name string
	// at holds the value at each cell of the sweep.
	at []string
}

// distinct returns the axis's values: rising if they are numbers, else in the sweep's order.
func distinct(values []string) (names []string, place map[string]int) {
	var seen table.Index[string, struct{}]
	numbers := map[string]float64{}
	for _, value := range values {
		seen.Add(value)
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			numbers[value] = number
		}
	}
	if len(numbers) == len(seen.Keys) {
		slices.SortFunc(seen.Keys, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
	}
	place = make(map[string]int, len(seen.Keys))
	for i, name := range seen.Keys {
		place[name] = i
	}
	return seen.Keys, place
}

func (a axis) size() int {
	names, _ := distinct(a.at)
	return len(names)
}

// with returns the axis of both options together.
func (a axis) with(b axis) axis {
	both := axis{name: a.name + ", " + b.name}
	for i := range a.at {
		both.at = append(both.at, a.at[i]+", "+b.at[i])
	}
	return both
}

// axesOf finds the independent axes of a sweep.
func axesOf(cells []*Cell) []axis {
	var options table.Index[string, string]
	for _, c := range cells {
		for _, param := range c.params() {
			options.Add(param.Key, table.Value(param.Value))
		}
	}
	var axes []axis
	for name, values := range options.All {
		next := axis{name, values}
		if len(values) != len(cells) || next.size() < 2 {
			continue
		}
		tied := slices.IndexFunc(axes, func(a axis) bool { return a.size() == next.size() && a.with(next).size() == next.size() })
		if tied >= 0 {
			axes[tied] = axes[tied].with(next)
		} else {
			axes = append(axes, next)
		}
	}
	return axes
}

// line is one model's sweep along a single axis.
type line struct {
	axis
	cells []*Cell
}

func (r *Report) drawSweeps(g *gallery) {
	var charts table.Index[[2]string, line]
	for _, cells := range r.sweeps().All {
		// A mean over some of the splits does not belong on the same scale.
		cells = slices.DeleteFunc(cells, func(c *Cell) bool { return !c.Complete() || !c.leading() })
		switch axes := axesOf(cells); {
		case len(axes) == 1:
			charts.Add([2]string{cells[0].where(), axes[0].name}, line{axes[0], cells})
		case len(axes) > 1:
			drawGrids(g, cells, axes)
		}
	}
	for _, lines := range charts.All {
		for part := range slices.Chunk(lines, figure.MaxSeries) {
			if g.room() {
				g.add(sweepLines(part))
			}
		}
	}
}

func sweepLines(lines []line) figure.Figure {
	var values []string
	for _, l := range lines {
		values = append(values, l.at...)
	}
	names, place := distinct(values)
	first := lines[0].cells[0]
	chart := figure.Lines{XLabel: lines[0].name, YLabel: table.Metric(first.Metric) + " (%)", Names: names}
	for _, l := range lines {
		series := figure.Series{Name: l.cells[0].Model}
		best, _ := bestOf(l.cells)
		for i, c := range l.cells {
			series.Points = append(series.Points, figure.Point{X: float64(place[l.at[i]]), Y: 100 * c.Mean, Spread: 100 * c.Std, Ringed: c == best})
		}
		slices.SortFunc(series.Points, func(a, b figure.Point) int { return cmp.Compare(a.X, b.X) })
		chart.Series = append(chart.Series, series)
	}
	return chart.Figure("Sweep of "+lines[0].name+" on "+first.where(), "Mean ± deviation, at evenly spaced values. The ringed best is optimistic.")
}

// drawGrids maps the first two axes, once for each point of any others.
func drawGrids(g *gallery, cells []*Cell, axes []axis) {
	columns, columnOf := distinct(axes[0].at)
	rows, rowOf := distinct(axes[1].at)
	if len(rows)*len(columns) > mostGridCells {
		g.Notes = append(g.Notes, table.Note{Text: "The sweep of " + cells[0].Model + " has too many distinct values to map."})
		return
	}
	var facets table.Index[string, int]
	low, high := math.Inf(1), math.Inf(-1)
	for i, c := range cells {
		words := []string{c.Model}
		for _, other := range axes[2:] {
			words = append(words, other.name+"="+other.at[i])
		}
		facets.Add(strings.Join(words, ", "), i)
		low, high = min(low, 100*c.Mean), max(high, 100*c.Mean)
	}
	for name, members := range facets.All {
		if !g.room() {
			return
		}
		heat := figure.Heat{XLabel: axes[0].name, YLabel: axes[1].name, Rows: rows, Columns: columns, Low: low, High: high, Decimals: 1}
		for range rows {
			heat.Values = append(heat.Values, slices.Repeat([]float64{math.NaN()}, len(columns)))
		}
		for _, i := range members {
			heat.Values[rowOf[axes[1].at[i]]][columnOf[axes[0].at[i]]] = 100 * cells[i].Mean
		}
		g.add(heat.Figure("Sweep of "+name+" on "+cells[0].where(), table.Metric(cells[0].Metric)+" (%), mean. The best of a sweep is optimistic."))
	}
}
