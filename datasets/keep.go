package datasets

import (
	"fmt"
	"slices"
	"strings"

	"repro/internal/strictyaml"
)

// drops counts the samples that each rule of keep has dropped.
type drops map[string]int

func (d drops) total() (n int) {
	for _, dropped := range d {
		n += dropped
	}
	return n
}

func (d drops) String() string {
	var parts []string
	for _, rule := range sortedKeys(d) {
		parts = append(parts, fmt.Sprintf("%d by %s", d[rule], rule))
	}
	return list(parts)
}

// rejects returns the rule that drops a sample with these fields, or "". Until the fields
// are complete, an absent one decides nothing, and the name may still grow.
func (k Keep) rejects(f fields, complete bool) string {
	for field, wanted := range k.Where {
		if value := f.get(field); (complete || value != "" && !strings.EqualFold(field, fieldSample)) && !wanted.has(value) {
			return "where"
		}
	}
	for field, unwanted := range k.Except {
		if unwanted.has(f.get(field)) {
			return "except"
		}
	}
	return ""
}

// unmatched notes the listed values that no sample has, which may be typing errors.
func (k Keep) unmatched(all []fields) (notes []string) {
	for _, lists := range []map[string]Values{k.Where, k.Except} {
		for _, field := range sortedKeys(lists) {
			present := map[string]bool{}
			for _, f := range all {
				present[canonical(f.get(field))] = true
			}
			if absent := slices.DeleteFunc(slices.Clone(lists[field]), func(value string) bool { return present[canonical(value)] }); len(absent) > 0 {
				notes = append(notes, fmt.Sprintf("keep lists %s %s, which no sample has", field, list(absent)))
			}
		}
	}
	return notes
}

// droppable is a fault in some samples, with the rule that would drop them.
type droppable struct {
	error
	cure func(*Keep)
}

func checkViewNames(key string, named Values, views []string) error {
	for _, name := range named {
		if len(views) == 1 && views[0] == "" {
			return fmt.Errorf("%s names the view %q, but the data is not split into views", key, name)
		}
		if !Values(views).has(name) {
			return fmt.Errorf("%s: %w", key, strictyaml.Unknown("view", name, views))
		}
	}
	return nil
}
