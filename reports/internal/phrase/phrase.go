// Package phrase builds the phrases of reasons and notes. It knows nothing of scores or tables.
package phrase

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"repro/internal/words"
)

// NamesShown bounds the names in one note.
const NamesShown = 4

// Clean puts text on one line and spells out what cannot be seen, such as a terminal's escape codes.
func Clean(text string) string {
	var clean strings.Builder
	clean.Grow(len(text))
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			clean.WriteByte(' ')
		case unicode.IsGraphic(r):
			clean.WriteRune(r)
		default:
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return clean.String()
}

// Names lists the first few of some names, and counts the rest.
func Names(names []string) string { return words.ListFirst(names, NamesShown) }

// Value writes an option's value, as decoded from JSON, the way an experiment file could give it.
func Value(value any) string {
	if text, ok := value.(string); ok && text != "" {
		return text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(text.String())
}

// Short abbreviates a hash.
func Short(hash string) string { return fmt.Sprintf("%.8s", hash) }

// Options writes a JSON object as key=value pairs, and anything else as it is.
func Options(raw json.RawMessage) string {
	var options map[string]any
	if json.Unmarshal(raw, &options) != nil {
		return string(raw)
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(options)) {
		pairs = append(pairs, key+"="+Value(options[key]))
	}
	return strings.Join(pairs, ", ")
}

// Sentence ends text with one full stop, unless it is a question or has several lines, which may end in a command.
func Sentence(text string) string {
	text = cmp.Or(strings.TrimSpace(text), "no reason given")
	if strings.Contains(text, "\n") || strings.HasSuffix(text, "?") {
		return text
	}
	return strings.TrimSuffix(text, ".") + "."
}

// Gist returns an error on one line, without its stack, and without its middle if it is long:
// the cause comes first, and a program's last words come last.
func Gist(message string) string {
	const head, tail = 200, 250
	message, _, _ = strings.Cut(message, "\ngoroutine ")
	runes := []rune(strings.Join(strings.Fields(message), " "))
	if len(runes) > head+tail {
		return string(runes[:head]) + " … " + string(runes[len(runes)-tail:])
	}
	return string(runes)
}
