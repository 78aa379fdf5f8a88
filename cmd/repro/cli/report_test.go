package cli_test

import (
	"encoding/json"
	"math"
	"testing"

	"repro/internal/testenv"
)

// GDA is deterministic, and these are the paper's own test clips, so nothing is left to chance.
func TestVerdictsOnAFEW(t *testing.T) {
	data, f := testenv.Data(t, "."), newFolder(t)
	f.write("afew.yaml", `
datasets:
  AFEW: {use: afew, protocol: {repeats: 5}}
models:
  Nearest: {type: nearest-subspace}
  GDA: {type: gda}
published: {accuracy: {GDA: {AFEW: 29.11}}}
claims: [{order: [Nearest, GDA]}]
`)
	var report struct {
		result
		Claims []struct{ Verdict string }
	}
	f.must(json.Unmarshal([]byte(f.run("repro", "run", "afew.yaml", "--data", data, "--format", "json")), &report))
	if gda := report.Cells[1]; report.Trials.Ran != 2 || math.Abs(gda.Mean-0.3315) > 0.003 || gda.Published.Verdict != "above" || report.Claims[0].Verdict != "supported" {
		t.Errorf("got %+v, with %+v", report, gda.Published)
	}
}
