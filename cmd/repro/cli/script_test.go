package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"repro/cmd/repro/cli"
	"repro/datasets/datasettest"
)

// TestMain puts the test binary on PATH as repro.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"repro": cli.Main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:       "testdata/script",
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"status": status, "clips": clips, "replace": replace},
		Condition: func(name string) (bool, error) { return name == "nohup" && signal.Ignored(syscall.SIGHUP), nil },
	})
}

// status runs a command and expects an exit status: status N COMMAND...
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(*exec.ExitError) //nolint:errorlint // Exec returns it unwrapped
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// clips writes sample data: clips DIR
func clips(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(datasettest.Save(ts.MkAbs(args[0]), clipFiles()))
}

// clipFiles returns {label}/{subject}.csv for two labels and six subjects. Each label moves its own columns.
func clipFiles() map[string][]byte {
	files := map[string][]byte{}
	for offset, label := range []string{"run", "walk"} {
		for subject := range 6 {
			var text []byte
			for frame := range 10 {
				for column := range 8 {
					value := (frame*frame*(column+1) + subject*(frame+column)) % 7
					if column/4 == offset {
						value = 10 * (1 + (frame*(column+2)+subject)%9)
					}
					text = fmt.Appendf(text, "%02d%c", value, ",\n"[column/7])
				}
			}
			files[fmt.Sprintf("%s/s%d.csv", label, subject)] = text
		}
	}
	return files
}

// replace changes the first match in a file and keeps its modification time: replace FILE OLD NEW
func replace(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	info, err := os.Stat(path)
	ts.Check(err)
	before := ts.ReadFile(path)
	after := strings.Replace(before, args[1], args[2], 1)
	if after == before {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(path, []byte(after), 0o666))
	ts.Check(os.Chtimes(path, info.ModTime(), info.ModTime()))
}
