// Package survey checks every sample once, before any training, and lists those that keep lets pass.
package survey

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/decode"
	"repro/datasets/internal/files"
	"repro/datasets/internal/forms"
	"repro/datasets/internal/store"
	"repro/datasets/spec"
	"repro/datasets/steps"
	"repro/internal/linalg"
	"repro/samples"
)

// Table is all that is known of a dataset but its matrices. The store keeps it between runs.
type Table struct {
	Units   []files.Unit
	Samples []Sample
	Views   []View
	Dropped spec.Drops
	Notes   []string
	// Headers has the usual order of each set of column names. Realigned is set if some files have another.
	Headers   []decode.Header
	Realigned bool
	// Padding counts the frames that were trimmed, and LeftOut names the columns that were taken for labels.
	Padding int
	LeftOut []string
	// FFmpeg is the version of that program, if it decoded a file.
	FFmpeg string
	// NoSubspaces says why the samples cannot all be subspaces, if they cannot. LowRank is set if keep.full_rank would cure that.
	NoSubspaces string
	LowRank     bool
}

// CheckSubspaces returns the fault that only a model which takes subspaces would meet.
func (t *Table) CheckSubspaces() error {
	switch {
	case t.LowRank:
		return Droppable{errors.New(t.NoSubspaces), func(k *spec.Keep) { k.FullRank = true }}
	case t.NoSubspaces != "":
		return errors.New(t.NoSubspaces)
	}
	return nil
}

// Sample is the Index-th sample of a unit.
type Sample struct {
	Name        string
	Fields      spec.Fields
	Unit, Index int
	// Content is a hash of the numbers, by which copies are known.
	Content uint64
}

// View describes what every sample has. Its JSON form joins the data's hash, which baselines hold.
type View struct {
	Name string `json:"name"`
	// Features counts those of a frame after the steps, and Decoded before them.
	Features int `json:"features"`
	Decoded  int `json:"-"`
	Order    int `json:"order,omitempty"`
	// Frames counts those of all samples after the steps, and Longest those of the longest.
	Frames  int `json:"-"`
	Longest int `json:"-"`
	// Width is that of the pictures if the features are their grey levels, and else 0.
	Width int `json:"-"`
}

// Finding is what one look at a sample shows.
type Finding struct {
	Sample
	unit    decode.Unit // without its samples
	dropped string      // the rule of keep that drops it
	views   []viewFinding
	// otherViews are the names of the views that keep.views leaves out.
	otherViews []string
}

type viewFinding struct {
	View
	where   string
	frames  int // before the steps
	header  decode.Header
	padding int
	// absent is set if the numbers are all NaN, and zero if they are all 0. zeros is the share of a vector's that are 0.
	absent, zero bool
	zeros        float64
	// steady has, for each feature, the whole number that it is in every frame, or NaN. It is nil if none is.
	steady  []float64
	basis   *mat.Dense
	lowRank *linalg.RankError
	// fault only counts if keep does not drop the sample for another reason.
	fault error
}

// Survey looks at the samples of the units that were found.
type Survey struct {
	Keys   spec.Spec
	Origin files.Origin
	Found  files.Inventory
	Chain  steps.Chain
}

// Table judges the findings, and also returns the subspaces that were made on the way, by sample and then view.
func (sv Survey) Table(all []Finding) (*Table, []*mat.Dense, error) {
	t := &Table{Units: slices.Clone(sv.Found.Units), Dropped: maps.Clone(sv.Found.Dropped), Notes: slices.Clone(sv.Found.Notes)}
	known := slices.Clone(sv.Found.Unread)
	for _, s := range all {
		t.Units[s.Unit].Digest, known = s.unit.Digest, append(known, s.Fields)
		t.FFmpeg = cmp.Or(t.FFmpeg, s.unit.FFmpeg)
	}
	if err := t.noteFaces(all); err != nil {
		return nil, nil, err
	}
	t.noteColumns(all)
	t.Notes = append(t.Notes, sv.Keys.Keep.Unmatched(known)...)
	bases, err := t.admit(sv.Keys, all)
	return t, bases, err
}

// Look examines one sample of one of the units.
func (sv Survey) Look(unit int, decoded *decode.Unit, index int) Finding {
	keys, u, raw := sv.Keys, sv.Found.Units[unit], decoded.Samples[index]
	s := Finding{Sample: Sample{Name: u.Name + raw.Suffix, Unit: unit, Index: index}, unit: *decoded}
	s.unit.Samples = nil
	s.Fields = spec.Fields{spec.FieldSample: s.Name}.With(u.Fields).With(keys.RenamedAll(maps.Clone(raw.Fields)))
	if s.dropped = keys.Keep.Rejects(s.Fields, true); s.dropped != "" {
		return s
	}
	for _, clip := range decoded.Clips {
		if left := clip.Frames - clip.Faceless; left < keys.Keep.MinFrames {
			s.dropped = "min_frames"
		} else if left == 0 && keys.Keep.FullRank {
			s.dropped = cmp.Or(s.dropped, "full_rank")
		}
	}
	var content xxhash.Digest
	content.Reset()
	for _, v := range raw.Views {
		if len(keys.Keep.Views) > 0 && !keys.Keep.Views.Has(v.Name) {
			s.otherViews = append(s.otherViews, v.Name)
			continue
		}
		seen := sv.lookAtView(v, len(decoded.Samples))
		if seen.where = sv.Origin.Show(v.File) + raw.Suffix; v.Name != "" {
			seen.where += " (view " + v.Name + ")"
		}
		switch {
		case keys.Keep.AllViews && (seen.absent || seen.zero) && keys.Content() != spec.HoldsGraph:
			s.dropped = "all_views"
		case seen.frames < keys.Keep.MinFrames && decoded.Clips == nil:
			s.dropped = "min_frames"
		case keys.Keep.FullRank && seen.lowRank != nil:
			s.dropped = cmp.Or(s.dropped, "full_rank")
		}
		s.views = append(s.views, seen)
		_, _ = content.Write(store.Bytes(v.Data.RawMatrix().Data))
	}
	s.Content = content.Sum64()
	return s
}

// lookAtView runs the steps that need no split, and makes the subspace.
func (sv Survey) lookAtView(v decode.View, siblings int) viewFinding {
	keys, convert := sv.Keys, forms.ConverterFor(sv.Keys)
	rows, cols := v.Data.Dims()
	seen := viewFinding{View: View{Name: v.Name, Decoded: cols}, frames: rows, header: v.Header, padding: v.Padding}
	seen.lookForBlanks(v.Data.RawMatrix().Data, keys.Content())
	if !v.Pictures && !listsSingleColumns(keys) && (keys.Content() == spec.HoldsFrames || keys.Content() == spec.HoldsVector) {
		seen.steady = steadyFeatures(v.Data)
	}
	data, err := sv.Chain.WithoutLearners().Apply(v.Data, nil)
	if err != nil {
		seen.fault = err
		return seen
	}
	if seen.Longest, seen.Features = data.Dims(); seen.Features == cols && keys.PCA == 0 {
		seen.Width = v.Width
	}
	if seen.fault = convert.Check(data); convert.Holds == spec.HoldsGraph && cols != siblings {
		seen.fault = fmt.Errorf("a graph must be square, and this is %d×%d; check axes", siblings, cols)
	}
	if !keys.Offers(samples.Subspace) {
		return seen
	}
	if seen.Order = keys.Order(v.Name, rows); seen.fault != nil {
		return seen
	}
	basis, err := convert.Convert(data, samples.Subspace, seen.Order)
	if rank, low := errors.AsType[*linalg.RankError](err); low {
		seen.lowRank = rank
	} else if seen.fault = err; len(sv.Chain.Learners()) == 0 {
		seen.basis = basis // Otherwise it only tested the rank, and the real one depends on the split.
	}
	return seen
}
