package render

import (
	"regexp"
	"slices"
	"strings"

	"repro/reports/render/internal/page"
)

// This file knows our own CSV, JSON and HTML by how they start, so that a command can replace its
// earlier output and leave a user's file alone. Text, Markdown and LaTeX have no start of their own.

// IsReport reports whether a file starts as one from [Write] does.
func IsReport(start []byte) bool {
	return !IsHistory(start) && startsWith(start, page.Start(), keys("version", "experiment", "title", "run"), header(csvColumns),
		header(placeColumns, valueColumns), header(placeColumns, predictionColumns), header(placeColumns, curveColumns))
}

// IsHistory reports whether a file starts as one from [History.Write] does.
func IsHistory(start []byte) bool {
	return startsWith(start, page.Start()+historyTitle, keys("experiment", "runs", "id", "started"), header(historyColumns))
}

// IsCheck reports whether a file starts as the JSON of [Check.Write] does.
func IsCheck(start []byte) bool { return startsWith(start, keys("passed", "experiment", "tolerance")) }

func startsWith(text []byte, patterns ...string) bool {
	return regexp.MustCompile(`^(?:` + strings.Join(patterns, "|") + `)`).Match(text)
}

// header is the pattern of a CSV file. It takes only the first columns, since releases add others at the end.
func header(columns ...[]string) string {
	all := slices.Concat(columns...)
	return strings.Join(all[:min(len(all), 9)], ",") + `\b`
}

// keys is the pattern of indented JSON that starts with these keys, at any depth.
func keys(names ...string) string {
	return `\{\s*"` + strings.Join(names, `": .*[\s{]*"`) + `": `
}
