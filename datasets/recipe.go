package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/decode"
	"repro/datasets/internal/files"
	"repro/datasets/internal/filetype"
	"repro/datasets/internal/pattern"
	"repro/datasets/internal/store"
	"repro/datasets/spec"
	"repro/datasets/steps"
	"repro/internal/words"
	"repro/samples"
)

// Recipe prepares new, unlabelled samples as a dataset's were. Its JSON form is stable.
type Recipe struct {
	// Files are the patterns that gather new files into samples, at any depth.
	Files []string `json:"files"`
	spec.Reading
	Steps spec.Steps `json:"steps,omitempty"`
	// StepFiles are the files that the steps name. They are looked for where they were, and then by their names.
	StepFiles map[string]steps.File `json:"step_files,omitempty"`
	// Program is the folder of a program that a step runs, with a digest of its files. It is looked for there, and then here.
	Program *steps.File `json:"program,omitempty"`
	// Trusted lets Read run that program. A file cannot set it, since anybody may have written the file.
	Trusted   bool `json:"-"`
	Center    bool `json:"center,omitempty"`
	EmbedMean bool `json:"embed_mean,omitempty"`
	// Renamed maps the views' names in paths to those in Outputs.
	Renamed map[string]string `json:"renamed_views,omitempty"`
	// Headers are those of the files that trained. A new file with the same names in another order is read in theirs.
	Headers [][]string `json:"headers,omitempty"`
	// Ignored are the variables or columns that hold labels, not samples.
	Ignored []string     `json:"ignored,omitempty"`
	Outputs []RecipeView `json:"outputs"`
}

// RecipeView says what one view must be, and what becomes of it.
type RecipeView struct {
	Name string `json:"name"`
	// Features counts those of a frame before any step.
	Features int `json:"features"`
	Order    int `json:"order,omitempty"`
	// Learned has the numbers of each step that learns.
	Learned [][]float64 `json:"learned,omitempty"`
	PCA     *Projection `json:"pca,omitempty"`
}

// Projection maps a frame x to Wᵀ(x − Mean).
type Projection struct {
	Mean []float64 `json:"mean"`
	// Components is W, features × components, by rows.
	Components []float64 `json:"components"`
}

// Recipe returns how the dataset reads and prepares a sample, with the steps and the PCA fitted for a split.
func (d *Dataset) Recipe(ctx context.Context, split Split) (*Recipe, error) {
	p := d.reopen(ctx)
	defer p.close()
	l, err := d.learn(ctx, p, split)
	if err != nil {
		return nil, err
	}
	r := &Recipe{
		Files: d.tailPatterns(), Reading: d.keys.Reading, Steps: d.keys.Steps, StepFiles: d.preparer.chain.Files, Program: d.preparer.chain.Program,
		Center: d.keys.Subspace.Center, EmbedMean: d.keys.EmbedMean, Renamed: d.keys.Rename[spec.FieldView],
	}
	for source := range d.keys.FieldSources() {
		r.Ignored = append(r.Ignored, source.From)
	}
	for _, header := range d.table.Headers {
		r.Headers = append(r.Headers, header.Names())
	}
	for v, info := range d.table.Views {
		view := RecipeView{Name: info.Name, Features: info.Decoded, Order: info.Order, Learned: l.byView[v]}
		if last := len(view.Learned) - 1; d.keys.PCA > 0 {
			view.Learned, view.PCA = view.Learned[:last], &Projection{view.Learned[last][:info.Features], view.Learned[last][info.Features:]}
		}
		r.Outputs = append(r.Outputs, view)
	}
	return r, nil
}

// tailPatterns returns the patterns for new files. Each is one of the dataset's, less the leading folders
// that gather no views or frames: {label}/{clip}/{frame}.png gives {frame}.png.
func (d *Dataset) tailPatterns() []string {
	var tails []string
	patterns, _ := spec.ParsePatterns(d.keys.Patterns())
	for _, p := range patterns {
		if !gathers(p) {
			continue
		}
		for p.Depth() > 1 && slices.Equal(gathering(p), gathering(p.Below())) {
			p = p.Below()
		}
		tails = append(tails, p.String())
	}
	if len(tails) > 0 {
		return slices.Compact(tails)
	}
	first := d.table.Units[d.table.Samples[0].Unit].Parts[0]
	if first.Framed {
		return []string{"{frame}" + filetype.Extension(first.Files[0])}
	}
	return []string{"*" + filetype.Extension(first.Files[0])}
}

// gathering returns which of {view} and {frame} a pattern has.
func gathering(p *pattern.Pattern) []string {
	return slices.DeleteFunc([]string{spec.FieldView, spec.FieldFrame}, func(field string) bool { return !slices.Contains(p.Fields(), field) })
}

func gathers(p *pattern.Pattern) bool { return len(gathering(p)) > 0 }

// Read prepares the samples in a file, folder or archive, and returns them with their names.
// The pattern, if not empty, replaces the recipe's; it needs no {label}, and fits at any
// depth. The samples have those of the recipe's views that the files have.
func (r *Recipe) Read(ctx context.Context, path, filePattern string, form samples.Form) ([]string, samples.Samples, error) {
	if err := r.check(form); err != nil {
		return nil, samples.Samples{}, err
	}
	keys := r.keys()
	if filePattern != "" {
		keys.Files = []string{filePattern}
	}
	origin, err := files.At(path)
	if err != nil {
		return nil, samples.Samples{}, err
	}
	cache := store.New("", "")
	prep, err := r.newPreparer(ctx, keys, cache)
	if err != nil {
		return nil, samples.Samples{}, err
	}
	p := newPipeline(ctx, keys, prep.chain, origin, Env{}, cache, r.Ignored...)
	defer p.close()
	var headers []decode.Header
	for _, names := range r.Headers {
		headers = append(headers, decode.HeaderOf(names))
	}
	p.decoder.Align(headers)
	p.decoder.KeepBookkeeping = headers == nil // Then every such column trained.
	found, err := p.source.ListUnlabelled()
	if err != nil {
		return nil, samples.Samples{}, err
	}
	read, err := readEach(ctx, p, found.Units, func(unit int, decoded *decode.Unit, index int) (newSample, error) {
		for _, clip := range decoded.Clips {
			if clip.Faceless == clip.Frames {
				return newSample{}, fmt.Errorf("%s: no frame has a face", origin.Show(clip.Name))
			}
		}
		s := decoded.Samples[index]
		views, err := r.prepare(prep, origin, s, form)
		return newSample{found.Units[unit].Name + s.Suffix, views}, err
	})
	if err != nil {
		return nil, samples.Samples{}, err
	}
	return r.gather(read, form)
}

// keys returns those of the dataset's keys that the recipe holds.
func (r *Recipe) keys() Spec {
	keys := Spec{
		Reading:     r.Reading,
		Layout:      spec.Layout{Files: r.Files, Rename: map[string]map[string]string{spec.FieldView: r.Renamed}},
		Preparation: spec.Preparation{Steps: r.Steps, Subspace: spec.Subspace{Center: r.Center}, EmbedMean: r.EmbedMean},
	}
	if pca := r.Outputs[0].PCA; pca != nil {
		keys.PCA = len(pca.Components) / len(pca.Mean)
	}
	return keys
}

// lessons returns the numbers of each learner, of which pca is the last.
func (v RecipeView) lessons() [][]float64 {
	if v.PCA == nil {
		return v.Learned
	}
	return append(slices.Clip(v.Learned), slices.Concat(v.PCA.Mean, v.PCA.Components))
}

// newPreparer makes sure that the steps get the very files with which the model was trained.
func (r *Recipe) newPreparer(ctx context.Context, keys Spec, cache *store.Store) (preparer, error) {
	if run := r.Steps.Program(); run != nil && !r.Trusted {
		return preparer{}, fmt.Errorf("the model prepares its input by running %s; add --trust to allow that", shellescape.QuoteCommand(run))
	}
	program, dir := *cmp.Or(r.Program, &steps.File{}), "."
	if _, err := os.Stat(program.Path); err == nil {
		dir = program.Path
	}
	p, err := newPreparer(ctx, keys, cache, dir, func(name string) (string, error) {
		if _, err := os.Stat(r.StepFiles[name].Path); err == nil {
			return r.StepFiles[name].Path, nil
		}
		return files.Folders{}.Find(name)
	})
	if err != nil {
		return p, err
	}
	if now := p.chain.Program; now != nil && now.SHA256 != program.SHA256 {
		return p, fmt.Errorf("the files of %s in %s are not those that the model was trained with", shellescape.QuoteCommand(r.Steps.Program()), now.Path)
	}
	for name, file := range p.chain.Files {
		if file.SHA256 != r.StepFiles[name].SHA256 {
			return p, fmt.Errorf("%s is not the file that the model was trained with, whose SHA-256 is %s", file.Path, r.StepFiles[name].SHA256)
		}
	}
	if slices.ContainsFunc(r.Outputs, func(v RecipeView) bool { return len(v.lessons()) != len(p.chain.Learners()) }) {
		return p, errDamagedRecipe
	}
	return p, nil
}

var errDamagedRecipe = errors.New("the recipe for preparing samples is damaged")

// check allows for a recipe that comes from a damaged file.
func (r *Recipe) check(form samples.Form) error {
	damaged := len(r.Outputs) == 0 || r.RowsPerFrame < 0 || slices.ContainsFunc(r.Image.Size, func(n int) bool { return n < 1 || n > 4096 })
	for _, v := range r.Outputs {
		damaged = damaged || v.Features < 1 || form == samples.Subspace && v.Order < 1 ||
			v.PCA != nil && (len(v.PCA.Mean) == 0 || len(v.PCA.Components) == 0 || len(v.PCA.Components)%len(v.PCA.Mean) != 0)
	}
	switch err := r.CheckForm(form); {
	case err != nil:
		return err
	case form == samples.Graph:
		return errors.New("a graph cannot take in new samples")
	case damaged:
		return errDamagedRecipe
	}
	return cmp.Or(r.Check(), r.keys().CheckSteps())
}

// newSample has a matrix, or nil, for each of the recipe's views.
type newSample struct {
	name  string
	views []*mat.Dense
}

func (r *Recipe) prepare(p preparer, o files.Origin, s decode.Sample, form samples.Form) ([]*mat.Dense, error) {
	views := make([]*mat.Dense, len(r.Outputs))
	for v, want := range r.Outputs {
		i := slices.IndexFunc(s.Views, func(raw decode.View) bool {
			return words.Canonical(raw.Name) == words.Canonical(want.Name) || len(r.Outputs) == 1 && len(s.Views) == 1 && (raw.Name == "" || want.Name == "")
		})
		if i < 0 {
			continue
		}
		var err error
		if views[v], err = want.prepare(p, s.Views[i].Data, form); err != nil {
			return nil, fmt.Errorf("%s%s: %w", o.Show(s.Views[i].File), s.Suffix, err)
		}
	}
	return views, nil
}

func (v RecipeView) prepare(p preparer, data *mat.Dense, form samples.Form) (_ *mat.Dense, err error) {
	if _, features := data.Dims(); features != v.Features {
		return nil, fmt.Errorf("it has %s, but the model was trained on %d", words.Count(features, "feature"), v.Features)
	}
	if data, err = p.chain.Apply(data, v.lessons()); err != nil {
		return nil, err
	}
	if err := p.Check(data); err != nil {
		return nil, err
	}
	return p.Convert(data, form, v.Order)
}

func (r *Recipe) gather(read []newSample, form samples.Form) (names []string, set samples.Samples, err error) {
	set.Form = form
	for _, s := range read {
		names = append(names, s.name)
	}
	var wanted []string
	for v, want := range r.Outputs {
		wanted = append(wanted, want.Name)
		items := make([]*mat.Dense, len(read))
		for i, s := range read {
			items[i] = s.views[v]
		}
		switch lacking := slices.Index(items, nil); {
		case lacking < 0:
			set.Views = append(set.Views, samples.View{Name: want.Name, Items: items})
		case slices.ContainsFunc(items, func(m *mat.Dense) bool { return m != nil }):
			return nil, samples.Samples{}, fmt.Errorf("%s has no view %s, which other samples have", names[lacking], want.Name)
		}
	}
	if len(set.Views) == 0 {
		return nil, samples.Samples{}, fmt.Errorf("%s has none of the views %s; name its files as %s, or give a pattern with {view}", names[0], words.List(wanted), strings.Join(r.Files, " or "))
	}
	return names, set, nil
}
