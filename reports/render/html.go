package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"repro/internal/words"
	"repro/reports/internal/group"
	"repro/reports/internal/phrase"
	"repro/reports/render/internal/page"
	"repro/reports/render/internal/table"
)

// optionsShown bounds the lines of resolved options on a page.
const optionsShown = 100

func (r report) page() page.Page {
	return page.Page{
		Document:  r.document(),
		Subtitle:  r.Experiment + " · " + r.Run.Started.UTC().Format("2 January 2006, 15:04 UTC"),
		Galleries: r.galleries(),
		Facts:     r.facts(),
		Appendix:  []table.Table{r.dataTable(), r.optionsTable()},
	}
}

func (r report) facts() []page.Fact {
	run, build := r.Run, r.Run.Build
	commit := func(hash string, modified bool) string {
		if modified {
			return hash + " (with uncommitted changes)"
		}
		return hash
	}
	joined := func(parts ...string) string {
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
	}
	return slices.DeleteFunc([]page.Fact{
		{Name: "To repeat", Value: shellescape.QuoteCommand(run.Command)},
		{Name: "Run", Value: run.ID},
		{Name: "Trials", Value: fmt.Sprintf("%d ran, %d reused, %d failed", r.Trials.Ran, r.Trials.Reused, r.Trials.Failed)},
		{Name: "Seed", Value: strconv.FormatUint(run.Seed, 10)},
		{Name: "Experiment's commit", Value: commit(run.Commit, run.Modified)},
		{Name: "Program", Value: joined(build.Version, commit(build.Commit, build.Modified), build.Go, build.Platform)},
		{Name: "Build", Value: build.ID},
		{Name: "Machine", Value: joined(run.Machine.Host, run.Machine.CPU, words.Count(run.Machine.Cores, "core"))},
	}, func(fact page.Fact) bool { return fact.Value == "" })
}

func (r report) dataTable() table.Table {
	t := table.Table{Title: "Data", Stubs: 1, Columns: table.Names("Dataset", "Samples", "Classes", "Splits", "Hash", "Keys")}
	t.Columns[0].Prose, t.Columns[5].Prose = true, true
	for _, d := range r.Run.Datasets {
		name, keys := table.Text(heading(d.Label, "", &d)), table.Text(phrase.Options(d.Spec))
		if d.Missing != "" {
			t.Add(name, table.Blank, table.Blank, table.Blank, table.Blank, keys)
		} else {
			samples := whole(d.Samples)
			if d.Dropped > 0 {
				samples.Text = fmt.Sprintf("(%d dropped)", d.Dropped)
			}
			t.Add(name, samples, whole(len(d.Classes)), whole(len(d.Splits)), table.Text(fmt.Sprintf("%.16s", d.Hash)), keys)
		}
	}
	return shortened(t)
}

func (r report) optionsTable() table.Table {
	t := table.Table{Title: "Resolved options", Stubs: 1, Columns: []table.Column{
		{Name: "Model", Prose: true}, {Name: "Type"}, {Name: "On", Prose: true}, {Name: "Options", Prose: true},
	}}
	var uses group.Index[[4]string, string]
	for _, p := range r.Pairings {
		if p.Skipped == "" {
			uses.Add([4]string{p.Row, p.Model.Type, string(p.Model.Options), string(p.Model.Tune)}, p.Dataset)
		}
	}
	for model, datasets := range uses.All {
		options := phrase.Options([]byte(model[2]))
		if model[3] != "" {
			options += "; tuned over " + phrase.Options([]byte(model[3]))
		}
		t.Add(table.Text(model[0]), table.Text(model[1]), table.Text(phrase.Names(datasets)), table.Text(options))
	}
	return shortened(t)
}

func shortened(t table.Table) table.Table {
	if more := len(t.Rows) - optionsShown; more > 0 {
		t.Rows, t.Notes = t.Rows[:optionsShown], []table.Note{{Text: fmt.Sprintf("The run's manifest has %d more.", more)}}
	}
	return t
}
