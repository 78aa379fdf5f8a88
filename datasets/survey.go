package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/pattern"
	"repro/internal/linalg"
	"repro/internal/parallel"
)

// table is all that is known of a dataset but its matrices. The cache holds it.
type table struct {
	Units   []unit
	Samples []sample
	Views   []view
	Dropped drops
	Notes   []string
	// FileBytes is the size of all files read.
	FileBytes int64
}

// sample is the Index-th sample of a unit.
type sample struct {
	Name        string
	Fields      fields
	Unit, Index int
}

// view describes what every sample has.
type view struct {
	Name     string `json:"name"`
	Features int    `json:"features"`
	Order    int    `json:"order,omitempty"`
}

// surveyed is what one pass over a sample finds.
type surveyed struct {
	sample
	dropped string // the rule of keep that drops it
	views   []surveyedView
	// otherViews are the names of the views that keep.views leaves out.
	otherViews []string
}

type surveyedView struct {
	view
	where  string
	frames int
	basis  *mat.Dense
	// fault only counts if keep does not drop the sample for another reason.
	fault error
}

// survey reads every file once, checks every sample, and returns the table and each sample's bases.
func survey(ctx context.Context, spec Spec, l *layout, source *source) (*table, []*mat.Dense, error) {
	t := &table{Units: l.units, Dropped: l.dropped, Notes: l.notes}
	byUnit, sizes := make([][]surveyed, len(t.Units)), make([]int64, len(t.Units))
	err := parallel.ForErr(ctx, len(t.Units), func(u int) error {
		content, err := source.decode(ctx, t.Units[u])
		if err != nil {
			return err
		}
		t.Units[u].Digest, sizes[u] = content.digest, content.fileBytes
		byUnit[u] = make([]surveyed, len(content.samples))
		return parallel.ForErr(ctx, len(content.samples), func(i int) error {
			byUnit[u][i] = surveySample(spec, l.origin, t.Units[u], content.samples[i], len(content.samples))
			byUnit[u][i].Unit, byUnit[u][i].Index = u, i
			return nil
		})
	})
	if err != nil {
		return nil, nil, err
	}
	for _, size := range sizes {
		t.FileBytes += size
	}
	bases, err := t.admit(spec, slices.Concat(byUnit...))
	return t, bases, err
}

func surveySample(spec Spec, o origin, u unit, raw rawSample, siblings int) surveyed {
	s := surveyed{sample: sample{Name: u.Name + raw.suffix, Fields: u.Fields.with(spec.renamedAll(maps.Clone(raw.fields)))}}
	if s.dropped = spec.Keep.rejects(s.Fields, true); s.dropped != "" {
		return s
	}
	convert := spec.converter()
	for _, v := range raw.views {
		if len(spec.Keep.Views) > 0 && !spec.Keep.Views.has(v.name) {
			s.otherViews = append(s.otherViews, v.name)
			continue
		}
		rows, cols := v.data.Dims()
		seen := surveyedView{view: view{Name: v.name, Features: cols}, frames: rows, where: o.show(v.file) + raw.suffix}
		if v.name != "" {
			seen.where += " (view " + v.name + ")"
		}
		if seen.fault = convert.check(v.data); convert.Holds == holdsGraph && cols != siblings {
			seen.fault = fmt.Errorf("a graph must be square, and this is %d×%d; check axes", siblings, cols)
		}
		if spec.offers(FormSubspace) {
			if seen.Order = spec.order(v.name, rows); seen.fault == nil {
				seen.basis, seen.fault = convert.basis(v.data, seen.Order)
			}
		}
		if spec.PCA > 0 {
			seen.basis = nil // It only tested the rank; the real one depends on the split.
		}
		switch {
		case rows < spec.Keep.MinFrames:
			s.dropped = "min_frames"
		case spec.Keep.FullRank && isRankError(seen.fault):
			s.dropped = cmp.Or(s.dropped, "full_rank")
		}
		s.views = append(s.views, seen)
	}
	return s
}

// admit enters the samples that keep lets pass, once they have proved to be alike.
func (t *table) admit(spec Spec, all []surveyed) (bases []*mat.Dense, err error) {
	names, err := viewNames(spec, all)
	if err != nil {
		return nil, err
	}
	var kept []surveyed
	for _, s := range all {
		views, absent := inViewOrder(s.views, names, func(v surveyedView) string { return v.Name })
		switch {
		case s.dropped != "":
			t.Dropped[s.dropped]++
		case absent != nil && spec.Keep.AllViews:
			t.Dropped["all_views"]++
		case absent != nil:
			return nil, fmt.Errorf("%s has no view %s; add it, drop such samples with keep: {all_views: true}, or choose views with keep.views", s.Name, list(absent))
		default:
			s.views = views
			kept = append(kept, s)
		}
	}
	if len(kept) == 0 {
		return nil, fmt.Errorf("keep drops every sample: %v", t.Dropped)
	}
	for v := range names {
		common, err := commonShape(spec, kept, v)
		if err != nil {
			return nil, err
		}
		t.Views = append(t.Views, common)
	}
	if err := firstFault(spec, kept); err != nil {
		return nil, err
	}
	for _, s := range kept {
		t.Samples = append(t.Samples, s.sample)
		for _, v := range s.views {
			if v.basis != nil {
				bases = append(bases, v.basis)
			}
		}
	}
	return bases, nil
}

// viewNames returns the views that every sample must have, in order.
func viewNames(spec Spec, all []surveyed) ([]string, error) {
	var names, others []string
	seen := map[string]bool{}
	for _, s := range all {
		for _, v := range s.views {
			if !seen[v.Name] {
				names, seen[v.Name] = append(names, v.Name), true
			}
		}
		if others == nil {
			others = s.otherViews
		}
	}
	if err := checkSpelling(fieldView, names); err != nil || len(names)+len(others) == 0 {
		return nil, err
	}
	if chosen := spec.Keep.Views; len(chosen) > 0 {
		slices.SortFunc(names, func(a, b string) int { return chosen.index(a) - chosen.index(b) })
		return names, checkViewNames("keep: views", chosen, slices.Concat(names, others))
	}
	if len(spec.Views) == 0 {
		slices.SortFunc(names, pattern.Compare)
	}
	return names, checkViewNames("subspace: orders", sortedKeys(spec.Subspace.Orders), names)
}

// inViewOrder picks the named views, and also returns the names that are absent.
func inViewOrder[V any](views []V, names []string, nameOf func(V) string) (picked []V, absent []string) {
	for _, name := range names {
		if i := slices.IndexFunc(views, func(v V) bool { return nameOf(v) == name }); i >= 0 {
			picked = append(picked, views[i])
		} else {
			absent = append(absent, name)
		}
	}
	return picked, absent
}

// commonShape returns the size of the v-th view, and blames a sample that differs from the majority.
func commonShape(spec Spec, samples []surveyed, v int) (view, error) {
	votes := map[view]int{}
	usual := samples[0].views[v]
	for _, s := range samples {
		if votes[s.views[v].view]++; votes[s.views[v].view] > votes[usual.view] {
			usual = s.views[v]
		}
	}
	for _, s := range samples {
		switch odd := s.views[v]; {
		case odd.Features != usual.Features:
			return view{}, fmt.Errorf("%s has %s, but %s has %d; if rows are not frames, set axes, and give pictures one size with image: {size: [width, height]}",
				odd.where, count(odd.Features, "feature"), usual.where, usual.Features)
		case odd.Order != usual.Order:
			return view{}, fmt.Errorf("%s has %s, but %s has %d; set subspace.order", odd.where, count(odd.Order, "column"), usual.where, usual.Order)
		}
	}
	if spec.PCA > usual.Features {
		return view{}, fmt.Errorf("pca is %d, but %s has only %s", spec.PCA, usual.where, count(usual.Features, "feature"))
	}
	if size := spec.size(usual.view, FormSubspace); usual.Order >= size {
		return view{}, fmt.Errorf("subspace.order is %d, but must be below the %s of %s; lower it, or check axes", usual.Order, count(size, "feature"), usual.where)
	}
	return usual.view, nil
}

// size returns the rows of a view's matrices.
func (p Preparation) size(v view, form Form) int {
	size := cmp.Or(p.PCA, v.Features)
	if p.EmbedMean && (form == FormSubspace || form == FormCovariance) {
		size++
	}
	return size
}

// firstFault reports the first faulty sample, and for a low rank, the rule that would drop all such samples.
func firstFault(spec Spec, samples []surveyed) error {
	var low []surveyedView
	affected := 0
	for _, s := range samples {
		before := len(low)
		for _, v := range s.views {
			if isRankError(v.fault) {
				low = append(low, v)
			} else if v.fault != nil {
				return fmt.Errorf("%s: %w", v.where, v.fault)
			}
		}
		affected += min(1, len(low)-before)
	}
	if len(low) == 0 {
		return nil
	}
	first := low[0]
	rank, _ := errors.AsType[*linalg.RankError](first.fault)
	fault := fmt.Sprintf("%s has rank %d, below the subspace order of %d", first.where, rank.Rank, first.Order)
	rule := "full_rank: true"
	if spec.holds() == holdsFrames {
		fault += ", from " + count(first.frames, "frame")
		if least := spec.leastFrames(first.Order); !slices.ContainsFunc(low, func(v surveyedView) bool { return v.frames >= least }) {
			rule = fmt.Sprintf("min_frames: %d", least)
		}
	}
	if affected == len(samples) && first.frames == 1 {
		return fmt.Errorf("%s; if each file is a frame, put {frame} in files, and if it is a plain feature vector, set holds: vector", fault)
	}
	return fmt.Errorf("%s; lower subspace.order, or drop %d of the %s with keep: {%s}", fault, affected, count(len(samples), "sample"), rule)
}

// leastFrames returns the fewest frames that can span a subspace of an order.
func (p Preparation) leastFrames(order int) int {
	if p.Subspace.Center {
		return order + 1
	}
	return order
}

// checkSpelling refuses values that differ only in letter case or leading zeros. They may be
// one value that was typed twice, or two, as with the letters A and a.
func checkSpelling(field string, values []string) error {
	spelling := map[string]string{}
	for _, value := range values {
		key := canonical(value)
		if other, ok := spelling[key]; ok && other != value {
			return fmt.Errorf("%s is spelled both %q and %q; if they are the same, add rename: {%s: {%q: %q}}, and if not, rename one to something new",
				field, other, value, field, value, other)
		}
		spelling[key] = value
	}
	return nil
}
