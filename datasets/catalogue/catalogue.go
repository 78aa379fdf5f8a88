// Package catalogue describes the papers' datasets, in the keys that an experiment file may also write.
package catalogue

import (
	_ "embed"
	"slices"
	"sync"

	"repro/datasets/spec"
	_ "repro/datasets/steps" // registers the steps that entries name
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
	Differs string    `yaml:"differs"`
	Expect  Counts    `yaml:"expect"`
	Spec    spec.Spec `yaml:"dataset"`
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

var catalogueNode = sync.OnceValue(func() *strictyaml.Node {
	node, err := strictyaml.Parse("catalogue.yaml", catalogueYAML)
	if err != nil {
		panic(err) // The file is embedded, and tested.
	}
	return node
})

// Entries returns a fresh copy of every entry.
func Entries() (entries []Entry) {
	for _, node := range strictyaml.Items(catalogueNode()) {
		entries = append(entries, decode(node))
	}
	return entries
}

func decode(node *strictyaml.Node) (entry Entry) {
	if err := strictyaml.Decode(node, &entry); err != nil {
		panic(err)
	}
	entry.Spec.Use = entry.Name
	return entry
}

// Find returns a fresh copy of the entry of exactly that name.
func Find(name string) (Entry, bool) {
	if i := slices.Index(names(), name); i >= 0 {
		return decode(strictyaml.Items(catalogueNode())[i]), true
	}
	return Entry{}, false
}

// Lookup returns a fresh copy of an entry's keys. The name may be in any letter case.
func Lookup(name string) (spec.Spec, error) {
	name, err := strictyaml.Choose("catalogue entry", name, names())
	if err != nil {
		return spec.Spec{}, err
	}
	entry, _ := Find(name)
	return entry.Spec, nil
}

func names() (all []string) {
	for _, node := range strictyaml.Items(catalogueNode()) {
		all = append(all, strictyaml.Get(node, "name").Value)
	}
	return all
}
