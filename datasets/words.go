package datasets

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// list joins words for a message, and cuts a long list short.
func list(words []string) string {
	const most = 8
	if len(words) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most], ", "), len(words)-most)
	}
	return strings.Join(words, ", ")
}

// count writes a number with its noun: "1 file", "2 files", "2 classes".
func count(n int, noun string) string { return english.Plural(n, noun, "") }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// keysGiven returns, sorted, the keys that map to true.
func keysGiven(given map[string]bool) []string {
	return slices.DeleteFunc(sortedKeys(given), func(key string) bool { return !given[key] })
}

func checkValueLists(key string, lists map[string]Values) error {
	for _, field := range sortedKeys(lists) {
		values := lists[field]
		if len(values) == 0 {
			return fmt.Errorf("%s lists no value for %s", key, field)
		}
		for i, value := range values {
			if values.index(value) != i {
				return fmt.Errorf("%s lists %s %q twice", key, field, value)
			}
		}
	}
	return nil
}

// digest hashes plain data. JSON sorts the keys of maps, so equal data gives equal text.
func digest(parts ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(parts); err != nil {
		panic(err) // Options are validated as finite, and nothing else can fail to encode.
	}
	return hex.EncodeToString(hash.Sum(nil))
}
