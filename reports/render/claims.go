package render

import (
	"slices"
	"strings"

	"repro/experiments"
	"repro/reports/internal/group"
	"repro/reports/internal/phrase"
	"repro/reports/internal/stats"
	"repro/reports/render/internal/table"
	"repro/reports/results"
)

const (
	pairedRule  = "Paired tests at the 5% level, allowing for the seeds, the samples tested and their reuse, with Holm's correction."
	unclearRule = "Within ±: not significant, and only a larger difference, in points, could have been."
	oneSeedRule = "With one seed, a test compares those trained models, and not what other seeds would give."
)

// untestedRule explains why there is no test. A paper has no use for the cure.
func (r report) untestedRule(reason string) string {
	if r.inPaper {
		return "Untested: the protocol allows no significance test."
	}
	return "Untested: " + phrase.Sentence(reason)
}

func notesOf(rules []string) []table.Note {
	var notes []table.Note
	for _, rule := range group.Distinct(rules) {
		notes = append(notes, table.Note{Text: rule})
	}
	return notes
}

var claimTones = map[results.ClaimVerdict]table.Tone{
	results.Supported: table.Good, results.NotInOrder: table.Warn, results.Contradicted: table.Bad, results.NotJudged: table.Muted,
}

// claimsTable lists the verdicts. Claims about absent data are left to the JSON.
func (r report) claimsTable() table.Table {
	t := table.Table{Title: "Claims of order", Stubs: 2, Columns: []table.Column{
		{Name: "Claim", Prose: true}, {Name: "Dataset", Prose: true}, {Name: "Scores (%)", Prose: true}, {Name: "Verdict", Prose: true},
	}}
	var (
		claims         group.Index[[2]string, results.Claim]
		metrics, rules []string
	)
	for _, claim := range r.Claims {
		if claim.Data.Missing != "" {
			continue
		}
		claims.Add([2]string{claim.Says, strings.Join(claim.Order, " < ")}, claim)
		if claim.Metric == claim.Data.Metrics[0] {
			metrics = append(metrics, table.Metric(claim.Metric))
		}
		rules = append(rules, r.claimRules(claim)...)
	}
	for name, verdicts := range claims.All {
		// The claim's words, and under them its order, run down beside its verdicts.
		stubs := []table.Cell{table.Text(name[0])}
		if name[1] != name[0] && !r.inPaper {
			stubs = append(stubs, table.Cell{Text: name[1], Tone: table.Muted})
		}
		for i := range max(len(stubs), len(verdicts)) {
			row := table.Row{Cells: make([]table.Cell, len(t.Columns)), Joined: i > 0}
			if i < len(stubs) {
				row.Cells[0] = stubs[i]
			}
			if i < len(verdicts) {
				copy(row.Cells[1:], r.claimCells(verdicts[i]))
			}
			t.Rows = append(t.Rows, row)
		}
	}
	if len(metrics) > 0 {
		t.Title += ", by " + strings.Join(group.Distinct(metrics), " or ")
	}
	t.Notes = notesOf(rules)
	return t
}

func (r report) claimRules(c results.Claim) (rules []string) {
	if c.Untested != "" {
		rules = append(rules, r.untestedRule(c.Untested))
	}
	if c.P != nil {
		rules = append(rules, "Supported: every step is a significant gain. Contradicted: one is a significant loss. "+pairedRule)
	}
	if reach(c) > 0 {
		rules = append(rules, unclearRule)
	}
	if c.OneSeed {
		rules = append(rules, oneSeedRule)
	}
	return rules
}

// reach returns the size that an undecided claim's least certain step would have had to exceed, or 0.
func reach(c results.Claim) float64 {
	if c.P == nil || c.Verdict == results.Contradicted {
		return 0
	}
	return slices.Max(c.Detectable)
}

// claimCells returns a claim's dataset, scores and verdict.
func (r report) claimCells(c results.Claim) []table.Cell {
	where, scores := table.Text(experiments.ColumnName(c.DatasetLabel, c.Test)), table.Blank
	verdict := table.Cell{Text: string(c.Verdict), Tone: claimTones[c.Verdict]}
	if c.Metric != c.Data.Metrics[0] {
		where.Text += ", by " + table.Metric(c.Metric)
	}
	if c.Means != nil {
		scores = table.Text(r.chain(c.Means))
	}
	reason := c.Reason
	if size := reach(c); size > 0 {
		reason = strings.TrimPrefix(reason+"; within ±"+r.Percent(size), results.NotSignificant+"; ")
	}
	if c.OneSeed {
		reason = strings.TrimPrefix(reason+"; one seed", "; ")
	}
	if reason != "" {
		verdict.Text += " (" + reason + ")"
	}
	return []table.Cell{where, scores, verdict}
}

// chain writes scores with the relation that holds between each and the next.
func (r report) chain(means []float64) string {
	parts := []string{r.Percent(means[0])}
	for i, mean := range means[1:] {
		relation := "="
		if step := mean - means[i]; step >= stats.Noise {
			relation = "<"
		} else if step <= -stats.Noise {
			relation = ">"
		}
		parts = append(parts, relation, r.Percent(mean))
	}
	return strings.Join(parts, " ")
}
