package datasets

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"repro/datasets/internal/pattern"
	"repro/internal/memo"
	"repro/internal/parallel"
)

// Open reads a dataset and checks every sample, so that a fault shows before any training.
// Absent data gives a [*MissingError]. If the cache knows the files' content, Open only hashes them.
func Open(ctx context.Context, spec Spec, env Env) (*Dataset, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	o, err := locate(spec, env)
	if err != nil {
		return nil, err
	}
	d := &Dataset{spec: spec, origin: o, cache: cache{env.CacheDir, env.Build}}
	l := &layout{spec: spec, env: env, origin: o}
	source := newSource(ctx, spec, o, d.cache)
	defer source.close()

	if d.fingerprint, err = fingerprint(ctx, l, source); err != nil {
		return nil, err
	}
	source.share(ctx, d.fingerprint)
	bases, err := d.loadTable(ctx, l, source)
	if err == nil {
		err = d.index()
	}
	if err == nil && bases != nil {
		err = d.adopt(ctx, bases)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// bytesPerRow estimates the memory of a unit or a sample in a table.
const bytesPerRow = 1 << 10

// loadTable takes the table from the run or the cache. If it has to survey the files,
// it also returns the subspaces that this made.
func (d *Dataset) loadTable(ctx context.Context, l *layout, source *source) (bases []*mat.Dense, err error) {
	spec := d.spec
	layoutKey := digest(d.fingerprint, spec.Layout, spec.Reading, spec.Keep)
	key := digest(layoutKey, spec.PCA, spec.EmbedMean, spec.Subspace)
	d.table, err = memo.Do(ctx, "datasets/table/"+key, func() (*table, int64, error) {
		t, cached := d.cache.loadTable(key)
		if cached {
			return t, int64(len(t.Samples)) * bytesPerRow, nil
		}
		found, err := memo.Do(ctx, "datasets/layout/"+layoutKey, func() (inventory, int64, error) {
			err := l.buildOnce(source)
			return l.inventory, int64(len(l.units)) * bytesPerRow, err
		})
		if err == nil {
			t, bases, err = survey(ctx, spec, found, source)
		}
		if err != nil {
			return nil, 0, err
		}
		if err := d.cache.storeTable(key, t); err != nil {
			t.Notes = append(t.Notes, fmt.Sprintf("nothing is cached: %v", err))
		}
		return t, int64(len(t.Samples)) * bytesPerRow, nil
	})
	return bases, err
}

func (l *layout) buildOnce(s *source) (err error) {
	if l.files != nil {
		return nil
	}
	if l.files, err = s.files(); err != nil {
		return err
	}
	return l.build()
}

// fingerprint identifies the names and the content of the files at the least cost.
// An archive is hashed as it is, without being opened.
func fingerprint(ctx context.Context, l *layout, s *source) (string, error) {
	switch {
	case l.origin.generate != nil:
		return digest(l.origin.generate.options()), nil
	case l.origin.archive != "":
		sum, err := l.origin.checksum(ctx)
		for _, name := range l.spec.lists() {
			content, _, _ := listOnDisk(name, l.origin, l.env) // The layout reports a list that cannot be read.
			sum = digest(sum, content)
		}
		return sum, err
	}
	if err := l.buildOnce(s); err != nil {
		return "", err
	}
	return memo.Do(ctx, "datasets/fingerprint/"+digest(l.origin.path, l.units, l.dropped, l.notes), func() (string, int64, error) {
		units := slices.Clone(l.units)
		err := parallel.ForErr(ctx, len(units), func(i int) (err error) {
			units[i].Digest, err = s.digest(ctx, l.files, units[i], len(units) == 1)
			return err
		})
		l.units = units
		return digest(units, l.dropped, l.notes), 0, err
	})
}

// index numbers the classes and the recordings, and hashes the dataset.
func (d *Dataset) index() error {
	names := map[string]bool{fieldLabel: true}
	for _, s := range d.table.Samples {
		if s.Fields[fieldLabel] == "" {
			return fmt.Errorf("%s has no label; put {label} in files, or a column named label in the manifest", s.Name)
		}
		for field := range s.Fields {
			names[field] = true
		}
	}
	if d.spec.Manifest != "" {
		if err := d.spec.checkFieldsAmong(sortedKeys(names)); err != nil {
			return err
		}
	}
	for _, field := range slices.Concat([]string{fieldLabel, d.spec.Protocol.By}, d.groupFields()) {
		if err := checkSpelling(field, d.values(field)); err != nil {
			return err
		}
	}
	classes := map[string]int{}
	for _, label := range d.values(fieldLabel) {
		classes[label] = 0
	}
	d.classes = slices.SortedFunc(maps.Keys(classes), pattern.Compare)
	if len(d.classes) < 2 {
		return fmt.Errorf("all %s have the label %q, and at least two classes are needed; check which part of the path {label} takes", count(d.Len(), "sample"), d.classes[0])
	}
	for i, class := range d.classes {
		classes[class] = i
	}
	for i, s := range d.table.Samples {
		d.all, d.labels = append(d.all, i), append(d.labels, classes[s.Fields[fieldLabel]])
	}
	d.groups = d.numberGroups()
	d.hash = d.contentHash()
	return nil
}

func (d *Dataset) values(field string) []string {
	values := make([]string, len(d.table.Samples))
	for i, s := range d.table.Samples {
		values[i] = s.Fields.get(field)
	}
	return values
}

func (d *Dataset) groupFields() []string {
	if len(d.spec.Group) > 0 {
		return d.spec.Group
	}
	return []string{fieldGroup}
}

// numberGroups numbers the recordings. Without fields to say more, the samples that were
// cut from one file are one recording, and any other sample is its own.
func (d *Dataset) numberGroups() []int {
	numbers := map[string]int{}
	groups := make([]int, d.Len())
	for i, s := range d.table.Samples {
		var values []string
		for _, field := range d.groupFields() {
			values = append(values, s.Fields.get(field))
		}
		key := fmt.Sprintf("%q", values)
		if first := d.table.Units[s.Unit].Parts[0]; slices.Contains(values, "") {
			if key = first.Files[0]; d.spec.Truth == "" {
				key += fmt.Sprint("#", s.Index)
			}
		}
		if _, ok := numbers[key]; !ok {
			numbers[key] = len(numbers)
		}
		groups[i] = numbers[key]
	}
	return groups
}

func (d *Dataset) contentHash() string {
	var digests []string
	for _, u := range d.table.Units {
		digests = append(digests, u.Digest)
	}
	var places [][2]int
	for _, s := range d.table.Samples {
		places = append(places, [2]int{s.Unit, s.Index})
	}
	columns, _ := d.spec.columnViews()
	return digest(digests, places, d.classes, d.labels, d.groups, d.table.Views, d.spec.Variable, d.spec.axes(), columns, d.spec.treatment())
}

// treatment is what is done to a sample beside reading it and choosing an order, with defaults spelled out.
func (s Spec) treatment() string {
	return fmt.Sprint(s.Image, s.converter(), s.PCA, s.Clips.resolved())
}
