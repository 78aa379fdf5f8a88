package runner

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/cpuid/v2"

	"repro/runner/record"
)

// version is set by the release script, with -ldflags -X.
var version string

// ThisBuild identifies the running program. Its ID hashes the executable, so that any
// change of code or dependency, committed or not, makes old records stale.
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

// gitCommit returns the commit that a folder is checked out at, or "" if there is none or no Git.
func gitCommit(ctx context.Context, dir string) string {
	output, _ := exec.CommandContext(ctx, "git", "-C", dir, "rev-parse", "--quiet", "--verify", "HEAD").Output()
	return strings.TrimSpace(string(output))
}
