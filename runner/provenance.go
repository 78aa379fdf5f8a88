package runner

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"repro"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/cpuid/v2"

	"repro/experiments"
	"repro/internal/linalg"
	"repro/runner/internal/code"
	"repro/runner/record"
)

// version is set by the release script, with -ldflags -X.
var version string

// ThisBuild identifies the running program. Its ID hashes the executable.
func ThisBuild() (record.Build, error) { return thisBuild() }

var thisBuild = sync.OnceValues(func() (record.Build, error) {
	build := record.Build{Version: "development", Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		if strings.HasPrefix(info.Main.Version, "v") {
			build.Version = info.Main.Version
		}
		for _, setting := range info.Settings {
			switch setting.Key {
			case "vcs.revision":
				build.Commit = setting.Value
			case "vcs.modified":
				build.Modified = setting.Value == "true"
			}
		}
	}
	if version != "" {
		build.Version = version
	}
	hash := xxhash.New() // it runs at every start, and guards against accidents only
	if err := CopyExecutable(hash); err != nil {
		return build, err
	}
	build.ID = hex.EncodeToString(hash.Sum(nil))[:12]
	return build, nil
})

// thisProgram tells which part of the running program a trial uses.
var thisProgram = sync.OnceValues(func() (*code.Program, error) {
	build, err := ThisBuild()
	toolchain := build.ID
	if info, ok := debug.ReadBuildInfo(); ok {
		if description, known := code.Toolchain(info); known {
			toolchain = description
		}
	}
	return &code.Program{Source: repro.Source, Platform: toolchain + linalg.Arithmetic(), Executable: build.ID}, err
})

// executable stays open, so that a rebuild during a run cannot change what is hashed or copied.
var executable = sync.OnceValues(func() (*os.File, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
})

// CopyExecutable writes the running program to w.
func CopyExecutable(w io.Writer) error {
	file, err := executable()
	if err == nil {
		_, err = io.Copy(w, io.NewSectionReader(file, 0, 1<<62))
	}
	if err != nil {
		return fmt.Errorf("reading this program: %w", err)
	}
	return nil
}

func thisMachine() record.Machine {
	host, _ := os.Hostname()
	return record.Machine{Host: host, CPU: cpuid.CPU.BrandName, Cores: runtime.NumCPU()}
}

// gitState returns the commit that an experiment's folder is checked out at, or "" if there is none or no Git,
// and whether a tracked file has changed since or the experiment's own file is not tracked. Other
// untracked files do not count, since every store and output would.
func gitState(ctx context.Context, source experiments.Source) (commit string, modified bool) {
	git := func(args ...string) string {
		output, _ := exec.CommandContext(ctx, "git", append([]string{"-C", source.Dir, "--no-optional-locks", "--literal-pathspecs"}, args...)...).Output()
		return strings.TrimSpace(string(output))
	}
	if commit = git("rev-parse", "--quiet", "--verify", "HEAD"); commit == "" {
		return "", false
	}
	return commit, git("status", "--porcelain", "--untracked-files=no") != "" || git("ls-files", "--others", "--", filepath.Base(source.File)) != ""
}
