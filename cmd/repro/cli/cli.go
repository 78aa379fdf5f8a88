// Package cli is the repro command: flags, signals, progress and exit statuses.
//
// Each command is a method of app that declares its flags and returns a cobra command. Those that run
// an experiment share an invocation (invocation.go), which takes it through the packages experiments,
// runner and reports. Every result leaves through an output (output.go), which picks the format
// and replaces no file that repro did not write (replace.go).
//
// To build a repro with more model types, register them with [repro/models.Register] and call [Main].
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"repro/internal/strictyaml"
	_ "repro/models/all" // the built-in model types
)

// The exit statuses.
const (
	exitFailed      = 1 // a failed trial or a regression
	exitBadInput    = 2 // a bad command, experiment or data file
	exitInterrupted = 130
)

// Main runs the command line of this process, and exits.
// The first interrupt stops the work cleanly, and a second one at once.
func Main() {
	limitGarbage()
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP) // or closing the terminal would leave a method's programs running
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	os.Exit(Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// Run runs a command line, less the program's name, and returns its exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{args: args, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "repro: interrupted; run the same command again to go on from here")
		return exitInterrupted
	}
	fmt.Fprintln(stderr, "repro:", printable(err.Error()))
	if errors.As(err, new(failure)) {
		return exitFailed
	}
	return exitBadInput
}

// failure marks an error that is not a fault of the input.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// app holds the streams, and the flags that all commands have.
type app struct {
	args           []string
	stdout, stderr io.Writer

	dataDir, storeDir string
	workers           int
	quiet, force      bool
	// outputs holds those of every command. Only the chosen command's have a path.
	outputs []*output
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "repro",
		Short: "Reproduce experiments on Grassmann manifolds",
		Long: `repro runs GrNet, PG-LRR, PG-MFLRR and their rivals as a YAML file describes,
and prints the table, with a verdict for each published number.

EXPERIMENT is the path of a file or a name from 'repro list'.
Exit status: 0 success; 1 a failed trial or a regression; 2 a bad command, experiment or data file.`,
		Example: `  repro run demo
  repro init mine.yaml && repro run mine.yaml
  repro run grnet/table1 --data ~/data --fetch`,
		SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			return errors.Join(a.limitCores(), a.checkOutputs())
		},
	}
	root.SetFlagErrorFunc(withUsageHint)
	flags := root.PersistentFlags()
	flags.StringVar(&a.dataDir, "data", "", "the `folder` that holds datasets (default $REPRO_DATA)")
	flags.StringVar(&a.storeDir, "store", "", "the `folder` that keeps results (default $REPRO_STORE, or .repro)")
	flags.IntVar(&a.workers, "workers", 0, "the `number` of cores to use, and of trials to run at once (default all cores)")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "report failures but no progress")

	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Experiments:", []*cobra.Command{a.runCommand(), a.planCommand(), a.reportCommand(), a.listCommand(), a.initCommand()}},
		{"Data and trained models:", []*cobra.Command{a.dataCommand(), a.modelCommand()}},
		{"For reviewers:", []*cobra.Command{a.bundleCommand(), a.verifyCommand()}},
		{"Regression tracking:", []*cobra.Command{a.baselineCommand(), a.checkCommand(), a.historyCommand(), a.pruneCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(a.schemaCommand(), a.versionCommand(), a.slurmTaskCommand())
	return root
}

func withUsageHint(command *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s (see '%s --help')", err, command.UseLine(), command.CommandPath())
}

// arguments accepts from least to most arguments.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return withUsageHint(command, errors.New("an argument is missing"))
		case len(args) > most:
			return withUsageHint(command, fmt.Errorf("unexpected argument %q", args[most]))
		}
		return nil
	}
}

// subcommand refuses an argument to a group, which can only be a misspelt command.
func subcommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, child := range command.Commands() {
		names = append(names, child.Name())
	}
	return strictyaml.Unknown("command", args[0], names)
}

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use: use, Short: short, Args: subcommand,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	parent.AddCommand(commands...)
	return parent
}

// enum is a flag with a fixed set of values, so that a wrong one is refused before any work.
type enum struct {
	value *string
	valid []string
}

func (c enum) String() string { return *c.value }
func (c enum) Type() string   { return strings.Join(c.valid, "|") }

func (c enum) Set(text string) (err error) {
	*c.value, err = strictyaml.Choose("value", text, c.valid)
	return err
}

func enumFlag(command *cobra.Command, value *string, name, usage string, valid []string) {
	command.Flags().Var(enum{value, valid}, name, usage)
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(valid, cobra.ShellCompDirectiveNoFileComp)))
}
