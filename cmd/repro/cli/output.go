package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"repro/experiments"
	"repro/internal/atomicfile"
	"repro/reports/render"
)

// output is where a command's result goes, and in what format.
type output struct {
	app          *app
	kind         outputKind
	path, format string
	formats      []string
}

// newOutput gives a command -o and, if it has several formats, --format.
func (a *app) newOutput(command *cobra.Command, of outputKind, formats ...string) *output {
	o := a.outputFlag(command, of, "output", "o", "write to this `file` instead of standard output", formats...)
	if len(formats) > 1 {
		enumFlag(command, &o.format, "format", "the format (default by the extension of -o, or "+formats[0]+")", formats)
	}
	return o
}

// newBinaryOutput gives a command a required -o.
func (a *app) newBinaryOutput(command *cobra.Command, of outputKind) *output {
	o := a.outputFlag(command, of, "output", "o", "the `file` to write")
	cobra.CheckErr(command.MarkFlagRequired("output"))
	return o
}

func (a *app) outputFlag(command *cobra.Command, of outputKind, name, shorthand, usage string, formats ...string) *output {
	o := &output{app: a, kind: of, formats: formats}
	command.Flags().StringVarP(&o.path, name, shorthand, "", usage)
	if command.Flags().Lookup("force") == nil {
		command.Flags().BoolVar(&a.force, "force", false, "replace a file even if repro did not write it")
	}
	a.outputs = append(a.outputs, o)
	return o
}

// checkOutputs refuses, before any work, a path that cannot take the result.
func (a *app) checkOutputs() error {
	for _, o := range a.outputs {
		if o.path == "" {
			continue
		}
		if err := o.mayReplace(); err != nil {
			return err
		}
		if len(o.formats) > 1 && !slices.Contains(o.formats, o.chosenFormat()) {
			return fmt.Errorf("this command writes no %s files; change the extension of %s, or give --format (%s)",
				filepath.Ext(o.path), o.path, strings.Join(o.formats, ", "))
		}
	}
	return nil
}

var formatOfExtension = map[string]string{
	".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json", ".html": "html", ".htm": "html", ".xml": "junit", ".svg": "svg",
	"": "table", ".txt": "table", ".log": "table", ".out": "table",
}

func (o *output) chosenFormat() string {
	if len(o.formats) == 1 {
		return o.formats[0]
	}
	return cmp.Or(o.format, formatOfExtension[strings.ToLower(filepath.Ext(o.path))])
}

// stream returns the standard stream that the output goes to, also by a name such as /dev/stdout, or nil.
func (o *output) stream() io.Writer {
	if o.path == "" {
		return o.app.stdout
	}
	target, _ := os.Stat(o.path)
	for _, stream := range []io.Writer{o.app.stdout, o.app.stderr} {
		if file, ok := stream.(*os.File); ok {
			if info, err := file.Stat(); err == nil && os.SameFile(info, target) {
				return stream
			}
		}
	}
	return nil
}

// write replaces a file only once its new content is whole. It writes straight to streams, devices and pipes.
func (o *output) write(write func(io.Writer) error) error {
	if stream := o.stream(); stream != nil {
		buffered := bufio.NewWriter(stream)
		return diskFailure(cmp.Or(write(buffered), buffered.Flush()))
	}
	if err := o.mayReplace(); err != nil { // again, since the work may have taken hours
		return err
	}
	if info, err := os.Stat(o.path); err == nil && !info.Mode().IsRegular() {
		file, err := os.Create(o.path)
		if err == nil {
			err = cmp.Or(write(file), file.Close())
		}
		return diskFailure(err)
	}
	if err := atomicfile.Write(o.path, o.kind.sealing(o.chosenFormat(), write)); err != nil {
		return diskFailure(err)
	}
	o.keepReceipt()
	return nil
}

// diskFailure marks the error of a file that cannot be written as a failure, and leaves others as they are.
func diskFailure(err error) error {
	if errors.As(err, new(*fs.PathError)) {
		return failure{err}
	}
	return err
}

func (o *output) writeBytes(content []byte) error {
	return o.write(func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// renderer is a result that has several formats.
type renderer interface {
	Write(w io.Writer, format string, options render.Options) error
}

func (o *output) render(result renderer, orientation string) error {
	options := render.Options{Orientation: experiments.Orientation(orientation)}
	if width, ok := terminalWidth(o.app.stdout); ok && o.path == "" {
		options.Width, options.Color = width, os.Getenv("NO_COLOR") == ""
	}
	return o.write(func(w io.Writer) error { return result.Write(w, o.chosenFormat(), options) })
}

func terminalWidth(w io.Writer) (width int, isTerminal bool) {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return width, err == nil
}

// printable keeps names from files and data from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func printf(w io.Writer, format string, args ...any) {
	fmt.Fprint(w, printable(fmt.Sprintf(format, args...)))
}
