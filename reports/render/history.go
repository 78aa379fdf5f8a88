package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"repro/internal/words"
	"repro/reports/internal/group"
	"repro/reports/internal/phrase"
	"repro/reports/regression"
	"repro/reports/render/internal/figure"
	"repro/reports/render/internal/page"
	"repro/reports/render/internal/table"
)

// HistoryFormats lists the formats that [History.Write] knows.
var HistoryFormats = []string{"table", "markdown", "csv", "json", "html", "svg"}

const (
	historyTitle = "History of "

	// runsShown is how many of the latest runs get a column, and chartsShown bounds the charts.
	runsShown   = 6
	chartsShown = 24

	betterMark, worseMark, setupMark = "▲", "▼", "◆"
	modifiedMark                     = "+"
)

// History is a timeline on its way out.
type History struct{ *regression.Timeline }

// Write renders the timeline in one of [HistoryFormats].
func (t History) Write(w io.Writer, format string, opts Options) error {
	switch format {
	case "table":
		return t.document().Terminal(w, opts.Color, opts.Width)
	case "markdown":
		return t.document().Markdown(w)
	case "csv":
		return t.flat().CSV(w)
	case "json":
		return JSON(w, t.Timeline)
	case "html":
		return page.Page{Document: t.document(), Subtitle: words.Count(len(t.Runs), "run"), Galleries: []page.Gallery{t.charts()}}.Write(w)
	case "svg":
		charts := t.charts()
		title := historyTitle + t.Experiment
		if len(charts.Notes) > 0 {
			title += fmt.Sprintf(" (the first %d charts)", chartsShown)
		}
		return figure.Stack(title, charts.Figures).SVG(w)
	}
	return unknownFormat(format, HistoryFormats)
}

func runNumber(i int) string { return "#" + strconv.Itoa(i+1) }

// version names the code behind a run: its commit, or else its build.
func version(r regression.Run) string { return cmp.Or(commit(r), phrase.Short(r.Build.ID)) }

// commit returns a run's commit, marked if the run had changes that the commit lacks.
func commit(r regression.Run) string {
	hash := phrase.Short(cmp.Or(r.Commit, r.Build.Commit))
	if r.Modified {
		hash += modifiedMark
	}
	return hash
}

func seriesColumn(s regression.Series) string { return table.Flagged(s.Column(), s.Synthetic) }

func (t History) document() table.Document {
	doc := table.Document{Title: historyTitle + t.Experiment, Tables: t.scoreTables()}
	if len(t.Cells) == 0 {
		doc.Lead = []string{"No run has a score yet."}
	}
	changes, mentioned := t.changeTable()
	if len(changes.Rows) > 0 {
		doc.Tables = append(doc.Tables, changes)
	}
	runs := table.Table{Title: "Runs", Stubs: 1, Columns: table.Names("Run", "ID", "Started (UTC)", "Commit", "Build", "Program")}
	runs.Columns[5].Prose = true
	for i, run := range t.Runs {
		if mentioned[i] || i >= len(t.Runs)-runsShown {
			runs.Add(table.Text(runNumber(i)), table.Text(run.ID), table.Text(run.Started.UTC().Format("2006-01-02 15:04")),
				table.Text(cmp.Or(commit(run), table.Blank.Text)), table.Text(phrase.Short(run.Build.ID)), table.Text(run.Build.Version))
		}
	}
	if slices.ContainsFunc(t.Runs, func(run regression.Run) bool { return run.Modified }) {
		runs.Notes = []table.Note{{Mark: modifiedMark, Text: "Made with uncommitted changes, so the commit alone may not give these scores.", Tone: table.Warn}}
	}
	doc.Tables = append(doc.Tables, runs)
	return doc
}

// scoreTables returns a table for each test set, with a column for each of the latest runs.
func (t History) scoreTables() []table.Table {
	first := max(len(t.Runs)-runsShown, 0)
	columns := []table.Column{{Name: "Model", Prose: true}, {Name: "Metric"}}
	for i := first; i < len(t.Runs); i++ {
		columns = append(columns, table.Column{Group: runNumber(i), Name: version(t.Runs[i])})
	}
	var (
		sets   group.Index[string, table.Row]
		tables []table.Table
	)
	for _, series := range t.Cells {
		cells := append([]table.Cell{table.Text(series.Model), table.Text(table.Metric(series.Metric))}, slices.Repeat([]table.Cell{table.Blank}, len(columns)-2)...)
		for _, point := range series.Points {
			if point.Run >= first {
				cells[2+point.Run-first] = pointCell(point)
			}
		}
		if series.Points[len(series.Points)-1].Run >= first {
			sets.Add(seriesColumn(series), table.Row{Cells: cells})
		}
	}
	for name, rows := range sets.All {
		scores := table.Table{Title: "Mean scores (%) on " + name, Stubs: 2, Columns: columns, Rows: rows}
		scores.BlankRepeats(1)
		tables = append(tables, scores)
	}
	if last := len(tables) - 1; last >= 0 {
		text := fmt.Sprintf("%s better and %s worse by more than %g points; %s other data, splits or options.", betterMark, worseMark, regression.DefaultTolerance, setupMark)
		if first > 0 {
			text += fmt.Sprintf(" These are the last %d of %d runs; the chart, CSV and JSON have all.", runsShown, len(t.Runs))
		}
		tables[last].Notes = []table.Note{{Text: text}}
	}
	return tables
}

func pointCell(p regression.Point) table.Cell {
	cell := table.Usual.Score(p.Mean, nil)
	switch p.Status {
	case regression.Improved:
		cell.Text, cell.Tone = betterMark, table.Good
	case regression.Regressed:
		cell.Text, cell.Tone = worseMark, table.Bad
	case regression.Incomplete:
		cell.Text, cell.Tone = table.Partial(p.Splits, p.Planned), table.Warn
	}
	if p.SetupChanged() {
		cell.Text += setupMark
	}
	return cell
}

// changeTable lists every step and every change of setup, and says which runs it mentions.
func (t History) changeTable() (table.Table, map[int]bool) {
	changes := table.Table{Title: "Changes", Stubs: 3, Columns: []table.Column{
		{Name: "Run"}, {Name: "Dataset", Prose: true}, {Name: "Model", Prose: true}, {Name: "What changed", Prose: true},
	}}
	byRun := make([]group.Index[[2]string, string], len(t.Runs))
	for _, series := range t.Cells {
		for _, p := range series.Points {
			list, at := &byRun[p.Run], [2]string{series.Column(), series.Model}
			if p.Status == regression.DataChanged || p.Status == regression.SplitsChanged {
				list.Add([2]string{series.Dataset, "all"}, string(p.Status))
			}
			for _, option := range p.Options {
				list.Add(at, option)
			}
			if p.Stepped() {
				list.Add(at, table.Metric(series.Metric)+" "+table.Usual.Signed(p.Paired.Difference))
			}
		}
	}
	mentioned := map[int]bool{}
	for i := range byRun {
		for at, what := range byRun[i].All {
			changes.Add(table.Text(runNumber(i)), table.Text(at[0]), table.Text(at[1]), table.Text(strings.Join(group.Distinct(what), "; ")))
			mentioned[i] = true
		}
	}
	changes.BlankRepeats(2)
	return changes, mentioned
}

var historyColumns = []string{
	"run", "started", "commit", "build", "dataset", "test", "model", "metric",
	"mean", "std", "splits", "planned", "status", "change", "changed_options", "synthetic", "uncommitted",
}

func (t History) flat() table.Table {
	flat := table.Table{Columns: table.Names(historyColumns...)}
	for _, s := range t.Cells {
		for _, p := range s.Points {
			run, change := t.Runs[p.Run], table.Cell{}
			if p.Paired != nil {
				change = table.Exact(p.Paired.Difference)
			}
			flat.Add(table.Text(run.ID), table.Text(run.Started.UTC().Format(time.RFC3339)), table.Text(run.Commit), table.Text(run.Build.ID),
				table.Text(s.Dataset), table.Text(s.Test), table.Text(s.Model), table.Text(s.Metric),
				table.Exact(p.Mean), table.Exact(p.Std), table.Exact(float64(p.Splits)), table.Exact(float64(p.Planned)),
				table.Text(string(p.Status)), change, table.Text(strings.Join(p.Options, "; ")), table.Text(strconv.FormatBool(s.Synthetic)), table.Text(strconv.FormatBool(run.Modified)))
		}
	}
	return flat
}

// charts draws each metric on each test set, over the runs that have it complete.
func (t History) charts() page.Gallery {
	gallery := page.Gallery{Title: "Charts"}
	names := make([]string, len(t.Runs))
	for i, run := range t.Runs {
		names[i] = runNumber(i) + " " + version(run)
	}
	var groups group.Index[[2]string, regression.Series]
	for _, series := range t.Cells {
		groups.Add([2]string{seriesColumn(series), table.Metric(series.Metric)}, series)
	}
	for at, all := range groups.All {
		for some := range slices.Chunk(all, figure.MaxSeries) {
			if len(gallery.Figures) == chartsShown {
				gallery.Notes = []table.Note{{Text: fmt.Sprintf("Only the first %d charts are shown. The CSV and JSON have every cell.", chartsShown)}}
				return gallery
			}
			chart := figure.Lines{XLabel: "Run (ring: a step; dashes: other data or options)", YLabel: at[1] + " (%)", Names: names}
			for _, series := range some {
				addSeries(&chart, series)
			}
			gallery.Figures = append(gallery.Figures, chart.Figure(at[1]+" on "+at[0], "Mean over the splits. Incomplete cells are left out."))
		}
	}
	return gallery
}

func addSeries(chart *figure.Lines, s regression.Series) {
	line := figure.Series{Name: s.Model}
	for _, p := range s.Points {
		if p.Status != regression.Incomplete {
			line.Points = append(line.Points, figure.Point{X: float64(p.Run), Y: 100 * p.Mean, Ringed: p.Stepped()})
		}
		if between := float64(p.Run) - 0.5; p.SetupChanged() && !slices.Contains(chart.Breaks, between) {
			chart.Breaks = append(chart.Breaks, between)
		}
	}
	chart.Series = append(chart.Series, line)
}
