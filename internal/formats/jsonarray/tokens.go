package jsonarray

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"repro/internal/formats/text"
)

func (p *parser) number() (float64, bool) {
	if value, length := text.LeadingNumber(p.source[p.at:]); length > 0 {
		// A leading zero is not JSON. It betrays a decimal comma or a thousands separator: [1,05].
		digits := strings.TrimPrefix(p.source[p.at:p.at+length], "-")
		if len(digits) > 1 && digits[0] == '0' && digits[1]-'0' <= 9 {
			return 0, false
		}
		p.at += length
		return value, true
	}
	switch {
	case p.word("true"):
		return 1, true
	case p.word("false"):
		return 0, true
	case p.word("NaN"):
		return math.NaN(), true
	case p.word("Infinity"):
		return math.Inf(1), true
	case p.word("-Infinity"):
		return math.Inf(-1), true
	}
	return 0, false
}

func (p *parser) string() (string, error) {
	if p.peek() != '"' {
		return "", p.expected("a key in double quotes")
	}
	end := p.at + 1
	for ; end < len(p.source) && p.source[end] != '"'; end++ {
		if p.source[end] == '\\' {
			end++
		}
	}
	literal := p.source[p.at:min(end+1, len(p.source))]
	if !utf8.ValidString(literal) {
		return "", fmt.Errorf("%s is not UTF-8; save the file as UTF-8", text.Quote(literal))
	}
	var s string
	if err := json.Unmarshal([]byte(literal), &s); err != nil {
		return "", fmt.Errorf("the string %s: %w", text.Quote(literal), err)
	}
	p.at += len(literal)
	return s, nil
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.source); p.at++ {
		if c := p.source[p.at]; c != ' ' && c != '\n' && c != '\t' {
			return c
		}
	}
	return 0
}

func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) word(word string) bool {
	if !strings.HasPrefix(p.source[p.at:], word) {
		return false
	}
	p.at += len(word)
	return true
}

func (p *parser) expected(what string) error {
	if p.at == len(p.source) {
		return fmt.Errorf("expected %s, but the file ends", what)
	}
	found, _, _ := strings.Cut(p.source[p.at:], "\n")
	return fmt.Errorf("expected %s, found %s", what, text.Quote(found))
}
