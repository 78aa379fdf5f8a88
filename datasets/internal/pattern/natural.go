package pattern

import (
	"cmp"
	"strings"
)

// Compare orders text naturally: runs of digits by their value, so that 2 comes before 10,
// and letters whatever their case. Only equal texts compare equal.
func Compare(a, b string) int {
	x, y := a, b
	for x != "" && y != "" {
		m, n := digitRun(x), digitRun(y)
		var order int
		if m > 0 && n > 0 {
			p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
			order = cmp.Or(len(p)-len(q), strings.Compare(p, q))
		} else {
			m, n = 1, 1
			order = cmp.Compare(lower(x[0]), lower(y[0]))
		}
		if order != 0 {
			return order
		}
		x, y = x[m:], y[n:]
	}
	return cmp.Or(len(x)-len(y), strings.Compare(a, b))
}

func digitRun(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
