package render

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"repro/reports/internal/group"
	"repro/reports/internal/phrase"
	"repro/reports/render/internal/figure"
	"repro/reports/render/internal/table"
	"repro/reports/results"
)

// mostGridCells bounds a heat map, which a sparse sweep could make far larger than itself.
const mostGridCells = 250_000

// axis is an option that varies in a sweep, or several that vary together.
type axis struct {
	name string
	// at holds the value at each cell of the sweep.
	at []string
}

// ordered returns the axis's values: rising if they are numbers, else in the sweep's order.
func ordered(values []string) (names []string, place map[string]int) {
	var seen group.Index[string, struct{}]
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
	names, _ := ordered(a.at)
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
func axesOf(cells []*results.Cell) []axis {
	var options group.Index[string, string]
	for _, c := range cells {
		for _, param := range c.Point() {
			options.Add(param.Key, phrase.Value(param.Value))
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

// sweepLine is one model's sweep along a single axis.
type sweepLine struct {
	axis
	cells []*results.Cell
}

func (r report) drawSweeps(g *gallery) {
	var charts group.Index[[2]string, sweepLine]
	for _, cells := range r.Sweeps() {
		// A mean over some of the splits does not belong on the same scale.
		cells = slices.DeleteFunc(cells, func(c *results.Cell) bool { return !c.Complete() || !c.Leading() })
		switch axes := axesOf(cells); {
		case len(axes) == 1:
			charts.Add([2]string{where(cells[0]), axes[0].name}, sweepLine{axes[0], cells})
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

func sweepLines(lines []sweepLine) figure.Figure {
	var values []string
	for _, l := range lines {
		values = append(values, l.at...)
	}
	names, place := ordered(values)
	first := lines[0].cells[0]
	chart := figure.Lines{XLabel: lines[0].name, YLabel: table.Metric(first.Metric) + " (%)", Names: names}
	for _, l := range lines {
		series := figure.Series{Name: l.cells[0].Model}
		best, _ := results.BestOf(l.cells)
		for i, c := range l.cells {
			series.Points = append(series.Points, figure.Point{X: float64(place[l.at[i]]), Y: 100 * c.Mean, Spread: 100 * c.Std, Ringed: c == best})
		}
		slices.SortFunc(series.Points, func(a, b figure.Point) int { return cmp.Compare(a.X, b.X) })
		chart.Series = append(chart.Series, series)
	}
	return chart.Figure("Sweep of "+lines[0].name+" on "+where(first), "Mean ± deviation, at evenly spaced values. The ringed best is optimistic.")
}

// drawGrids maps the first two axes, once for each point of any others.
func drawGrids(g *gallery, cells []*results.Cell, axes []axis) {
	columns, columnOf := ordered(axes[0].at)
	rows, rowOf := ordered(axes[1].at)
	if len(rows)*len(columns) > mostGridCells {
		g.Notes = append(g.Notes, table.Note{Text: "The sweep of " + cells[0].Model + " has too many distinct values to map."})
		return
	}
	var facets group.Index[string, int]
	low, high := math.Inf(1), math.Inf(-1)
	for i, c := range cells {
		parts := []string{c.Model}
		for _, other := range axes[2:] {
			parts = append(parts, other.name+"="+other.at[i])
		}
		facets.Add(strings.Join(parts, ", "), i)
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
		g.add(heat.Figure("Sweep of "+name+" on "+where(cells[0]), table.Metric(cells[0].Metric)+" (%), mean. The best of a sweep is optimistic."))
	}
}
