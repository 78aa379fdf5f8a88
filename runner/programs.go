package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"repro/experiments"
	"repro/internal/reads"
	"repro/models"
	"repro/runner/internal/code"
	"repro/runner/record"
)

// programs follows what the outside programs of a plan read. Their records are reused
// while those files are unchanged, and one table never mixes two versions of their code.
type programs struct {
	project *reads.Project

	mu       sync.Mutex
	versions record.Versions
	// changedOthers holds, for each list of libraries, what has changed in it.
	changedOthers map[string]func() string
	notices       map[string]bool
}

func newPrograms(dir string, store *record.Store) *programs {
	return &programs{
		project:  reads.OpenProject(dir, store.CacheDir()),
		versions: record.Versions{}, changedOthers: map[string]func() string{}, notices: map[string]bool{},
	}
}

// runsProgram reports whether the trial's model is an outside program.
func (t *Trial) runsProgram() bool {
	_, ok := t.model.Options.(models.Program)
	return ok
}

// Needs returns the most that any of the trial's trainings takes up. It is zero for a model written in Go.
func (t *Trial) Needs() (most models.Needs) {
	for _, choice := range t.choices {
		if program, ok := choice.Options.(models.Program); ok {
			needs := program.Needs()
			most.Cores, most.GPUs = max(most.Cores, needs.Cores), max(most.GPUs, needs.GPUs)
			if most.AtOnce == 0 || needs.AtOnce > 0 && needs.AtOnce < most.AtOnce {
				most.AtOnce = needs.AtOnce
			}
		}
	}
	return most
}

// findAttempt is findRecord for a program. It takes the newest record whose files are still the same.
func (p *Plan) findAttempt(t *Trial) error {
	var firstChange string
	var damaged error
	for _, key := range p.Options.Store.Attempts(t.Key) {
		if record.BareKey(key) != t.Key && !p.Options.AnyBuild {
			continue
		}
		rec, err := p.Options.Store.Get(key)
		if err != nil || rec.Reads == nil {
			damaged = cmp.Or(damaged, err)
			continue
		}
		if changed := p.changed(rec.Reads); changed != "" {
			firstChange = cmp.Or(firstChange, changed)
			continue
		}
		if unseen := rec.Reads.Unseen; unseen != "" && p.Options.Strict {
			p.programs.notice("running %s again, since repro cannot see which files %s reads", t.name, unseen)
			return nil
		} else if unseen != "" {
			p.programs.notice("reusing results of %s, but repro cannot see which files %s reads; list those under sources", t.name, unseen)
		}
		t.Key, t.Stored = key, true
		return p.Admit(rec)
	}
	if firstChange != "" {
		p.programs.notice("running %s again, since %s has changed", t.name, firstChange)
	}
	return damaged
}

// changed names something that a program read and that is no longer the same, or returns "".
func (p *Plan) changed(r *record.Reads) string {
	ps := p.programs
	if path := ps.project.Changed(r.Entries()); path != "" {
		return path
	}
	ps.mu.Lock()
	check := ps.changedOthers[r.Others]
	if check == nil {
		check = sync.OnceValue(func() string {
			others, err := p.Options.Store.Others(r.Others)
			if err != nil {
				return "the stored list of its libraries"
			}
			return ps.project.Changed(others)
		})
		ps.changedOthers[r.Others] = check
	}
	ps.mu.Unlock()
	return check()
}

func (ps *programs) notice(format string, args ...any) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.notices[fmt.Sprintf(format, args...)] = true
}

func (ps *programs) logNotices(progress Progress) {
	for _, notice := range slices.Sorted(maps.Keys(ps.notices)) {
		progress.Log(notice)
	}
}

// admit compares what a trial read with what the plan's others did. An edited module is an error. Any other file
// only gives a note, because compiled code in the program itself may have written it, as torch.save does.
func (ps *programs) admit(r *record.Reads) (notes []string, err error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for _, file := range ps.versions.Add(r) {
		if file.IsCode() {
			return nil, fmt.Errorf("%s changed while the experiment ran; run it again", file.Path)
		}
		notes = append(notes, file.Path+" changed while the experiment ran")
	}
	return notes, nil
}

// Admit returns an error if a record that was made elsewhere ran another version of a program than the plan's others.
func (p *Plan) Admit(rec *record.Record) error {
	_, err := p.programs.admit(rec.Reads)
	return err
}

// TakeOver returns the trial that a key of another run names, or nil, and files it under that key from now on.
// That is how a cluster's nodes, and a run that watches an earlier job, agree with the run that submitted it.
func (p *Plan) TakeOver(key string) *Trial {
	t := p.byKey[record.BareKey(key)]
	if t != nil {
		p.fileUnder(t, key)
	}
	return t
}

func (p *Plan) fileUnder(t *Trial, key string) { t.Key, p.byKey[key] = key, t }

// updateKeys makes the manifest follow the trials' keys.
func (p *Plan) updateKeys() {
	for _, cell := range p.Manifest.Cells {
		for i, key := range cell.Keys {
			cell.Keys[i] = p.byKey[key].Key
		}
	}
}

// noteReads puts into the record what its program read.
func (a *attempt) noteReads() error {
	if !a.runsProgram() {
		return nil
	}
	set := a.checkpoint.tracker.Set()
	if len(set.Entries) == 0 {
		set.Unseen = a.model.Type // a Program of another module, which has no way to tell
	}
	a.record.Run = record.RunOf(a.Key)
	a.record.Reads, a.others = record.NewReads(set)
	notes, err := a.plan.programs.admit(a.record.Reads)
	a.record.Notes = append(a.record.Notes, notes...)
	return err
}

// Programs lists the command lines that an experiment's models and steps would run, each once.
func Programs(e *experiments.Experiment) (lines [][]string) {
	for _, options := range code.Held(e.Datasets, e.Rows) {
		program, ok := options.(interface{ Program() []string })
		if !ok {
			continue
		}
		if line := program.Program(); len(line) > 0 && !slices.ContainsFunc(lines, func(seen []string) bool { return slices.Equal(seen, line) }) {
			lines = append(lines, line)
		}
	}
	return lines
}
