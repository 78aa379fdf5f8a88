package table

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"repro/internal/metrics"
)

// Percent writes a fraction in percent, with two decimals.
func Percent(fraction float64) string {
	digits := strconv.FormatFloat(100*math.Abs(fraction), 'f', 2, 64)
	if fraction < 0 && digits != "0.00" {
		return "−" + digits
	}
	return digits
}

// Signed is [Percent] for a difference.
func Signed(fraction float64) string {
	digits := Percent(fraction)
	if fraction > 0 && digits != "0.00" {
		return "+" + digits
	}
	return digits
}

// Clean puts text on one line and spells out what cannot be seen, such as a terminal's escape codes.
func Clean(text string) string {
	var clean strings.Builder
	clean.Grow(len(text))
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			clean.WriteByte(' ')
		case unicode.IsGraphic(r):
			clean.WriteRune(r)
		default:
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return clean.String()
}

// List joins names with commas, and counts those past the limit.
func List(names []string, limit int) string {
	if len(names) > limit+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}

// Count writes a number with its noun, which takes an s in the plural.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Value writes an option's value, as decoded from JSON, the way an experiment file could give it.
func Value(value any) string {
	if text, ok := value.(string); ok && text != "" {
		return text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(text.String())
}

// Short abbreviates a hash.
func Short(hash string) string { return fmt.Sprintf("%.8s", hash) }

// Partial says how many of the planned splits a number rests on.
func Partial(have, planned int) string { return fmt.Sprintf("(%d of %d)", have, planned) }

// Flagged returns a dataset's name, with a warning if it is synthetic.
func Flagged(name string, synthetic bool) string {
	if synthetic {
		return name + " (synthetic)"
	}
	return name
}

// Metric returns the title of a metric. One that only another version knows keeps its name.
func Metric(name string) string {
	metric, _ := metrics.Lookup(name)
	return cmp.Or(metric.Title, name)
}
