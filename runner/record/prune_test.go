package record

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"repro/internal/atomicfile"
	"repro/internal/must"
)

func TestPruningKeepsWhatAnyRemainingRunUses(t *testing.T) {
	s := Open(t.TempDir())
	old, lasting, borrowed, unlisted := put(t, s, 1, "b"), put(t, s, 2, "b"), put(t, s, 3, "b"), put(t, s, 4, "b")
	putRun(t, s, "first", 1, old, lasting, borrowed)
	putRun(t, s, "first", 2, lasting)
	putRun(t, s, "second", 1, borrowed)
	pruning, err := s.PlanPruning(1)
	must.Succeed(t, err)
	must.Succeed(t, pruning.Apply())
	left := s.GetAll([]string{old.Key(), lasting.Key(), borrowed.Key(), unlisted.Key()})
	runs, err := s.Runs("first")
	must.Succeed(t, err)
	if pruning.Runs != 1 || pruning.Records != 1 || len(left) != 3 || left[old.Key()] != nil || len(runs) != 1 {
		t.Errorf("pruned %+v, and left %d records and the runs %v", pruning, len(left), runs)
	}
	if err := s.Side(old.Key(), CurvesSide, new(Curves)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the side file is still there: %v", err)
	}

	must.Succeed(t, os.WriteFile(s.runsDir("second")+"/later.json", []byte(`{"version": 99}`), 0o666))
	if _, err := s.PlanPruning(1); err == nil || !strings.Contains(err.Error(), "upgrade repro") {
		t.Errorf("pruning beside a manifest from a later version gave %v", err)
	}
}

func TestPruningSparesWhatIsNotTheStores(t *testing.T) {
	s := Open(t.TempDir())
	putRun(t, s, "first", 1)
	runs, err := s.Runs("first")
	must.Succeed(t, err)
	original := filepath.Join(s.runsDir("first"), runs[0]+".json")
	text, err := os.ReadFile(original)
	must.Succeed(t, err)
	must.Succeed(t, os.WriteFile(filepath.Join(s.runsDir("first"), "0 copy.json"), text, 0o666))
	ours, theirs := filepath.Join(s.CacheDir(), digest(nil)+".table"), filepath.Join(s.CacheDir(), "features.npy")
	must.Succeed(t, os.Mkdir(s.CacheDir(), 0o777))
	for _, path := range []string{ours, theirs} {
		must.Succeed(t, os.WriteFile(path, nil, 0o666))
		must.Succeed(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*staleAge)))
	}
	configs := []string{"runs/lr-sweep/1.json", "runs/lr-sweep/2.json", "runs/lr-20200101/1.json", "runs/lr-20200101/2.json", "records/talk.mp4.partial"}
	kept := map[string]bool{ours: false, theirs: true, original: true}
	for _, name := range configs {
		path := filepath.Join(s.dir, name)
		must.Succeed(t, atomicfile.WriteBytes(path, []byte(`{"version": 1}`)))
		must.Succeed(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*staleAge)))
		kept[path] = true
	}
	pruning, err := s.PlanPruning(1)
	must.Succeed(t, err)
	must.Succeed(t, pruning.Apply())
	for path, want := range kept {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: kept is %v, want %v", path, err == nil, want)
		}
	}
}

func TestPruningSparesAJobThatIsNotDone(t *testing.T) {
	s := Open(t.TempDir())
	done := put(t, s, 1, "b")
	putRun(t, s, "first", 1, done)
	putRun(t, s, "first", 2, done, &Record{Build: Build{ID: "queued"}})
	putRun(t, s, "first", 3)
	before, err := s.Runs("first")
	must.Succeed(t, err)
	for _, id := range before {
		must.Succeed(t, os.MkdirAll(s.JobDir(id), 0o777))
	}
	pruning, err := s.PlanPruning(1)
	must.Succeed(t, err)
	must.Succeed(t, pruning.Apply())
	after, err := s.Runs("first")
	must.Succeed(t, err)
	if _, err := os.Stat(s.JobDir(before[1])); err != nil || len(after) != 2 || after[0] != before[1] {
		t.Errorf("of %v, %v are left; the queued job: %v", before, after, err)
	}
}

func TestWhichRunsPruningKeeps(t *testing.T) {
	// A run is written as its cells, each a row's letter and a record's digit. Record 0 was never stored.
	// The marks say that it trained nothing (=), is going (>), or belongs to another project (@).
	for name, test := range map[string]struct {
		keep       int
		runs, want string
	}{
		"older results go":                   {2, "A1 A2 A3", "A2 A3"},
		"a row's only results stay":          {1, "A1B2 A3", "A1B2 A3"},
		"until it has newer ones":            {1, "A1B2 A3 B4", "A3 B4"},
		"repeats push nothing out":           {2, "A1 A2 A3 =A3 =A3", "A2 =A3 =A3"},
		"nor does going back to old results": {1, "A1 A2 =A1", "A2 =A1"},
		"nor a run whose row failed":         {1, "A1B2 A0B3", "A1B2 A0B3"},
		"a run in progress stays":            {1, ">A1 A2", ">A1 A2"},
		"projects are counted apart":         {1, "@A1 A2 A3", "@A1 A3"},
	} {
		s, names := Open(t.TempDir()), map[string]string{}
		for day, text := range strings.Fields(test.runs) {
			run := &Manifest{ID: NewRunID(time.Date(2020, 1, day+1, 0, 0, 0, 0, time.UTC)), Running: text[0] == '>'}
			if text[0] != '=' {
				run.Counts.Ran = 1
			}
			if text[0] == '@' {
				run.Origin.File = "../other/e.yaml"
			}
			for cell := range slices.Chunk([]byte(strings.TrimLeft(text, "=>@")), 2) {
				key := "absent"
				if cell[1] != '0' {
					key = put(t, s, uint64(cell[1]), "b").Key()
				}
				run.Cells = append(run.Cells, Cell{Row: string(cell[0]), Keys: []string{key}})
			}
			must.Succeed(t, s.PutManifest(run))
			names[run.ID] = text
		}
		for range 2 { // a second pruning finds nothing more
			pruning, err := s.PlanPruning(test.keep)
			must.Succeed(t, err)
			must.Succeed(t, pruning.Apply())
		}
		left, err := s.Runs("")
		must.Succeed(t, err)
		for i, id := range left {
			left[i] = names[id]
		}
		if got := strings.Join(left, " "); got != test.want {
			t.Errorf("%s: %s became %s, want %s", name, test.runs, got, test.want)
		}
	}
}
