package datasets

import (
	"maps"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The fields that have a meaning.
const (
	fieldLabel = "label"
	fieldView  = "view"
	fieldFrame = "frame"
	fieldGroup = "group"
	fieldSplit = "split"
	// fieldSample is a sample's name, unless a pattern or a list sets it.
	fieldSample = "sample"
)

// fields are what is known of a sample, by lower-case name.
type fields map[string]string

func (f fields) get(name string) string { return f[strings.ToLower(name)] }

// with returns the union of two sets of fields, in which more prevails.
func (f fields) with(more fields) fields {
	if len(more) == 0 {
		return f
	}
	union := make(fields, len(f)+len(more))
	maps.Copy(union, f)
	maps.Copy(union, more)
	return union
}

// renamed also composes accents, which macOS stores apart from their letters.
func (l Layout) renamed(field, value string) string {
	value = norm.NFC.String(value)
	for name, renames := range l.Rename {
		if !strings.EqualFold(name, field) {
			continue
		}
		if to, ok := renames[value]; ok {
			return to
		}
		for _, from := range sortedKeys(renames) {
			if _, err := strconv.Atoi(from); err == nil && canonical(from) == canonical(value) {
				return renames[from]
			}
		}
	}
	return value
}

func (l Layout) renamedAll(f fields) fields {
	for field, value := range f {
		f[field] = l.renamed(field, value)
	}
	return f
}
