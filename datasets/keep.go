package datasets

import (
	"fmt"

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
// are complete, an absent one decides nothing.
func (k Keep) rejects(f fields, complete bool) string {
	for field, wanted := range k.Where {
		if value := f.get(field); (complete || value != "") && !wanted.has(value) {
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
