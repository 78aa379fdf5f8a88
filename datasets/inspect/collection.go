package inspect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"repro/datasets/internal/pattern"
	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/samples"
)

// This file proposes keys for named arrays that each hold many samples: the variables of a file, or
// the files of a small folder. A list of labels gives the number of samples. Whatever has that many
// is a view or a field, and the rest is listed as left out.

var (
	labelName   = regexp.MustCompile(`(?i)label|truth|class|target|gnd|(^|[^a-z])(y|gt|lab|lbl)([^a-z]|$)`)
	subjectName = regexp.MustCompile(`(?i)subj|person|actor|user|speaker|patient`)
	groupName   = regexp.MustCompile(`(?i)group|recording|session`)
	splitInName = regexp.MustCompile(`(?i)` + strings.Join(splitNames, "|"))
)

// entry is an array, or like arrays for training and testing. Then its name has {split}.
type entry struct {
	name   string
	splits []string
	values []array.Value // one for each split
}

// collection is what some entries hold together: many samples, in one or more views, with their labels and fields.
type collection struct {
	labels  *entry
	fields  map[string]string
	views   []entry
	leftOut []entry
	layout  collectionLayout
}

// leaves lists the values inside structs, and the fields of struct arrays, by dotted name.
func leaves(v array.Value, name string) (found []entry) {
	if v.Kind == array.List && len(v.Items) > 0 && v.Items[0].Kind == array.Struct {
		fields := array.NewStruct(v.Items[0].Names, nil)
		for _, field := range fields.Names {
			ofEach, _ := v.Lookup(field)
			fields.Items = append(fields.Items, ofEach)
		}
		v = fields
	}
	if v.Kind != array.Struct {
		return []entry{{name: name, values: []array.Value{v}}}
	}
	for i, field := range v.Names {
		if field != "" { // No path can name it.
			found = append(found, leaves(v.Items[i], strings.TrimPrefix(name+"."+field, "."))...)
		}
	}
	return found
}

// joinSplits joins the entries whose names differ only in a word such as train or test.
func joinSplits(entries []entry) (joined []entry) {
	byTemplate := map[string]*entry{}
	var templates [][]string
	for _, e := range entries {
		var own []string
		for _, at := range splitInName.FindAllStringIndex(e.name, -1) {
			template := e.name[:at[0]] + "{split}" + e.name[at[1]:]
			if byTemplate[template] == nil {
				byTemplate[template] = &entry{name: template}
			}
			all := byTemplate[template]
			all.splits, all.values, own = append(all.splits, e.name[at[0]:at[1]]), append(all.values, e.values[0]), append(own, template)
		}
		templates = append(templates, own)
	}
	seen := map[string]bool{}
	for i, e := range entries {
		if t := slices.IndexFunc(templates[i], func(t string) bool { return testedOf(byTemplate[t].splits) != nil }); t >= 0 {
			e = *byTemplate[templates[i][t]]
		}
		if !seen[e.name] {
			joined, seen[e.name] = append(joined, e), true
		}
	}
	return joined
}

// in returns the entry's value for a split, which is "" if it has none.
func (e entry) in(split string) (array.Value, bool) {
	if e.splits == nil {
		return e.values[0], split == ""
	}
	if i := slices.IndexFunc(e.splits, func(s string) bool { return strings.EqualFold(s, split) }); i >= 0 {
		return e.values[i], true
	}
	return array.Value{}, false
}

func (e entry) size() (n int) {
	for _, v := range e.values {
		n += numbersIn(v)
	}
	return n
}

func numbersIn(v array.Value) int {
	n := len(v.Data)
	for _, item := range v.Items {
		n += numbersIn(item)
	}
	return n
}

func bySize(a, b entry) int { return a.size() - b.size() }

// wordsOf returns a value's words, or nil if it is not a list of them. Of a copy for each view it returns one.
func wordsOf(v array.Value) []string {
	if v.Kind == array.List && len(v.Items) > 0 && v.Items[0].Kind == array.Numeric && len(v.Items[0].Data) > 1 {
		one, _ := array.Words(v.Items[0])
		if all, _ := array.Words(v); len(one) > 0 && len(array.OneCopy(all, len(one))) == len(one) {
			return one
		}
	}
	all, _ := array.Words(v)
	return all
}

func (e entry) couldLabel() bool {
	var all []string
	for _, v := range e.values {
		all = append(all, wordsOf(v)...)
	}
	return couldLabel(all, len(all))
}

// findCollection tries the entries that could be the labels: those that are named so first, and a plain
// list before a one-hot matrix. If named is true, it tries no others.
func findCollection(entries []entry, named bool) (collection, bool) {
	const tries = 8
	entries = joinSplits(entries)
	rank := func(e entry) int {
		switch bare := strings.ReplaceAll(e.name, "{split}", "_"); {
		case subjectName.MatchString(bare) || groupName.MatchString(bare):
			return 2
		case labelName.MatchString(bare):
			return 0
		}
		return 1
	}
	candidates := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return named && rank(e) > 0 || !e.couldLabel() })
	slices.SortStableFunc(candidates, func(a, b entry) int { return cmp.Or(rank(a)-rank(b), bySize(a, b)) })
	var best collection
	for _, labels := range candidates[:min(len(candidates), tries)] {
		// Labels for all samples and labels for each split may both be there, with data for only one of them.
		b := collectionOf(entries, labels.firstSplit(), len(wordsOf(labels.values[0])), labels.name)
		if b.labels = &labels; len(b.views) > 0 && (best.labels == nil || rank(labels) == rank(*best.labels) && b.size() > best.size()) {
			best = b
		}
	}
	return best, best.labels != nil
}

// findUnlabelled takes the largest entry for the samples, if it is a list of arrays.
func findUnlabelled(entries []entry) (collection, bool) {
	if entries = joinSplits(entries); len(entries) == 0 {
		return collection{}, false
	}
	largest := slices.MaxFunc(entries, bySize)
	b := collectionOf(entries, largest.firstSplit(), len(largest.values[0].Items), "")
	return b, len(largest.values[0].Items) > 1 && len(b.views) > 0
}

func (e entry) firstSplit() string { return append(slices.Clip(e.splits), "")[0] }

func (b collection) size() (n int) {
	for _, view := range b.views {
		n += view.size()
	}
	return n
}

// collectionOf sorts the entries by what they can be for the n samples of a split. The largest entry that
// has those samples decides the layout, and others of the same layout are further views.
func collectionOf(entries []entry, split string, n int, labels string) collection {
	b, layouts := collection{fields: map[string]string{}}, map[string]collectionLayout{}
	var largest entry
	for _, e := range entries {
		v, ok := e.in(split)
		switch {
		case !ok || e.name == labels:
		case len(wordsOf(v)) != n:
			if layout, ok := layoutOf(v, n); ok {
				if layouts[e.name] = layout; e.size() > largest.size() {
					largest = e
				}
			}
		case subjectName.MatchString(e.name):
			b.fields[fieldSubject] = e.name
		case groupName.MatchString(e.name):
			b.fields[spec.FieldGroup] = e.name
		}
	}
	main := layouts[largest.name]
	for _, e := range entries {
		switch layout, ok := layouts[e.name]; {
		case ok && (e.name == largest.name || layout.joins(main)):
			b.views = append(b.views, e)
		case e.name != labels && e.name != b.fields[fieldSubject] && e.name != b.fields[spec.FieldGroup]:
			b.leftOut = append(b.leftOut, e)
		}
	}
	slices.SortFunc(b.views, func(a, b entry) int { return pattern.Compare(a.name, b.name) })
	for i, view := range b.views {
		b.layout = b.layout.with(layouts[view.name], i == 0)
	}
	return b
}

// proposeCollection sets the keys that read a collection, and returns the name, with its fields, that the views have.
func (p *proposal) proposeCollection(b collection) string {
	p.adopt(b.layout.sample, b.layout.axes)
	if p.Holds == spec.HoldsVector {
		p.Holds = "" // The axes say so.
	}
	if p.Sparse = b.layout.sparse; p.Sparse {
		p.remarkf("The arrays are lists of (row, column, value).")
	}
	if b.layout.square {
		p.remarkf("A square array does not show which axis counts the samples. If it lies the other way round, swap sample and feature in axes.")
	}
	if b.labels != nil {
		p.Labels = b.labels.name
	}
	if len(b.fields) > 0 {
		p.Fields = b.fields
	}
	splits := b.views[0].splits
	switch {
	case !p.Offers(samples.Subspace):
		p.Protocol.Type = spec.Clustering
		if splits != nil && p.Holds != spec.HoldsGraph {
			p.remarkf("To classify with the stored split, write protocol: {type: fixed, test: {split: %s}}.", testedOf(splits)[0])
		}
	case splits != nil:
		p.Protocol = fixedSplit(splits)
	case b.fields[fieldSubject] != "":
		p.splitBySubject()
	}
	var leftOut []string
	for _, e := range b.leftOut {
		leftOut = append(leftOut, e.name)
	}
	p.leaveOut(leftOut)
	return nameViews(b)
}

// nameViews writes {view} for the part in which the views' names differ. If other entries would fit
// that too, it lists the views.
func nameViews(b collection) string {
	first := b.views[0].name
	if len(b.views) == 1 {
		return first
	}
	tokens := func(e entry) []string { return nameTokens.FindAllString(e.name, -1) }
	prefix, suffix := tokens(b.views[0]), tokens(b.views[0])
	for _, view := range b.views {
		own := tokens(view)
		for len(prefix) >= len(own) || !slices.Equal(prefix, own[:len(prefix)]) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	for _, view := range b.views {
		own := tokens(view)
		for len(prefix)+len(suffix) >= len(own) || !slices.Equal(suffix, own[len(own)-len(suffix):]) {
			suffix = suffix[1:]
		}
	}
	before, after := strings.Join(prefix, ""), strings.Join(suffix, "")
	fits := func(e entry) bool { return strings.HasPrefix(e.name, before) && strings.HasSuffix(e.name, after) }
	if before != "" && !slices.ContainsFunc(b.leftOut, fits) && (b.labels == nil || !fits(*b.labels)) {
		return before + "{view}" + after
	}
	var views []string
	for _, view := range b.views {
		views = append(views, view.name[len(before):len(view.name)-len(after)])
	}
	return before + "{view:" + strings.Join(views, "|") + "}" + after
}

var nameTokens = regexp.MustCompile(`(?s)\{split\}|\pL+|\d+|.`)
