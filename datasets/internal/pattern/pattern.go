// Package pattern matches paths against patterns such as {label}/{subject}_*.csv.
//
// A {field} takes the shortest non-empty text that fits, {field:digits} the shortest run of
// digits, {field:a|b} one of the texts listed, and * the shortest text, even none. None crosses
// a slash. A field that an earlier folder has set must have the same value again. Other text
// matches in any letter case, and a final .* stands for the extension.
package pattern

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxLength is the longest pattern, in bytes.
const maxLength = 1024

// Pattern is a parsed pattern. It is safe for concurrent use.
type Pattern struct {
	text         string
	segments     [][]token
	anyExtension bool
}

// token is literal text, or else a wildcard, which is a field if it has a name.
type token struct {
	literal string
	field   string
	digits  bool
	choices []string
}

var (
	lexeme    = regexp.MustCompile(`\{[^{}]*\}|[{}]|\*+|[^{}*]+`)
	fieldForm = regexp.MustCompile(`^\{([\pL_][\pL\d_-]*)(?::(digits|[^|]+(?:\|[^|]+)+))?\}$`)
)

// Parse reads a pattern. Folders may be separated by either slash, and field names have no letter case.
func Parse(text string) (*Pattern, error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("the pattern is longer than %d bytes", maxLength)
	}
	p := &Pattern{text: strings.TrimPrefix(strings.ReplaceAll(text, `\`, "/"), "./")}
	var body string
	body, p.anyExtension = strings.CutSuffix(p.text, ".*")
	for segment := range strings.SplitSeq(body, "/") {
		tokens, err := parseSegment(segment)
		if err != nil {
			return nil, fmt.Errorf("the pattern %q %w", text, err)
		}
		p.segments = append(p.segments, tokens)
	}
	return p, nil
}

func parseSegment(segment string) ([]token, error) {
	if segment == "" || segment == "." || segment == ".." {
		return nil, errors.New("has a part that is empty, . or ..; it must start inside path")
	}
	var tokens []token
	for _, word := range lexeme.FindAllString(segment, -1) {
		switch parts := fieldForm.FindStringSubmatch(word); {
		case parts != nil:
			field := strings.ToLower(parts[1])
			if slices.ContainsFunc(tokens, func(t token) bool { return t.field == field }) {
				return nil, fmt.Errorf("has {%s} twice in one name; write * for one of them", field)
			}
			t := token{field: field, digits: parts[2] == "digits"}
			if strings.Contains(parts[2], "|") {
				t.choices = strings.Split(parts[2], "|")
			}
			tokens = append(tokens, t)
		case word == "*":
			tokens = append(tokens, token{})
		case word[0] == '*':
			return nil, errors.New("has **, but a wildcard never crosses a slash; write */ for each level of folders")
		case word[0] == '{' || word[0] == '}':
			return nil, fmt.Errorf("has %s where a field such as {label} or {take:digits} belongs", word)
		default:
			tokens = append(tokens, token{literal: word})
		}
	}
	return tokens, nil
}

func (p *Pattern) String() string { return p.text }

// Depth returns the number of slash-separated parts in a matching path.
func (p *Pattern) Depth() int { return len(p.segments) }

// Fields returns the names of the fields, in order of first appearance.
func (p *Pattern) Fields() []string {
	var fields []string
	for _, t := range slices.Concat(p.segments...) {
		if t.field != "" && !slices.Contains(fields, t.field) {
			fields = append(fields, t.field)
		}
	}
	return fields
}

// Extension returns the extension that the pattern spells out, with its dot, or "".
func (p *Pattern) Extension() string {
	last := p.segments[len(p.segments)-1]
	if p.anyExtension {
		return ""
	}
	return path.Ext(last[len(last)-1].literal)
}

// Folder returns the first folder if it has no wildcard, or else "".
func (p *Pattern) Folder() string {
	if len(p.segments) < 2 || len(p.segments[0]) != 1 {
		return ""
	}
	return p.segments[0][0].literal
}

// Below returns the pattern without its first folder. Its depth must be at least 2.
func (p *Pattern) Below() *Pattern {
	_, rest, _ := strings.Cut(p.text, "/")
	return &Pattern{rest, p.segments[1:], p.anyExtension}
}

// Fill writes values in place of the fields.
func (p *Pattern) Fill(fields map[string]string) (string, error) {
	for _, field := range p.Fields() {
		if fields[field] == "" {
			return "", fmt.Errorf("%q needs the field %s", p.text, field)
		}
	}
	return lexeme.ReplaceAllStringFunc(p.text, func(word string) string {
		if parts := fieldForm.FindStringSubmatch(word); parts != nil {
			return fields[strings.ToLower(parts[1])]
		}
		return word
	}), nil
}

// Match is what a pattern found in a path.
type Match struct {
	Fields map[string]string
	// Sample is the path with * in place of {view} and {frame}.
	Sample string
	// Key is like Sample, but without the extension, and with the pattern's own text in lower case.
	// The files of one sample have the same key.
	Key string
}

// Match reports whether the whole of a slash-separated path fits.
func (p *Pattern) Match(name string) (Match, bool) {
	if strings.Count(name, "/") != len(p.segments)-1 {
		return Match{}, false
	}
	extension := path.Ext(name)
	if p.anyExtension {
		if extension == "" {
			return Match{}, false
		}
		name = strings.TrimSuffix(name, extension)
	}
	fields := map[string]string{}
	var sample, key strings.Builder
	for i, text := range strings.Split(name, "/") {
		tokens := p.segments[i]
		m := matcher{tokens, text, fields, make([]string, len(tokens)), make([]bool, len(tokens)*(len(text)+1))}
		if !m.from(0, 0) {
			return Match{}, false
		}
		if i > 0 {
			sample.WriteByte('/')
			key.WriteByte('/')
		}
		for j, t := range tokens {
			taken := m.taken[j]
			if t.field != "" && fields[t.field] == "" {
				fields[t.field] = taken
			}
			if t.field == "view" || t.field == "frame" {
				taken = "*"
			}
			sample.WriteString(taken)
			if t.literal != "" {
				taken = strings.ToLower(t.literal)
			}
			key.WriteString(taken)
		}
	}
	if p.anyExtension {
		return Match{fields, sample.String() + extension, key.String()}, true
	}
	if last := p.segments[len(p.segments)-1]; len(last) > 1 && last[len(last)-1].field != "" && strings.HasSuffix(last[len(last)-2].literal, ".") {
		extension = "" // In ae.{split}, it tells samples apart.
	}
	return Match{fields, sample.String(), strings.TrimSuffix(key.String(), strings.ToLower(extension))}, true
}

// sameText ignores letter case. Names in another encoding must agree exactly,
// since EqualFold takes all bytes that are not UTF-8 to be equal.
func sameText(a, b string) bool {
	return a == b || strings.EqualFold(a, b) && utf8.ValidString(a) && utf8.ValidString(b)
}

// matcher fits tokens to one name. It tries each token at each place at most once.
type matcher struct {
	tokens []token
	text   string
	known  map[string]string
	taken  []string
	tried  []bool
}

func (m *matcher) from(index, start int) bool {
	if index == len(m.tokens) {
		return start == len(m.text)
	}
	tried := &m.tried[index*(len(m.text)+1)+start]
	if *tried {
		return false
	}
	*tried = true
	t := m.tokens[index]
	take := func(end int) bool {
		m.taken[index] = m.text[start:end]
		return m.from(index+1, end)
	}
	takeText := func(text string) bool {
		end := start + len(text)
		return end <= len(m.text) && sameText(m.text[start:end], text) && take(end)
	}
	if fixed := t.literal + m.known[t.field]; fixed != "" {
		return takeText(fixed)
	}
	if t.choices != nil {
		return slices.ContainsFunc(t.choices, takeText)
	}
	if t.field == "" && take(start) {
		return true
	}
	for end := start; end < len(m.text); {
		r, size := utf8.DecodeRuneInString(m.text[end:])
		if t.digits && (r < '0' || r > '9') {
			return false
		}
		if end += size; take(end) {
			return true
		}
	}
	return false
}
