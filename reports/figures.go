package reports

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"repro/internal/atomicfile"
	"repro/reports/internal/figure"
	"repro/reports/internal/page"
	"repro/reports/internal/table"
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
	store *record.Store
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
func (c *Cell) has(side record.Side) bool {
	return slices.ContainsFunc(c.pairing.records, func(rec *record.Record) bool { return rec != nil && slices.Contains(rec.Sides, side) })
}

// readSides reads one side file of a cell's first few splits.
func readSides[T any](g *gallery, c *Cell, side record.Side, most int) []T {
	var contents []T
	for split, rec := range c.pairing.records {
		if rec == nil || !slices.Contains(rec.Sides, side) {
			continue
		}
		var content T
		if err := g.store.Side(c.pairing.Keys[split], side, &content); err != nil {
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
func (r *Report) featured(side record.Side) [][]*Cell {
	var columns table.Index[string, *Cell]
	for _, c := range r.Cells {
		if c.leading() && c.has(side) {
			columns.Add(columnName(c.Dataset, c.Test), c)
		}
	}
	var featured [][]*Cell
	for _, cells := range columns.All {
		if len(cells) > figure.MaxSeries {
			cells = champions(cells, figure.MaxSeries)
		}
		featured = append(featured, cells)
	}
	return featured
}

// champions keeps the best cell of each of the best few models, in their order.
func champions(cells []*Cell, most int) []*Cell {
	bestFirst := func(a, b *Cell) int { return cmp.Compare(Gain(b.Metric, b.Mean), Gain(a.Metric, a.Mean)) }
	chosen := map[string]*Cell{}
	for _, c := range slices.SortedStableFunc(slices.Values(cells), bestFirst) {
		if chosen[c.Model] == nil && len(chosen) < most {
			chosen[c.Model] = c
		}
	}
	return slices.DeleteFunc(cells, func(c *Cell) bool { return chosen[c.Model] != c })
}

// where names a cell's test set in a figure that may span a dataset's sweep, and who names its line there.
func (c *Cell) where() string { return table.Flagged(columnName(c.Dataset, c.Test), c.Synthetic) }

func (c *Cell) who() string {
	return strings.TrimSuffix(c.ModelLabel+", "+paramText(c.pairing.dataset.Params), ", ")
}

// galleries draws every kind of figure that the run has material for.
func (r *Report) galleries() []page.Gallery {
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
		g := &gallery{Gallery: page.Gallery{Title: kind.title}, store: r.store}
		kind.fill(g)
		if g.omitted {
			text := fmt.Sprintf("Only the first %d figures are shown. Run fewer models or datasets to see the others.", figuresPerGallery)
			g.Notes = append(g.Notes, table.Note{Text: text})
		}
		if g.unreadable > 0 {
			text := fmt.Sprintf("Left out: %s that the store lacks or cannot read.", table.Count(g.unreadable, "side file"))
			g.Notes = append(g.Notes, table.Note{Text: text, Tone: table.Warn})
		}
		if len(g.Figures)+len(g.Notes) > 0 {
			galleries = append(galleries, g.Gallery)
		}
	}
	return galleries
}

var notInFileNames = regexp.MustCompile(`[^a-z0-9]+`)

// SaveFigures writes each figure of the HTML page into a folder, as SVG and as PDF, and returns the
// paths. A file is named after its figure's title, in lower-case ASCII, and replaces any of that name.
func (r *Report) SaveFigures(dir string) ([]string, error) {
	var paths []string
	taken := map[string]bool{}
	for _, g := range r.galleries() {
		for _, f := range g.Figures {
			stem := strings.Trim(fmt.Sprintf("%.100s", notInFileNames.ReplaceAllString(strings.ToLower(f.Title), "-")), "-")
			name := stem
			for n := 2; taken[name]; n++ {
				name = fmt.Sprintf("%s-%d", stem, n)
			}
			taken[name] = true
			for i, write := range []func(io.Writer) error{f.SVG, f.PDF} {
				path := filepath.Join(dir, name+[]string{".svg", ".pdf"}[i])
				if err := atomicfile.Write(path, write); err != nil {
					return paths, err
				}
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

func (r *Report) drawAblations(g *gallery) {
	const mostBars = 30
	for at, ablations := range r.ablationGroups().All {
		if !ablations[0].cell.leading() {
			continue
		}
		for part := range slices.Chunk(ablations, mostBars) {
			if !g.room() {
				return
			}
			chart := figure.Bars{Label: "Difference from " + at.row + " (points)"}
			caption := "Mean paired difference. There are no intervals without a test."
			for _, a := range part {
				finding, _ := a.finding()
				bar := figure.Bar{Name: a.Name, Value: 100 * a.Difference, Tone: finding.Tone}
				if test := a.Significance; test != nil && test.Interval != nil {
					bar.Low, bar.High = 100*test.Interval[0], 100*test.Interval[1]
					caption = "Mean paired difference, with its 95% interval. Blue is significantly better, orange worse, and grey unclear."
				}
				chart.Bars = append(chart.Bars, bar)
			}
			g.add(chart.Figure(ablationTitle(at, part[0].cell.Synthetic), caption))
		}
	}
}
