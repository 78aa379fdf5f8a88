package render

import (
	"repro/reports/render/internal/table"
	"repro/reports/results"
)

// The footnote marks.
const (
	quotedMark      = "†"
	optimisticMark  = "‡"
	formMark        = "§"
	meaninglessMark = "¶"
	settingsMark    = "◊"
)

// entry is all that a table can say of one slot. Cells that do not apply are empty.
type entry struct {
	score, published, difference, verdict table.Cell
	// due says that the slot has a measurement, or should have one.
	due bool
}

// compared reports whether the slot has both a published number and a place for ours.
func (e entry) compared() bool { return e.due && e.published.Number != "" }

// quotedInPlace lets a published number take the score's place, marked, where no measurement is due.
func (e entry) quotedInPlace() entry {
	if e.due || e.published.Number == "" {
		return e
	}
	e.published.Mark = quotedMark
	return entry{score: e.published}
}

func (r report) entry(s slot) entry {
	e := entry{score: table.Blank}
	switch c, p := r.Cell(s.address()), r.Pairing(s.row, s.dataset); {
	case c != nil:
		e.score, e.due = r.score(c), true
		if e.score.Bold = c.Best; c.Best && len(c.Params) > 0 {
			e.score.Mark = optimisticMark
		}
		if c.Published != nil {
			e.difference, e.verdict = r.verdict(c)
		}
	case p != nil && p.Skipped != "":
		if !r.inPaper { // where no note would say why
			e.score.Text = string(results.Skipped)
		}
	case p != nil && p.Gap != nil:
		e.score, e.due = table.Cell{Text: string(p.Gap.Kind), Tone: table.Warn}, true
		if p.Gap.Kind == results.Failed {
			e.score.Tone = table.Bad
		}
	}
	if quote, ok := r.Quote(s.address()); ok {
		e.published = r.Score(quote.Mean, quote.Std)
		if e.published.Tone = table.Quoted; !e.due {
			e.score, e.verdict = table.Blank, table.Cell{Text: quotedKind, Tone: table.Muted}
		}
	}
	if r.SharesColumn(s.dataset) && e.due {
		e.score.Mark += formMark
	}
	return e
}

// score returns a cell's mean ± deviation, and how many splits it has if some are absent.
func (r report) score(c *results.Cell) table.Cell {
	cell := r.Score(c.Mean, nil)
	if varies(c) {
		cell = r.Score(c.Mean, &c.Std)
	}
	if !c.Complete() {
		cell.Text = table.Cell{Number: cell.Text, Text: table.Partial(len(c.Values), c.Planned)}.String()
		cell.Tone = table.Warn
	}
	if c.Meaningless != "" {
		cell.Mark, cell.Tone = meaninglessMark, table.Warn
	}
	return cell
}

// varies reports whether a cell has a deviation to show.
func varies(c *results.Cell) bool { return len(c.Values) > 1 && !c.Deterministic }

// verdict sets a cell against its published number. A difference between scores that are not comparable would only mislead.
func (r report) verdict(c *results.Cell) (difference, verdict table.Cell) {
	p := c.Published
	difference, verdict = table.Cell{Number: r.Signed(p.Difference)}, table.Text(string(p.Verdict))
	switch {
	case p.Verdict == results.NotComparable:
		difference.Number, verdict.Tone = "", table.Muted
	case p.Verdict == "":
		verdict.Tone = table.Muted
	case p.Verdict == results.Reproduced:
		verdict.Tone = table.Good
	case results.Gain(c.Metric, p.Difference) > 0:
		verdict.Tone = table.Warn
	default:
		verdict.Tone = table.Bad
	}
	if p.UnknownSettings {
		verdict.Mark = settingsMark
	}
	return difference, verdict
}
