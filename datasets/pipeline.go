package datasets

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/decode"
	"repro/datasets/internal/files"
	"repro/datasets/internal/forms"
	"repro/datasets/internal/store"
	"repro/datasets/pictures"
	"repro/datasets/steps"
	"repro/internal/parallel"
)

// pipeline is one pass over some files. Every sample, of a dataset or for a recipe, comes through [readEach].
type pipeline struct {
	source    *files.Source
	decoder   *decode.Decoder
	extractor *pictures.Extractor
	meter     meter
}

// newPipeline returns a pipeline, which must be closed. It passes over the ignored variables.
func newPipeline(ctx context.Context, keys Spec, chain steps.Chain, origin files.Origin, env Env, cache *store.Store, ignored ...string) *pipeline {
	p := &pipeline{source: files.NewSource(ctx, origin, keys, env.folders()), meter: meter{report: env.Extracting}}
	p.decoder = decode.New(keys, p.source, cache, ignored...)
	p.extractor = pictures.New(ctx, chain.Pictures, keys.Image, cache, env.Strict)
	if chain.Pictures != nil {
		p.decoder.Extraction = decode.Extraction{Extractor: p.extractor, Key: chain.PictureKey + p.extractor.Edition(), Begin: p.meter.begin}
	}
	return p
}

func (p *pipeline) close() {
	p.extractor.Close()
	p.source.Close()
}

// readEach decodes units and visits each of their samples, all in parallel. It returns the results in order.
func readEach[T any](ctx context.Context, p *pipeline, units []files.Unit, visit func(unit int, decoded *decode.Unit, index int) (T, error)) ([]T, error) {
	byUnit := make([][]T, len(units))
	p.meter.expect(len(units))
	err := p.eachUnit(ctx, units, func(u int) error {
		decoded, err := p.decoder.Decode(ctx, units[u])
		if err != nil {
			return err
		}
		p.meter.finish()
		byUnit[u] = make([]T, len(decoded.Samples))
		return parallel.ForErr(ctx, len(decoded.Samples), func(i int) (err error) {
			byUnit[u][i], err = visit(u, decoded, i)
			return err
		})
	})
	return slices.Concat(byUnit...), err
}

// eachUnit is [parallel.ForErr] over units, but a worker takes several in a row if they are short videos to extract.
func (p *pipeline) eachUnit(ctx context.Context, units []files.Unit, read func(unit int) error) error {
	taken := make([]atomic.Bool, len(units))
	return parallel.ForErr(ctx, len(units), func(first int) error {
		fairShare := units[first:][:(len(units)-first-1)/parallel.Workers()+1]
		end, limit := first, first+p.decoder.GroupSize(fairShare)
		for end < limit && !taken[end].Swap(true) {
			end++
		}
		p.decoder.ExtractGroup(ctx, units[first:end])
		for u := first; u < end; u++ {
			if err := read(u); err != nil {
				return err
			}
		}
		return nil
	})
}

// preparer takes a decoded view the rest of the way: through the steps and pca, to a form.
type preparer struct {
	chain steps.Chain
	forms.Converter
}

// newPreparer resolves the steps. A program of theirs starts in dir, and locate gives the path of a file that they name.
func newPreparer(ctx context.Context, keys Spec, cache *store.Store, dir string, locate func(name string) (string, error)) (preparer, error) {
	chain, err := steps.NewChain(ctx, keys.Steps, dir, func(name string) (file steps.File, err error) {
		if file.Path, err = locate(name); err == nil {
			file.SHA256, err = files.Checksum(ctx, cache, file.Path)
		}
		return file, err
	})
	if keys.PCA > 0 {
		chain.Steps = append(chain.Steps, forms.PCA(keys.PCA))
	}
	return preparer{chain, forms.ConverterFor(keys)}, err
}

// reopen returns a pipeline for reading the dataset's files again.
func (d *Dataset) reopen(ctx context.Context) *pipeline {
	p := newPipeline(ctx, d.keys, d.preparer.chain, d.origin, d.env, d.cache)
	p.decoder.Share(ctx, d.fingerprint)
	if d.table.Realigned {
		p.decoder.Align(d.table.Headers)
	}
	return p
}

// scan reads the given samples again, in parallel, and passes each one's place in the list and
// its views, after as many of the steps as the lessons allow.
func (d *Dataset) scan(ctx context.Context, p *pipeline, wanted []int, l lessons, visit func(place int, views []*mat.Dense) error) error {
	var units []files.Unit
	var places []map[int]int // for each of those units, by the index in it
	numbers := map[int]int{}
	for place, i := range wanted {
		s := d.table.Samples[i]
		if _, ok := numbers[s.Unit]; !ok {
			numbers[s.Unit], units, places = len(units), append(units, d.table.Units[s.Unit]), append(places, map[int]int{})
		}
		places[numbers[s.Unit]][s.Index] = place
	}
	_, err := readEach(ctx, p, units, func(unit int, decoded *decode.Unit, index int) (_ struct{}, err error) {
		place, ok := places[unit][index]
		if !ok {
			return
		}
		raw := decoded.Samples[index].Views
		views := make([]*mat.Dense, len(d.table.Views))
		for v, info := range d.table.Views {
			// The survey found the view, and the unit's digest has not changed.
			data := raw[slices.IndexFunc(raw, func(r decode.View) bool { return r.Name == info.Name })].Data
			if views[v], err = d.preparer.chain.Apply(data, l.byView[v]); err != nil {
				break
			}
		}
		if err == nil {
			err = visit(place, views)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", d.table.Samples[wanted[place]].Name, err)
		}
		return
	})
	return err
}
