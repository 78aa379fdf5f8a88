package pictures_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"repro/datasets"
	"repro/internal/formats/frames"
	"repro/internal/memo"
	"repro/internal/strictyaml"
	"repro/samples"
)

// project is a folder with data, models and programs, and a cache.
type project struct {
	*testing.T
	dir string
	// extracted is set if the last Open met a clip that was not in the cache.
	extracted []datasets.Extraction
}

func newProject(t *testing.T) *project { return &project{T: t, dir: t.TempDir()} }

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(name string, content []byte) {
	path := filepath.Join(p.dir, name)
	p.must(os.MkdirAll(filepath.Dir(path), 0o777))
	p.must(os.WriteFile(path, content, 0o666))
}

// clip writes pictures as the frames of clips/NAME.
func (p *project) clip(name string, pictures ...*frames.Colour) {
	for i, c := range pictures {
		p.write(fmt.Sprintf("clips/%s/%d.ppm", name, i+1), append(fmt.Appendf(nil, "P6 %d %d 255\n", c.Width, c.Height), c.Pix...))
	}
}

const inClips = `path: clips, files: "{label}/{frame}.ppm", `

func parse(keys string) (spec datasets.Spec, err error) {
	err = strictyaml.Unmarshal([]byte("{"+keys+"}"), &spec)
	return spec, err
}

func (p *project) env() datasets.Env {
	p.extracted = nil
	return datasets.Env{BaseDir: p.dir, CacheDir: filepath.Join(p.dir, ".cache"), Extracting: func(e datasets.Extraction) { p.extracted = append(p.extracted, e) }}
}

func (p *project) tryOpen(keys string) (*datasets.Dataset, error) {
	spec, err := parse(keys)
	if err != nil {
		return nil, err
	}
	return datasets.Open(p.run(), spec, p.env())
}

// run returns the context of a new run.
func (p *project) run() context.Context { return memo.With(p.Context(), 1<<30) }

func (p *project) open(keys string) *datasets.Dataset {
	p.Helper()
	d, err := p.tryOpen(keys)
	p.must(err)
	return d
}

// refuses checks that opening fails with a message that has every part.
func (p *project) refuses(keys string, parts ...string) {
	p.Helper()
	_, err := p.tryOpen(keys)
	p.wantError(err, parts...)
}

func (p *project) wantError(err error, parts ...string) {
	p.Helper()
	if err == nil || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(filepath.ToSlash(err.Error()), part) }) {
		p.Errorf("want an error with %q, got: %v", parts, err)
	}
}

func everything(d *datasets.Dataset) (split datasets.Split) {
	for i := range d.Len() {
		split.Train = append(split.Train, i)
	}
	return split
}

// view returns all samples in a form, in the dataset's order.
func (p *project) view(d *datasets.Dataset, form samples.Form) samples.View {
	p.Helper()
	prepared, err := d.Prepare(p.run(), everything(d), form)
	p.must(err)
	view := prepared.Train.Views[0]
	view.Items = make([]*mat.Dense, d.Len())
	for place, i := range prepared.Train.Indices {
		view.Items[i] = prepared.Train.Views[0].Items[place]
	}
	return view
}

func (p *project) wantMatrix(name string, got *mat.Dense, rows int, want ...float64) {
	p.Helper()
	if !mat.EqualApprox(got, mat.NewDense(rows, len(want)/rows, want), 1e-6) {
		p.Errorf("%s is\n%v\nwant %v", name, mat.Formatted(got), want)
	}
}

// paint makes a picture of squares of a side, from rows of their colours.
func paint(side int, rows ...[][3]byte) *frames.Colour {
	c := frames.NewColour(side*len(rows[0]), side*len(rows))
	for i := range c.Pix {
		c.Pix[i] = rows[i/3/c.Width/side][i/3%c.Width/side][i%3]
	}
	return c
}

func plain(side int, colour [3]byte) *frames.Colour { return paint(side, [][3]byte{colour}) }
