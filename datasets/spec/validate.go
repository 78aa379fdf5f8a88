package spec

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"repro/datasets/internal/filetype"
	"repro/datasets/internal/pattern"
	"repro/internal/strictyaml"
	"repro/internal/words"
	"repro/samples"
)

// Validate reports every fault that shows without the data. A message starts with the key at fault.
func (s Spec) Validate() error {
	s = s.WithStepContent()
	for _, check := range []func() error{s.checkSource, s.CheckSteps, s.checkLayout, s.Reading.Check, s.checkPreparation, s.checkFieldNames} {
		if err := check(); err != nil {
			return err
		}
	}
	return cmp.Or(checkValueLists("keep: where", s.Keep.Where), checkValueLists("keep: except", s.Keep.Except))
}

func (s Spec) checkSource() error {
	switch {
	case s.Generate != nil && s.Path != "":
		return errors.New("path: generated data has no path; give path or generate, not both")
	case s.Generate == nil && s.Path == "" && s.Manifest == "" && s.Index == "":
		return errors.New("a dataset needs a path, or use with the name of a catalogue entry")
	case s.Download.URL != "" && s.Path == "":
		return errors.New("download: needs a path to save the file as")
	case s.Generate != nil:
		const most = 1 << 27
		if o := s.Generate.Synth(); float64(o.Classes*o.Subjects*o.Takes*o.Views)*float64(o.Frames*o.Features) > most {
			return fmt.Errorf("generate: the clips would hold more than %d numbers; ask for fewer or smaller ones", most)
		}
	}
	return nil
}

// Validate checks the form of the address and the checksum.
func (d Download) Validate() error {
	if address, err := url.Parse(d.URL); d.URL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return fmt.Errorf("url: %q is not an http or https address", d.URL)
	}
	if sum, err := hex.DecodeString(d.SHA256); d.SHA256 != "" && (err != nil || len(sum) != 32) {
		return errors.New("sha256: want 64 hexadecimal digits")
	}
	return nil
}

func (s Spec) checkLayout() error {
	patterns, err := ParsePatterns(s.Files)
	if err != nil {
		return err
	}
	for _, p := range patterns {
		if extension := p.Extension(); extension != "" && extension != "." && !s.Reads(extension) {
			return fmt.Errorf("files: %w", filetype.Unreadable(extension))
		}
	}
	lists := words.Given(map[string]bool{"manifest": s.Manifest != "", "index": s.Index != "", "sigsets": len(s.Sigsets) > 0, "ranges": s.Ranges != ""})
	if len(lists) > 1 {
		return fmt.Errorf("%s: give only one of %s", lists[1], words.List(lists))
	}
	labels := words.Given(map[string]bool{"labels": s.Labels != "", "per_class": s.PerClass > 0, ClassSizesKey: s.ClassSizes != "", "truth": s.Truth != "", "ranges": s.Ranges != ""})
	if len(labels) > 1 {
		return fmt.Errorf("%s: give only one of %s", labels[1], words.List(labels))
	}
	if len(s.Sigsets) > 0 && !anyHasField(patterns, "video") {
		return errors.New("sigsets: files must have a {video} field: the name, without its extension, by which the sets list a video")
	}
	if (s.PerClass > 0 || s.ClassSizes != "") && !s.HoldsMany() {
		return fmt.Errorf("%s: a file must hold several samples, so axes must have a sample axis, or cut must divide its rows", labels[0])
	}
	if (s.Truth != "" || s.Ranges != "") && (s.HoldsMany() || s.Content() != HoldsFrames) {
		return fmt.Errorf("%s: labels frames, so each sample's files must hold one recording's frames", labels[0])
	}
	for _, template := range slices.AppendSeq(slices.Collect(s.FieldSources()), s.Companions()) {
		if extension := filetype.Extension(template.From); filetype.IsPickle(extension) {
			return fmt.Errorf("%s: %s: %w", template.Key, template.From, filetype.Unreadable(extension))
		}
		if _, err := pattern.Parse(template.From); err != nil {
			return fmt.Errorf("%s: %w", template.Key, err)
		}
	}
	return nil
}

func anyHasField(patterns []*pattern.Pattern, field string) bool {
	return slices.ContainsFunc(patterns, func(p *pattern.Pattern) bool { return slices.Contains(p.Fields(), field) })
}

// Check reports keys that contradict each other.
func (r Reading) Check() error {
	if _, err := r.VariablePattern(); err != nil {
		return fmt.Errorf("variable: %w", err)
	}
	for _, axis := range r.Axes {
		if _, err := strictyaml.Choose("axis", axis, AxisOrder); err != nil {
			return fmt.Errorf("axes: %w", err)
		}
	}
	if _, err := r.ColumnViews(); err != nil {
		return err
	}
	if err := r.checkColumns(); err != nil {
		return err
	}
	holds := r.Content()
	lacks := func(axis string) bool { return !slices.Contains(r.AxisKinds(), axis) }
	switch {
	case len(r.Image.Size) != 0 && len(r.Image.Size) != 2:
		return errors.New("image: size must be [width, height]")
	case len(r.Views) > 0 && holds != HoldsFrames && holds != HoldsVector:
		return fmt.Errorf("views: only frames and vectors can be split by column, and the files hold a %s", holds)
	case holds == HoldsGraph && (lacks(AxisSample) || lacks(AxisFeature)):
		return errors.New("axes: a graph has two sample axes, as in [sample, sample] or [sample, sample, view]")
	case IsSquare(holds) && (lacks(AxisFrame) || lacks(AxisFeature)):
		return fmt.Errorf("axes: a %s has two feature axes, as in [sample, feature, feature]", holds)
	case holds == HoldsSubspace && lacks(AxisFrame):
		return errors.New("axes: the axis that counts a basis's columns is called frame, as in [feature, frame, sample]")
	}
	return nil
}

func (s Spec) checkPreparation() error {
	holds, onPictures := s.Content(), len(s.Steps.OnPictures())
	needFrames := words.Given(map[string]bool{
		"clips": s.Clips.Count > 0, "embed_mean": s.EmbedMean, "subspace: center": s.Subspace.Center,
		"keep: min_frames": s.Keep.MinFrames > 0 && onPictures == 0, "pca": s.PCA > 0 && holds != HoldsVector, "steps": len(s.Steps) > onPictures && holds != HoldsVector,
	})
	switch {
	case len(needFrames) > 0 && holds != HoldsFrames:
		return fmt.Errorf("%s: needs frames, but the files hold a %s for each sample", needFrames[0], holds)
	case !s.Offers(samples.Subspace) && (s.Subspace.Order > 0 || len(s.Subspace.Orders) > 0):
		return fmt.Errorf("subspace: a %s spans no subspace; if the samples are sequences, axes needs a frame axis", holds)
	case s.EmbedMean && s.Subspace.Center:
		return errors.New("embed_mean: keeps the mean that subspace.center removes; give one of them")
	case s.Clips.Count > 0 && s.Task() == Clustering:
		return errors.New("clips: only training sequences are cut, and clustering has none")
	case holds == HoldsGraph && s.Task() != Clustering:
		return errors.New("protocol: a graph links all samples, so it can only be clustered; set protocol: {type: clustering}")
	}
	return nil
}

// checkFieldNames catches a field that nothing sets, where the keys alone tell which are set.
func (s Spec) checkFieldNames() error {
	if s.Manifest != "" {
		return nil
	}
	patterns, _ := ParsePatterns(s.Patterns())
	if variable, _ := s.VariablePattern(); variable != nil {
		patterns = append(patterns, variable)
	}
	var fields []string
	for _, p := range patterns {
		fields = append(fields, p.Fields()...)
	}
	for source := range s.FieldSources() {
		fields = append(fields, source.Field)
	}
	if s.Index != "" || len(s.Sigsets) > 0 {
		fields = append(fields, FieldLabel, FieldSplit)
	}
	if s.Truth != "" || s.Ranges != "" || s.PerClass > 0 {
		fields = append(fields, FieldLabel)
	}
	if !slices.Contains(fields, FieldLabel) {
		return errors.New("nothing labels the samples: put {label} in files, or name the array of labels with labels")
	}
	return s.CheckFieldsAmong(fields)
}

// CheckFieldsAmong reports a key that names a field which the samples do not have.
func (s Spec) CheckFieldsAmong(fields []string) error {
	fields = slices.Compact(slices.Sorted(slices.Values(append(fields, FieldSample))))
	p := s.Protocol
	uses := map[string][]string{
		"group": s.Group, "keep": append(words.Keys(s.Keep.Where), words.Keys(s.Keep.Except)...),
		"protocol": slices.Concat(p.TestFields(), words.Keys(p.Validation), []string{p.By, p.TrainOnly}), "rename": words.Keys(s.Rename),
	}
	for _, key := range words.Keys(uses) {
		for _, field := range uses[key] {
			switch field = strings.ToLower(field); {
			case field == "", field == FieldView && key == "rename":
			case field == FieldView || field == FieldFrame:
				return fmt.Errorf("%s: {%s} tells apart the files of one sample, so it cannot select samples; keep.views chooses views, and a field of another name, such as {camera}, makes each file a sample", key, field)
			case !slices.Contains(fields, field):
				return fmt.Errorf("%s: %w", key, strictyaml.Unknown("field", field, fields))
			}
		}
	}
	return nil
}

// Check applies the tags and every Validate method to a Spec that Go code may have filled in.
// Unlike [strictyaml.Check], it takes zero values for defaults.
func (s Spec) Check() error {
	node, err := strictyaml.Encode(s)
	if err != nil {
		return err
	}
	return strictyaml.Decode(node, new(Spec))
}
