package reports

import (
	"fmt"
	"slices"
	"strings"

	"repro/reports/internal/table"
	"repro/runner/record"
)

// weave returns the main labels, with each other label before the first main one that follows it among the others.
func weave(main, others []string) []string {
	known := map[string]bool{}
	for _, label := range main {
		known[label] = true
	}
	before := map[string][]string{}
	var waiting, order []string
	for _, label := range table.Distinct(others) {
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

// rowOrder returns the labels of the run's rows, with the quoted rows where the paper has them.
func (r *Report) rowOrder() []string {
	var (
		byMetric        table.Index[string, string]
		published, ours []string
	)
	for _, quote := range r.presentation.Published.Quotes {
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

// uses reports whether a row has anything to show on a dataset.
func (r *Report) uses(row string, dataset *record.Dataset) bool {
	return slices.ContainsFunc(slotsOf(row, dataset), r.occupied)
}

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
	order := r.rowOrder()
	for _, form := range unswept {
		i := slices.IndexFunc(unswept, func(host *record.Dataset) bool { return isFormOf(form, host) })
		if i < 0 || slices.ContainsFunc(unswept, func(other *record.Dataset) bool { return isFormOf(unswept[i], other) }) {
			continue
		}
		host := unswept[i]
		rows := slices.DeleteFunc(slices.Clone(order), func(row string) bool { return !r.uses(row, form) })
		if slices.ContainsFunc(rows, func(row string) bool { return r.uses(row, r.formFor(row, host)) }) {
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

// formFor returns the dataset that a row shows in the column of another: usually the same.
func (r *Report) formFor(row string, host *record.Dataset) *record.Dataset {
	if form := r.forms[[2]string{row, host.Label}]; form != nil {
		return form
	}
	return host
}

func clusters(dataset *record.Dataset) bool { return dataset.Task == "clustering" }

// block is the datasets that share a table. Each holds the points of its sweep, which are the same for all.
type block [][]*record.Dataset

// blocks groups the datasets that have anything to show. Clustering stands apart from the tasks
// that train, because few models do both.
func (r *Report) blocks(rows []string) []block {
	var byName table.Index[string, *record.Dataset]
	for i := range r.Run.Datasets {
		if dataset := &r.Run.Datasets[i]; r.hosts[dataset] == nil {
			byName.Add(dataset.Name, dataset)
		}
	}
	var kinds table.Index[string, []*record.Dataset]
	for _, points := range byName.All {
		kind, used := []string{fmt.Sprint(clusters(points[0]))}, false
		for _, point := range points {
			kind = append(kind, paramText(point.Params))
			used = used || slices.ContainsFunc(rows, func(row string) bool { return r.uses(row, r.formFor(row, point)) })
		}
		if used {
			kinds.Add(strings.Join(kind, "\n"), points)
		}
	}
	var blocks []block
	for _, datasets := range kinds.All {
		blocks = append(blocks, datasets)
	}
	return blocks
}
