package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"repro/internal/testenv"
)

func checkout(t *testing.T) folder {
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	return folder{t, root}
}

func runsTheDemo(t *testing.T, program string) {
	t.Helper()
	if table := newFolder(t).run(program, "run", "demo"); !strings.Contains(table, "GrNet-2Blocks") || !strings.Contains(table, "PG-MFLRR") {
		t.Errorf("the demo printed:\n%s", table)
	}
}

func TestInstallFromAClone(t *testing.T) {
	testenv.Slow(t)
	f := newFolder(t)
	f.run(testenv.Program(t, "git"), "clone", "--quiet", "file://"+checkout(t).dir, "clone")
	t.Setenv("GOBIN", f.dir)
	f.run("go", "install", "-C", "clone", "-trimpath", "./cmd/repro")
	runsTheDemo(t, filepath.Join(f.dir, "repro"))
}

func TestReleaseArchives(t *testing.T) {
	testenv.Slow(t)
	testenv.Program(t, "zip")
	f := newFolder(t)
	checkout(t).run("scripts/release.sh", "v9.9.9", f.dir)
	if checked := f.run("shasum", "--check", "repro_v9.9.9_checksums.txt"); strings.Count(checked, ": OK") != 6 {
		t.Errorf("the checksums cover:\n%s", checked)
	}
	name := "repro_v9.9.9_" + runtime.GOOS + "_" + runtime.GOARCH
	f.run("tar", "-xzf", name+".tar.gz")
	program := filepath.Join(f.dir, name, "repro")
	if version := f.run(program, "version"); !strings.HasPrefix(version, "repro v9.9.9,") {
		t.Errorf("the version is %s", version)
	}
	runsTheDemo(t, program)
}

func TestAnotherModuleTrainsAGrNet(t *testing.T) {
	testenv.Slow(t)
	f, root := newFolder(t), checkout(t).dir
	for name, from := range map[string]string{"main.go": "examples/library/main.go", "go.sum": "go.sum"} {
		text, err := os.ReadFile(filepath.Join(root, from))
		f.must(err)
		f.write(name, string(text))
	}
	t.Setenv("GOPROXY", "off") // all that it needs was fetched to build this test
	f.run("go", "mod", "init", "example.com/user")
	f.run("go", "mod", "edit", "-require=repro@v0.0.0", "-replace=repro="+root)
	if output := f.run("go", "run", "-mod=mod", "."); output != "20 of 20 new samples are right\n" {
		t.Errorf("it printed %q", output)
	}
}

// rebuild builds the checkout as if one of its files had been edited.
func rebuild(f folder, program, file string, edit func(string) string) {
	source := checkout(f.T)
	victim, edited := filepath.Join(source.dir, file), filepath.Join(f.dir, "edited"+filepath.Ext(file))
	text, err := os.ReadFile(victim)
	f.must(err)
	f.write(filepath.Base(edited), edit(string(text)))
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{victim: edited}})
	f.must(err)
	f.write("overlay.json", string(overlay))
	source.run("go", "build", "-overlay", filepath.Join(f.dir, "overlay.json"), "-o", program, "./cmd/repro")
}

func TestAnEditRetrainsWhatRunsIt(t *testing.T) {
	testenv.Slow(t)
	f := newFolder(t)
	program := filepath.Join(f.dir, "repro")
	f.write("e.yaml", "datasets: {d: {use: synthetic-actions, protocol: {repeats: 1}}}\nmodels: {A: {type: gda}, B: {type: dcc}, C: {type: nearest-subspace}}")
	for _, step := range []struct{ file, want string }{
		{"cmd/repro/main.go", "3 trials ran, 0 reused"},
		{"reports/regression/check.go", "0 trials ran, 3 reused"},
		{"models/dcc/dcc.go", "1 trial ran, 2 reused"},
		{"internal/linalg/gemm.go", "3 trials ran, 0 reused"},
	} {
		rebuild(f, program, step.file, func(text string) string { return text + "\nfunc init() { print() }\n" })
		if output, err := f.command(program, "run", "e.yaml").CombinedOutput(); err != nil || !strings.Contains(string(output), step.want) {
			t.Errorf("after an edit to %s, want %s: %v\n%s", step.file, step.want, err, output)
		}
	}
}

func TestAPlantedFaultIsCaughtWithAWarmStore(t *testing.T) {
	testenv.Slow(t)
	f, source := newFolder(t), checkout(t)
	program := filepath.Join(f.dir, "repro")
	source.run("go", "build", "-o", program, "./cmd/repro")
	f.write("sweep.yaml", sweep)
	f.run(program, "baseline", "sweep.yaml", "-o", "base.json")
	f.run(program, "check", "sweep.yaml", "--baseline", "base.json")

	rebuild(f, program, "nn/trainer.go", func(text string) string {
		return strings.Replace(text, "t.rate = t.peakRate", "t.rate = -t.peakRate", 1)
	})

	check := f.command(program, "check", "sweep.yaml", "--baseline", "base.json")
	if output, _ := check.CombinedOutput(); check.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), "6 trials ran, 0 reused, 0 failed") {
		t.Errorf("exit status %d:\n%s", check.ProcessState.ExitCode(), output)
	}
}
