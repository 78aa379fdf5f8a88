// Package text holds what the readers of text formats share: decoding, lines and numbers.
package text

import (
	"errors"
	"fmt"
	"iter"
	"strings"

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
	s := string(decoded)
	if strings.Contains(s, "\x00") {
		return "", errors.New("the file holds zero bytes, so it is binary, or UTF-16 without a byte-order mark; save it as UTF-8 text")
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n"), nil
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
