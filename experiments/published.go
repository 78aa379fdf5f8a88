package experiments

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"repro/internal/metrics"
	"repro/internal/strictyaml"
)

// Published holds the numbers that a paper prints.
type Published struct {
	Source string `yaml:"source" json:"source,omitempty" doc:"The paper and table that the numbers are quoted from."`
	// UnknownSettings says that the paper omits its settings, so its digits get a difference but no verdict.
	UnknownSettings bool `yaml:"unknown_settings" json:"unknown_settings,omitempty" doc:"The paper omits its settings: show differences without verdicts."`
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

// UnmarshalYAML reads the source. The numbers need the rows and columns, so resolveQuotes reads them later.
func (p *Published) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return strictyaml.Errorf(node, "expected `source`, and a table for each metric")
	}
	if err := strictyaml.CheckKeys(node, slices.Concat(strictyaml.Keys(p), metrics.Names())); err != nil {
		return err
	}
	_, err := decodeOwn(node, (*publishedKeys)(p))
	return err
}

// JSONSchema describes the YAML form.
func (Published) JSONSchema() map[string]any {
	schema := strictyaml.Schema(publishedKeys{})
	for _, metric := range metrics.Names() {
		properties(schema)[metric] = strictyaml.Schema(map[string]map[string]string{})
	}
	return schema
}

func (e *Experiment) resolveQuotes(root *yaml.Node) error {
	published := strictyaml.Get(root, "published")
	for key := range strictyaml.Pairs(published) {
		metric, err := chooseMetric(key.Value)
		if err != nil {
			continue // one of the keys that UnmarshalYAML has read
		}
		if err := e.addQuotes(metric, published, key.Value); err != nil {
			return strictyaml.Under("published", err)
		}
	}
	return nil
}

// addQuotes reads one metric's table. Its numbers are percentages, unless none is above 1 or has a % sign.
func (e *Experiment) addQuotes(metric string, published *yaml.Node, key string) error {
	var quotes []Quote
	percent := false
	seen := map[[2]string]bool{}
	labels := distinct(e.Rows, func(r Row) string { return r.Label })
	err := eachEntry(published, key, func(row string, cells *yaml.Node) error {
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
			percent = percent || math.Abs(quote.Mean) > 1 || strings.Contains(cell.Value, "%")
			for _, quote.Column = range columns {
				at := [2]string{row, quote.Column}
				if seen[at] {
					return strictyaml.Errorf(cell, "%s on %s has two published numbers", row, quote.Column)
				}
				seen[at] = true
				quotes = append(quotes, quote)
			}
		}
		return nil
	})
	for _, quote := range quotes {
		if percent {
			quote.Mean = fraction(quote.Mean)
			if quote.Std != nil {
				quote.Std = new(fraction(*quote.Std))
			}
		}
		e.Published.Quotes = append(e.Published.Quotes, quote)
	}
	return err
}

// fraction divides by 100 so that 57.73 gives the float nearest to 0.5773.
func fraction(percent float64) float64 {
	return math.Round(percent*1e8) / 1e10
}

func explainDecimalComma(cell *yaml.Node, err error) error {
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
			for _, name := range slices.Compact([]string{column(d.Name, test), column(d.Label, test)}) {
				if columns[name] == nil {
					names = append(names, name)
				}
				columns[name] = append(columns[name], column(d.Label, test))
			}
		}
	}
	name, err := chooseName(metric+" column", written, names)
	return columns[name], err
}

func column(dataset, test string) string {
	if test == "" {
		return dataset
	}
	return dataset + "/" + test
}
