//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"repro/examples/python"
	"repro/internal/testenv"
)

// usePython puts a python3 that has a package first on the PATH, for the rest of the test.
func usePython(t *testing.T, pkg string) {
	t.Setenv("PATH", filepath.Dir(testenv.Python(t, pkg))+":"+os.Getenv("PATH"))
}

// Each script starts with `clips` and repro_task.py.
func TestMethodsInPython(t *testing.T) {
	usePython(t, "numpy")
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/method",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "clips": clips, "replace": replace},
		Setup: func(env *testscript.Env) error {
			return os.WriteFile(filepath.Join(env.WorkDir, "repro_task.py"), python.Module, 0o666)
		},
	})
}

func TestThePythonExamplesLearn(t *testing.T) {
	for file, pkg := range map[string]string{"neighbours.yaml": "numpy", "experiment.yaml": "numpy", "pytorch.yaml": "torch"} {
		t.Run(file, func(t *testing.T) {
			if pkg == "torch" {
				testenv.Slow(t)
			}
			usePython(t, pkg)
			path := filepath.Join(checkout(t).dir, "examples", "python", file)
			r := newFolder(t).result(path, "--model", "Mine", "--set", "datasets.actions.protocol.repeats=1")
			if r.Trials.Ran == 0 || r.Cells[0].Mean < 0.3 {
				t.Errorf("got %+v", r)
			}
		})
	}
}

func TestTheManualsPyTorchMethodLearns(t *testing.T) {
	testenv.Slow(t)
	usePython(t, "torch")
	f := newFolder(t)
	page, err := os.ReadFile(filepath.Join(checkout(t).dir, "docs", "models", "custom.md"))
	f.must(err)
	f.run("repro", "init", "--python")
	for language, file := range map[string]string{"python": "method.py", "yaml": "mine.yaml"} {
		f.write(file, string(regexp.MustCompile("(?ms)^```" + language + "\n(.*?)^```").FindSubmatch(page)[1]))
	}
	if r := f.result("mine.yaml", "--model", "Mine", "--set", "datasets.actions.protocol.repeats=1"); r.Trials.Ran == 0 || r.Cells[0].Mean < 0.3 {
		t.Errorf("got %+v", r)
	}
}
