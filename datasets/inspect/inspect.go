// Package inspect describes files that no keys describe yet, and proposes keys for them.
//
// It accounts for all that it sees: what a proposal does not read is named, and so is every other
// reading that the shapes allow. A proposal is tried before it is printed.
package inspect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/floats"

	"repro/datasets"
	"repro/datasets/internal/decode"
	"repro/datasets/internal/files"
	"repro/datasets/internal/filetype"
	"repro/datasets/internal/survey"
	"repro/datasets/spec"
	"repro/internal/formats/array"
	"repro/internal/formats/delimited"
	"repro/internal/strictyaml"
	"repro/internal/words"
)

// Inspect describes a file, folder or archive in YAML comments, and then proposes keys for it
// as the datasets section of an experiment file. It tries the proposal and says how that went.
func Inspect(ctx context.Context, path string, w io.Writer) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	origin, err := files.At(absolute)
	if err != nil {
		return err
	}
	in := &inspector{source: files.NewSource(ctx, origin, spec.Spec{}, files.Folders{})}
	defer in.source.Close()
	inspect := in.inspectFolder
	if origin.File() != "" {
		inspect = in.inspectFile
	}
	proposals, err := inspect(ctx)
	if err != nil {
		return err
	}
	keys := in.choose(ctx, proposals)
	if err := ctx.Err(); err != nil {
		return err
	}
	return in.write(w, keys)
}

// inspector gathers its description in notes.
type inspector struct {
	source *files.Source
	notes  []string
	// format is the value of that key which the files need.
	format string
	// slow is set for video, which takes too long to try in full.
	slow bool
}

func (in *inspector) notef(format string, args ...any) {
	in.notes = append(in.notes, fmt.Sprintf(format, args...))
}

// proposal is a dataset's keys, with what the user should know of them.
type proposal struct {
	spec.Spec
	remarks []string
	// labelColumn names a column that could label each file.
	labelColumn string
}

func (in *inspector) newProposal() proposal {
	return proposal{Spec: spec.Spec{Path: in.source.Path(), Reading: spec.Reading{Format: in.format}}}
}

func (p *proposal) remarkf(format string, args ...any) {
	p.remarks = append(p.remarks, fmt.Sprintf(format, args...))
}

func (p *proposal) leaveOut(names []string) {
	if len(names) > 0 {
		p.remarkf("Left out: %s.", words.List(names))
	}
}

// leniently reads text whose index, header or gaps are for the proposal to settle.
var leniently = delimited.Options{Literal: true, Gaps: true}

// proposedRepeats is enough splits for a deviation and a significance test.
const proposedRepeats = 10

// maxDescribed bounds the lines about one file.
const maxDescribed = 40

func (in *inspector) describe(name string, v array.Value) {
	in.notef("%s holds %s", name, v.Describe())
	limit := len(in.notes) + maxDescribed
	var walk func(v array.Value, prefix string)
	walk = func(v array.Value, prefix string) {
		for i, name := range v.Names {
			if len(in.notes) < limit {
				in.notef("  %s%s: %s", prefix, name, v.Items[i].Describe())
				walk(v.Items[i], prefix+name+".")
			}
		}
	}
	walk(v, "")
}

// load decodes one file as it is.
func (in *inspector) load(ctx context.Context, name string) (value array.Value, err error) {
	f, err := in.source.Read(name)
	if err != nil {
		return value, err
	}
	skeleton, err := in.source.Skeleton(name)
	switch kind := filetype.Extension(name); {
	case err != nil:
		return value, err
	case in.format == spec.FormatText || filetype.IsText(kind):
		value, err = filetype.TextReader(leniently)(f.Content)
	case filetype.IsVideo(kind):
		value, err = decode.File(ctx, f, skeleton, spec.Image{Size: proposedSize})
	default:
		value, err = decode.File(ctx, f, skeleton, spec.Image{})
	}
	if err != nil {
		return value, fmt.Errorf("%s: %w", in.source.Show(name), err)
	}
	return value, nil
}

func (in *inspector) inspectFile(ctx context.Context) ([]proposal, error) {
	name, path := in.source.File(), in.source.String()
	if in.isManifest(name) {
		return []proposal{{Spec: spec.Spec{Layout: spec.Layout{Manifest: path}}}}, nil
	}
	if in.isUnknownText(name) {
		in.format = spec.FormatText
	}
	root, err := in.load(ctx, name)
	if err != nil {
		return nil, err
	}
	if root.Table != nil && (root.Shape[1] == 1 || floats.HasNaN(root.Data)) { // For one file, no proposal settles a header or a gap.
		f, _ := in.source.Read(name)
		if _, err := delimited.Read(f.Content); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	in.describe(name, root)
	if files.IsIndex(root) {
		index := proposal{Spec: spec.Spec{Layout: spec.Layout{Index: path}, Protocol: fixedSplit([]string{"train", "val"})}}
		basis, covariance := index, index
		basis.Holds, covariance.Holds = spec.HoldsSubspace, spec.HoldsCovariance
		return []proposal{basis, covariance}, nil
	}
	p := in.newProposal()
	p.Path = path
	if labelColumn(root.Array) >= 0 {
		p.proposeRows(root.Array)
		return []proposal{p}, nil
	}
	b, ok := findCollection(leaves(root, ""), false)
	if !ok {
		in.notef("No array in it looks like labels. If it is one sample, inspect the folder that holds them all.")
		in.notef("If it holds many, set variable and axes, and label them with labels (a variable or a file) or per_class.")
		if b, ok = findUnlabelled(leaves(root, "")); !ok {
			return nil, nil
		}
	}
	p.Variable = p.proposeCollection(b)
	return []proposal{p}, nil
}

// choose returns the first proposal that works, or else the last, which is made for these very files.
func (in *inspector) choose(ctx context.Context, proposals []proposal) *spec.Spec {
	if len(proposals) == 0 {
		return nil
	}
	if in.slow {
		in.notef("\nThese keys are a guess, and were not tried, since video is slow to read.")
		in.notes = append(in.notes, proposals[0].remarks...)
		return &proposals[0].Spec
	}
	for i, p := range proposals {
		switch d, err := p.try(ctx); {
		case err == nil:
			in.notef("\nThese keys load %s", summarise(d, p.Spec))
			in.notes = slices.Concat(in.notes, d.Notes(), p.remarks)
			in.notef("They are a guess: check the labels, the axes and the order.")
			return &p.Spec
		case i == len(proposals)-1:
			in.notef("\nThese keys are a start, but do not load yet: %v", err)
			in.notes = append(in.notes, p.remarks...)
		default:
			in.notef("\n%s does not load: %v", cmp.Or(p.Use, p.Manifest, "holds: "+p.Holds), err)
		}
	}
	return &proposals[len(proposals)-1].Spec
}

// try opens and splits the data, if need be without its faulty samples.
func (p *proposal) try(ctx context.Context) (*datasets.Dataset, error) {
	d, err := p.open(ctx)
	for range 2 {
		if fault, ok := errors.AsType[survey.Droppable](err); ok && p.Use == "" {
			fault.Cure(&p.Keep)
			d, err = p.open(ctx)
		}
	}
	if err == nil {
		_, err = d.Splits(0)
	}
	return d, err
}

func (p *proposal) open(ctx context.Context) (*datasets.Dataset, error) {
	d, err := datasets.Open(ctx, p.Spec, datasets.Env{})
	if err != nil {
		return nil, err
	}
	return d, d.Check(p.Forms()[0])
}

func summarise(d *datasets.Dataset, keys spec.Spec) string {
	var views string
	if shapes := d.Shape(keys.Forms()[0]); len(shapes) > 1 {
		views = fmt.Sprintf(", with %d views,", len(shapes))
	}
	return fmt.Sprintf("%s%s in %s: %s", words.Count(d.Len(), "sample"), views, words.Count(len(d.Classes()), "class"), words.List(d.Classes()))
}

func (in *inspector) write(w io.Writer, proposal *spec.Spec) error {
	var out bytes.Buffer
	for line := range strings.SplitSeq(strings.Join(in.notes, "\n"), "\n") {
		printable := strings.Map(func(r rune) rune {
			if unicode.IsPrint(r) {
				return r
			}
			return unicode.ReplacementChar
		}, line)
		fmt.Fprintln(&out, strings.TrimRight("# "+printable, " "))
	}
	if proposal != nil {
		if proposal.Use != "" {
			proposal = &spec.Spec{Use: proposal.Use, Path: proposal.Path}
		} else if proposal.Protocol.Type == "" {
			proposal.Protocol.Type, proposal.Protocol.Repeats = spec.RandomSplit, proposedRepeats
		}
		keys, err := strictyaml.Encode(proposal)
		if err != nil {
			return err
		}
		strictyaml.Compact(keys)
		name, _, _ := strings.Cut(filepath.Base(in.source.String()), ".")
		if err := strictyaml.Write(&out, map[string]map[string]*strictyaml.Node{"datasets": {cmp.Or(name, "data"): keys}}); err != nil {
			return err
		}
	}
	_, err := out.WriteTo(w)
	return err
}
