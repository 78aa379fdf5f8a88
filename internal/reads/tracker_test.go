//go:build unix

package reads

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"repro/internal/child"
	"repro/internal/testenv"
)

var cacheDir string

func TestMain(m *testing.M) {
	cacheDir = must(os.MkdirTemp("", "hashes"))
	defer os.RemoveAll(cacheDir)
	m.Run()
}

type files map[string]string

// newProject writes files into a folder two levels below a temporary one, and puts python3 on the PATH.
func newProject(t *testing.T, content files) string {
	t.Setenv("PATH", filepath.Dir(testenv.Python(t, "venv"))+":"+os.Getenv("PATH"))
	t.Setenv("PYTHONDONTWRITEBYTECODE", "")
	t.Setenv("PYTHONPATH", "")
	dir := filepath.Join(t.TempDir(), "project", "experiments")
	for name, text := range content {
		put(dir, name, text)
	}
	return dir
}

func watch(t *testing.T, dir, commandLine string) (Set, string) {
	t.Helper()
	run := strings.Fields(commandLine)
	folder := must(child.NewFolder())
	defer folder.Close()
	cmd := exec.Command(must(child.Find(dir, run[0])), append(run[1:], folder.Path)...)
	cmd.Dir = dir
	tracker := OpenProject(dir, cacheDir).NewTracker(Set{})
	done := must(tracker.Watch(cmd, must(Name(dir, run, nil)), folder.Path))
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	done()
	return tracker.Set(), string(output)
}

func changed(dir string, s Set) string { return OpenProject(dir, cacheDir).Changed(s.Entries) }

// copyCompiled makes a package named native, with a compiled module that Python's own library lends.
const copyCompiled = `import os, shutil, sys, mmap
os.mkdir(sys.argv[-1] + '/native'); open(sys.argv[-1] + '/native/__init__.py', 'w'); sys.path.insert(0, sys.argv[-1])
copy = shutil.copy(mmap.__file__, sys.argv[-1] + '/native/mmap.so')
`

func TestWhatAProgramReadsIsFollowed(t *testing.T) {
	for name, c := range map[string]struct {
		run, script, edit string
		unseen            string
	}{
		"a package":              {script: "import lib.core", edit: "lib/core.py"},
		"python -m":              {run: "python3 -m method", edit: "method.py"},
		"a shebang":              {run: "./method.py", script: "#!/usr/bin/env python3\nimport helper", edit: "helper.py"},
		"a wrapper":              {run: "sh run.sh", script: "import helper", edit: "helper.py", unseen: "sh"},
		"a config file":          {script: "open('cfg.txt').read()", edit: "cfg.txt"},
		"a folder above":         {script: "import sys; sys.path.append('../src'); import net", edit: "../src/net.py"},
		"a module that shadows":  {script: "import random", edit: "random.py"},
		"a package that shadows": {script: "import helper", edit: "helper/__init__.py"},
		"an optional import":     {script: "try: import extra\nexcept ImportError: pass", edit: "extra.py"},
		"an optional file":       {script: "import pathlib; pathlib.Path('local.cfg').exists()", edit: "local.cfg"},
		"a file only looked at":  {script: "import os; os.path.exists('cfg.txt')", edit: "cfg.txt"},
		"a listing":              {script: "import glob; glob.glob('lib/*')", edit: "lib/new.txt"},
		"a child Python":         {script: "import subprocess, sys; subprocess.run([sys.executable, 'helper.py'])", edit: "helper.py"},
		"a pool of workers": {edit: "helper.py", script: `import multiprocessing
def work(_): import helper
if __name__ == '__main__':
    with multiprocessing.get_context('spawn').Pool(1) as pool: pool.map(work, [1])`},
		"another program":       {script: "import subprocess, helper; subprocess.run(['true'])", edit: "helper.py", unseen: "true"},
		"a compiled module":     {script: copyCompiled + "import native.mmap, helper; os._exit(0)", edit: "helper.py", unseen: "native"},
		"a trusted one":         {script: strings.ReplaceAll(copyCompiled+"import native.mmap, helper", "native", "numpy"), edit: "helper.py"},
		"a shared library":      {script: copyCompiled + "import ctypes, helper; ctypes.CDLL(copy)", edit: "helper.py", unseen: "mmap.so"},
		"the standard library":  {script: "import ctypes, decimal, hashlib, uuid, helper", edit: "helper.py"},
		"a Python with no hook": {run: "python3 -I method.py", edit: "method.py", unseen: "python3"},
		"its own files are spared": {edit: "cfg.txt", script: `import os, pickle, shutil, sys, tempfile, importlib.metadata as m
m.entry_points(); open('cfg.txt').read(); pickle.dumps(os.stat); assert os.stat in os.supports_fd
os.path.exists('log.txt'); open('log.txt', 'a').write('x'); open('log.txt').read(); os.listdir(sys.argv[-1])
with tempfile.TemporaryDirectory() as d:
    shutil.copy2('cfg.txt', d + '/made.py'); open(d + '/made.py', 'w').close(); sys.path.append(d); import made`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := newProject(t, files{
				"method.py": c.script, "run.sh": "exec python3 method.py", "helper.py": "",
				"lib/core.py": "", "../src/net.py": "", "cfg.txt": "1", "plot.py": "",
			})
			if c.run == "" {
				c.run = "python3 method.py"
			}
			set, output := watch(t, dir, c.run)
			if set.Unseen != c.unseen || output != "" {
				t.Errorf("unseen: %q; output: %s", set.Unseen, output)
			}
			for _, unread := range []string{"plot.py", "new.py", "log.txt", ".repro/record"} {
				put(dir, unread, "edited")
			}
			moved := filepath.Join(t.TempDir(), "far", "away")
			must(0, os.MkdirAll(filepath.Dir(moved), 0o700))
			must(0, os.Rename(filepath.Dir(dir), moved))
			dir = filepath.Join(moved, "experiments")
			if path := changed(dir, set); path != "" {
				t.Fatalf("after a move and harmless edits, %s counts as changed", path)
			}
			if put(dir, c.edit, "edited"); changed(dir, set) == "" {
				t.Errorf("writing %s went unnoticed", c.edit)
			}
		})
	}
}

func TestOwnFilesAreToldFromLibraries(t *testing.T) {
	dir := newProject(t, files{"method.py": "import json, lib.core", "lib/core.py": ""})
	must(exec.Command(testenv.Python(t, "venv"), "-m", "venv", "--without-pip", filepath.Join(dir, ".venv")).Output())
	packages := must(filepath.Glob(filepath.Join(dir, ".venv", "lib", "*", "site-packages")))[0]
	put(packages, "library.py", "")
	put(dir, "lib/core.py", "import library")
	t.Setenv("PATH", filepath.Join(dir, ".venv", "bin")+":"+os.Getenv("PATH"))
	set, _ := watch(t, dir, "python3 method.py")
	var own []string
	for _, e := range set.Entries {
		if e.Own {
			own = append(own, e.Path)
		}
	}
	if !slices.Equal(own, []string{"lib/core.py", "method.py"}) || set.Unseen != "" || changed(dir, set) != "" {
		t.Errorf("own: %v; unseen: %q; changed: %q", own, set.Unseen, changed(dir, set))
	}
	for want, change := range map[string]func(t *testing.T){
		"python3":    func(t *testing.T) { t.Setenv("PATH", filepath.Dir(testenv.Python(t, "venv"))) },
		"PYTHONPATH": func(t *testing.T) { t.Setenv("PYTHONPATH", "/elsewhere") },
	} {
		t.Run(want, func(t *testing.T) {
			if change(t); changed(dir, set) != want {
				t.Errorf("changed: %q", changed(dir, set))
			}
		})
	}
	if put(packages, "library.py", "upgraded = True"); !strings.HasSuffix(changed(dir, set), "library.py") {
		t.Errorf("after an upgrade, changed: %q", changed(dir, set))
	}
}

func TestEnvironmentVariablesAreFollowed(t *testing.T) {
	for _, c := range []struct{ script, set, want string }{
		{"import os; os.environ['RATE']", "RATE", "RATE"},
		{"import os; 'DEBUG' in os.environ", "DEBUG", "DEBUG"},
		{"import os; os.path.expandvars('$RATE')", "RATE", "RATE"},
		{"import os; os.getenvb(b'RATE')", "RATE", "RATE"},
		{"import os; dict(os.environ)", "DEBUG", "the environment"},
		{"import os; dict(os.environ); os.getenv('SLURM_JOB_ID')", "SLURM_JOB_ID", ""},
		{"import os; os.getenv('RATE')", "DEBUG", ""},
		{"import library", "RATE", ""},
		{"import library, os; os.getenv('RATE')", "RATE", "RATE"},
	} {
		t.Run(c.script, func(t *testing.T) {
			dir := newProject(t, files{"method.py": c.script})
			t.Setenv("PYTHONUSERBASE", filepath.Join(dir, ".local"))
			packages := must(exec.Command(testenv.Python(t, "venv"), "-c", "import site; print(site.getusersitepackages(), end='')").Output())
			put(string(packages), "library.py", "import os; {**os.environ}; os.environ.copy()")
			t.Setenv("PYTHONPATH", string(packages))
			t.Setenv("RATE", "a secret")
			set, _ := watch(t, dir, "python3 method.py")
			if got := changed(dir, set); got != "" || strings.Contains(fmt.Sprint(set), "a secret") {
				t.Fatalf("%q counts as changed, or the value is kept", got)
			}
			if t.Setenv(c.set, ""); changed(dir, set) != c.want {
				t.Errorf("after setting %s, changed is %q", c.set, changed(dir, set))
			}
		})
	}
}

func TestPyTorchCanCompileCodeThatReadsAVariable(t *testing.T) {
	testenv.Slow(t)
	dir := newProject(t, files{"method.py": `import os, torch
torch.compile(lambda x: x * float(os.getenv("GAIN", "1")), backend="eager", fullgraph=True)(torch.ones(1))`})
	set, _ := watch(t, dir, testenv.Python(t, "torch")+" method.py")
	if t.Setenv("GAIN", "2"); changed(dir, set) != "GAIN" {
		t.Errorf("changed: %q", changed(dir, set))
	}
}

func TestAFileFarAwayThatIsOnlyLookedForIsFollowed(t *testing.T) {
	dir := newProject(t, nil)
	far := filepath.Join(dir, "..", ".cache", "weights.pt")
	put(dir, "method.py", "import os; os.path.exists('"+far+"')")
	for _, content := range []string{"new", "edited"} {
		set, _ := watch(t, dir, "python3 method.py")
		if put(filepath.Dir(far), "weights.pt", content); changed(dir, set) != far {
			t.Errorf("the file is %s, and changed is %q", content, changed(dir, set))
		}
	}
}

func TestAChangeWhileTheProgramRunsIsNeverTrusted(t *testing.T) {
	for _, edited := range []string{"helper.py", "random.py"} {
		dir := newProject(t, files{"helper.py": "", "method.py": "import os, helper, random; os.system('echo 1 >" + edited + "')"})
		set, _ := watch(t, dir, "python3 method.py")
		if path := changed(dir, set); !strings.HasPrefix(edited, path) || path == "" {
			t.Errorf("%s was edited, and changed is %q", edited, path)
		}
	}
}

func TestPythonRunsTheSourceThatIsHashed(t *testing.T) {
	dir := newProject(t, files{"helper.py": "print(1)", "method.py": "import helper"})
	watch(t, dir, "python3 method.py")
	before := must(os.Stat(filepath.Join(dir, "helper.py")))
	put(dir, "helper.py", "print(2)")
	must(0, os.Chtimes(filepath.Join(dir, "helper.py"), before.ModTime(), before.ModTime()))
	if _, output := watch(t, dir, "python3 method.py"); output != "2\n" {
		t.Errorf("the old bytecode printed %s", output)
	}
}

func TestTheUsersOwnSitecustomizeStillRuns(t *testing.T) {
	dir := newProject(t, files{"site/sitecustomize.py": "print('mine')", "method.py": ""})
	t.Setenv("PYTHONPATH", filepath.Join(dir, "site"))
	set, output := watch(t, dir, "python3 method.py")
	if put(dir, "site/sitecustomize.py", ""); output != "mine\n" || changed(dir, set) != "site/sitecustomize.py" {
		t.Errorf("output: %q; changed: %q", output, changed(dir, set))
	}
}
