// Package delimited reads CSV files and their relatives as people and spreadsheets save them.
// Where a file has two plausible readings, it is refused with the line and the cure.
package delimited

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"repro/internal/formats/array"
	"repro/internal/formats/text"
)

// separators are the candidates, most usual first. A space stands for any run of spaces and tabs.
const separators = ",;\t| "

// separatorLine is Excel's way to declare the separator.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([,;\t| ])"?[,;\t| ]*(?:\n|$)`)

// document is decoded text, with the separators that it may use.
type document struct {
	text       string
	candidates string
	isComment  func(line string) bool
	gaps       bool // whether missing values are data
}

// isValue reports whether a cell can stand among the numbers.
func (d document) isValue(cell string) bool { return isNumber(cell) || d.gaps && isGap(cell) }

func open(data []byte, isComment func(string) bool) (document, error) {
	s, err := text.Decode(data)
	if err != nil {
		return document{}, err
	}
	s = strings.TrimSuffix(s, "\x1a") // the end mark of DOS programs
	if m := separatorLine.FindStringSubmatch(s); m != nil {
		return document{"\n" + s[len(m[0]):], m[1], isComment, false}, nil
	}
	return document{s, separators, isComment, false}, nil
}

// scanner splits text into rows. It follows RFC 4180, and also allows spaces around cells
// and quotes inside unquoted cells.
type scanner struct {
	document
	separator byte
	nextLine  int
	// keepsEmptyRows makes a row of empty cells a row like any other.
	keepsEmptyRows bool

	line  int      // where the current row starts
	cells []string // of the current row, trimmed; overwritten by the next row
	err   error

	// What was passed over just before the current row.
	afterBlank bool // a blank line
	emptyRow   int  // the line of a row of empty cells, or 0
}

func (d document) scan(separator byte) *scanner {
	return &scanner{document: d, separator: separator, nextLine: 1}
}

// next moves to the next row that is neither blank nor a comment.
func (s *scanner) next() bool {
	s.afterBlank, s.emptyRow = false, 0
	for s.text != "" && s.err == nil {
		s.line = s.nextLine
		s.nextLine++
		line, rest, _ := strings.Cut(s.text, "\n")
		if s.isComment(strings.TrimSpace(line)) {
			s.text = rest
			continue
		}
		s.cells = s.cells[:0]
		for more := true; more && s.err == nil; {
			more = s.readCell()
		}
		if len(trimEmpty(s.cells)) > 0 {
			return s.err == nil
		}
		switch {
		case len(s.cells) == 1 && !strings.Contains(line, `"`):
			s.afterBlank = true
		case s.keepsEmptyRows:
			return s.err == nil
		default:
			s.emptyRow = s.line
		}
	}
	return false
}

// readCell consumes a cell and what ends it, and reports whether the row goes on.
func (s *scanner) readCell() bool {
	if len(s.cells) == array.MaxValues {
		s.err = fmt.Errorf("line %d is %w of %d columns", s.line, array.ErrLimit, array.MaxValues)
	}
	s.skipPadding()
	var cell string
	if strings.HasPrefix(s.text, `"`) {
		cell = s.readQuoted()
	} else {
		end := 0
		for end < len(s.text) && !s.endsCell(s.text[end]) {
			end++
		}
		cell, s.text = s.text[:end], s.text[end:]
	}
	s.cells = append(s.cells, strings.TrimFunc(cell, isPadding))
	if s.text == "" {
		return false
	}
	more := s.text[0] != '\n'
	s.text = s.text[1:]
	return more
}

func (s *scanner) readQuoted() string {
	end := 1
	for {
		quote := strings.IndexByte(s.text[end:], '"')
		if quote < 0 {
			s.err = fmt.Errorf("line %d: a quote is never closed; close or remove it", s.line)
			return ""
		}
		if end += quote + 1; !strings.HasPrefix(s.text[end:], `"`) {
			break
		}
		end++
	}
	cell := strings.ReplaceAll(s.text[1:end-1], `""`, `"`)
	s.nextLine += strings.Count(cell, "\n")
	s.text = s.text[end:]
	if s.separator != ' ' {
		s.skipPadding()
	}
	if s.text != "" && !s.endsCell(s.text[0]) {
		s.err = fmt.Errorf("line %d: text follows the quoted cell %s; double any quote inside a cell", s.line, text.Quote(cell))
	}
	return cell
}

func (s *scanner) endsCell(c byte) bool {
	return c == s.separator || c == '\n' || c == '\t' && s.separator == ' '
}

func (s *scanner) skipPadding() {
	for s.text != "" && (s.text[0] == ' ' || s.text[0] == '\t' && s.separator != '\t') {
		s.text = s.text[1:]
	}
}

// isPadding includes the zero-width characters that come with pasted text.
func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// trimEmpty drops the cells that trailing separators leave.
func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// margin counts the empty cells before the first one with content.
func margin(cells []string) int {
	n := 0
	for n < len(cells) && cells[n] == "" {
		n++
	}
	return n
}

// bestSeparator returns the first candidate with the highest score.
func (d document) bestSeparator(score func(*scanner) int) byte {
	best, bestScore := d.candidates[0], -1
	for _, candidate := range []byte(d.candidates) {
		if strings.IndexByte(d.text, candidate) < 0 && candidate != ' ' && candidate != best {
			continue
		}
		if n := score(d.scan(candidate)); n > bestScore {
			best, bestScore = candidate, n
		}
	}
	return best
}
