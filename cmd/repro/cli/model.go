package cli

import (
	"encoding/csv"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"repro/internal/formats/npy"
	"repro/reports/render"
	"repro/runner"
	"repro/runner/saved"
)

func (a *app) modelCommand() *cobra.Command {
	return group("model", "Save a trained network, and apply it to new samples", a.saveCommand(), a.classifyCommand(), a.embedCommand())
}

func (a *app) saveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "save EXPERIMENT DATASET MODEL -o FILE.zip",
		Short:   "Save the network of one cell, with the preparation of its data",
		Example: "  repro model save demo actions GrNet-1Block -o net.zip",
		Args:    arguments(3, 3),
	}
	inv, out := a.newInvocation(command), a.newBinaryOutput(command, modelKind)
	split := command.Flags().Int("split", 1, "the `number` of the split to train on")
	all := command.Flags().Bool("all", false, "train on every sample, those that the table tests on too")
	command.MarkFlagsMutuallyExclusive("split", "all")
	command.RunE = func(command *cobra.Command, args []string) error {
		index := *split - 1
		if index < 0 {
			return errors.New("--split counts from 1")
		}
		if *all {
			index = runner.AllSamples
		}
		inv.source.Datasets, inv.source.Models, inv.options.KeepModels = args[1:2], args[2:], true
		e, err := inv.parse(args[0])
		if err != nil {
			return err
		}
		return inv.withPlan(command.Context(), e, func(plan *runner.Plan) error {
			path, err := plan.Train(command.Context(), index)
			if err = errors.Join(diskFailure(err), failedTrials(plan.Manifest.Counts)); err != nil {
				return err
			}
			model, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			return out.writeBytes(model)
		})
	}
	return command
}

// applying returns a command that opens a saved model and applies it to the samples at a path.
func applying(command *cobra.Command, apply func(model *saved.Model, path, pattern string) error) *cobra.Command {
	pattern := command.Flags().String("files", "", "a path `pattern` like a dataset's, without {label}, if the files are not laid out as in training")
	trust := command.Flags().Bool("trust", false, "run the program that the model's steps name, which can do all that you can")
	command.Args = arguments(2, 2)
	command.RunE = func(_ *cobra.Command, args []string) error {
		model, err := saved.Open(args[0])
		if err != nil {
			return err
		}
		model.Recipe.Trusted = *trust
		return apply(model, args[1], *pattern)
	}
	return command
}

func (a *app) classifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "classify MODEL.zip PATH",
		Short:   "Print, as CSV, the class of each sample in a file, folder or archive",
		Example: "  repro model classify net.zip new-clips",
	}
	out := a.newOutput(command, outputKind{name: "list of classes"})
	return applying(command, func(model *saved.Model, path, pattern string) error {
		samples, classes, err := model.Classify(command.Context(), path, pattern)
		if err != nil {
			return err
		}
		rows := [][]string{{"sample", "class"}}
		for i, sample := range samples {
			rows = append(rows, []string{render.CSVText(sample), render.CSVText(classes[i])})
		}
		return out.write(func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
	})
}

func (a *app) embedCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "embed MODEL.zip PATH -o FILE.npz",
		Short:   "Write the network's features of each sample, as the arrays features and samples",
		Example: "  repro model embed net.zip new-clips -o features.npz",
	}
	out := a.newBinaryOutput(command, outputKind{name: "file of features"})
	return applying(command, func(model *saved.Model, path, pattern string) error {
		samples, features, err := model.Embed(command.Context(), path, pattern)
		if err != nil {
			return err
		}
		return out.write(func(w io.Writer) error {
			rows, cols := features.Dims()
			archive := npy.NewArchive(w)
			return errors.Join(
				archive.Add("features", npy.Floats([]int{rows, cols}, features.RawMatrix().Data)),
				archive.Add("samples", npy.Strings(samples)),
				archive.Close())
		})
	})
}
