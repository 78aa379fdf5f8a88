package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"repro/examples/python"
	"repro/experiments"
	"repro/internal/atomicfile"
)

func (a *app) initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "init [FILE]",
		Short:   "Write a starter experiment file that runs as it is",
		Example: "  repro init\n  repro init --python\n  repro run experiment.yaml",
		Args:    arguments(0, 1),
	}
	withPython := command.Flags().Bool("python", false, "also write a method in Python, and the module that connects it to repro")
	command.RunE = func(_ *cobra.Command, args []string) error {
		path := append(args, "experiment.yaml")[0]
		files := []starterFile{{path, experiments.Starter}}
		if *withPython {
			dir := filepath.Dir(path)
			files = []starterFile{{path, python.Experiment}, {filepath.Join(dir, "method.py"), python.Method}, {filepath.Join(dir, "repro_task.py"), python.Module}}
		}
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists already; name another file", path)
		}
		for _, file := range files[1:] {
			if _, err := os.Lstat(file.path); err == nil && !file.isThere() {
				return fmt.Errorf("%s exists already; name a file in another folder, as in new/experiment.yaml", file.path)
			}
		}
		var written []string
		for _, file := range files {
			if err := atomicfile.WriteBytes(file.path, file.content); err != nil {
				return err
			}
			written = append(written, file.path)
		}
		printf(a.stderr, "wrote %s; run it with: repro run %s\n", english.WordSeries(written, "and"), shellescape.Quote(path))
		return nil
	}
	return command
}

type starterFile struct {
	path    string
	content []byte
}

// isThere reports whether writing the file would change nothing.
func (f starterFile) isThere() bool {
	content, err := os.ReadFile(f.path)
	return err == nil && bytes.Equal(content, f.content)
}
