package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"repro/datasets"
	"repro/experiments"
	"repro/runner"
)

func (a *app) dataCommand() *cobra.Command {
	return group("data", "Download, inspect or export datasets", a.fetchCommand(), a.inspectCommand(), a.exportCommand())
}

func (a *app) fetchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "fetch DATASET|EXPERIMENT",
		Short:   "Download a catalogue dataset, or those of an experiment, into the data folder",
		Example: "  repro data fetch afew --data ~/data\n  repro data fetch grnet/table1 --data ~/data --dataset HDM05",
		Args:    arguments(1, 1),
	}
	inv := a.newInvocation(command)
	command.Flags().StringArrayVarP(&inv.source.Datasets, "dataset", "d", nil, "fetch only the experiment's datasets with this `name` (repeatable)")
	command.RunE = func(command *cobra.Command, args []string) error {
		e, err := inv.parse(args[0])
		if errors.Is(err, fs.ErrNotExist) {
			var spec datasets.Spec
			spec, err = datasets.Lookup(args[0])
			e = &experiments.Experiment{Source: experiments.Source{Dir: "."}, Datasets: []experiments.Dataset{{Name: args[0], Spec: spec}}}
		}
		if err != nil {
			return err
		}
		return inv.fetch(command.Context(), e)
	}
	return command
}

// fetch tries every dataset, since some can only be had by hand.
func (inv *invocation) fetch(ctx context.Context, e *experiments.Experiment) error {
	progress := inv.newProgress()
	defer progress.close()
	options, err := inv.runnerOptions(progress)
	if err != nil {
		return err
	}
	var problems []error
	for i, d := range e.Datasets {
		if i > 0 && d.Name == e.Datasets[i-1].Name && d.Spec.Path == e.Datasets[i-1].Spec.Path {
			continue // another point of the same sweep
		}
		if err := runner.Fetch(ctx, e, d, options); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", d.Name, err))
		} else {
			progress.Log(d.Name + " is ready")
		}
	}
	return errors.Join(problems...)
}

func (a *app) inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "inspect PATH",
		Short:   "Describe a file, folder or archive, and propose the YAML that reads it",
		Example: "  repro data inspect clips.zip",
		Args:    arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return datasets.Inspect(command.Context(), args[0], a.stdout)
		},
	}
}

func (a *app) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "export EXPERIMENT DATASET -o FILE.npz",
		Short:   "Write a dataset's subspaces, labels and splits for NumPy",
		Example: "  repro data export demo actions -o actions.npz",
		Args:    arguments(2, 2),
	}
	inv, out := a.newInvocation(command), a.newBinaryOutput(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		inv.source.Datasets = args[1:]
		e, err := inv.parse(args[0])
		if err != nil {
			return err
		}
		if len(e.Datasets) > 1 {
			return fmt.Errorf("%s is several datasets; name one, such as '%s'", args[1], e.Datasets[0].Label)
		}
		progress := inv.newProgress()
		defer progress.close()
		options, err := inv.runnerOptions(progress)
		if err != nil {
			return err
		}
		data, err := runner.Open(command.Context(), e, e.Datasets[0], options)
		if err != nil {
			return e.Datasets[0].Place.Blame(err)
		}
		return out.write(func(w io.Writer) error { return data.Export(command.Context(), w, e.Seed) })
	}
	return command
}
