package reports

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"repro/experiments"
	"repro/reports/internal/page"
	"repro/reports/internal/table"
)

// optionsShown bounds the lines of resolved options on a page.
const optionsShown = 100

func (r *Report) page(orientation experiments.Orientation) page.Page {
	return page.Page{
		Document:  r.document(orientation, medium{}),
		Subtitle:  r.Experiment + " · " + r.Run.Started.UTC().Format("2 January 2006, 15:04 UTC"),
		Galleries: r.galleries(),
		Facts:     r.facts(),
		Appendix:  []table.Table{r.dataTable(), r.optionsTable()},
	}
}

func (r *Report) facts() []page.Fact {
	run, build := r.Run, r.Run.Build
	commit := build.Commit
	if build.Modified {
		commit += " (modified)"
	}
	words := func(parts ...string) string {
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
	}
	return slices.DeleteFunc([]page.Fact{
		{Name: "To repeat", Value: shellescape.QuoteCommand(run.Command)},
		{Name: "Run", Value: run.ID},
		{Name: "Trials", Value: fmt.Sprintf("%d ran, %d reused, %d failed", r.Trials.Ran, r.Trials.Reused, r.Trials.Failed)},
		{Name: "Seed", Value: strconv.FormatUint(run.Seed, 10)},
		{Name: "Experiment's commit", Value: run.Commit},
		{Name: "Program", Value: words(build.Version, commit, build.Go, build.Platform)},
		{Name: "Build", Value: build.ID},
		{Name: "Machine", Value: words(run.Machine.Host, run.Machine.CPU, table.Count(run.Machine.Cores, "core"))},
	}, func(fact page.Fact) bool { return fact.Value == "" })
}

func (r *Report) dataTable() table.Table {
	t := table.Table{Title: "Data", Stubs: 1, Columns: table.Names("Dataset", "Samples", "Classes", "Splits", "Hash", "Keys")}
	t.Columns[0].Prose, t.Columns[5].Prose = true, true
	count := func(n int) table.Cell { return table.Cell{Number: strconv.Itoa(n)} }
	for _, d := range r.Run.Datasets {
		name, keys := table.Text(heading(d.Label, "", &d)), table.Text(optionText(d.Spec))
		if d.Missing != "" {
			t.Add(name, table.Blank, table.Blank, table.Blank, table.Blank, keys)
		} else {
			samples := count(d.Samples)
			if d.Dropped > 0 {
				samples.Text = fmt.Sprintf("(%d dropped)", d.Dropped)
			}
			t.Add(name, samples, count(len(d.Classes)), count(len(d.Splits)), table.Text(fmt.Sprintf("%.16s", d.Hash)), keys)
		}
	}
	return shortened(t)
}

func (r *Report) optionsTable() table.Table {
	t := table.Table{Title: "Resolved options", Stubs: 1, Columns: []table.Column{
		{Name: "Model", Prose: true}, {Name: "Type"}, {Name: "On", Prose: true}, {Name: "Options", Prose: true},
	}}
	var uses table.Index[[4]string, string]
	for _, p := range r.pairings {
		if p.Skipped == "" {
			uses.Add([4]string{p.Row, p.Model.Type, string(p.Model.Options), string(p.Model.Tune)}, p.Dataset)
		}
	}
	for model, datasets := range uses.All {
		options := optionText([]byte(model[2]))
		if model[3] != "" {
			options += "; tuned over " + optionText([]byte(model[3]))
		}
		t.Add(table.Text(model[0]), table.Text(model[1]), table.Text(table.List(datasets, table.NamesShown)), table.Text(options))
	}
	return shortened(t)
}

func shortened(t table.Table) table.Table {
	if more := len(t.Rows) - optionsShown; more > 0 {
		t.Rows, t.Notes = t.Rows[:optionsShown], []table.Note{{Text: fmt.Sprintf("The run's manifest has %d more.", more)}}
	}
	return t
}

// optionText writes a JSON object as key=value pairs, and anything else as it is.
func optionText(raw json.RawMessage) string {
	var options map[string]any
	if json.Unmarshal(raw, &options) != nil {
		return string(raw)
	}
	var words []string
	for _, key := range slices.Sorted(maps.Keys(options)) {
		words = append(words, key+"="+table.Value(options[key]))
	}
	return strings.Join(words, ", ")
}
