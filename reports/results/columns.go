package results

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"repro/experiments"
	"repro/reports/internal/group"
	"repro/runner/record"
)

// weave adds to the main labels those others that it lacks, each before the main label that follows it
// among the others. For example, A C and B C D give A B C D.
func weave(main, others []string) []string {
	known := map[string]bool{}
	for _, label := range main {
		known[label] = true
	}
	before := map[string][]string{}
	var waiting, order []string
	for _, label := range group.Distinct(others) {
		if known[label] {
			before[label], waiting = waiting, nil
		} else {
			waiting = append(waiting, label)
		}
	}
	for _, label := range main {
		order = append(append(order, before[label]...), label)
	}
	return append(order, waiting...)
}

// RowOrder returns the labels of the run's rows, with the quoted rows where the paper has them.
func (r *Report) RowOrder() []string {
	var (
		byMetric        group.Index[string, string]
		published, ours []string
	)
	for _, quote := range r.Presentation.Published.Quotes {
		byMetric.Add(quote.Metric, quote.Row)
	}
	for _, rows := range byMetric.All {
		published = weave(published, rows)
	}
	for _, row := range r.Run.Rows {
		ours = append(ours, row.Label)
	}
	return weave(ours, published)
}

// Uses reports whether a row has anything to show on a dataset: a score that is due, or a published number.
func (r *Report) Uses(row string, dataset *record.Dataset) bool {
	if p := r.Pairing(row, dataset); p != nil && p.Skipped == "" {
		return true
	}
	for _, test := range Tests(dataset) {
		for _, metric := range dataset.Metrics {
			if _, quoted := r.quotes[Address{row, experiments.ColumnName(dataset.Label, test), metric}]; quoted {
				return true
			}
		}
	}
	return false
}

// SharesColumn reports whether a dataset is shown in the column of another form of the same data.
func (r *Report) SharesColumn(dataset *record.Dataset) bool { return r.hosts[dataset] != nil }

// foldForms finds the datasets that a paper's table gives no column of their own, such as AFEW-SPD
// beside AFEW: another form of the same data, named by a suffix, for rows that do not use the first.
func (r *Report) foldForms() {
	r.hosts, r.forms = map[*record.Dataset]*record.Dataset{}, map[[2]string]*record.Dataset{}
	if len(r.quotes) == 0 {
		return
	}
	var unswept []*record.Dataset
	for i := range r.Run.Datasets {
		if len(r.Run.Datasets[i].Params) == 0 {
			unswept = append(unswept, &r.Run.Datasets[i])
		}
	}
	order := r.RowOrder()
	for _, form := range unswept {
		i := slices.IndexFunc(unswept, func(host *record.Dataset) bool { return isFormOf(form, host) })
		if i < 0 || slices.ContainsFunc(unswept, func(other *record.Dataset) bool { return isFormOf(unswept[i], other) }) {
			continue
		}
		host := unswept[i]
		rows := slices.DeleteFunc(slices.Clone(order), func(row string) bool { return !r.Uses(row, form) })
		if slices.ContainsFunc(rows, func(row string) bool { return r.Uses(row, r.FormFor(row, host)) }) {
			continue
		}
		r.hosts[form] = host
		for _, row := range rows {
			r.forms[[2]string{row, host.Label}] = form
		}
	}
}

func isFormOf(form, host *record.Dataset) bool {
	return strings.HasPrefix(form.Name, host.Name+"-") && form.Task == host.Task && form.Synthetic == host.Synthetic &&
		slices.Equal(form.Tests, host.Tests) && slices.Equal(form.Metrics, host.Metrics) &&
		// A measurement must not stand under the heading "no data".
		(host.Missing == "" || form.Missing != "")
}

// FormFor returns the dataset that a row shows in the column of another: usually the same.
func (r *Report) FormFor(row string, host *record.Dataset) *record.Dataset {
	if form := r.forms[[2]string{row, host.Label}]; form != nil {
		return form
	}
	return host
}

// markBest marks the winners of each column that has a contest.
func (r *Report) markBest() {
	var columns group.Index[Address, *Cell]
	for _, c := range r.Cells {
		host := cmp.Or(r.hosts[c.Pairing.Data], c.Pairing.Data)
		columns.Add(Address{Column: experiments.ColumnName(host.Label, c.Test), Metric: c.Metric}, c)
	}
	for _, cells := range columns.All {
		if best, complete := BestOf(cells); complete > 1 && best != nil {
			for _, c := range cells {
				c.Best = c.Complete() && c.Meaningless == "" && math.Round(1e4*c.Mean) == math.Round(1e4*best.Mean)
			}
		}
	}
}
