package experiments

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"repro/internal/strictyaml"
)

// choose keeps the rows and datasets that the command line picks, and what is published or claimed of them.
func (e *Experiment) choose(modelPatterns, datasetPatterns []string) error {
	rows, err := matching("model", modelPatterns, e.Rows, func(r Row) (name, label string) { return r.Name, r.Label })
	if err != nil {
		return err
	}
	chosen, err := matching("dataset", datasetPatterns, e.Datasets, func(d Dataset) (name, label string) { return d.Name, d.Label })
	if err != nil {
		return err
	}
	for _, row := range e.Rows {
		if rows[row.Label] && row.Base != "" {
			rows[row.Base] = true // an ablation means nothing without its base
		}
	}
	e.Rows = slices.DeleteFunc(e.Rows, func(r Row) bool { return !rows[r.Label] })
	e.Datasets = slices.DeleteFunc(e.Datasets, func(d Dataset) bool { return !chosen[d.Label] })

	columns := map[string]bool{}
	for _, d := range e.Datasets {
		for _, test := range d.Spec.Tests() {
			columns[ColumnName(d.Label, test)] = true
		}
	}
	e.Published.Quotes = slices.DeleteFunc(e.Published.Quotes, func(q Quote) bool {
		return !columns[q.Column] || len(modelPatterns) > 0 && !rows[q.Row]
	})
	e.Claims = slices.DeleteFunc(e.Claims, func(c Claim) bool {
		lacksRow := slices.ContainsFunc(c.Order, func(label string) bool { return !rows[label] })
		hasDataset := slices.ContainsFunc(e.Datasets, func(d Dataset) bool { return slices.Contains(c.Datasets, d.Name) })
		return lacksRow || len(c.Datasets) > 0 && !hasDataset
	})
	return nil
}

// matching returns the labels of the items that any pattern matches, or of all if there is no pattern.
func matching[T any](what string, patterns []string, items []T, names func(T) (name, label string)) (map[string]bool, error) {
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	matched := map[string]bool{}
	for _, pattern := range patterns {
		glob, err := regexp.Compile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(withoutSpaces(pattern)), `\*`, ".*") + "$")
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", what, err)
		}
		found := false
		for _, item := range items {
			if name, label := names(item); glob.MatchString(withoutSpaces(name)) || glob.MatchString(withoutSpaces(label)) {
				matched[label], found = true, true
			}
		}
		if !found {
			labels := distinct(items, func(item T) string { _, label := names(item); return label })
			return nil, fmt.Errorf("--%s: %w", what, strictyaml.Unknown(what, pattern, labels))
		}
	}
	return matched, nil
}

// withoutSpaces lets a label be typed without the spaces that would need quoting.
func withoutSpaces(text string) string {
	return strings.ReplaceAll(text, " ", "")
}
