// Package text holds what the readers of text formats share: decoding, lines and numbers.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's text with every line ending as "\n". A byte-order mark selects
// UTF-8 or UTF-16; without one the bytes are kept as they are.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", fmt.Errorf("decoding text: %w", err)
	}
	if bytes.IndexByte(decoded, 0) >= 0 {
		return "", errors.New("the file holds zero bytes, so it is binary, or UTF-16 without a byte-order mark; save it as UTF-8 text")
	}
	decoded = unifyLineEndings(decoded)
	return unsafe.String(unsafe.SliceData(decoded), len(decoded)), nil // decoded is a private copy
}

// unifyLineEndings works in place, several times faster than strings.ReplaceAll on short lines.
func unifyLineEndings(b []byte) []byte {
	for kept, rest := 0, b; ; {
		end := bytes.IndexByte(rest, '\r')
		if end < 0 {
			return append(b[:kept], rest...)
		}
		kept += copy(b[kept:], rest[:end])
		if rest = rest[end+1:]; len(rest) == 0 || rest[0] != '\n' {
			b[kept] = '\n'
			kept++
		}
	}
}

// Lines yields the number, from 1, and the trimmed content of each line of decoded text.
func Lines(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(s) {
			number++
			if !yield(number, strings.TrimSpace(line)) {
				return
			}
		}
	}
}

// Quote quotes the start of a file's text for an error message.
func Quote(s string) string { return fmt.Sprintf("%.40q", s) }
