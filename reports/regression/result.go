package regression

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"repro/reports"
	"repro/reports/internal/table"
)

// CheckFormats lists the formats that [Result.Write] knows.
var CheckFormats = []string{"table", "markdown", "json", "junit"}

// Write renders the result in one of [CheckFormats].
func (r *Result) Write(w io.Writer, format string, opts reports.Options) error {
	switch format {
	case "table":
		return r.document().Terminal(w, opts.Color, opts.Width)
	case "markdown":
		return r.document().Markdown(w)
	case "json":
		return table.JSON(w, struct {
			Passed bool `json:"passed"`
			*Result
		}{r.Passed(), r})
	case "junit":
		return r.junit(w)
	}
	return table.UnknownFormat(format, CheckFormats)
}

func (r *Result) document() table.Document {
	verdict, tone := "passed", table.Good
	if !r.Passed() {
		verdict, tone = "failed", table.Bad
	}
	t := table.Table{
		Title: fmt.Sprintf("Scores (%%) against the baseline, with a tolerance of %g points", r.Tolerance), Stubs: 3,
		Columns: table.Names("Dataset", "Model", "Metric", "Baseline", "Now", "Change", "Status"),
	}
	t.Columns[0].Prose, t.Columns[1].Prose = true, true
	for _, f := range r.Findings {
		before, after, change := percent(f.Baseline), percent(f.Current), table.Blank
		if p := f.Paired; p != nil {
			before, after, change = percent(&p.Before), percent(&p.After), table.Cell{Number: table.Signed(p.Difference)}
		}
		t.Add(table.Text(f.column()), table.Text(f.Model), table.Text(table.Metric(f.Metric)),
			before, after, change, table.Cell{Text: string(f.Status), Tone: f.Status.tone()})
	}
	t.BlankRepeats(2)
	t.Notes = append(r.notes(), table.Note{Text: "The check " + verdict + ": " + r.tally() + ".", Tone: tone})
	return table.Document{Title: "Check of " + r.Experiment + ": " + verdict, Tables: []table.Table{t}}
}

func percent(fraction *float64) table.Cell {
	if fraction == nil {
		return table.Blank
	}
	return table.Score(*fraction, nil)
}

// tally counts the cells of each status, failures first.
func (r *Result) tally() string {
	var statuses table.Index[Status, Finding]
	for _, passes := range []bool{false, true} {
		for _, f := range r.Findings {
			if f.Status.Passes() == passes {
				statuses.Add(f.Status, f)
			}
		}
	}
	var counts []string
	for status, findings := range statuses.All {
		counts = append(counts, fmt.Sprintf("%d %s", len(findings), status))
	}
	return strings.Join(counts, ", ")
}

func (r *Result) notes() []table.Note {
	var failures, warnings, options, shared []table.Remark
	for _, note := range r.Warnings {
		warnings = append(warnings, table.Remark{Dataset: note.DatasetLabel, Model: note.ModelLabel, Text: note.Text})
	}
	for _, f := range r.Findings {
		remark := table.Remark{Dataset: f.Dataset, Model: f.Model}
		if f.Detail != "" {
			whole := remark
			if slices.Contains([]Status{DataChanged, SplitsChanged, NoData}, f.Status) {
				whole.Model = ""
			}
			whole.Text = table.Gist(f.Detail)
			failures = append(failures, whole)
		}
		if remark.Text = strings.Join(f.Options, "; "); remark.Text != "" {
			options = append(options, remark)
		}
		if f.Paired != nil && f.Splits > f.Paired.Splits {
			text := fmt.Sprintf("of the run's %d splits, the baseline has only the first %d, which are those compared", f.Splits, f.Paired.Splits)
			shared = append(shared, table.Remark{Dataset: f.Dataset, Text: text})
		}
	}
	return slices.Concat(
		table.Merge("", failures, table.Bad),
		table.Merge("Options changed for ", options, table.Warn),
		table.Merge("", warnings, table.Warn),
		table.Merge("", shared, table.Plain),
	)
}

// summary puts a finding in one line.
func (f Finding) summary() string {
	parts := []string{string(f.Status)}
	if p := f.Paired; p != nil {
		parts = append(parts, fmt.Sprintf("%s → %s (%s points over %s)",
			table.Percent(p.Before), table.Percent(p.After), table.Signed(p.Difference), table.Count(p.Splits, "split")))
	}
	if f.Detail != "" {
		parts = append(parts, table.Gist(f.Detail))
	}
	return table.Clean(strings.Join(append(parts, f.Options...), "; "))
}

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Type    Status `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (r *Result) junit(w io.Writer) error {
	suite := junitSuite{Name: table.Clean(r.Experiment), Tests: len(r.Findings), Failures: r.failures()}
	for _, f := range r.Findings {
		test := junitCase{Class: table.Clean(r.Experiment + "." + f.column()), Name: table.Clean(f.Model + ": " + cmp.Or(f.Metric, "trials"))}
		if f.Status.Passes() {
			test.Output = f.summary()
		} else {
			test.Failure = &junitFailure{f.Status, f.summary(), f.summary()}
		}
		suite.Cases = append(suite.Cases, test)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
