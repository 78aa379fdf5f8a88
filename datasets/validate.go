package datasets

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"repro/datasets/internal/pattern"
	"repro/internal/strictyaml"
)

// Validate reports every fault that shows without the data. A message starts with the key at fault.
func (s Spec) Validate() error {
	for _, check := range []func() error{s.checkSource, s.checkLayout, s.Reading.check, s.checkPreparation, s.checkFieldNames} {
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
		if o := s.Generate.options(); float64(o.Classes*o.Subjects*o.Takes*o.Views)*float64(o.Frames*o.Features) > most {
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
	patterns, err := parsePatterns(s.Files)
	if err != nil {
		return err
	}
	lists := keysGiven(map[string]bool{"manifest": s.Manifest != "", "index": s.Index != "", "sigsets": len(s.Sigsets) > 0})
	if len(lists) > 1 {
		return fmt.Errorf("%s: give only one of %s", lists[1], list(lists))
	}
	labels := keysGiven(map[string]bool{"labels": s.Labels != "", "per_class": s.PerClass > 0, "truth": s.Truth != ""})
	if len(labels) > 1 {
		return fmt.Errorf("%s: give only one of %s", labels[1], list(labels))
	}
	if len(s.Sigsets) > 0 && !anyHasField(patterns, "video") {
		return errors.New("sigsets: files must have a {video} field: the name, without its extension, by which the sets list a video")
	}
	if s.PerClass > 0 && !s.bundles() {
		return errors.New("per_class: axes must have a sample axis")
	}
	if s.Truth != "" && (s.bundles() || s.holds() != holdsFrames) {
		return errors.New("truth: labels frames, so each sample's files must hold one recording's frames")
	}
	for _, template := range append(slices.Collect(s.fieldSources()), fieldSource{"truth", s.Truth}) {
		if _, err := pattern.Parse(template.from); template.from != "" && err != nil {
			return fmt.Errorf("%s: %w", template.key(), err)
		}
	}
	return nil
}

func parsePatterns(texts []string) ([]*pattern.Pattern, error) {
	var patterns []*pattern.Pattern
	for _, text := range texts {
		p, err := pattern.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("files: %w", err)
		}
		if extension := p.Extension(); extension != "" && !readable(extension) {
			return nil, fmt.Errorf("files: %w", errNoReader(extension))
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

func anyHasField(patterns []*pattern.Pattern, field string) bool {
	return slices.ContainsFunc(patterns, func(p *pattern.Pattern) bool { return slices.Contains(p.Fields(), field) })
}

func (r Reading) check() error {
	if _, err := r.variablePattern(); err != nil {
		return fmt.Errorf("variable: %w", err)
	}
	for _, axis := range r.Axes {
		if _, err := strictyaml.Choose("axis", axis, axisOrder); err != nil {
			return fmt.Errorf("axes: %w", err)
		}
	}
	if _, err := r.columnViews(); err != nil {
		return err
	}
	holds := r.holds()
	lacks := func(axis string) bool { return !slices.Contains(r.axes(), axis) }
	switch {
	case len(r.Image.Size) != 0 && len(r.Image.Size) != 2:
		return errors.New("image: size must be [width, height]")
	case len(r.Views) > 0 && holds != holdsFrames && holds != holdsVector:
		return fmt.Errorf("views: only frames and vectors can be split by column, and the files hold a %s", holds)
	case holds == holdsGraph && (lacks(axisSample) || lacks(axisFeature)):
		return errors.New("axes: a graph has two sample axes, as in [sample, sample] or [sample, sample, view]")
	case holds == holdsCovariance && (lacks(axisFrame) || lacks(axisFeature)):
		return errors.New("axes: a covariance has two feature axes, as in [sample, feature, feature]")
	case holds == holdsSubspace && lacks(axisFrame):
		return errors.New("axes: the axis that counts a basis's columns is called frame, as in [feature, frame, sample]")
	}
	return nil
}

func (s Spec) checkPreparation() error {
	holds := s.holds()
	needFrames := keysGiven(map[string]bool{
		"clips": s.Clips.Count > 0, "embed_mean": s.EmbedMean, "subspace: center": s.Subspace.Center,
		"keep: min_frames": s.Keep.MinFrames > 0, "pca": s.PCA > 0 && holds != holdsVector,
	})
	switch {
	case len(needFrames) > 0 && holds != holdsFrames:
		return fmt.Errorf("%s: needs frames, but the files hold a %s for each sample", needFrames[0], holds)
	case !s.offers(FormSubspace) && (s.Subspace.Order > 0 || len(s.Subspace.Orders) > 0):
		return fmt.Errorf("subspace: a %s spans no subspace; if the samples are sequences, axes needs a frame axis", holds)
	case s.EmbedMean && s.Subspace.Center:
		return errors.New("embed_mean: keeps the mean that subspace.center removes; give one of them")
	case s.Clips.Count > 0 && s.Task() == clustering:
		return errors.New("clips: only training sequences are cut, and clustering has none")
	case holds == holdsGraph && s.Task() != clustering:
		return errors.New("protocol: a graph links all samples, so it can only be clustered; set protocol: {type: clustering}")
	}
	return nil
}

// checkFieldNames catches a field that nothing sets, where the keys alone tell which are set.
func (s Spec) checkFieldNames() error {
	if s.Manifest != "" {
		return nil
	}
	patterns, _ := parsePatterns(s.patterns())
	if variable, _ := s.variablePattern(); variable != nil {
		patterns = append(patterns, variable)
	}
	var fields []string
	for _, p := range patterns {
		fields = append(fields, p.Fields()...)
	}
	for source := range s.fieldSources() {
		fields = append(fields, source.field)
	}
	if s.Index != "" || len(s.Sigsets) > 0 {
		fields = append(fields, fieldLabel, fieldSplit)
	}
	if s.Truth != "" || s.PerClass > 0 {
		fields = append(fields, fieldLabel)
	}
	if !slices.Contains(fields, fieldLabel) {
		return errors.New("nothing labels the samples: put {label} in files, or name the array of labels with labels")
	}
	return s.checkFieldsAmong(fields)
}

// checkFieldsAmong reports a key that names a field which the samples do not have.
func (s Spec) checkFieldsAmong(fields []string) error {
	fields = slices.Compact(slices.Sorted(slices.Values(append(fields, fieldSample))))
	p := s.Protocol
	uses := map[string][]string{
		"group": s.Group, "keep": append(sortedKeys(s.Keep.Where), sortedKeys(s.Keep.Except)...),
		"protocol": append(sortedKeys(p.Test), p.By, p.TrainOnly), "rename": sortedKeys(s.Rename),
	}
	for _, key := range sortedKeys(uses) {
		for _, field := range uses[key] {
			switch field = strings.ToLower(field); {
			case field == "", field == fieldView && key == "rename":
			case field == fieldView || field == fieldFrame:
				return fmt.Errorf("%s: {%s} tells apart the files of one sample, so it cannot select samples; keep.views chooses views, and a field of another name, such as {camera}, makes each file a sample", key, field)
			case !slices.Contains(fields, field):
				return fmt.Errorf("%s: %w", key, strictyaml.Unknown("field", field, fields))
			}
		}
	}
	return nil
}

// check applies the tags and every Validate method to a Spec that Go code may have filled in.
// Unlike [strictyaml.Check], it takes zero values for defaults.
func (s Spec) check() error {
	var node yaml.Node
	if err := node.Encode(s); err != nil {
		return err
	}
	return strictyaml.Decode(&node, new(Spec))
}
