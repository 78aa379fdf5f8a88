package experiments

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"repro/internal/metrics"
	"repro/internal/strictyaml"
)

// Published holds the numbers that a paper prints.
type Published struct {
	Source string `yaml:"source" json:"source,omitempty" doc:"The paper and table that the numbers are quoted from."`
	// UnknownSettings says that the paper omits its settings, so its digits get a difference but no verdict.
	UnknownSettings bool `yaml:"-" json:"unknown_settings,omitempty"`
	// UnknownRows labels the rows whose settings alone the paper omits. Their verdicts say so.
	UnknownRows []string `yaml:"-" json:"unknown_rows,omitempty"`
	// Quotes keeps the file's order. One whose Row is no model of the experiment makes a quoted row.
	Quotes []Quote `yaml:"-" json:"quotes,omitempty"`
}

// Quote is one published number, as a fraction.
type Quote struct {
	Metric string `json:"metric"`
	// Row is a row's label. Column is a dataset's label, followed by /test if it has several test sets.
	Row    string  `json:"row"`
	Column string  `json:"column"`
	Mean   float64 `json:"mean"`
	// Std is the published deviation over splits, or nil if the paper gives none.
	Std *float64 `json:"std,omitempty"`
}

// publishedKeys is Published without its methods, so that its own keys decode in the usual way.
type publishedKeys Published

const unknownSettingsKey = "unknown_settings"

// UnmarshalYAML reads the source. The rest needs the rows and columns, so resolveQuotes reads it later.
func (p *Published) UnmarshalYAML(node *strictyaml.Node) error {
	if !strictyaml.IsMapping(node) {
		return strictyaml.Errorf(node, "expected `source`, and a table for each metric")
	}
	if err := strictyaml.CheckKeys(node, slices.Concat(strictyaml.Keys(p), []string{unknownSettingsKey}, metrics.Names())); err != nil {
		return err
	}
	_, err := decodeOwn(node, (*publishedKeys)(p))
	return err
}

// JSONSchema describes the YAML form.
func (Published) JSONSchema() map[string]any {
	schema := strictyaml.Schema(publishedKeys{})
	properties(schema)[unknownSettingsKey] = map[string]any{
		"description": "true if the paper omits its settings, which leaves differences without verdicts; or the rows whose settings it omits.",
		"anyOf":       []any{strictyaml.Schema(false), strictyaml.Schema([]string{})},
	}
	for _, metric := range metrics.Names() {
		properties(schema)[metric] = strictyaml.Schema(map[string]map[string]string{})
	}
	return schema
}

func (e *Experiment) resolveQuotes(root *strictyaml.Node) error {
	published := strictyaml.Get(root, "published")
	var tables []quoteTable
	for key := range strictyaml.Pairs(published) {
		metric, err := chooseMetric(key.Value)
		if err != nil {
			continue // not a table
		}
		table, err := e.readQuotes(metric, published, key)
		if err != nil {
			return strictyaml.Under("published", err)
		}
		tables = append(tables, table)
	}
	for _, table := range tables {
		percent, err := table.inPercent(tables)
		if err != nil {
			return strictyaml.Under("published."+table.key.Value, strictyaml.At(table.key, err))
		}
		for _, quote := range table.quotes {
			if percent {
				quote.Mean = fraction(quote.Mean)
				if quote.Std != nil {
					quote.Std = new(fraction(*quote.Std))
				}
			}
			e.Published.Quotes = append(e.Published.Quotes, quote)
		}
	}
	return nil
}

func (e *Experiment) resolveUnknownSettings(root *strictyaml.Node) (err error) {
	defer func() { err = strictyaml.Under("published."+unknownSettingsKey, err) }()
	node := strictyaml.Get(root, "published", unknownSettingsKey)
	if strictyaml.IsNull(node) || strictyaml.Decode(node, &e.Published.UnknownSettings) == nil {
		return nil
	}
	var names []string
	if err := strictyaml.Decode(node, &names); err != nil {
		return err
	}
	for _, name := range names {
		labels, err := e.rowsNamed(name)
		if err != nil {
			return strictyaml.At(node, err)
		}
		e.Published.UnknownRows = append(e.Published.UnknownRows, labels...)
	}
	return nil
}

// rowsNamed returns the labels that a name stands for: a quoted row, a row, or each row of a swept model.
func (e *Experiment) rowsNamed(written string) ([]string, error) {
	labels := map[string][]string{}
	for _, quote := range e.Published.Quotes {
		labels[quote.Row] = []string{quote.Row}
	}
	for _, row := range e.Rows {
		if labels[row.Label] = []string{row.Label}; row.Name != row.Label {
			labels[row.Name] = append(labels[row.Name], row.Label)
		}
	}
	name, err := chooseName("row", written, slices.Sorted(maps.Keys(labels)))
	return labels[name], err
}

// quoteTable is one metric's published numbers, as they were written.
type quoteTable struct {
	key    *strictyaml.Node
	quotes []Quote
	// signed says that some number has a % sign, and large that one without it is above 1.
	signed, large bool
}

func (e *Experiment) readQuotes(metric string, published, key *strictyaml.Node) (quoteTable, error) {
	table := quoteTable{key: key}
	seen := map[[2]string]bool{}
	labels := distinct(e.Rows, func(r Row) string { return r.Label })
	err := eachEntry(published, key.Value, func(row string, cells *strictyaml.Node) error {
		if label, err := chooseName("row", row, labels); err == nil {
			row = label
		}
		for column, cell := range strictyaml.Pairs(cells) {
			columns, err := e.columnsNamed(column.Value, metric)
			if err != nil {
				return strictyaml.At(column, explainDecimalComma(cell, err))
			}
			quote := Quote{Metric: metric, Row: row}
			if quote.Mean, quote.Std, err = parseScore(cell.Value); err != nil {
				return strictyaml.At(cell, err)
			}
			if strings.Contains(cell.Value, "%") {
				table.signed = true
			} else if math.Abs(quote.Mean) > 1 || quote.Std != nil && *quote.Std > 1 {
				table.large = true
			}
			for _, quote.Column = range columns {
				at := [2]string{row, quote.Column}
				if seen[at] {
					return strictyaml.Errorf(cell, "%s on %s has two published numbers", row, quote.Column)
				}
				seen[at] = true
				table.quotes = append(table.quotes, quote)
			}
		}
		return nil
	})
	return table, err
}

// inPercent decides whether a table's numbers are percentages or fractions. Where none is above 1
// or has a % sign, that takes a look at all the tables, and may be impossible.
func (t quoteTable) inPercent(all []quoteTable) (bool, error) {
	if t.signed || t.large || len(t.quotes) == 0 {
		return true, nil
	}
	isErrorRate := func(t quoteTable) bool {
		metric, _ := metrics.Lookup(t.quotes[0].Metric)
		return metric.LowerIsBetter
	}
	besidePercent := slices.ContainsFunc(all, func(t quoteTable) bool { return t.large })
	besideFractions := slices.ContainsFunc(all, func(t quoteTable) bool { return len(t.quotes) > 0 && !t.large && !t.signed && !isErrorRate(t) })
	// An error rate is as often below 1% as not, so it follows the other tables. Any other score is
	// seldom that low, but papers do print NMI as a fraction beside an accuracy in percent.
	if isErrorRate(t) && (besidePercent || besideFractions) || !isErrorRate(t) && !besidePercent {
		return besidePercent, nil
	}
	number := t.quotes[0].Mean
	return false, fmt.Errorf("%[1]g could mean %[1]g%% or %.10[2]g%%; write this table in percent, with a %% sign", number, 100*number)
}

// fraction divides by 100 so that 57.73 gives the float nearest to 0.5773.
func fraction(percent float64) float64 {
	return math.Round(percent*1e8) / 1e10
}

func explainDecimalComma(cell *strictyaml.Node, err error) error {
	if strictyaml.IsNull(cell) {
		return fmt.Errorf("%w (inside { }, write decimals with a point)", err)
	}
	return err
}

var plusMinus = regexp.MustCompile(`±|\+/?-`)

func parseScore(text string) (mean float64, std *float64, err error) {
	var numbers []float64
	for _, part := range plusMinus.Split(text, 2) {
		number, err := strictyaml.Number(strings.Trim(part, "% \u00a0"))
		if err != nil || math.Abs(number) > 100 || len(numbers) == 1 && number < 0 {
			return 0, nil, fmt.Errorf("expected a score such as 57.73 or 57.73 ± 2.24, but found %q", text)
		}
		numbers = append(numbers, number)
	}
	if len(numbers) == 2 {
		std = &numbers[1]
	}
	return numbers[0], std, nil
}

// columnsNamed returns the columns that a published number is set beside: several, if its dataset is swept.
func (e *Experiment) columnsNamed(written, metric string) ([]string, error) {
	columns := map[string][]string{}
	var names []string
	for _, d := range e.Datasets {
		if !slices.Contains(metrics.ForTask(d.Spec.Task(), metrics.Names()), metric) {
			continue
		}
		for _, test := range d.Spec.Tests() {
			for _, name := range slices.Compact([]string{ColumnName(d.Name, test), ColumnName(d.Label, test)}) {
				if columns[name] == nil {
					names = append(names, name)
				}
				columns[name] = append(columns[name], ColumnName(d.Label, test))
			}
		}
	}
	name, err := chooseName(metric+" column", written, names)
	return columns[name], err
}

// ColumnName joins a dataset's label and the name of its test set, if that has one, as in PaSC/handheld.
func ColumnName(dataset, test string) string {
	if test == "" {
		return dataset
	}
	return dataset + "/" + test
}
