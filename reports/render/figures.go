package render

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"repro/experiments"
	"repro/internal/words"
	"repro/reports/internal/group"
	"repro/reports/render/internal/figure"
	"repro/reports/render/internal/page"
	"repro/reports/render/internal/table"
	"repro/reports/results"
	"repro/runner/record"
)

// These limits keep the size of a page, and the files read for it, independent of the size of a run.
const (
	figuresPerGallery = 16
	splitsPerFigure   = 10
)

// gallery collects the figures of one kind.
type gallery struct {
	page.Gallery
	// omitted says that there was more to show, and unreadable counts side files that are absent or damaged.
	omitted    bool
	unreadable int
}

// room reports whether another figure fits.
func (g *gallery) room() bool {
	g.omitted = len(g.Figures) >= figuresPerGallery
	return !g.omitted
}

func (g *gallery) add(f figure.Figure) {
	if g.room() {
		g.Figures = append(g.Figures, f)
	}
}

// has reports whether any of a cell's records was stored with a side file.
func has(c *results.Cell, side record.Side) bool {
	return slices.ContainsFunc(c.Pairing.Records, func(rec *record.Record) bool { return rec != nil && slices.Contains(rec.Sides, side) })
}

// readSides reads one side file of a cell's first few splits.
func readSides[T any](g *gallery, c *results.Cell, side record.Side, most int) []T {
	var contents []T
	for split := range c.Pairing.Records {
		if !c.Pairing.Has(split, side) {
			continue
		}
		var content T
		if err := c.Pairing.Side(split, side, &content); err != nil {
			g.unreadable++
		} else {
			contents = append(contents, content)
		}
		if most--; most == 0 {
			break
		}
	}
	return contents
}

// featured returns, for each test set, the cells of its first metric whose side files are worth
// drawing: all if they are few, else the best point of each model's sweep, for the best few models.
func (r report) featured(side record.Side) [][]*results.Cell {
	var columns group.Index[string, *results.Cell]
	for _, c := range r.Cells {
		if c.Leading() && has(c, side) {
			columns.Add(experiments.ColumnName(c.Dataset, c.Test), c)
		}
	}
	var featured [][]*results.Cell
	for _, cells := range columns.All {
		if len(cells) > figure.MaxSeries {
			cells = champions(cells, figure.MaxSeries)
		}
		featured = append(featured, cells)
	}
	return featured
}

// champions keeps the best cell of each of the best few models, in their order.
func champions(cells []*results.Cell, most int) []*results.Cell {
	bestFirst := func(a, b *results.Cell) int {
		return cmp.Compare(results.Gain(b.Metric, b.Mean), results.Gain(a.Metric, a.Mean))
	}
	chosen := map[string]*results.Cell{}
	for _, c := range slices.SortedStableFunc(slices.Values(cells), bestFirst) {
		if chosen[c.Model] == nil && len(chosen) < most {
			chosen[c.Model] = c
		}
	}
	return slices.DeleteFunc(cells, func(c *results.Cell) bool { return chosen[c.Model] != c })
}

// where names a cell's test set in a figure that may span a dataset's sweep, and who names its line there.
func where(c *results.Cell) string {
	return table.Flagged(experiments.ColumnName(c.Dataset, c.Test), c.Synthetic)
}

func who(c *results.Cell) string {
	return strings.TrimSuffix(c.ModelLabel+", "+paramText(c.Pairing.Data.Params), ", ")
}

// galleries draws every kind of figure that the run has material for.
func (r report) galleries() []page.Gallery {
	var galleries []page.Gallery
	for _, kind := range []struct {
		title string
		fill  func(*gallery)
	}{
		{"Ablations", r.drawAblations},
		{"Sweeps", r.drawSweeps},
		{"Learning curves", r.drawCurves},
		{"ROC curves", r.drawROCs},
		{"Confusion matrices", r.drawConfusions},
		{"Affinities", r.drawAffinities},
	} {
		g := &gallery{Gallery: page.Gallery{Title: kind.title}}
		kind.fill(g)
		if g.omitted {
			text := fmt.Sprintf("Only the first %d figures are shown. Run fewer models or datasets to see the others.", figuresPerGallery)
			g.Notes = append(g.Notes, table.Note{Text: text})
		}
		if g.unreadable > 0 {
			text := fmt.Sprintf("Left out: %s that the store lacks or cannot read.", words.Count(g.unreadable, "side file"))
			g.Notes = append(g.Notes, table.Note{Text: text, Tone: table.Warn})
		}
		if len(g.Figures)+len(g.Notes) > 0 {
			galleries = append(galleries, g.Gallery)
		}
	}
	return galleries
}

var notInFileNames = regexp.MustCompile(`[^a-z0-9]+`)

// File is a figure in one format.
type File struct {
	// Name comes from the figure's title, in lower-case ASCII.
	Name  string
	Write func(io.Writer) error
}

// Figures returns each figure of the HTML page, as SVG and as PDF.
func Figures(of *results.Report) []File {
	var files []File
	taken := map[string]bool{}
	for _, g := range newReport(of, Options{}).galleries() {
		for _, f := range g.Figures {
			stem := strings.Trim(fmt.Sprintf("%.100s", notInFileNames.ReplaceAllString(strings.ToLower(f.Title), "-")), "-")
			name := stem
			for n := 2; taken[name]; n++ {
				name = fmt.Sprintf("%s-%d", stem, n)
			}
			taken[name] = true
			files = append(files, File{name + ".svg", f.SVG}, File{name + ".pdf", f.PDF})
		}
	}
	return files
}

func (r report) drawAblations(g *gallery) {
	const mostBars = 30
	for _, ablations := range r.ablationGroups() {
		for part := range slices.Chunk(ablations, mostBars) {
			if !g.room() {
				return
			}
			chart := figure.Bars{Label: "Difference from " + part[0].Base + " (points)"}
			caption := "Mean paired difference. There are no intervals without a test."
			for _, a := range part {
				finding, _ := r.finding(a)
				bar := figure.Bar{Name: a.Name, Value: 100 * a.Difference, Tone: finding.Tone}
				if test := a.Significance; test != nil && test.Interval != nil {
					bar.Low, bar.High = 100*test.Interval[0], 100*test.Interval[1]
					caption = "Mean paired difference, with its 95% interval. Blue is significantly better, orange worse, and grey unclear."
				}
				chart.Bars = append(chart.Bars, bar)
			}
			g.add(chart.Figure(ablationTitle(part[0]), caption))
		}
	}
}
