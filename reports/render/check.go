package render

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"repro/internal/words"
	"repro/reports/internal/group"
	"repro/reports/internal/phrase"
	"repro/reports/regression"
	"repro/reports/render/internal/table"
)

// CheckFormats lists the formats that [Check.Write] knows.
var CheckFormats = []string{"table", "markdown", "json", "junit"}

// Check is the gate's result on its way out.
type Check struct{ *regression.Result }

// Write renders the result in one of [CheckFormats].
func (r Check) Write(w io.Writer, format string, opts Options) error {
	switch format {
	case "table":
		return r.document().Terminal(w, opts.Color, opts.Width)
	case "markdown":
		return r.document().Markdown(w)
	case "json":
		return JSON(w, struct {
			Passed bool `json:"passed"`
			*regression.Result
		}{r.Passed(), r.Result})
	case "junit":
		return r.junit(w)
	}
	return unknownFormat(format, CheckFormats)
}

func (r Check) document() table.Document {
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
			before, after, change = percent(&p.Before), percent(&p.After), table.Cell{Number: table.Usual.Signed(p.Difference)}
		}
		t.Add(table.Text(f.Column()), table.Text(f.Model), table.Text(table.Metric(f.Metric)),
			before, after, change, table.Cell{Text: string(f.Status), Tone: statusTone(f.Status)})
	}
	t.BlankRepeats(2)
	t.Notes = append(r.notes(), table.Note{Text: "The check " + verdict + ": " + r.tally() + ".", Tone: tone})
	return table.Document{Title: "Check of " + r.Experiment + ": " + verdict, Tables: []table.Table{t}}
}

func statusTone(s regression.Status) table.Tone {
	switch {
	case !s.Passes():
		return table.Bad
	case s == regression.Improved:
		return table.Good
	case s == regression.Same:
		return table.Muted
	}
	return table.Plain
}

func percent(fraction *float64) table.Cell {
	if fraction == nil {
		return table.Blank
	}
	return table.Usual.Score(*fraction, nil)
}

// tally counts the cells of each status, failures first.
func (r Check) tally() string {
	var statuses group.Index[regression.Status, regression.Finding]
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

func (r Check) notes() []table.Note {
	var failures, warnings, options, shared []table.Remark
	for _, note := range r.Warnings {
		warnings = append(warnings, table.Remark{Dataset: note.DatasetLabel, Model: note.ModelLabel, Text: note.Text})
	}
	for _, f := range r.Findings {
		remark := table.Remark{Dataset: f.Dataset, Model: f.Model}
		if f.Detail != "" {
			whole := remark
			if slices.Contains([]regression.Status{regression.DataChanged, regression.SplitsChanged, regression.NoData}, f.Status) {
				whole.Model = ""
			}
			whole.Text = phrase.Gist(f.Detail)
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
func summary(f regression.Finding) string {
	parts := []string{string(f.Status)}
	if p := f.Paired; p != nil {
		parts = append(parts, fmt.Sprintf("%s → %s (%s points over %s)",
			table.Usual.Percent(p.Before), table.Usual.Percent(p.After), table.Usual.Signed(p.Difference), words.Count(p.Splits, "split")))
	}
	if f.Detail != "" {
		parts = append(parts, phrase.Gist(f.Detail))
	}
	return phrase.Clean(strings.Join(append(parts, f.Options...), "; "))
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
	Type    regression.Status `xml:"type,attr"`
	Message string            `xml:"message,attr"`
	Text    string            `xml:",chardata"`
}

func (r Check) junit(w io.Writer) error {
	suite := junitSuite{Name: phrase.Clean(r.Experiment), Tests: len(r.Findings), Failures: r.Failures()}
	for _, f := range r.Findings {
		test := junitCase{Class: phrase.Clean(r.Experiment + "." + f.Column()), Name: phrase.Clean(f.Model + ": " + cmp.Or(f.Metric, "trials"))}
		if f.Status.Passes() {
			test.Output = summary(f)
		} else {
			test.Failure = &junitFailure{f.Status, summary(f), summary(f)}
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
