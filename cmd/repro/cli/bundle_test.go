package cli_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"repro/datasets/datasettest"
	"repro/internal/testenv"
)

func (f folder) unzip(name string) fstest.MapFS {
	archive, err := zip.OpenReader(filepath.Join(f.dir, name))
	f.must(err)
	defer archive.Close()
	files := fstest.MapFS{}
	for _, entry := range archive.File {
		if !entry.Mode().IsDir() {
			text, err := fs.ReadFile(archive, entry.Name)
			f.must(err)
			files[entry.Name] = &fstest.MapFile{Data: text, Mode: entry.Mode()}
		}
	}
	return files
}

func (f folder) zip(name string, files fs.FS) {
	var text bytes.Buffer
	archive := zip.NewWriter(&text)
	f.must(archive.AddFS(files))
	f.must(archive.Close())
	f.write(name, text.String())
}

// ends checks a command's exit status, and that its output matches a pattern.
func (f folder) ends(status int, pattern string, words ...string) {
	f.Helper()
	command := f.command(words...)
	if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != status || !regexp.MustCompile(pattern).Match(output) {
		f.Errorf("%q: exit status %d, want %d and %q:\n%s", words, command.ProcessState.ExitCode(), status, pattern, output)
	}
}

func (f folder) isAnonymous(files fstest.MapFS) {
	host, _ := os.Hostname()
	home, _ := os.UserHomeDir()
	personal := regexp.MustCompile(`\b` + regexp.QuoteMeta(host) + `\b|` + regexp.QuoteMeta(home+"/") + "|" + regexp.QuoteMeta(f.dir) + `|["'\s\[]/\w+/\w+`)
	for name, file := range files {
		if found := personal.Find(append([]byte(name+" "), file.Data...)); found != nil {
			f.Errorf("%s holds %s", name, found)
		}
	}
}

func TestABundleIsVerifiedElsewhere(t *testing.T) {
	t.Parallel()
	author, reviewer := newFolder(t), newFolder(t)
	author.must(datasettest.Save(filepath.Join(author.dir, "my data/clips"), clipFiles()))
	author.must(datasettest.Save(filepath.Join(reviewer.dir, "data/clips"), clipFiles()))
	author.write("paper/e.yaml", fmt.Sprintf(`datasets:
  walks: {path: '%s', files: "{label}/{subject}.csv", subspace: {order: 2}, protocol: {repeats: 2}}
  absent: {use: hdm05}
models:
  Nearest: {type: nearest-subspace}
  Net: {type: grnet, dims: [6], epochs: 2, rate: 0.01}
`, filepath.Join(author.dir, "my data/clips")))
	author.run("repro", "run", "paper/e.yaml", "--set", "models.Net.epochs=1") // a scratch run
	for range 2 {
		author.run("repro", "bundle", filepath.Join(author.dir, "paper/e.yaml"), "--set", "seed=3", "-o", "b.zip")
	}
	files := author.unzip("b.zip")
	author.isAnonymous(files)
	records, err := fs.Glob(files, "store/records/*/*[0-9a-f][0-9a-f].json")
	if err != nil || len(records) != 4 {
		t.Errorf("the bundle has the records %v", records)
	}
	reviewer.zip("b.zip", files)
	reviewer.ends(0, `Nearest +100\.00`, "repro", "report", "b.zip")
	reviewer.ends(0, `(?s)4 trials ran.*passed: 2 same`, "repro", "verify", "b.zip", "--data", "data")
	reviewer.ends(0, `passed: 1 same`, "repro", "verify", "b.zip", "--data", "data", "-m", "Net")
	reviewer.ends(2, `clips`, "repro", "verify", "b.zip")

	var nearest string
	for _, name := range records {
		if bytes.Contains(files[name].Data, []byte("nearest-subspace")) {
			nearest = name
		}
	}
	edit := func(name, from, to string, reseal bool) {
		text := bytes.Replace(files[name].Data, []byte(from), []byte(to), 1)
		if reseal {
			var file struct{ Record json.RawMessage }
			reviewer.must(json.Unmarshal(text, &file))
			sum := sha256.Sum256(file.Record)
			text = fmt.Appendf(nil, `{"checksum":"%x","record":%s}`, sum[:16], file.Record)
		}
		edited := maps.Clone(files)
		edited[name] = &fstest.MapFile{Data: text}
		// A careful forger mends the bundle's own checksum too.
		before, after := fmt.Sprintf("%x", sha256.Sum256(files[name].Data)), fmt.Sprintf("%x", sha256.Sum256(text))
		if reseal {
			edited["bundle.json"] = &fstest.MapFile{Data: []byte(strings.Replace(string(files["bundle.json"].Data), before, after, 1))}
		}
		reviewer.zip("edited.zip", edited)
	}
	verify := []string{"repro", "verify", "edited.zip", "--data", "data"}
	edit(nearest, `"accuracy":1,`, `"accuracy":0.999,`, true)
	reviewer.ends(1, `Nearest.*differs`, verify...)
	reviewer.ends(0, `1 within tolerance`, append(verify, "--tolerance", "1")...)
	edit(nearest, `"accuracy":1,`, `"accuracy":0.5,`, false)
	reviewer.ends(1, `Nearest.*incomplete`, verify...)
	edit("tables/report.md", "100.00", "90.00", false)
	reviewer.ends(1, `report.md was changed.*Nearest`, verify...)
	reviewer.ends(1, `report.md was changed`, "repro", "report", "edited.zip")

	reviewer.write("data/clips/run/s0.csv", strings.Replace(string(clipFiles()["run/s0.csv"]), "10", "11", 1))
	reviewer.ends(1, `Nearest.*data changed`, "repro", "verify", "b.zip", "--data", "data")
	if _, err := os.Stat(filepath.Join(reviewer.dir, ".repro")); err == nil {
		t.Error("verifying made a store")
	}
}

func TestABundlesProgramNeedsTrust(t *testing.T) {
	t.Parallel()
	python := testenv.Program(t, "python3")
	author, reviewer := newFolder(t), newFolder(t)
	author.write("paper/e.yaml", fmt.Sprintf(`datasets:
  d: {use: synthetic-actions, generate: {classes: 2, subjects: 2, views: 1}, protocol: {repeats: 1}}
models:
  Nearest: {type: nearest-subspace}
  Mine: {type: command, run: ['%s', method.py]}
`, python))
	author.write("paper/plot.py", "")
	author.write("paper/weights.bin", "\xff\x01")
	author.write("lib/answer.py", `
import ast, os, zipfile
def write(folder, label):
    array = zipfile.ZipFile(os.path.join(folder, "test.npz")).read("view0.npy")
    count = ast.literal_eval(array[10:array.index(b"\n", 10)].decode())["shape"][0]
    header = ("{'descr': '|u1', 'fortran_order': False, 'shape': (%d,)}" % count).ljust(117).encode()
    open(os.path.join(folder, "output.npy"), "wb").write(b"\x93NUMPY\1\0v\0" + header + b"\n" + label * count)
`)
	const method = "import sys\nsys.path.append('../lib')\nimport answer\nanswer.write(sys.argv[-1], open('weights.bin', 'rb').read()[1:])\n"
	author.write("paper/method.py", method+"# from "+author.dir+"/paper/old.py\n")
	author.ends(2, `method.py, line 5, has the path`, "repro", "bundle", "paper/e.yaml", "-o", "b.zip")
	author.write("paper/method.py", method)
	author.ends(0, `results and e.yaml, method.py, ../lib/answer.py\nweights.bin is data`, "repro", "bundle", "paper/e.yaml", "-o", "b.zip")
	files := author.unzip("b.zip")
	author.isAnonymous(files)
	reviewer.zip("b.zip", files)
	reviewer.write("weights.bin", "\xff\x01")
	reviewer.ends(2, `^the bundle runs a program of its own: python3 method.py\nrepro: nothing was run`, "repro", "verify", "b.zip")
	reviewer.ends(0, `passed: 1 same`, "repro", "verify", "b.zip", "-m", "Nearest")
	reviewer.ends(0, `passed: 2 same`, "repro", "verify", "b.zip", "--trust")
}
