package child

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"repro/internal/must"
	"repro/internal/testenv"
)

// family starts a child, and a daemon in a session of its own. All hold the standard output open while they live.
const family = `sleep 600 & (setsid sh -c 'echo "$0"; exec sleep 600' "$1" &); `

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "as-parent" {
		fmt.Println(run(context.Background(), family+"wait", os.Stdout, 0))
		return
	}
	m.Run()
}

func run(ctx context.Context, script string, stdout io.Writer, limit time.Duration) error {
	folder := must.Get(NewFolder())
	defer folder.Close()
	cmd := exec.Command("sh", "-c", script, "sh", folder.Path)
	cmd.Stdout = stdout
	return folder.Run(ctx, cmd, limit)
}

func wantAllEnded(t *testing.T, output, input *os.File) {
	t.Helper()
	input.Close()
	must.Do(output.SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := io.Copy(io.Discard, output); err != nil {
		t.Errorf("a descendant lives on: %v", err)
	}
}

func TestHowAProgramEnded(t *testing.T) {
	testenv.Program(t, "sh")
	for script, want := range map[string]string{"true": "<nil>", "exit 3": "exit status 3", "kill -9 $$": "signal: killed"} {
		if err := run(t.Context(), script, nil, 0); fmt.Sprint(err) != want || errors.Is(err, ErrSignal) != strings.HasPrefix(want, "signal") {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
	folder := must.Get(NewFolder())
	defer folder.Close()
	if err := folder.Run(t.Context(), exec.Command(filepath.Join(folder.Path, "absent")), 0); !strings.Contains(fmt.Sprint(err), "no such file") {
		t.Errorf("a missing program gave %v", err)
	}
}

func TestDescendantsEnd(t *testing.T) {
	testenv.Program(t, "setsid")
	for name, c := range map[string]struct {
		script string
		limit  time.Duration
		want   error
	}{
		"with the program":  {family + "sleep 0.1", 0, nil},
		"at the time limit": {family + "wait", 200 * time.Millisecond, ErrTimeLimit},
		"when cancelled":    {family + "wait", 0, context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			output, input, _ := os.Pipe()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if errors.Is(c.want, context.Canceled) {
				go func() { must.Get(output.Read(make([]byte, 1))); cancel() }()
			}
			if err := run(ctx, c.script, input, c.limit); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			wantAllEnded(t, output, input)
		})
	}
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	testenv.Program(t, "setsid")
	output, input, _ := os.Pipe()
	parent := exec.Command(os.Args[0], "as-parent")
	parent.Stdout = input
	must.Do(parent.Start())
	folder := strings.TrimSpace(must.Get(bufio.NewReader(output).ReadString('\n')))
	must.Get(os.Stat(folder))
	must.Do(parent.Process.Kill())
	_ = parent.Wait()
	wantAllEnded(t, output, input)
	if _, err := os.Stat(folder); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the folder is left: %v", err)
	}
}

func TestOnlyAbandonedFoldersAreRemoved(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	inUse, abandoned, justMade := must.Get(NewFolder()), must.Get(NewFolder()), must.Get(NewFolder())
	defer inUse.Close()
	must.Do(errors.Join(abandoned.lock.Unlock(), justMade.lock.Unlock()))
	for _, f := range []*Folder{inUse, abandoned} {
		must.Do(os.Chtimes(f.lock.Path(), time.Time{}, time.Now().Add(-time.Hour)))
	}
	removeAbandoned()
	for f, want := range map[*Folder]bool{inUse: true, abandoned: false, justMade: true} {
		if _, err := os.Stat(f.Path); (err == nil) != want {
			t.Errorf("%s: should stay: %t; but %v", f.Path, want, err)
		}
	}
}
