package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"repro/internal/must"
)

func put(t *testing.T, s *Store, seed uint64, build string) *Record {
	t.Helper()
	rec := &Record{
		Trial: Trial{Model: Model{Type: "grnet", Options: json.RawMessage(`{"rate":0.01}`)}, Data: "d", Split: "s", Seed: seed},
		Build: Build{ID: build}, Tests: []Test{{Scores: map[string]float64{"accuracy": 0.75}}}, Notes: []string{"<α> & more"},
	}
	must.Succeed(t, s.Put(rec, map[Side]any{CurvesSide: Curves{Loss: []float64{2, 1}}}))
	return rec
}

func TestARecordComesBackWhole(t *testing.T) {
	s := Open(t.TempDir())
	want := put(t, s, 1<<63+1, "b1")
	got, err := s.Get(want.Key())
	must.Succeed(t, err)
	var curves Curves
	must.Succeed(t, s.Side(want.Key(), CurvesSide, &curves))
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
	must.Succeed(t, err)
	other, err := os.ReadFile(s.recordPath(put(t, s, 2, "b1").Key(), ".json"))
	must.Succeed(t, err)
	for name, content := range map[string][]byte{
		"empty": nil, "cut short": whole[:len(whole)/2], "null": []byte("null"), "another trial": other,
		"one digit": bytes.Replace(whole, []byte("0.75"), []byte("0.95"), 1),
	} {
		must.Succeed(t, os.WriteFile(s.recordPath(key, ".json"), content, 0o666))
		if _, err := s.Get(key); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	var indented bytes.Buffer
	must.Succeed(t, json.Indent(&indented, whole, "", "\t"))
	must.Succeed(t, os.WriteFile(s.recordPath(key, ".json"), indented.Bytes(), 0o666))
	_, err = s.Get(key)
	must.Succeed(t, err)
}

func putRun(t *testing.T, s *Store, experiment string, day int, records ...*Record) {
	t.Helper()
	run := &Manifest{ID: NewRunID(time.Date(2020, 1, day, 0, 0, 0, 0, time.UTC)), Experiment: experiment, Counts: Counts{Ran: 1}, Cells: []Cell{{}}}
	for _, rec := range records {
		run.Cells[0].Keys = append(run.Cells[0].Keys, rec.Key())
	}
	must.Succeed(t, s.PutManifest(run))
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
