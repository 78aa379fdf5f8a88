package table

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"repro/internal/metrics"
)

// Digits is the number of decimals with which a fraction is written in percent.
type Digits int

// Usual is the number of decimals unless a paper wants another.
const Usual Digits = 2

// Percent writes a fraction in percent.
func (d Digits) Percent(fraction float64) string { return d.withSign("", fraction) }

// Signed is [Digits.Percent] for a difference.
func (d Digits) Signed(fraction float64) string { return d.withSign("+", fraction) }

func (d Digits) withSign(plus string, fraction float64) string {
	digits := strconv.FormatFloat(100*math.Abs(fraction), 'f', int(d), 64)
	switch {
	case strings.Trim(digits, "0.") == "":
		return digits
	case fraction < 0:
		return "−" + digits
	}
	return plus + digits
}

// Score returns a cell with a fraction in percent, and its deviation if there is one.
func (d Digits) Score(mean float64, std *float64) Cell {
	cell := Cell{Number: d.Percent(mean)}
	if std != nil {
		cell.Text = "± " + d.Percent(*std)
	}
	return cell
}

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
