package datasets

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/decode"
	"repro/datasets/internal/files"
	"repro/datasets/internal/store"
	"repro/datasets/internal/survey"
)

// Open reads a dataset and checks every sample, so that a fault shows before any training.
// A fault that concerns only one form is left for [Dataset.Check].
// Absent data gives a [*MissingError]. If the cache knows the files' content, Open only hashes them.
func Open(ctx context.Context, keys Spec, env Env) (*Dataset, error) {
	d, p, err := locate(ctx, keys, env)
	if err != nil {
		return nil, err
	}
	defer p.close()
	if d.fingerprint, err = p.source.Fingerprint(ctx, d.cache); err != nil {
		return nil, err
	}
	p.decoder.Share(ctx, d.fingerprint)
	if err := d.loadTable(ctx, p); err != nil {
		return nil, err
	}
	if err := d.index(); err != nil {
		return nil, err
	}
	return d, nil
}

// CacheInBackground returns a context in which [Open] and [Dataset.Prepare] do not wait while their subspaces
// are written to the cache. Call wait before the program ends, or the next run will make them again.
func CacheInBackground(ctx context.Context) (_ context.Context, wait func()) {
	return store.InBackground(ctx)
}

// locate finds the data and the steps' files. It returns a dataset that has yet to be read, and a pipeline to close.
func locate(ctx context.Context, keys Spec, env Env) (d *Dataset, p *pipeline, err error) {
	if err := keys.Check(); err != nil {
		return nil, nil, err
	}
	d = &Dataset{keys: keys.WithStepContent(), env: env, cache: store.New(env.CacheDir, env.Build)}
	if d.origin, err = files.Locate(d.keys, env.folders(), adviceOn(keys)); err != nil {
		return nil, nil, err
	}
	if d.preparer, err = newPreparer(ctx, d.keys, d.cache, env.BaseDir, env.folders().Find); err != nil {
		return nil, nil, err
	}
	return d, newPipeline(ctx, d.keys, d.preparer.chain, d.origin, env, d.cache), nil
}

// bytesPerRow estimates the memory of a unit or a sample in a table.
const bytesPerRow = 1 << 10

// loadTable takes the table from the store, or else surveys the files.
func (d *Dataset) loadTable(ctx context.Context, p *pipeline) (err error) {
	listKey := store.Digest(d.fingerprint, d.keys.Layout, d.keys.Reading, d.keys.Keep)
	d.tableKey = store.Digest(listKey, d.preparer.chain.Key, p.extractor.Edition(), d.keys.PCA, d.keys.EmbedMean, d.keys.Subspace)
	d.table, err = store.Remember(ctx, d.cache, "table/"+d.tableKey, func() (t *survey.Table, bytes int64, err error) {
		if !d.cache.Load(d.tableKey, &t) || t.FFmpeg != "" && t.FFmpeg != p.decoder.FFmpeg(ctx) {
			if t, err = d.survey(ctx, p, listKey); err != nil {
				return nil, 0, err
			}
		}
		return t, int64(len(t.Samples)) * bytesPerRow, nil
	})
	return err
}

// basesKey names the subspaces of all whole samples.
func (d *Dataset) basesKey(t *survey.Table) string { return d.tableKey + t.FFmpeg }

// survey reads every file once, and stores the table together with the subspaces that checking the samples made.
func (d *Dataset) survey(ctx context.Context, p *pipeline, listKey string) (*survey.Table, error) {
	found, err := store.Remember(ctx, d.cache, "list/"+listKey, func() (files.Inventory, int64, error) {
		found, err := p.source.List()
		return found, int64(len(found.Units)) * bytesPerRow, err
	})
	if err != nil {
		return nil, err
	}
	s := survey.Survey{Keys: d.keys, Origin: d.origin, Found: found, Chain: d.preparer.chain}
	look := func(unit int, decoded *decode.Unit, index int) (survey.Finding, error) {
		return s.Look(unit, decoded, index), nil
	}
	findings, err := readEach(ctx, p, found.Units, look)
	if usual, others := survey.UsualHeaders(findings); err == nil && others > 0 {
		p.decoder.Align(usual) // Only now is it known which order is the usual one.
		findings, err = readEach(ctx, p, found.Units, look)
	}
	if err != nil {
		return nil, err
	}
	t, bases, err := s.Table(findings)
	if err == nil && bases != nil {
		_, err = d.cache.Matrices(ctx, d.basesKey(t), store.Memory|store.Disk, func() ([]*mat.Dense, error) { return bases, nil })
	}
	if err != nil {
		return nil, err
	}
	if err := d.cache.Save(d.tableKey, t); err != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("nothing is cached: %v", err))
	}
	return t, nil
}
