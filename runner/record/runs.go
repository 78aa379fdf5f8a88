package record

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"repro/internal/parallel"
)

// NewRunID returns a unique name for a run that starts at the given time.
func NewRunID(started time.Time) string {
	stamp := strings.Replace(started.UTC().Format("20060102-150405.000"), ".", "", 1)
	return stamp + "-" + strings.ToLower(rand.Text()[:4])
}

var unportable = regexp.MustCompile(`[^a-z0-9]+`)

// runsDir returns an experiment's folder, whose name is safe and distinct on any file system.
func (s *Store) runsDir(experiment string) string {
	slug := unportable.ReplaceAllString(strings.ToLower(experiment), "_")
	return filepath.Join(s.dir, "runs", slug[:min(40, len(slug))]+"-"+digest([]byte(experiment))[:8])
}

// PutManifest stores a manifest, replacing any earlier state of the same run.
func (s *Store) PutManifest(run *Manifest) error {
	run.Version = Version
	return writeJSON(filepath.Join(s.runsDir(run.Experiment), run.ID+".json"), run)
}

// Touch notes that a run is still going, so that pruning spares it however long it takes.
func (s *Store) Touch(experiment, id string) {
	now := time.Now()
	_ = os.Chtimes(filepath.Join(s.runsDir(experiment), id+".json"), now, now) // a run that loses records says so
}

// Runs returns the IDs of an experiment's runs, oldest first.
func (s *Store) Runs(experiment string) ([]string, error) {
	return runsIn(s.runsDir(experiment))
}

func runsIn(dir string) ([]string, error) {
	entries, err := readDirIfAny(dir)
	var ids []string
	for _, entry := range entries {
		if id, suffix := splitName(entry.Name()); suffix == "json" && id != "" {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Manifest reads one run of an experiment.
func (s *Store) Manifest(experiment, id string) (*Manifest, error) {
	run, err := readManifest(s.runsDir(experiment), id)
	if err == nil {
		s.Settle(run)
	}
	return run, err
}

func readManifest(dir, id string) (*Manifest, error) {
	path := filepath.Join(dir, filepath.Base(id)+".json")
	run := new(Manifest)
	if err := readJSON(path, run); err != nil {
		return nil, err
	}
	run.ID = filepath.Base(id) // pruning deletes by ID, so a renamed copy must not stand for its original
	return run, checkVersion(path, run.Version)
}

// Manifests reads an experiment's runs, oldest first. It returns those that it
// could read together with the errors of the others.
func (s *Store) Manifests(experiment string) ([]*Manifest, error) {
	runs, err := manifestsIn(s.runsDir(experiment))
	for _, run := range runs {
		s.Settle(run)
	}
	return runs, err
}

func manifestsIn(dir string) ([]*Manifest, error) {
	ids, problems := runsIn(dir)
	runs, failures := make([]*Manifest, len(ids)), make([]error, len(ids))
	parallel.For(len(ids), func(i int) {
		if runs[i], failures[i] = readManifest(dir, ids[i]); failures[i] != nil {
			runs[i] = nil
		}
	})
	return slices.DeleteFunc(runs, func(run *Manifest) bool { return run == nil }), errors.Join(problems, errors.Join(failures...))
}

// splitName parts a file name into its key or ID, and all that follows the first dot.
func splitName(name string) (stem, suffix string) {
	stem, suffix, _ = strings.Cut(name, ".")
	return stem, suffix
}

func readDirIfAny(dir string) ([]os.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}
