package spec

import (
	"maps"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"repro/internal/words"
)

// The fields that have a meaning.
const (
	FieldLabel = "label"
	FieldView  = "view"
	FieldFrame = "frame"
	FieldGroup = "group"
	FieldSplit = "split"
	// FieldSample is a sample's name, unless a pattern or a list sets it.
	FieldSample = "sample"
)

// Fields are what is known of a sample, by lower-case name.
type Fields map[string]string

// Get returns a field whose name may be in any letter case, or "".
func (f Fields) Get(name string) string { return f[strings.ToLower(name)] }

// With returns the union of two sets of fields, in which more prevails.
func (f Fields) With(more Fields) Fields {
	if len(more) == 0 {
		return f
	}
	union := make(Fields, len(f)+len(more))
	maps.Copy(union, f)
	maps.Copy(union, more)
	return union
}

// Renamed applies the key rename to a value. It also composes accents, which macOS stores apart from their letters.
func (l Layout) Renamed(field, value string) string {
	value = norm.NFC.String(value)
	for name, renames := range l.Rename {
		if !strings.EqualFold(name, field) {
			continue
		}
		if to, ok := renames[value]; ok {
			return to
		}
		for _, from := range words.Keys(renames) {
			if _, err := strconv.Atoi(from); err == nil && words.Canonical(from) == words.Canonical(value) {
				return renames[from]
			}
		}
	}
	return value
}

// RenamedAll renames the values of f in place, and returns it.
func (l Layout) RenamedAll(f Fields) Fields {
	for field, value := range f {
		f[field] = l.Renamed(field, value)
	}
	return f
}
