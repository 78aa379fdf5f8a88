package survey

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"repro/datasets/internal/forms"
	"repro/datasets/spec"
	"repro/internal/words"
	"repro/samples"
)

// usualOf returns a sample whose v-th view has as many of something as most have, and blames one that differs.
func usualOf(kept []Finding, v int, noun string, count func(viewFinding) int, advice string) (viewFinding, error) {
	votes := map[int]int{}
	usual := kept[0].views[v]
	for _, s := range kept {
		if votes[count(s.views[v])]++; votes[count(s.views[v])] > votes[count(usual)] {
			usual = s.views[v]
		}
	}
	for _, s := range kept {
		if odd := s.views[v]; count(odd) != count(usual) {
			return usual, fmt.Errorf("%s has %s, but %s has %d; %s", odd.where, words.Count(count(odd), noun), usual.where, count(usual), advice)
		}
	}
	return usual, nil
}

// addView enters the v-th view, once it has proved to have one size in all samples.
func (t *Table) addView(keys spec.Spec, kept []Finding, v int) error {
	_, unlike := usualOf(kept, v, "feature", func(f viewFinding) int { return f.Features }, "the steps must give all samples the same features")
	usual, err := usualOf(kept, v, "column", func(f viewFinding) int { return f.Order }, "set subspace.order")
	if err = cmp.Or(unlike, err); err != nil {
		return err
	}
	if keys.PCA > usual.Features {
		return fmt.Errorf("pca is %d, but %s has only %s", keys.PCA, usual.where, words.Count(usual.Features, "feature"))
	}
	if size := keys.Rows(usual.Features, samples.Subspace); usual.Order >= size && t.NoSubspaces == "" {
		t.NoSubspaces = fmt.Sprintf("subspace.order is %d, but must be below the %s of %s; lower it, or check axes", usual.Order, words.Count(size, "feature"), usual.where)
	}
	view := usual.View
	for _, s := range kept {
		view.Frames, view.Longest = view.Frames+s.views[v].Longest, max(view.Longest, s.views[v].Longest)
		if s.views[v].Width != view.Width {
			view.Width = 0
		}
	}
	t.Views = append(t.Views, view)
	return nil
}

// firstFault reports the first sample that no model could take.
func firstFault(kept []Finding) error {
	for _, s := range kept {
		for _, v := range s.views {
			if errors.Is(v.fault, forms.ErrNotUsable) {
				return fmt.Errorf("%s: %w; repair the file, or leave it out with keep: {except: {sample: [%q]}}", v.where, v.fault, s.Name)
			} else if v.fault != nil {
				return fmt.Errorf("%s: %w", v.where, v.fault)
			}
		}
	}
	return nil
}

// checkRanks names the first sample that spans too little for its order, and the rule that would drop all such samples.
func (t *Table) checkRanks(keys spec.Spec, kept []Finding) {
	var low []viewFinding
	affected := 0
	for _, s := range kept {
		before := len(low)
		for _, v := range s.views {
			if v.lowRank != nil {
				low = append(low, v)
			}
		}
		affected += min(1, len(low)-before)
	}
	if len(low) == 0 {
		return
	}
	first := low[0]
	fault := fmt.Sprintf("%s has rank %d, below the subspace order of %d", first.where, first.lowRank.Rank, first.Order)
	rule := "full_rank: true"
	if keys.Content() == spec.HoldsFrames {
		fault += ", from " + words.Count(first.Longest, "frame")
		if least := keys.LeastFrames(first.Order); !slices.ContainsFunc(low, func(v viewFinding) bool { return v.frames >= least }) {
			rule = fmt.Sprintf("min_frames: %d", least)
		}
	}
	if affected == len(kept) && first.frames == 1 {
		t.NoSubspaces = fault + "; if each file is a frame, put {frame} in files, and if it is a plain feature vector, set holds: vector"
		return
	}
	t.NoSubspaces = fmt.Sprintf("%s; lower subspace.order, or drop %d of the %s with keep: {%s}", fault, affected, words.Count(len(kept), "sample"), rule)
	t.LowRank = true
}
