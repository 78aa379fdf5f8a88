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
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"repro/experiments"
	"repro/internal/atomicfile"
	"repro/internal/strictyaml"
	"repro/reports"
)

// output is where a command's result goes, and in what format.
type output struct {
	stdout       io.Writer
	path, format string
	formats      []string
}

// newOutput gives a command -o and, if it has several formats, --format.
func (a *app) newOutput(command *cobra.Command, formats ...string) *output {
	o := a.outputFlag(command, "output", "o", "write to this `file` instead of standard output", formats...)
	if len(formats) > 1 {
		choiceFlag(command, &o.format, "format", "the format (default by the extension of -o, or "+formats[0]+")", formats)
	}
	return o
}

// newBinaryOutput gives a command a required -o.
func (a *app) newBinaryOutput(command *cobra.Command) *output {
	o := a.outputFlag(command, "output", "o", "the `file` to write")
	cobra.CheckErr(command.MarkFlagRequired("output"))
	return o
}

func (a *app) outputFlag(command *cobra.Command, name, shorthand, usage string, formats ...string) *output {
	o := &output{stdout: a.stdout, formats: formats}
	command.Flags().StringVarP(&o.path, name, shorthand, "", usage)
	a.outputs = append(a.outputs, o)
	return o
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

func (o *output) write(write func(io.Writer) error) (err error) {
	if o.path == "" {
		buffered := bufio.NewWriter(o.stdout)
		err = cmp.Or(write(buffered), buffered.Flush())
	} else {
		err = writeFile(o.path, write)
	}
	return diskFailure(err)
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
	Write(w io.Writer, format string, options reports.Options) error
}

func (o *output) render(result renderer, orientation string) error {
	options := reports.Options{Orientation: experiments.Orientation(orientation)}
	if width, ok := terminalWidth(o.stdout); ok && o.path == "" {
		options.Width, options.Color = width, os.Getenv("NO_COLOR") == ""
	}
	return o.write(func(w io.Writer) error { return result.Write(w, o.chosenFormat(), options) })
}

// writeFile replaces a file only once its new content is whole. It writes through links, devices and pipes.
func writeFile(path string, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err != nil || info.Mode().IsRegular() {
		return atomicfile.Write(path, write)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}

func terminalWidth(w io.Writer) (width int, isTerminal bool) {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return width, err == nil
}

// choice is a flag with a fixed set of values, so that a wrong one is refused before any work.
type choice struct {
	value *string
	valid []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.valid, "|") }

func (c choice) Set(text string) (err error) {
	*c.value, err = strictyaml.Choose("value", text, c.valid)
	return err
}

func choiceFlag(command *cobra.Command, value *string, name, usage string, valid []string) {
	command.Flags().Var(choice{value, valid}, name, usage)
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(valid, cobra.ShellCompDirectiveNoFileComp)))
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

func count(n int, noun string) string {
	return english.Plural(n, noun, "")
}
