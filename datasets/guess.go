package datasets

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/array"
	"repro/internal/linalg"
)

var (
	proposedSize = []int{20, 20}

	digits   = regexp.MustCompile(`\d+`)
	numbered = regexp.MustCompile(`^([A-Za-z]*[_-]?)\d+$`)
	// fieldsByPrefix names the field that numbers with a usual prefix stand for.
	fieldsByPrefix = map[string]string{
		"v": fieldView, "view": fieldView, "cam": fieldView, "camera": fieldView,
		"s": "subject", "p": "subject", "subject": "subject", "person": "subject",
		"a": fieldLabel, "action": fieldLabel, "class": fieldLabel,
	}
	splitNames = Values{"train", "training", "test", "testing", "val", "valid", "validation"}
)

// shapeOfName is a file's name without its numbers.
func shapeOfName(name string) string { return digits.ReplaceAllString(path.Base(name), "") }

// piece is a folder, or a word of a file's name, at one place in all paths.
type piece struct {
	values []string // sorted and distinct
	after  string
	prefix string
	field  string
}

// guessPattern proposes files, and a protocol if folders name a split. The names have one depth and extension.
func guessPattern(spec *Spec, names []string) {
	pieces := cutPaths(names)
	taken := func(field string) bool {
		return slices.ContainsFunc(pieces, func(p piece) bool { return p.field == field })
	}
	last := &pieces[len(pieces)-1]
	varying := slices.DeleteFunc(slices.Clone(pieces), func(p piece) bool { return len(p.values) < 2 })
	if isPicture(extension(names[0])) && len(varying) > 2 {
		last.field = fieldFrame
	} else if isPicture(extension(names[0])) {
		spec.Holds, spec.Subspace = holdsVector, Subspace{}
	}
	for i := range pieces {
		p := &pieces[i]
		if len(p.values) < 2 || p.field != "" {
			continue
		}
		field := fieldsByPrefix[strings.ToLower(strings.TrimRight(commonPrefix(p.values), "_-"))]
		if !slices.ContainsFunc(p.values, func(value string) bool { return !splitNames.has(value) }) {
			field = fieldSplit
			tested := slices.DeleteFunc(slices.Clone(p.values), func(value string) bool { return strings.HasPrefix(canonical(value), "train") })
			spec.Protocol = Protocol{Type: fixedSplit, Test: map[string]Values{fieldSplit: tested}}
		}
		if field != "" && !taken(field) {
			p.field, p.prefix = field, commonPrefix(p.values)
		}
	}
	for _, field := range []string{"", "subject"} {
		if i := slices.IndexFunc(pieces, func(p piece) bool { return len(p.values) > 1 && p.field == field }); i >= 0 && !taken(fieldLabel) {
			pieces[i].field = fieldLabel
		}
	}
	var text strings.Builder
	for _, p := range pieces {
		switch {
		case p.field != "":
			text.WriteString(p.prefix + "{" + p.field + "}")
		case len(p.values) == 1 && !strings.ContainsAny(p.values[0], "{}*"):
			text.WriteString(p.values[0])
		default:
			text.WriteString("*")
		}
		text.WriteString(p.after)
	}
	spec.Files = Values{text.String()}
}

// cutPaths cuts paths at their folders, and their names at underscores if all have equally many.
// The name of a picture stays whole, since it numbers a frame.
func cutPaths(names []string) []piece {
	kind := extension(names[0])
	words := strings.Count(stem(names[0]), "_")
	cutNames := !isPicture(kind) && !slices.ContainsFunc(names, func(name string) bool { return strings.Count(stem(name), "_") != words })
	var pieces []piece
	for _, name := range names {
		values := strings.Split(strings.TrimSuffix(name, path.Ext(name)), "/")
		folders := len(values) - 1
		if cutNames {
			values = append(values[:folders], strings.Split(values[folders], "_")...)
		}
		for i, value := range values {
			if i == len(pieces) {
				pieces = append(pieces, piece{after: map[bool]string{true: "/", false: "_"}[i < folders]})
			}
			pieces[i].values = append(pieces[i].values, value)
		}
	}
	for i := range pieces {
		pieces[i].values = slices.Compact(slices.Sorted(slices.Values(pieces[i].values)))
	}
	pieces[len(pieces)-1].after = kind
	return pieces
}

// commonPrefix returns the letters with which all values start, if a number is all that follows.
func commonPrefix(values []string) string {
	first := numbered.FindStringSubmatch(values[0])
	for _, value := range values {
		if parts := numbered.FindStringSubmatch(value); parts == nil || parts[1] != first[1] {
			return ""
		}
	}
	return first[1]
}

// guessReading looks into a few of the files that each hold a sample.
func (in *inspector) guessReading(ctx context.Context, spec *Spec, names []string) error {
	const probes = 8
	kind := extension(names[0])
	var arrays []array.Array
	for i := 0; i < len(names); i += max(1, len(names)/probes) {
		root, err := in.load(ctx, names[i])
		if err != nil {
			return err
		}
		if i == 0 {
			in.describe(names[i], root)
		}
		var largest array.Array
		for _, v := range arraysIn(root, "") {
			if a, err := stack(v.value); err == nil && len(a.Data) > len(largest.Data) {
				spec.Variable, largest = v.name, a
			}
		}
		if len(largest.Data) > 0 {
			arrays = append(arrays, largest)
		}
	}
	switch {
	case isPicture(kind) || isVideo(kind):
		spec.Image.Size, spec.Subspace.Order = proposedSize, 3
	case len(arrays) > 0:
		if axes := guessSample(spec, arrays); axes[0] != axisFrame && spec.Holds == "" {
			spec.Axes = axes
		}
	}
	return nil
}

func bySize(a, b variable) int { return numbersIn(a.value) - numbersIn(b.value) }

func numbersIn(v array.Value) int {
	n := len(v.Data)
	for _, item := range v.Items {
		n += numbersIn(item)
	}
	return n
}

// guessSample sets holds and the order from some samples' arrays, and returns their axes.
func guessSample(spec *Spec, arrays []array.Array) []string {
	first := arrays[0]
	if len(squeezed(first.Shape)) < 2 {
		spec.Holds = holdsVector
		return []string{axisFeature}
	}
	rows, cols, last := first.Shape[0], len(first.Data)/first.Shape[0], len(first.Shape)-1
	m := mat.NewDense(rows, cols, first.Data)
	varies := func(axis int) bool {
		return slices.ContainsFunc(arrays, func(a array.Array) bool { return len(a.Shape) <= axis || a.Shape[axis] != first.Shape[axis] })
	}
	axes, frames, features := []string{axisFrame, axisFeature}, rows, cols
	switch {
	case rows == cols && checkCovariance(m) == nil:
		spec.Holds, axes = holdsCovariance, []string{axisFeature, axisFeature}
	case rows > cols && mat.EqualApprox(linalg.Gram(m), linalg.Identity(cols), 1e-4):
		spec.Holds = holdsSubspace
		return []string{axisFeature, axisFrame}
	case !varies(0) && (varies(last) || last == 1 && rows > 4*cols && spec.Labels != ""):
		axes = append(slices.Repeat([]string{axisFeature}, last), axisFrame)
		frames, features = first.Shape[last], len(first.Data)/first.Shape[last]
	}
	spec.Subspace.Order = max(1, min(defaultOrder, frames/4, features/4))
	return axes
}

// guessBundle looks in one file for labels, and for arrays that have as many samples.
func guessBundle(root array.Value) (spec Spec, ok bool) {
	var labels []variable
	for i, name := range root.Names {
		values, err := words(root.Items[i])
		classes := len(slices.Compact(slices.Sorted(slices.Values(values))))
		if err == nil && classes >= 2 && 2*classes <= len(values) {
			labels = append(labels, variable{name: name, value: root.Items[i]})
		}
	}
	// A name that says so comes first, and a plain list before a one-hot matrix.
	isUsual := Values{"y", "gt", "gnd", "label", "labels", "truth", "target"}.has
	slices.SortStableFunc(labels, func(a, b variable) int {
		rank := map[bool]int{false: 1}
		return cmp.Or(rank[isUsual(a.name)]-rank[isUsual(b.name)], bySize(a, b))
	})
	for _, label := range labels {
		values, _ := words(label.value)
		data := slices.DeleteFunc(arraysIn(root, ""), func(v variable) bool {
			return slices.ContainsFunc(labels, func(l variable) bool { return l.name == v.name }) || bundleAxes(&Spec{}, v.value, len(values)) == nil
		})
		if len(data) == 0 {
			continue
		}
		largest := slices.MaxFunc(data, bySize)
		spec.Labels, spec.Variable = label.name, largest.name
		spec.Axes = bundleAxes(&spec, largest.value, len(values))
		var names []string
		for _, v := range data {
			names = append(names, v.name)
		}
		if prefix := commonPrefix(names); len(names) > 1 && prefix != "" {
			spec.Variable = prefix + "{view}"
		}
		if !spec.offers(FormSubspace) {
			spec.Protocol.Type = clustering
		}
		return spec, true
	}
	return spec, false
}

// bundleAxes returns nil unless the value has n samples.
func bundleAxes(spec *Spec, v array.Value, n int) []string {
	if v.Kind == array.List && len(v.Items) > 0 {
		if len(v.Items) != n {
			// A square view does not tell its samples from its features, so another one is asked.
			i := slices.IndexFunc(v.Items, func(item array.Value) bool { return len(item.Shape) != 2 || item.Shape[0] != item.Shape[1] })
			if inner := bundleAxes(spec, v.Items[max(i, 0)], n); inner != nil {
				return append([]string{axisView}, inner...)
			}
			return nil
		}
		var arrays []array.Array
		for _, item := range v.Items {
			if item.Kind != array.Numeric || len(item.Data) == 0 {
				return nil
			}
			arrays = append(arrays, item.Array)
		}
		return append([]string{axisSample}, guessSample(spec, arrays)...)
	}
	at := slices.Index(v.Shape, n)
	switch {
	case v.Kind != array.Numeric || at < 0 || len(v.Data) == 0 || len(v.Shape) < 2 || len(v.Shape) > 3 && at > 0:
		return nil
	case v.Shape[0] == n && v.Shape[1] == n && len(v.Shape) <= 3:
		spec.Holds = holdsGraph
		return []string{axisSample, axisSample, axisView}[:len(v.Shape)]
	case len(v.Shape) == 2:
		return slices.Insert([]string{axisFeature}, at, axisSample)
	}
	order := []int{at}
	for axis := range v.Shape {
		if axis != at {
			order = append(order, axis)
		}
	}
	byRow := v.Permute(order...)
	inner := guessSample(spec, []array.Array{{Shape: byRow.Shape[1:], Data: byRow.Data[:len(v.Data)/n]}})
	if len(inner) == 1 {
		inner = append(inner, axisFeature)
	}
	return slices.Insert(inner, at, axisSample)
}
