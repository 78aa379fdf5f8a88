package spec

import (
	"fmt"
	"slices"
	"strings"

	"repro/internal/strictyaml"
	"repro/internal/words"
)

// Drops counts the samples that each rule of keep has dropped.
type Drops map[string]int

// Total counts the samples that any rule has dropped.
func (d Drops) Total() (n int) {
	for _, dropped := range d {
		n += dropped
	}
	return n
}

func (d Drops) String() string {
	var parts []string
	for _, rule := range words.Keys(d) {
		parts = append(parts, fmt.Sprintf("%d by %s", d[rule], rule))
	}
	return words.List(parts)
}

// Rejects returns the rule that drops a sample with these fields, or "". Until the fields
// are complete, an absent one decides nothing, and the name may still grow.
func (k Keep) Rejects(f Fields, complete bool) string {
	for field, wanted := range k.Where {
		if value := f.Get(field); (complete || value != "" && !strings.EqualFold(field, FieldSample)) && !wanted.Has(value) {
			return "where"
		}
	}
	for field, unwanted := range k.Except {
		if unwanted.Has(f.Get(field)) {
			return "except"
		}
	}
	return ""
}

// Unmatched notes the listed values that no sample has, which may be typing errors.
func (k Keep) Unmatched(all []Fields) (notes []string) {
	for _, lists := range []map[string]Values{k.Where, k.Except} {
		for _, field := range words.Keys(lists) {
			present := map[string]bool{}
			for _, f := range all {
				present[words.Canonical(f.Get(field))] = true
			}
			if absent := slices.DeleteFunc(slices.Clone(lists[field]), func(value string) bool { return present[words.Canonical(value)] }); len(absent) > 0 {
				notes = append(notes, fmt.Sprintf("keep lists %s %s, which no sample has", field, words.List(absent)))
			}
		}
	}
	return notes
}

// CheckViewNames reports a view that a key names, but that the data lacks.
func CheckViewNames(key string, named Values, views []string) error {
	for _, name := range named {
		if len(views) == 1 && views[0] == "" {
			return fmt.Errorf("%s names the view %q, but the data is not split into views", key, name)
		}
		if !Values(views).Has(name) {
			return fmt.Errorf("%s: %w", key, strictyaml.Unknown("view", name, views))
		}
	}
	return nil
}
