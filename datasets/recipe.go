package datasets

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/pattern"
	"repro/internal/parallel"
)

// Recipe prepares new, unlabelled samples as a dataset's were. Its JSON form is stable.
type Recipe struct {
	// Files are the patterns that gather new files into samples, at any depth.
	Files []string `json:"files"`
	Reading
	Center    bool `json:"center,omitempty"`
	EmbedMean bool `json:"embed_mean,omitempty"`
	// Renamed maps the views' names in paths to those in Outputs.
	Renamed map[string]string `json:"renamed_views,omitempty"`
	// Ignored are the variables that hold labels, not samples.
	Ignored []string     `json:"ignored,omitempty"`
	Outputs []RecipeView `json:"outputs"`
}

// RecipeView says what one view must be, and what becomes of it.
type RecipeView struct {
	Name     string      `json:"name"`
	Features int         `json:"features"`
	Order    int         `json:"order,omitempty"`
	PCA      *Projection `json:"pca,omitempty"`
}

// Recipe returns how the dataset reads and prepares a sample, with the PCA fitted for a split.
func (d *Dataset) Recipe(ctx context.Context, split Split) (*Recipe, error) {
	pca, err := d.fitPCA(ctx, split)
	if err != nil {
		return nil, err
	}
	r := &Recipe{Files: d.tailPatterns(), Reading: d.spec.Reading, Center: d.spec.Subspace.Center, EmbedMean: d.spec.EmbedMean, Renamed: d.spec.Rename[fieldView]}
	for source := range d.spec.fieldSources() {
		r.Ignored = append(r.Ignored, source.from)
	}
	for v, info := range d.table.Views {
		r.Outputs = append(r.Outputs, RecipeView{Name: info.Name, Features: info.Features, Order: info.Order})
		if pca != nil {
			r.Outputs[v].PCA = &pca.views[v]
		}
	}
	return r, nil
}

// tailPatterns keeps of each pattern what it takes to gather views and frames.
func (d *Dataset) tailPatterns() []string {
	var tails []string
	patterns, _ := parsePatterns(d.spec.patterns())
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
		return []string{"{frame}" + extension(first.Files[0])}
	}
	return []string{"*" + extension(first.Files[0])}
}

// gathering returns which of {view} and {frame} a pattern has.
func gathering(p *pattern.Pattern) []string {
	return slices.DeleteFunc([]string{fieldView, fieldFrame}, func(field string) bool { return !slices.Contains(p.Fields(), field) })
}

func gathers(p *pattern.Pattern) bool { return len(gathering(p)) > 0 }

// Read prepares the samples in a file, folder or archive, and returns them with their names.
// The pattern in files, if not empty, replaces the recipe's; it needs no {label}, and fits at any
// depth. The set has no labels, and has those of the recipe's views that the files have.
func (r *Recipe) Read(ctx context.Context, path, files string, form Form) (names []string, set Set, err error) {
	spec, err := r.spec(form)
	if err != nil {
		return nil, Set{}, err
	}
	o, ok := originAt(path)
	if !ok {
		return nil, Set{}, &MissingError{message: "there is nothing at " + path}
	}
	source := newSource(ctx, spec, o, cache{})
	defer source.close()
	source.decoder.sources = nil
	l := &layout{spec: spec, origin: o}
	if files != "" {
		l.spec.Files = []string{files}
	}
	if l.files, err = source.files(); err != nil {
		return nil, Set{}, err
	}
	if err := l.buildUnlabelled(); err != nil {
		return nil, Set{}, err
	}
	byUnit := make([][]newSample, len(l.units))
	err = parallel.ForErr(ctx, len(l.units), func(u int) error {
		content, err := source.decode(ctx, l.units[u])
		if err != nil {
			return err
		}
		byUnit[u] = make([]newSample, len(content.samples))
		return parallel.ForErr(ctx, len(content.samples), func(i int) (err error) {
			byUnit[u][i].name = l.units[u].Name + content.samples[i].suffix
			byUnit[u][i].views, err = r.prepare(spec.converter(), o, content.samples[i], form)
			return err
		})
	})
	if err != nil {
		return nil, Set{}, err
	}
	return r.gather(slices.Concat(byUnit...))
}

// spec checks the recipe, which may come from a damaged file, and returns its keys.
func (r *Recipe) spec(form Form) (Spec, error) {
	spec := Spec{Reading: r.Reading, Layout: Layout{Files: r.Files, Rename: map[string]map[string]string{fieldView: r.Renamed}}}
	spec.Subspace.Center, spec.EmbedMean = r.Center, r.EmbedMean
	spec.Fields = map[string]string{}
	for i, name := range r.Ignored {
		if _, err := pattern.Parse(name); err == nil && !(fieldSource{from: name}).isFile() {
			spec.Fields[fmt.Sprint(i)] = name
		}
	}
	damaged := len(r.Outputs) == 0 || slices.ContainsFunc(r.Image.Size, func(n int) bool { return n < 1 || n > 4096 })
	for _, v := range r.Outputs {
		damaged = damaged || v.Features < 1 || form == FormSubspace && v.Order < 1 ||
			v.PCA != nil && (len(v.PCA.Mean) != v.Features || len(v.PCA.Components) == 0 || len(v.PCA.Components)%v.Features != 0)
	}
	switch err := r.errNotOffered(form); {
	case err != nil:
		return spec, err
	case form == FormGraph:
		return spec, errors.New("a graph cannot take in new samples")
	case damaged:
		return spec, errors.New("the recipe for preparing samples is damaged")
	}
	return spec, r.check()
}

// buildUnlabelled finds samples at any depth. A single file is a sample whatever its name.
func (l *layout) buildUnlabelled() error {
	patterns, err := parsePatterns(l.spec.Files)
	if err != nil {
		return err
	}
	names, err := l.names()
	if err != nil {
		return err
	}
	var found []placed
	for _, name := range names {
		for _, p := range patterns {
			if root, m, ok := matchTail(p, name); ok && readable(extension(name)) {
				found = append(found, placed{name: name, sample: root + m.Sample, key: root + m.Key, fields: m.Fields})
				break
			}
		}
	}
	switch {
	case len(found) == 0 && l.origin.file == "":
		return fmt.Errorf("%s; give a pattern that does, with {view} and {frame} if a sample has several files", l.noMatch(names))
	case len(found) == 0:
		found = []placed{{name: l.origin.file, sample: l.origin.file, fields: fields{}}}
	case l.origin.file != "":
		found[0].sample = path.Base(found[0].name)
	}
	return l.assemble(found)
}

// newSample has a matrix, or nil, for each of the recipe's views.
type newSample struct {
	name  string
	views []*mat.Dense
}

func (r *Recipe) prepare(c converter, o origin, s rawSample, form Form) ([]*mat.Dense, error) {
	views := make([]*mat.Dense, len(r.Outputs))
	for v, want := range r.Outputs {
		i := slices.IndexFunc(s.views, func(raw rawView) bool {
			return canonical(raw.name) == canonical(want.Name) || len(r.Outputs) == 1 && len(s.views) == 1 && (raw.name == "" || want.Name == "")
		})
		if i < 0 {
			continue
		}
		data := s.views[i].data
		err := c.check(data)
		if _, features := data.Dims(); features != want.Features {
			err = fmt.Errorf("it has %s, but the model was trained on %d", count(features, "feature"), want.Features)
		}
		if err == nil {
			if want.PCA != nil {
				data = want.PCA.apply(data)
			}
			views[v], err = c.convert(data, form, want.Order)
		}
		if err != nil {
			return nil, fmt.Errorf("%s%s: %w", o.show(s.views[i].file), s.suffix, err)
		}
	}
	return views, nil
}

func (r *Recipe) gather(samples []newSample) (names []string, set Set, err error) {
	for _, s := range samples {
		names = append(names, s.name)
	}
	var wanted []string
	for v, want := range r.Outputs {
		wanted = append(wanted, want.Name)
		items := make([]*mat.Dense, len(samples))
		for i, s := range samples {
			items[i] = s.views[v]
		}
		switch lacking := slices.Index(items, nil); {
		case lacking < 0:
			set.Views = append(set.Views, View{Name: want.Name, Items: items})
		case slices.ContainsFunc(items, func(m *mat.Dense) bool { return m != nil }):
			return nil, Set{}, fmt.Errorf("%s has no view %s, which other samples have", names[lacking], want.Name)
		}
	}
	if len(set.Views) == 0 {
		return nil, Set{}, fmt.Errorf("%s has none of the views %s; name its files as %s, or give a pattern with {view}", names[0], list(wanted), strings.Join(r.Files, " or "))
	}
	return names, set, nil
}
