package datasets

import (
	_ "embed"
	"slices"
	"sync"

	"gopkg.in/yaml.v3"

	"repro/internal/strictyaml"
)

// Entry is a dataset of the catalogue.
type Entry struct {
	Name     string `yaml:"name"`
	Summary  string `yaml:"summary"`
	Citation string `yaml:"citation"`
	Terms    string `yaml:"terms"`
	// Evidence says how well the layout is known: seen, reported, or unknown and so assumed.
	Evidence string `yaml:"evidence" enum:"seen,reported,unknown"`
	// Obtain says how to get the data by hand, and what must be prepared elsewhere.
	Obtain string `yaml:"obtain"`
	// Note travels with the scores.
	Note string `yaml:"note"`
	// Differs says why the entry is not the paper's data. It is empty if it is.
	Differs string `yaml:"differs"`
	Expect  Counts `yaml:"expect"`
	Spec    Spec   `yaml:"dataset"`
}

// Counts are the sizes of the paper's data. Zero means unknown.
type Counts struct {
	Samples  int `yaml:"samples"`
	Classes  int `yaml:"classes"`
	Views    int `yaml:"views"`
	Features int `yaml:"features"`
	// Split counts the samples by the value of their field split.
	Split map[string]int `yaml:"split"`
}

//go:embed catalogue.yaml
var catalogueYAML []byte

var catalogueNode = sync.OnceValue(func() *yaml.Node {
	node, err := strictyaml.Parse("catalogue.yaml", catalogueYAML)
	if err != nil {
		panic(err) // The file is embedded, and tested.
	}
	return node
})

// Catalogue returns a fresh copy of every entry.
func Catalogue() []Entry {
	var entries []Entry
	if err := strictyaml.Decode(catalogueNode(), &entries); err != nil {
		panic(err)
	}
	for i := range entries {
		entries[i].Spec.Use = entries[i].Name
	}
	return entries
}

// sharedCatalogue must not be changed.
var sharedCatalogue = sync.OnceValue(Catalogue)

func findEntry(name string) (Entry, bool) {
	entries := sharedCatalogue()
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name }); i >= 0 {
		return entries[i], true
	}
	return Entry{}, false
}

// Lookup returns a fresh copy of an entry's keys. The name may be in any letter case.
func Lookup(name string) (Spec, error) {
	entries := Catalogue()
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	name, err := strictyaml.Choose("catalogue entry", name, names)
	if err != nil {
		return Spec{}, err
	}
	return entries[slices.Index(names, name)].Spec, nil
}
