package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, s *Store, seed uint64, build string) *Record {
	t.Helper()
	rec := &Record{
		Trial: Trial{Model: Model{Type: "grnet", Options: json.RawMessage(`{"rate":0.01}`)}, Data: "d", Split: "s", Seed: seed},
		Build: Build{ID: build}, Tests: []Test{{Scores: map[string]float64{"accuracy": 0.75}}}, Notes: []string{"<α> & more"},
	}
	must(t, s.Put(rec, map[Side]any{CurvesSide: Curves{Loss: []float64{2, 1}}}))
	return rec
}

func TestARecordComesBackWhole(t *testing.T) {
	s := Open(t.TempDir())
	want := put(t, s, 1<<63+1, "b1")
	got, err := s.Get(want.Key())
	must(t, err)
	var curves Curves
	must(t, s.Side(want.Key(), CurvesSide, &curves))
	if diff := cmp.Diff(want, got) + cmp.Diff([]float64{2, 1}, curves.Loss); diff != "" {
		t.Error(diff)
	}
	if _, err := s.Get(Key(want.Trial, "b2")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("another build's key gave %v", err)
	}
	if keys := s.Builds().Of(Key(want.Trial, "b2")); len(keys) != 1 || keys[0] != want.Key() {
		t.Errorf("the trial's builds are %v", keys)
	}
}

func TestDamageIsNoticedAndReformattingIsNot(t *testing.T) {
	s := Open(t.TempDir())
	key := put(t, s, 1, "b1").Key()
	whole, err := os.ReadFile(s.recordPath(key, ".json"))
	must(t, err)
	other, err := os.ReadFile(s.recordPath(put(t, s, 2, "b1").Key(), ".json"))
	must(t, err)
	for name, content := range map[string][]byte{
		"empty": nil, "cut short": whole[:len(whole)/2], "null": []byte("null"), "another trial": other,
		"one digit": bytes.Replace(whole, []byte("0.75"), []byte("0.95"), 1),
	} {
		must(t, os.WriteFile(s.recordPath(key, ".json"), content, 0o666))
		if _, err := s.Get(key); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	var indented bytes.Buffer
	must(t, json.Indent(&indented, whole, "", "\t"))
	must(t, os.WriteFile(s.recordPath(key, ".json"), indented.Bytes(), 0o666))
	_, err = s.Get(key)
	must(t, err)
}

func putRun(t *testing.T, s *Store, experiment string, day int, records ...*Record) {
	t.Helper()
	run := &Manifest{ID: NewRunID(time.Date(2020, 1, day, 0, 0, 0, 0, time.UTC)), Experiment: experiment, Cells: []Cell{{}}}
	for _, rec := range records {
		run.Cells[0].Keys = append(run.Cells[0].Keys, rec.Key())
	}
	must(t, s.PutManifest(run))
}

func TestExperimentNamesStayInTheStoreAndApart(t *testing.T) {
	s := Open(t.TempDir())
	names := []string{"../../up", "a/b", "a_b", "A_B", "", strings.Repeat("long", 200)}
	for _, name := range names {
		putRun(t, s, name, 1)
	}
	for _, name := range names {
		if runs, err := s.Manifests(name); err != nil || len(runs) != 1 || !strings.HasPrefix(s.runsDir(name), s.dir) {
			t.Errorf("%q has %d runs in %s: %v", name, len(runs), s.runsDir(name), err)
		}
	}
}

func TestPruningKeepsWhatAnyRemainingRunUses(t *testing.T) {
	s := Open(t.TempDir())
	old, lasting, borrowed, unlisted := put(t, s, 1, "b"), put(t, s, 2, "b"), put(t, s, 3, "b"), put(t, s, 4, "b")
	putRun(t, s, "first", 1, old, lasting, borrowed)
	putRun(t, s, "first", 2, lasting)
	putRun(t, s, "second", 1, borrowed)
	pruning, err := s.PlanPruning(1)
	must(t, err)
	must(t, pruning.Apply())
	left := s.GetAll([]string{old.Key(), lasting.Key(), borrowed.Key(), unlisted.Key()})
	runs, err := s.Runs("first")
	must(t, err)
	if pruning.Runs != 1 || pruning.Records != 1 || len(left) != 3 || left[old.Key()] != nil || len(runs) != 1 {
		t.Errorf("pruned %+v, and left %d records and the runs %v", pruning, len(left), runs)
	}
	if err := s.Side(old.Key(), CurvesSide, new(Curves)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the side file is still there: %v", err)
	}

	must(t, os.WriteFile(s.runsDir("second")+"/later.json", []byte(`{"version": 99}`), 0o666))
	if _, err := s.PlanPruning(1); err == nil || !strings.Contains(err.Error(), "upgrade repro") {
		t.Errorf("pruning beside a manifest from a later version gave %v", err)
	}
}

func TestPruningSparesWhatIsNotTheStores(t *testing.T) {
	s := Open(t.TempDir())
	putRun(t, s, "first", 1)
	runs, err := s.Runs("first")
	must(t, err)
	original := filepath.Join(s.runsDir("first"), runs[0]+".json")
	text, err := os.ReadFile(original)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(s.runsDir("first"), "0 copy.json"), text, 0o666))
	ours, theirs := filepath.Join(s.CacheDir(), digest(nil)+".table"), filepath.Join(s.CacheDir(), "features.npy")
	must(t, os.Mkdir(s.CacheDir(), 0o777))
	for _, path := range []string{ours, theirs} {
		must(t, os.WriteFile(path, nil, 0o666))
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*staleAge)))
	}
	pruning, err := s.PlanPruning(1)
	must(t, err)
	must(t, pruning.Apply())
	for path, want := range map[string]bool{ours: false, theirs: true, original: true} {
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
	must(t, err)
	for _, id := range before {
		must(t, os.MkdirAll(s.JobDir(id), 0o777))
	}
	pruning, err := s.PlanPruning(1)
	must(t, err)
	must(t, pruning.Apply())
	after, err := s.Runs("first")
	must(t, err)
	if _, err := os.Stat(s.JobDir(before[1])); err != nil || len(after) != 2 || after[0] != before[1] {
		t.Errorf("of %v, %v are left; the queued job: %v", before, after, err)
	}
}
