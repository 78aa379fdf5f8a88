package datasets

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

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
func survey(ctx context.Context, spec Spec, found inventory, source *source) (*table, []*mat.Dense, error) {
	t := &table{Units: slices.Clone(found.units), Dropped: maps.Clone(found.dropped), Notes: slices.Clone(found.notes)}
	byUnit, sizes := make([][]surveyed, len(t.Units)), make([]int64, len(t.Units))
	err := parallel.ForErr(ctx, len(t.Units), func(u int) error {
		content, err := source.decode(ctx, t.Units[u])
		if err != nil {
			return err
		}
		t.Units[u].Digest, sizes[u] = content.digest, content.fileBytes
		byUnit[u] = make([]surveyed, len(content.samples))
		return parallel.ForErr(ctx, len(content.samples), func(i int) error {
			byUnit[u][i] = surveySample(spec, source.decoder.origin, t.Units[u], content.samples[i], len(content.samples))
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
	all, known := slices.Concat(byUnit...), slices.Clone(found.unread)
	for _, s := range all {
		known = append(known, s.Fields)
	}
	t.Notes = append(t.Notes, spec.Keep.unmatched(known)...)
	bases, err := t.admit(spec, all)
	return t, bases, err
}

func surveySample(spec Spec, o origin, u unit, raw rawSample, siblings int) surveyed {
	s := surveyed{sample: sample{Name: u.Name + raw.suffix}}
	s.Fields = fields{fieldSample: s.Name}.with(u.Fields).with(spec.renamedAll(maps.Clone(raw.fields)))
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
