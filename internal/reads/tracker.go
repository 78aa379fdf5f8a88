package reads

import (
	"cmp"
	"context"
	_ "embed" // for the hook
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

//go:embed sitecustomize.py
var hook []byte

// Tracker gathers what the runs of a program read, one run after another. A nil Tracker watches nothing.
type Tracker struct {
	project *Project
	entries map[subject]Entry
	unseen  string
	running *watched
}

// subject is what an entry is about.
type subject struct {
	kind Kind
	path string
}

// watched is one run of a program.
type watched struct {
	named           Named
	program, folder string
	started         time.Time
}

func (w *watched) hookDir() string { return filepath.Join(w.folder, ".watch") }

// intact is a folder that the hook removes if it fails, since it may then be unable to write.
func (w *watched) intact() string { return filepath.Join(w.hookDir(), "intact") }

// NewTracker returns a tracker that starts with what an earlier part of the same work read.
func (p *Project) NewTracker(earlier Set) *Tracker {
	t := &Tracker{project: p, entries: map[subject]Entry{}}
	t.add(earlier)
	return t
}

type trackerKey struct{}

// Attach returns a context from which [From] takes the tracker.
func (t *Tracker) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, trackerKey{}, t)
}

// From returns the context's tracker, or nil.
func From(ctx context.Context) *Tracker {
	t, _ := ctx.Value(trackerKey{}).(*Tracker)
	return t
}

// Watch makes cmd, which is yet to start, report what it reads. Files in its private folder do not count.
// Call done when it has ended, and before that folder goes.
func (t *Tracker) Watch(cmd *exec.Cmd, named Named, folder string) (done func(), err error) {
	if t == nil {
		return func() {}, nil
	}
	w := &watched{named, cmd.Path, folder, time.Now()}
	if err := errors.Join(os.MkdirAll(w.intact(), 0o700), os.WriteFile(filepath.Join(w.hookDir(), "sitecustomize.py"), hook, 0o600)); err != nil {
		return nil, err
	}
	search := w.hookDir()
	if others := os.Getenv("PYTHONPATH"); others != "" {
		search += string(os.PathListSeparator) + others
	}
	cmd.Env, t.running = append(cmd.Environ(), "PYTHONPATH="+search), w
	return func() {
		t.running = nil
		t.add(t.project.collect(w))
	}, nil
}

// Set returns all that has been read so far, also by a program that is still running.
func (t *Tracker) Set() Set {
	if t.running != nil {
		soFar := t.project.NewTracker(t.project.collect(t.running))
		soFar.add(Set{slices.Collect(maps.Values(t.entries)), t.unseen})
		return soFar.Set()
	}
	entries := slices.SortedFunc(maps.Values(t.entries), func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Path, b.Path))
	})
	return Set{entries, t.unseen}
}

func (t *Tracker) add(s Set) {
	t.unseen = cmp.Or(t.unseen, s.Unseen)
	for _, e := range s.Entries {
		about := subject{e.Kind, e.Path}
		if before, seen := t.entries[about]; seen && before.State != e.State {
			e.State, e.Own = Unsettled, e.Own || before.Own
		}
		t.entries[about] = e
	}
}
