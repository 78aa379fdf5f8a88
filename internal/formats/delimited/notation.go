package delimited

import (
	"regexp"
	"strings"

	"repro/internal/formats/text"
)

// notation is a way to write numbers. One file uses one notation throughout.
type notation struct {
	decimal string
	grouped *regexp.Regexp // a number with thousands separators
}

var (
	decimalPoint = notation{".", regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?$`)}
	decimalComma = notation{",", regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([. ]\d{3})+(,\d*)?$`)}

	// typography maps the minus sign, thousands marks and Fortran's exponent letter to plain ones.
	typography = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "\u2019", " ",
		"D+", "e+", "D-", "e-")
)

func (n notation) parse(cell string) (float64, bool) {
	if value, ok := n.parsePlain(cell); ok {
		return value, true
	}
	cell = typography.Replace(cell)
	if n.grouped.MatchString(cell) {
		cell = strings.Map(func(r rune) rune {
			if strings.ContainsRune("., ", r) && string(r) != n.decimal {
				return -1
			}
			return r
		}, cell)
	}
	return n.parsePlain(cell)
}

func (n notation) parsePlain(cell string) (float64, bool) {
	if n.decimal == "." {
		return text.Number(cell)
	}
	if strings.Contains(cell, ".") {
		return 0, false
	}
	return text.Number(strings.Replace(cell, ",", ".", 1))
}

// isNumber reports whether a cell is a number in either notation.
func isNumber(cell string) bool {
	_, ok := decimalPoint.parse(cell)
	if !ok {
		_, ok = decimalComma.parse(cell)
	}
	return ok
}

// resemblesNumber reports whether a cell is more likely a mistyped or missing number than a name.
func resemblesNumber(cell string) bool {
	switch strings.ToLower(strings.TrimLeft(cell, "+-#")) {
	case "nan", "inf", "infinity", "na", "n/a", "null", "none", "?":
		return true
	}
	numeric := 0
	for _, c := range []byte(cell) {
		if strings.IndexByte("0123456789.,+-", c) >= 0 {
			numeric++
		}
	}
	startsWithLetter := cell != "" && cell[0]|0x20-'a' < 26
	return isNumber(cell) || !isDash(cell) && 2*numeric > len(cell) && (!startsWithLetter || strings.Contains(cell, "."))
}

// isGap matches what NumPy, MATLAB, R and pandas write for a missing value.
func isGap(cell string) bool {
	return cell == "" || cell == "NA" || strings.EqualFold(strings.TrimPrefix(cell, "-"), "nan")
}

// isDash matches what stands for a missing value, or for no unit in a header.
func isDash(cell string) bool { return strings.Trim(cell, "-.") == "" }

func isFilled(cell string) bool { return cell != "" }

func count(cells []string, match func(string) bool) int {
	n := 0
	for _, cell := range cells {
		if match(cell) {
			n++
		}
	}
	return n
}
