package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"repro/experiments"
	"repro/internal/strictyaml"
	"repro/runner"
	"repro/runner/record"
)

// storedRuns returns the runs of an experiment, oldest first. The argument is its file or, if that is gone, its name.
// If id is not empty, they end with the last run whose ID starts so, which may be another project's.
func (a *app) storedRuns(argument, id string) ([]*record.Manifest, error) {
	store := a.store()
	source, err := experiments.Find(argument)
	name, hasFile := argument, err == nil
	switch {
	case hasFile:
		name, err = source.Name()
	case errors.Is(err, fs.ErrNotExist):
		source, err = experiments.Source{File: argument, Dir: "."}, nil
		if byName, _ := store.Runs(argument); len(byName) == 0 {
			name = source.DefaultName()
		}
	}
	if err != nil {
		return nil, err
	}
	all, err := store.Manifests(name)
	switch {
	case len(all) == 0 && err == nil:
		return nil, fmt.Errorf("the store %s has no run of %q; use 'repro run', or point --store at another", store.Dir(), name)
	case len(all) == 0:
		return nil, err
	case err != nil:
		printf(a.stderr, "some runs are left out: %v\n", err)
	}
	if id != "" {
		return runsUpTo(store, all, id)
	}
	last := all[len(all)-1]
	runs := store.From(runner.Origin(store, source), all)
	if len(runs) == 0 && !hasFile && len(store.From(last.Origin, all)) == len(all) {
		runs = all // only one project has that name
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("the runs of %q in the store %s are another project's; use 'repro run', or show the last of them with 'repro report --run %s'",
			name, store.Dir(), last.ID)
	}
	return runs, nil
}

func runsUpTo(store *record.Store, runs []*record.Manifest, id string) ([]*record.Manifest, error) {
	var ids []string
	for i, run := range slices.Backward(runs) {
		if strings.HasPrefix(run.ID, id) {
			return store.From(run.Origin, runs[:i+1]), nil
		}
		ids = append(ids, run.ID)
	}
	return nil, strictyaml.Unknown("run", id, ids)
}
