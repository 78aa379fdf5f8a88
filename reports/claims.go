package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"repro/experiments"
	"repro/reports/internal/stats"
	"repro/reports/internal/table"
	"repro/runner/record"
)

// Claim is the verdict on one claim of order, on one test set.
type Claim struct {
	Says string `json:"says"`
	// Order lists the rows from the one claimed worst to the one claimed best.
	Order        []string     `json:"order"`
	DatasetLabel string       `json:"dataset_label"`
	Test         string       `json:"test"`
	Metric       string       `json:"metric"`
	Verdict      ClaimVerdict `json:"verdict"`
	// Reason qualifies the verdict.
	Reason string `json:"reason,omitempty"`
	// Means follows Order. P holds the adjusted p-value of each step, if there was a test.
	Means []float64 `json:"means,omitempty"`
	P     []float64 `json:"p,omitempty"`

	// missing says that the data is, and leading that Metric is the dataset's first.
	missing, leading bool
}

// ClaimVerdict says how far the measurements bear out a claim of order.
type ClaimVerdict string

// The verdicts on a claim.
const (
	// Supported means that every step is a significant gain.
	Supported ClaimVerdict = "supported"
	// InOrder means that every step is a gain, but not each is known to be significant.
	InOrder ClaimVerdict = "in order"
	// NotInOrder means that some step is a tie or a loss, not known to be significant.
	NotInOrder ClaimVerdict = "not in order"
	// Contradicted means that some step is a significant loss.
	Contradicted ClaimVerdict = "contradicted"
	NotJudged    ClaimVerdict = "not judged"
)

var claimTones = map[ClaimVerdict]table.Tone{
	Supported: table.Good, NotInOrder: table.Warn, Contradicted: table.Bad, NotJudged: table.Muted,
}

func (r *Report) judgeClaims() []Claim {
	claims := []Claim{}
	for _, claim := range r.presentation.Claims {
		for i := range r.Run.Datasets {
			dataset := &r.Run.Datasets[i]
			if !r.concerns(claim, dataset) {
				continue
			}
			for _, test := range testsOf(dataset) {
				judged := Claim{
					Says: cmp.Or(claim.Says, strings.Join(claim.Order, " < ")), Order: claim.Order,
					DatasetLabel: dataset.Label, Test: test, Metric: cmp.Or(claim.Metric, dataset.Metrics[0]),
					Verdict: NotJudged, missing: dataset.Missing != "",
				}
				judged.leading = judged.Metric == dataset.Metrics[0]
				r.judgeClaim(&judged, dataset)
				claims = append(claims, judged)
			}
		}
	}
	return claims
}

// concerns reports whether a claim is about a dataset. One that names none is about
// those that have its metric and suit at least one of its rows.
func (r *Report) concerns(claim experiments.Claim, dataset *record.Dataset) bool {
	if len(claim.Order) < 2 || len(dataset.Metrics) == 0 {
		return false
	}
	if len(claim.Datasets) > 0 {
		return slices.Contains(claim.Datasets, dataset.Name)
	}
	suits := slices.ContainsFunc(claim.Order, func(row string) bool {
		p := r.byLabels[[2]string{row, dataset.Label}]
		return p == nil || p.Skipped == ""
	})
	return suits && (claim.Metric == "" || slices.Contains(dataset.Metrics, claim.Metric))
}

func (r *Report) judgeClaim(claim *Claim, dataset *record.Dataset) {
	if claim.missing {
		claim.Reason = string(NoData)
		return
	}
	var cells []*Cell
	for _, row := range claim.Order {
		c := r.cells[address{row, columnName(dataset.Label, claim.Test), claim.Metric}]
		if c == nil || !c.Complete() {
			claim.Means, claim.Reason = nil, row+" has no full result"
			return
		}
		cells, claim.Means = append(cells, c), append(claim.Means, c.Mean)
	}
	if dataset.Synthetic {
		claim.Reason = "synthetic data"
		return
	}
	claim.Verdict = InOrder
	var steps []stats.Paired
	for i, c := range cells[1:] {
		steps = append(steps, stats.Pair(differences(c, cells[i]), dataset.Overlap))
		if Gain(claim.Metric, c.Mean-cells[i].Mean) < stats.Noise {
			claim.Verdict = NotInOrder
		}
	}
	if !dataset.Resampled || len(cells[0].Values) < 2 {
		claim.Reason = "untested"
		return
	}
	claim.test(steps)
}

// test strengthens a verdict on the means to one of significance, if the steps allow.
func (c *Claim) test(steps []stats.Paired) {
	gains, losses := 0, 0
	for i, outcome := range stats.Holm(steps) {
		c.P = append(c.P, outcome.P)
		switch {
		case outcome.Significant() && Gain(c.Metric, steps[i].Mean) > 0:
			gains++
		case outcome.Significant():
			losses++
		}
	}
	switch {
	case losses > 0:
		c.Verdict = Contradicted
	case gains == len(steps):
		c.Verdict = Supported
	case gains > 0 && c.Verdict == InOrder:
		c.Reason = fmt.Sprintf("%d of %d steps significant", gains, len(steps))
	default:
		c.Reason = "not significant"
	}
}

// claimsTable lists the verdicts. Claims about absent data are left to the JSON.
func (r *Report) claimsTable() table.Table {
	t := table.Table{Title: "Claims of order", Stubs: 2, Columns: []table.Column{
		{Name: "Claim", Prose: true}, {Name: "Dataset", Prose: true}, {Name: "Scores (%)", Prose: true}, {Name: "Verdict", Prose: true},
	}}
	var (
		claims         table.Index[[2]string, Claim]
		metrics, rules []string
	)
	for _, claim := range r.Claims {
		if claim.missing {
			continue
		}
		claims.Add([2]string{claim.Says, strings.Join(claim.Order, " < ")}, claim)
		if claim.leading {
			metrics = append(metrics, table.Metric(claim.Metric))
		}
		if claim.P != nil {
			rules = append(rules, "Supported: every step is a significant gain. Contradicted: one is a significant loss. "+pairedRule)
		} else if claim.Verdict != NotJudged {
			rules = append(rules, untestedRule)
		}
	}
	for name, verdicts := range claims.All {
		// The claim's words, and under them its order, run down beside its verdicts.
		stubs := []table.Cell{table.Text(name[0])}
		if name[1] != name[0] {
			stubs = append(stubs, table.Cell{Text: name[1], Tone: table.Muted})
		}
		for i := range max(len(stubs), len(verdicts)) {
			row := table.Row{Cells: make([]table.Cell, len(t.Columns)), Joined: i > 0}
			if i < len(stubs) {
				row.Cells[0] = stubs[i]
			}
			if i < len(verdicts) {
				copy(row.Cells[1:], verdicts[i].shown())
			}
			t.Rows = append(t.Rows, row)
		}
	}
	if len(metrics) > 0 {
		t.Title += ", by " + strings.Join(table.Distinct(metrics), " or ")
	}
	for _, rule := range table.Distinct(rules) {
		t.Notes = append(t.Notes, table.Note{Text: rule})
	}
	return t
}

// shown returns the claim's dataset, scores and verdict.
func (c Claim) shown() []table.Cell {
	where, scores := table.Text(columnName(c.DatasetLabel, c.Test)), table.Blank
	verdict := table.Cell{Text: string(c.Verdict), Tone: claimTones[c.Verdict]}
	if !c.leading {
		where.Text += ", by " + table.Metric(c.Metric)
	}
	if c.Means != nil {
		scores = table.Text(chain(c.Means))
	}
	if c.Reason != "" {
		verdict.Text += " (" + c.Reason + ")"
	}
	return []table.Cell{where, scores, verdict}
}

// chain writes scores with the relation that holds between each and the next.
func chain(means []float64) string {
	words := []string{table.Percent(means[0])}
	for i, mean := range means[1:] {
		switch step := mean - means[i]; {
		case step >= stats.Noise:
			words = append(words, "<")
		case step <= -stats.Noise:
			words = append(words, ">")
		default:
			words = append(words, "=")
		}
		words = append(words, table.Percent(mean))
	}
	return strings.Join(words, " ")
}
