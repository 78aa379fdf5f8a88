package code

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os/exec"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"repro"
	"repro/internal/testenv"
)

func TestADigestFollowsTheCodeThatRuns(t *testing.T) {
	source := fstest.MapFS{}
	for name, text := range map[string]string{
		"models/a/a.go":            "package a\nimport \"repro/internal/kernel\"\n\n//go:embed python/*.py\nvar script string",
		"models/a/a_test.go":       "package a",
		"models/a/python/hook.py":  "pass",
		"models/b/b.go":            `package b; import ("fmt"; _ "repro/internal/kernel"; "repro/experiments")`,
		"models/c/c.go":            "package c",
		"models/d/d.go":            "package d\n//go:embed absent.txt\nvar text string",
		"internal/kernel/kernel.s": "RET",
		"experiments/demo.yaml":    "seed: 1",
	} {
		source[name] = &fstest.MapFile{Data: []byte(text)}
	}
	digests := func(p *Program) (all []string) {
		for _, name := range []string{"repro/models/a", "repro/models/b", "repro/models/c", "repro/models/d", "main"} {
			all = append(all, p.Digest(name))
		}
		return all
	}
	edited := func(name string) *Program {
		files := maps.Clone(source)
		files[name] = &fstest.MapFile{Data: append(slices.Clone(source[name].Data), "\n// edited"...)}
		return &Program{Source: files}
	}
	before := digests(&Program{Source: source})
	for name, test := range map[string]struct {
		program *Program
		changes string // a letter for each of the packages
	}{
		"a model":          {edited("models/b/b.go"), ".b..."},
		"a shared kernel":  {edited("internal/kernel/kernel.s"), "ab..."},
		"an embedded file": {edited("models/a/python/hook.py"), "a...."},
		"a test":           {edited("models/a/a_test.go"), "....."},
		"an experiment":    {edited("experiments/demo.yaml"), "....."},
		"unknown code":     {&Program{Source: source, Executable: "rebuilt"}, "...dm"},
		"the platform":     {&Program{Source: source, Platform: "other"}, "abcdm"},
	} {
		changes := []byte(".....")
		for i, digest := range digests(test.program) {
			if digest != before[i] {
				changes[i] = "abcdm"[i]
			}
		}
		if string(changes) != test.changes {
			t.Errorf("changing %s changed %s, want %s", name, changes, test.changes)
		}
	}
}

func TestPackagesAreFoundBehindInterfaces(t *testing.T) {
	type options struct {
		Wait   time.Duration
		Layers []any
		Params map[string]any
		Self   *options
	}
	value := &options{Layers: []any{nil, &strings.Builder{}}, Params: map[string]any{"a": 1, "b": []any{json.Number("2")}}}
	value.Self = value
	if got, want := Packages(value), []string{"encoding/json", "repro/runner/internal/code", "strings"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheToolchainIgnoresTheCommit(t *testing.T) {
	describe := func(commit, level string, library debug.Module) (string, bool) {
		return Toolchain(&debug.BuildInfo{
			Main: debug.Module{Path: module, Version: "v0.0.0-" + commit}, Deps: []*debug.Module{&library},
			Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: commit}, {Key: "GOAMD64", Value: level}},
		})
	}
	library := debug.Module{Path: "gonum", Version: "v1"}
	base, known := describe("a", "v1", library)
	otherCommit, _ := describe("b", "v1", library)
	otherLevel, _ := describe("a", "v3", library)
	upgraded, _ := describe("a", "v1", debug.Module{Path: "gonum", Version: "v2"})
	library.Replace = &debug.Module{Path: "../gonum", Version: "(devel)"}
	_, folderIsKnown := describe("a", "v1", library)
	if !known || folderIsKnown || otherCommit != base || otherLevel == base || upgraded == base {
		t.Errorf("known: %v and %v; %q, %q, %q, %q", known, folderIsKnown, base, otherCommit, otherLevel, upgraded)
	}
}

// A file that the patterns of repro.Source miss could change without changing a key.
func TestTheSourceHoldsEveryFileThatTrialsRun(t *testing.T) {
	list := exec.Command(testenv.Program(t, "go"), "list", "-deps", "-json=ImportPath,GoFiles,IgnoredGoFiles,SFiles,HFiles,EmbedFiles",
		"repro/runner", "repro/models/all")
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	program := &Program{Source: repro.Source}
	for decoder := json.NewDecoder(strings.NewReader(string(output))); decoder.More(); {
		var p struct {
			ImportPath                                          string
			GoFiles, IgnoredGoFiles, SFiles, HFiles, EmbedFiles []string
		}
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		dir, ours := strings.CutPrefix(p.ImportPath, module+"/")
		if !ours || slices.Contains(inert, p.ImportPath) {
			continue
		}
		if _, err := program.read(p.ImportPath); err != nil {
			t.Errorf("%s cannot be hashed: %v", dir, err)
		}
		for _, file := range slices.Concat(p.GoFiles, p.IgnoredGoFiles, p.SFiles, p.HFiles, p.EmbedFiles) {
			if _, err := fs.Stat(repro.Source, path.Join(dir, file)); err != nil {
				t.Errorf("source.go needs a pattern for %s/%s", dir, file)
			}
		}
	}
}
