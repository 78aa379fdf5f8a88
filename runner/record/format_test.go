package record

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"repro/internal/must"
)

// sameJSON fails if what was read from a file, written out again, is not what the file holds.
func sameJSON(t *testing.T, stored, read any) {
	t.Helper()
	text, err := json.Marshal(read)
	must.Succeed(t, err)
	var again any
	must.Succeed(t, json.Unmarshal(text, &again))
	if diff := cmp.Diff(stored, again); diff != "" {
		t.Errorf("reading lost or changed something:\n%s", diff)
	}
}

// testdata/v1 is a store of synthetic results in format version 1. It must never be rewritten.
func TestVersion1OpensWhole(t *testing.T) {
	s := Open("testdata/v1")
	runs, err := s.Manifests("sample")
	must.Succeed(t, err)
	var manifest any
	must.Succeed(t, readJSON(s.runsDir("sample")+"/"+runs[0].ID+".json", &manifest))
	sameJSON(t, manifest, runs[0])

	seen := map[Side]bool{}
	for _, cell := range runs[0].Cells {
		for split, key := range cell.Keys {
			if cell.Failures[split] != "" {
				continue
			}
			rec, err := s.Get(key)
			must.Succeed(t, err)
			var file struct{ Record any }
			must.Succeed(t, readJSON(s.recordPath(key, ".json"), &file))
			sameJSON(t, file.Record, rec)
			for _, side := range rec.Sides {
				var stored any
				typed := map[Side]any{CurvesSide: new(Curves), PredictionsSide: new([]Predictions), ROCSide: new([]ROC), AffinitySide: new(Affinity)}[side]
				must.Succeed(t, s.Side(key, side, &stored))
				must.Succeed(t, s.Side(key, side, typed))
				sameJSON(t, stored, typed)
				seen[side] = true
			}
		}
	}
	if len(seen) != 4 {
		t.Errorf("the sample has the side files %v", seen)
	}
}
