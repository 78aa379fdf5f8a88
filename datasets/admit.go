package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/pattern"
	"repro/internal/linalg"
)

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
			err := fmt.Errorf("%s has no view %s; add it, drop such samples with keep: {all_views: true}, or choose views with keep.views", s.Name, list(absent))
			return nil, droppable{err, func(k *Keep) { k.AllViews = true }}
		default:
			s.views = views
			kept = append(kept, s)
		}
	}
	if len(kept) == 0 {
		return nil, errors.New(strings.Join(append([]string{fmt.Sprintf("keep drops every sample (%v)", t.Dropped)}, t.Notes...), "; "))
	}
	if spec.holds() == holdsGraph && len(t.Units) > 1 {
		return nil, fmt.Errorf("%s and %s are separate graphs; if they are views of the same samples, put {view} in files", t.Units[0].Name, t.Units[1].Name)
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
				return fmt.Errorf("%s: %w", v.where, adviseExcept(v.fault, s.Name))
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
	err := fmt.Errorf("%s; lower subspace.order, or drop %d of the %s with keep: {%s}", fault, affected, count(len(samples), "sample"), rule)
	return droppable{err, func(k *Keep) { k.FullRank = true }}
}

func adviseExcept(fault error, sample string) error {
	if errors.Is(fault, errNotUsable) {
		return fmt.Errorf("%w; repair the file, or leave it out with keep: {except: {sample: [%q]}}", fault, sample)
	}
	return fault
}

// leastFrames returns the fewest frames that can span a subspace of an order.
func (p Preparation) leastFrames(order int) int {
	if p.Subspace.Center {
		return order + 1
	}
	return order
}

// checkSpelling refuses values that have one canonical spelling. They may be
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
