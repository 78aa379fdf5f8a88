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

// staleAge is the age at which a run that never ended, or a half-written or cached file, is taken to be abandoned.
const staleAge = 7 * 24 * time.Hour

// These tell the store's files from a user's, in case its folder has other uses.
var (
	hashedName = regexp.MustCompile(`^[0-9a-f]{32}[.-]`)
	runsName   = regexp.MustCompile(`^[a-z0-9_]*-[0-9a-f]{8}$`)
	runID      = regexp.MustCompile(`^\d{8}-\d{9}-[a-z2-7]{4}$`)
)

// PlanPruning finds the runs that are no longer needed, their jobs, the records that only they use,
// and stale temporary and cached files. In each project's experiment, it keeps the last runs, those
// that are still going, and those that hold one of a cell's last results.
// It refuses if a manifest is unreadable, since it could not tell which records are in use.
func (s *Store) PlanPruning(keep int) (*Pruning, error) {
	experiments, err := readDirIfAny(filepath.Join(s.dir, "runs"))
	if err != nil {
		return nil, err
	}
	inUse := map[string]bool{} // false for a key that only old runs have
	var manifests, jobs []string
	for _, experiment := range experiments {
		if !experiment.IsDir() || !runsName.MatchString(experiment.Name()) {
			continue
		}
		dir := filepath.Join(s.dir, "runs", experiment.Name())
		runs, err := manifestsIn(dir)
		if err != nil {
			return nil, fmt.Errorf("nothing was pruned: %w", err)
		}
		projects := map[string]*retention{}
		for _, run := range slices.Backward(runs) {
			project := run.Origin.Project()
			if projects[project] == nil {
				projects[project] = &retention{store: s, keep: keep, results: map[[2]string]map[string]bool{}, kept: map[string]bool{}}
			}
			path := filepath.Join(dir, run.ID+".json")
			kept := !runID.MatchString(run.ID) || dir != s.runsDir(run.Experiment) || projects[project].needs(run) || s.mayBeGoing(run, path)
			if !kept {
				jobs, manifests = append(jobs, s.JobDir(run.ID)), append(manifests, path)
			}
			for key := range run.Keys {
				for _, name := range s.namesFor(key) {
					inUse[name] = inUse[name] || kept
				}
			}
		}
	}
	p := &Pruning{Runs: len(manifests)}
	err = errors.Join(
		p.collect(s.CacheDir(), func(file fs.FileInfo) bool { return hashedName.MatchString(file.Name()) && isStale(file) }),
		p.collect(filepath.Join(s.dir, "records"), func(file fs.FileInfo) bool {
			key, suffix := splitName(file.Name())
			used, known := inUse[key]
			if known && !used && suffix == "json" {
				p.Records++
			}
			return hashedName.MatchString(file.Name()) && (known && !used || strings.HasSuffix(suffix, atomicfile.Suffix) && isStale(file))
		}))
	for _, dir := range jobs {
		err = errors.Join(err, p.collect(dir, func(fs.FileInfo) bool { return true }))
	}
	p.paths = slices.Concat(p.paths, jobs, manifests)
	return p, err
}

// namesFor lists the stems of the files that a key stands for. A program's trial also has a checkpoint and a list of libraries.
func (s *Store) namesFor(key string) []string {
	if RunOf(key) == "" {
		return []string{key}
	}
	names := []string{key, BareKey(key)}
	if rec, err := s.Get(key); err == nil && rec.Reads != nil {
		names = append(names, rec.Reads.Others)
	}
	return names
}

func isStale(file fs.FileInfo) bool { return time.Since(file.ModTime()) > staleAge }

// retention decides on the runs of one project's experiment, from the newest to the oldest.
type retention struct {
	store      *Store
	keep, seen int
	// results holds, for each row and dataset, the different complete results of the newer runs that trained something.
	results map[[2]string]map[string]bool
	// kept holds the keys of the newer runs that stay.
	kept map[string]bool
}

// needs reports whether a run is among the last, or alone holds records of a cell that has too few newer results.
func (r *retention) needs(run *Manifest) bool {
	r.seen++
	needed := r.seen <= r.keep
	for _, cell := range run.Cells {
		at := [2]string{cell.Row, cell.Dataset}
		if len(r.results[at]) >= r.keep {
			continue
		}
		stored := slices.DeleteFunc(slices.Clone(cell.Keys), func(key string) bool { return !r.store.Has(key) })
		needed = needed || slices.ContainsFunc(stored, func(key string) bool { return !r.kept[key] })
		if run.Counts.Ran > 0 && len(stored) > 0 && len(stored) == len(cell.Keys) {
			if r.results[at] == nil {
				r.results[at] = map[string]bool{}
			}
			r.results[at][strings.Join(stored, " ")] = true
		}
	}
	for key := range run.Keys {
		r.kept[key] = r.kept[key] || needed
	}
	return needed
}

// mayBeGoing reports whether a run, or a cluster's job of it, was lately at work and has not ended.
func (s *Store) mayBeGoing(run *Manifest, path string) bool {
	if manifest, err := os.Stat(path); run.Running && err == nil && !isStale(manifest) {
		return true
	}
	if job, err := os.Stat(s.JobDir(run.ID)); err != nil || isStale(job) {
		return false
	}
	for key := range run.Keys {
		if !s.Has(key) {
			return true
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
