// Package words spells the lists and counts in messages, and compares the words that users write.
package words

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/unicode/norm"
)

// List joins words for a message, and cuts a long list short.
func List(words []string) string { return ListFirst(words, 8) }

// ListFirst joins the first n words and counts the rest, as in "a, b and 3 more". A single one left over is listed too.
func ListFirst(words []string, n int) string {
	if len(words) > n+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:n], ", "), len(words)-n)
	}
	return strings.Join(words, ", ")
}

// Count writes a number with its noun: "1 file", "2 files", "2 classes".
func Count(n int, noun string) string { return english.Plural(n, noun, "") }

// Keys returns the keys of a map, sorted.
func Keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// Given returns, sorted, the keys that map to true.
func Given(given map[string]bool) []string {
	return slices.DeleteFunc(Keys(given), func(key string) bool { return !given[key] })
}

// Canonical gives one spelling to values that differ only in letter case, Unicode form, spacing,
// a final full stop, or the way in which a whole number is written.
func Canonical(value string) string {
	value = strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(value))), " "), ".")
	if value != "" && strings.Trim(value, "0123456789+-.e") == "" {
		if x, err := strconv.ParseFloat(value, 64); err == nil && x == math.Trunc(x) && math.Abs(x) < 1<<53 {
			return strconv.FormatInt(int64(x), 10)
		}
	}
	return value
}
