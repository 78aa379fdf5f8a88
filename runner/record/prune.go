package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"repro/internal/atomicfile"
)

// Pruning lists what can go from a store.
type Pruning struct {
	Runs, Records int
	Bytes         int64
	// paths has the manifests last, so that an interrupted pruning can be taken up again.
	paths []string
}

// staleAge is the age at which a half-written or cached file is taken to be abandoned.
const staleAge = 7 * 24 * time.Hour

// cacheEntry tells the cache's files from a user's, in case the store is a folder that has other uses.
var cacheEntry = regexp.MustCompile(`^[0-9a-f]{32}\.`)

// PlanPruning finds all but the last runs of each experiment, their jobs, the records that only
// those older runs use, and stale temporary and cached files. It spares a run that a cluster may
// still be working on. It refuses if any manifest is unreadable,
// since it could not tell which records are in use.
func (s *Store) PlanPruning(keep int) (*Pruning, error) {
	experiments, err := readDirIfAny(filepath.Join(s.dir, "runs"))
	if err != nil {
		return nil, err
	}
	inUse := map[string]bool{} // false for a key that only old runs have
	var manifests, jobs []string
	for _, experiment := range experiments {
		if !experiment.IsDir() {
			continue
		}
		dir := filepath.Join(s.dir, "runs", experiment.Name())
		runs, err := manifestsIn(dir)
		if err != nil {
			return nil, fmt.Errorf("nothing was pruned: %w", err)
		}
		for i, run := range runs {
			kept := i >= len(runs)-keep || s.mayBeQueued(run)
			if !kept {
				jobs = append(jobs, s.JobDir(run.ID))
				manifests = append(manifests, filepath.Join(dir, run.ID+".json"))
			}
			for _, cell := range run.Cells {
				for _, key := range cell.Keys {
					inUse[key] = inUse[key] || kept
				}
			}
		}
	}
	p := &Pruning{Runs: len(manifests)}
	err = errors.Join(
		p.collect(s.CacheDir(), func(file fs.FileInfo) bool {
			return cacheEntry.MatchString(file.Name()) && time.Since(file.ModTime()) > staleAge
		}),
		p.collect(filepath.Join(s.dir, "records"), func(file fs.FileInfo) bool {
			key, suffix := splitName(file.Name())
			used, known := inUse[key]
			if known && !used && suffix == "json" {
				p.Records++
			}
			return known && !used || strings.HasSuffix(suffix, atomicfile.Suffix) && time.Since(file.ModTime()) > staleAge
		}))
	for _, dir := range jobs {
		err = errors.Join(err, p.collect(dir, func(fs.FileInfo) bool { return true }))
	}
	p.paths = slices.Concat(p.paths, jobs, manifests)
	return p, err
}

// mayBeQueued reports whether a cluster may still need a run's job: it is recent, and a trial has no record.
func (s *Store) mayBeQueued(run *Manifest) bool {
	if job, err := os.Stat(s.JobDir(run.ID)); err != nil || time.Since(job.ModTime()) > staleAge {
		return false
	}
	for _, cell := range run.Cells {
		for _, key := range cell.Keys {
			if _, err := os.Stat(s.recordPath(key, ".json")); err != nil {
				return true
			}
		}
	}
	return false
}

func (p *Pruning) collect(dir string, unwanted func(fs.FileInfo) bool) error {
	return filepath.Walk(dir, func(path string, file fs.FileInfo, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && !file.IsDir() && unwanted(file) {
			p.paths, p.Bytes = append(p.paths, path), p.Bytes+file.Size()
		}
		return err
	})
}

// Apply deletes the files.
func (p *Pruning) Apply() error {
	for _, path := range p.paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
