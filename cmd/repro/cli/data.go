package cli

import (
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"repro/datasets"
	"repro/datasets/catalogue"
	"repro/datasets/inspect"
	"repro/experiments"
	"repro/runner"
)

func (a *app) dataCommand() *cobra.Command {
	return group("data", "Download, inspect, preview or export datasets", a.fetchCommand(), a.inspectCommand(), a.previewCommand(), a.exportCommand())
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
			spec, err = catalogue.Lookup(args[0])
			e = &experiments.Experiment{Source: experiments.Source{Dir: "."}, Datasets: []experiments.Dataset{{Name: args[0], Spec: spec}}}
		}
		if err != nil {
			return err
		}
		return inv.withOptions(func(options runner.Options) error { return fetchAll(command.Context(), e, options) })
	}
	return command
}

// fetchAll tries every dataset, since some can only be had by hand.
func fetchAll(ctx context.Context, e *experiments.Experiment, options runner.Options) error {
	var problems []error
	for i, d := range e.Datasets {
		if i > 0 && d.Name == e.Datasets[i-1].Name && d.Spec.Path == e.Datasets[i-1].Spec.Path {
			continue // another point of the same sweep
		}
		if err := runner.Fetch(ctx, e, d, options); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", d.Name, err))
		} else {
			options.Progress.Log(d.Name + " is ready")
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
			return inspect.Inspect(command.Context(), args[0], a.stdout)
		},
	}
}

func (a *app) previewCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "preview EXPERIMENT DATASET -o FILE.png",
		Short:   "Draw a contact sheet of the pictures that a dataset's network or models will see",
		Example: "  repro data preview grnet/table1 AFEW-faces --data ~/data -o faces.png",
	}
	inv, out := a.newInvocation(command), a.newBinaryOutput(command, outputKind{name: "contact sheet"})
	clips := command.Flags().Int("clips", 12, "the `number` of clips to show, evenly spaced")
	frames := command.Flags().Int("frames", 8, "the `number` of frames to show of each")
	return inv.onDataset(command, func(e *experiments.Experiment, d experiments.Dataset, options runner.Options) error {
		const mostTiles = 5000
		if *clips < 1 || *frames < 1 || *clips > mostTiles / *frames {
			return fmt.Errorf("--clips and --frames must be at least 1, and show at most %d pictures together", mostTiles)
		}
		sheet, err := runner.Preview(command.Context(), e, d, options, *clips, *frames)
		if err != nil {
			return d.Place.Blame(err)
		}
		page, err := sheet.Image()
		if err != nil {
			return err
		}
		return out.write(func(w io.Writer) error { return png.Encode(w, page) })
	})
}

func (a *app) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "export EXPERIMENT DATASET -o FILE.npz",
		Short:   "Write a dataset's subspaces, labels and splits for NumPy",
		Example: "  repro data export demo actions -o actions.npz",
	}
	inv, out := a.newInvocation(command), a.newBinaryOutput(command, outputKind{name: "exported dataset"})
	return inv.onDataset(command, func(e *experiments.Experiment, d experiments.Dataset, options runner.Options) error {
		data, err := runner.Open(command.Context(), e, d, options)
		if err != nil {
			return d.Place.Blame(err)
		}
		return out.write(func(w io.Writer) error { return data.Export(command.Context(), w, e.Seed) })
	})
}

// onDataset returns a command whose arguments are an experiment and one of its datasets.
func (inv *invocation) onDataset(command *cobra.Command, run func(*experiments.Experiment, experiments.Dataset, runner.Options) error) *cobra.Command {
	command.Args = arguments(2, 2)
	command.RunE = func(_ *cobra.Command, args []string) error {
		inv.source.Datasets = args[1:]
		e, err := inv.parse(args[0])
		if err != nil {
			return err
		}
		if len(e.Datasets) > 1 {
			return fmt.Errorf("%s is several datasets; name one, such as '%s'", args[1], e.Datasets[0].Label)
		}
		return inv.withOptions(func(options runner.Options) error { return run(e, e.Datasets[0], options) })
	}
	return command
}
