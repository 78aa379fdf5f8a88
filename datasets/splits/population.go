package splits

import "repro/datasets/spec"

// Population is the samples that a protocol divides. Each list but Classes has an entry for each sample.
type Population struct {
	Protocol spec.Protocol
	Names    []string
	Fields   []spec.Fields
	// Labels index Classes. Groups number the recordings, which never straddle a split.
	Labels, Groups []int
	Classes        []string
	// Originals gives the first sample that has the same numbers, which is usually the sample itself.
	Originals []int
}

// All returns the index of every sample.
func (d *Population) All() []int {
	all := make([]int, len(d.Names))
	for i := range all {
		all[i] = i
	}
	return all
}

// Values returns each sample's value of a field.
func (d *Population) Values(field string) []string {
	values := make([]string, len(d.Fields))
	for i, fields := range d.Fields {
		values[i] = fields.Get(field)
	}
	return values
}
