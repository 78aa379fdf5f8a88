package inspect

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"repro/datasets/internal/filetype"
	"repro/datasets/internal/pattern"
	"repro/datasets/spec"
	"repro/internal/words"
)

// This file proposes a pattern for paths that have one depth and extension. It cuts them into pieces,
// names the pieces that have a usual prefix, and picks the label and the unit of the split from the rest.

const (
	fieldSubject = "subject"
	fieldCamera  = "camera"
)

var (
	digits        = regexp.MustCompile(`\d+`)
	letters       = regexp.MustCompile(`\pL+`)
	separators    = regexp.MustCompile(`[_ ]`)
	wordAndNumber = regexp.MustCompile(`^(\D*\pL)([_ -]?)(\d+)$`)

	// fieldsByPrefix names the numbers that follow a usual prefix. An earlier row has first claim on its field.
	fieldsByPrefix = []struct {
		field    string
		prefixes spec.Values
	}{
		{spec.FieldLabel, spec.Values{"a", "act", "action", "activity", "class", "g", "gesture", "label"}},
		{fieldSubject, spec.Values{"p", "person", "participant", "sub", "subj", "subject", "user", "actor"}},
		{fieldSubject, spec.Values{"s"}},
		{spec.FieldView, spec.Values{"v", "view", "cam", "camera"}},
		{fieldCamera, spec.Values{"c"}},
		{"take", spec.Values{"e", "r", "t", "rep", "take", "trial"}},
	}
)

// piece is a folder, a word or a number at one place in all paths.
type piece struct {
	before string   // the text that precedes it in every path
	values []string // one for each path
	folder bool     // whether it is part of a folder's name
	field  string
}

func (p piece) distinct() []string {
	return slices.Compact(slices.SortedFunc(slices.Values(p.values), pattern.Compare))
}
func (p piece) varies() bool { return !allEqual(p.values) }

func (p piece) isNumber() bool { return isNumber(p.values[0]) && !areWords(p.values) }

// prefix returns the word just before the piece, such as cam for cam2 or cam_2.
func (p piece) prefix() string {
	before := strings.TrimRight(p.before, "_- ")
	return before[strings.LastIndexAny(before, "/_-. ")+1:]
}

// runsOnFrom reports whether no text marks the end of the piece before, as in walk1, or in sit_down_1 beside run_1.
func (p piece) runsOnFrom(previous piece) bool {
	return slices.ContainsFunc(previous.values, func(value string) bool { return strings.Contains(value, p.before) })
}

// couldLabel reports whether there are several values, with two samples for each on average.
func couldLabel(values []string, samples int) bool {
	classes := len(slices.Compact(slices.Sorted(slices.Values(values))))
	return classes >= 2 && 2*classes <= samples
}

// paths are the pieces of a set of paths, and the text that ends them all.
type paths struct {
	pieces []piece
	ending string
}

// cutPaths cuts at folders, then at underscores and spaces, and then around numbers, as far as all paths agree.
func cutPaths(names []string, wholeNames bool) paths {
	var p paths
	add := func(values []string, folder bool) {
		if allEqual(values) && !isNumber(values[0]) && !strings.ContainsAny(values[0], "{}*") {
			p.ending += values[0]
			return
		}
		p.pieces, p.ending = append(p.pieces, piece{before: p.ending, values: values, folder: folder}), ""
	}
	segments := columnsOf(names, func(name string) []string { return strings.Split(strings.TrimSuffix(name, path.Ext(name)), "/") })
	for i, segment := range segments {
		folder := i < len(segments)-1
		if !folder && wholeNames {
			add(segment, false)
			break
		}
		for _, word := range cutAtSeparators(segment, folder) {
			for _, part := range cutAtNumbers(word, folder) {
				add(part, folder)
			}
		}
		if folder {
			p.ending += "/"
		}
	}
	p.ending += filetype.Extension(names[0])
	return p
}

// cutAtSeparators leaves folders such as sit_down and stand_up whole, since their words belong together.
func cutAtSeparators(values []string, folder bool) [][]string {
	parts := cutAround(values, separators)
	if parts == nil || folder && slices.ContainsFunc(parts, areWords) {
		return [][]string{values}
	}
	return parts
}

// cutAtNumbers cuts where only the numbers vary, and in a file's name also a word from the number that ends it.
func cutAtNumbers(values []string, folder bool) [][]string {
	if parts := cutAround(values, digits); parts != nil && !slices.ContainsFunc(parts, areWords) {
		return parts
	}
	parts := columnsOf(values, func(value string) []string { return wordAndNumber.FindStringSubmatch(value) })
	if folder || len(parts) == 0 || !allEqual(parts[2]) {
		return [][]string{values}
	}
	return parts[1:]
}

func areWords(values []string) bool {
	return !allEqual(values) && slices.ContainsFunc(values, func(value string) bool { return !isNumber(value) })
}

func isNumber(value string) bool { return value != "" && strings.Trim(value, "0123456789") == "" }

// cutAround cuts every value before and after each match, as [columnsOf] does.
func cutAround(values []string, at *regexp.Regexp) [][]string {
	return columnsOf(values, func(value string) (parts []string) {
		start := 0
		for _, match := range at.FindAllStringIndex(value, -1) {
			parts, start = append(parts, value[start:match[0]], value[match[0]:match[1]]), match[1]
		}
		return append(parts, value[start:])
	})
}

// columnsOf cuts each text, and returns all first parts, all second parts and so on. It returns nil if their numbers differ.
func columnsOf(texts []string, cut func(string) []string) (columns [][]string) {
	for i, text := range texts {
		parts := cut(text)
		if i == 0 {
			columns = make([][]string, len(parts))
		}
		if len(parts) != len(columns) {
			return nil
		}
		for j, part := range parts {
			columns[j] = append(columns[j], part)
		}
	}
	return columns
}

func allEqual[T comparable](values []T) bool {
	return !slices.ContainsFunc(values, func(value T) bool { return value != values[0] })
}

func (p paths) String() string {
	var text strings.Builder
	for i, piece := range p.pieces {
		text.WriteString(piece.before)
		switch {
		case i > 0 && piece.isNumber() && piece.runsOnFrom(p.pieces[i-1]):
			text.WriteString("{" + cmp.Or(piece.field, "number"+strconv.Itoa(i)) + ":digits}")
		case piece.field != "":
			text.WriteString("{" + piece.field + "}")
		case !piece.varies() && !strings.ContainsAny(piece.values[0], "{}*"):
			text.WriteString(piece.values[0])
		default:
			text.WriteString("*")
		}
	}
	return text.String() + p.ending
}

// find returns the piece that is a field, or nil.
func (p paths) find(field string) *piece {
	if i := slices.IndexFunc(p.pieces, func(piece piece) bool { return piece.field == field }); i >= 0 {
		return &p.pieces[i]
	}
	return nil
}

// varying returns the pieces that vary and are one of the fields, of which "" stands for none.
func (p paths) varying(fields ...string) []*piece {
	return slices.DeleteFunc(p.varyingBut(), func(v *piece) bool { return !slices.Contains(fields, v.field) })
}

// varyingBut returns the pieces that vary and are none of the fields.
func (p paths) varyingBut(fields ...string) (found []*piece) {
	for i := range p.pieces {
		if piece := &p.pieces[i]; piece.varies() && !slices.Contains(fields, piece.field) {
			found = append(found, piece)
		}
	}
	return found
}

// nameUsualFields names the split, and the numbers that have a usual prefix.
func (p paths) nameUsualFields(labelled bool) {
	for _, piece := range p.varying("") {
		if p.find(spec.FieldSplit) == nil && testedOf(piece.distinct()) != nil {
			piece.field = spec.FieldSplit
		}
	}
	for _, usual := range fieldsByPrefix {
		for i := range p.pieces {
			piece := &p.pieces[i]
			if piece.field != "" || !piece.isNumber() || !usual.prefixes.Has(piece.prefix()) || labelled && usual.field == spec.FieldLabel {
				continue
			}
			switch taken := p.find(usual.field) != nil; {
			case taken && usual.field == fieldSubject && !piece.folder && p.find("setup") == nil && slices.IndexFunc(p.pieces, isSubject) > i:
				piece.field = "setup" // as in NTU's S001C002P003
			case taken, !piece.varies() && usual.field != "take":
			case usual.field == spec.FieldView && !p.sharedByOthers(piece):
				piece.field = fieldCamera
			default:
				piece.field = usual.field
			}
		}
	}
}

func isSubject(p piece) bool { return p.field == fieldSubject }

// sharedByOthers reports whether many paths differ in nothing but one piece, as the views of a sample do.
func (p paths) sharedByOthers(view *piece) bool {
	others := slices.DeleteFunc(p.varyingBut(), func(other *piece) bool { return other == view })
	return len(others) > 0 && 4*countCombinations(others...) <= 3*len(view.values)
}

// countCombinations counts the different values that some pieces take together.
func countCombinations(pieces ...*piece) int {
	if len(pieces) == 0 {
		return 1
	}
	seen := map[string]bool{}
	for i := range pieces[0].values {
		var key strings.Builder
		for _, p := range pieces {
			key.WriteString(p.values[i] + "/")
		}
		seen[key.String()] = true
	}
	return len(seen)
}

// labelCandidates returns the pieces that could be the label, the likeliest first: words before numbers,
// a subject only if nothing else will do, and last a number that ends the name and only counts files.
func (p paths) labelCandidates() []*piece {
	all, samples := p.varyingBut(), countCombinations(p.varyingBut(spec.FieldView, spec.FieldFrame)...)
	rank := func(c *piece) int {
		switch {
		case !c.isNumber():
			return 0
		case c == all[len(all)-1] && !c.folder:
			return 3
		case c.field == fieldSubject:
			return 2
		}
		return 1
	}
	candidates := slices.DeleteFunc(p.varying("", fieldCamera, fieldSubject), func(c *piece) bool { return !couldLabel(c.values, samples) })
	slices.SortStableFunc(candidates, func(a, b *piece) int { return rank(a) - rank(b) })
	return candidates
}

// nameUnit names the piece whose samples belong together, unless a subject is named already. That is the
// first piece left that several samples share, if a later one tells them apart: the rec2 of walk/rec2/part1.csv.
// Where each file holds samples of several classes, it is the first piece left.
func (p paths) nameUnit(holdsMany bool) {
	label, rest := p.find(spec.FieldLabel), p.varying("", "take")
	if len(rest) == 0 || p.find(fieldSubject) != nil || p.find(spec.FieldSplit) != nil {
		return
	}
	if label == nil {
		if holdsMany {
			rest[0].field = fieldSubject
		}
		return
	}
	for i, unit := range rest {
		pairs := countCombinations(label, unit)
		switch {
		case pairs == len(label.distinct()): // It repeats the label.
			continue
		case countCombinations(slices.Concat([]*piece{label}, rest[i:], p.varying(fieldCamera))...) == pairs: // Each is one sample.
		case pairs > len(unit.distinct()): // Its values recur in other classes.
			unit.field = fieldSubject
		default:
			unit.field = spec.FieldGroup
		}
		return
	}
}

// proposePattern sets files and the protocol.
func (p *proposal) proposePattern(names []string) {
	labelled := p.Labels != "" // by a variable of each file
	cut := cutPaths(names, false)
	if filetype.IsPicture(filetype.Extension(names[0])) {
		cut = p.framesOrPictures(names)
	}
	cut.nameUsualFields(labelled)
	if !labelled && cut.find(spec.FieldLabel) == nil {
		p.chooseLabel(cut.labelCandidates())
	}
	cut.nameUnit(p.HoldsMany())
	p.Files = spec.Values{cut.String()}
	if split := cut.find(spec.FieldSplit); split != nil {
		p.Protocol = fixedSplit(split.distinct())
	} else if cut.find(fieldSubject) != nil && p.Protocol.Type == "" {
		p.splitBySubject()
	}
}

// chooseLabel takes the first candidate, unless a column of the files does better.
func (p *proposal) chooseLabel(candidates []*piece) {
	switch {
	case p.labelColumn != "" && (len(candidates) == 0 || candidates[0].field == fieldSubject):
		p.Labels = p.labelColumn
	case len(candidates) == 0:
		p.remarkf("Nothing in the paths repeats as a label would. List the files and their labels in a manifest.")
	default:
		candidates[0].field = spec.FieldLabel
		for _, other := range candidates[1:] {
			if other.field != fieldSubject && other.isNumber() == candidates[0].isNumber() {
				p.remarkf("The label could also be the part of the path that is %s.", words.List(other.distinct()))
			}
		}
	}
}

// framesOrPictures takes each folder of pictures for a sample if folders above it can give the labels.
func (p *proposal) framesOrPictures(names []string) paths {
	cut := cutPaths(names, true)
	cut.nameUsualFields(false)
	folders := slices.DeleteFunc(cut.varyingBut(spec.FieldSplit, spec.FieldView), func(f *piece) bool { return !f.folder })
	if len(folders) >= 2 {
		cut = cutPaths(names, true)
		if last := &cut.pieces[len(cut.pieces)-1]; !last.folder {
			last.field = spec.FieldFrame
			return cut
		}
	}
	p.remarkf("Each picture is taken as a sample. If several are the frames of one, write {frame} where their names differ, and remove holds.")
	p.Holds, p.Subspace = spec.HoldsVector, spec.Subspace{}
	return cutPaths(names, false)
}

// shapeOfName is a file's name without its numbers.
func shapeOfName(name string) string { return digits.ReplaceAllString(path.Base(name), "") }

// outlineOfName is a file's name with only the order of its words, numbers and other characters left.
func outlineOfName(name string) string {
	return digits.ReplaceAllString(letters.ReplaceAllString(path.Base(name), "a"), "0")
}
