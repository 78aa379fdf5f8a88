package text

import "strconv"

var powersOfTen = [...]float64{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// Number parses all of s as a finite decimal number.
func Number(s string) (float64, bool) {
	value, n := LeadingNumber(s)
	return value, n > 0 && n == len(s)
}

// LeadingNumber parses the decimal number at the start of s, to the same bits as
// strconv.ParseFloat, and returns its length: 0 if there is none or it overflows.
// Finding the end and the value in one pass is what makes the text readers fast.
func LeadingNumber(s string) (value float64, length int) {
	if s == "" {
		return 0, 0
	}
	negative := 0
	if s[0] == '-' { // compiles without a branch, which mixed signs would mispredict
		negative = 1
	}
	i := negative
	if s[0] == '+' {
		i = 1
	}
	mantissa, end := appendDigits(0, s, i)
	digits, decimals := end-i, 0
	if end < len(s) && s[end] == '.' {
		i = end + 1
		mantissa, end = appendDigits(mantissa, s, i)
		decimals = end - i
	}
	if digits+decimals == 0 {
		return 0, 0
	}
	// Up to 15 digits and the power of ten are both exact, so one division rounds correctly.
	if digits+decimals <= 15 && (end == len(s) || s[end]|0x20 != 'e') {
		return float64(1-2*negative) * float64(int64(mantissa)) / powersOfTen[decimals], end
	}
	length = end + exponentLength(s[end:])
	value, err := strconv.ParseFloat(s[:length], 64)
	if err != nil {
		return 0, 0
	}
	return value, length
}

func appendDigits(number uint64, s string, i int) (uint64, int) {
	for ; uint(i) < uint(len(s)) && s[i]-'0' <= 9; i++ {
		number = number*10 + uint64(s[i]-'0')
	}
	return number, i
}

func exponentLength(s string) int {
	if len(s) < 2 || s[0]|0x20 != 'e' {
		return 0
	}
	start := 1
	if s[1] == '-' || s[1] == '+' {
		start++
	}
	if _, end := appendDigits(0, s, start); end > start {
		return end
	}
	return 0
}
