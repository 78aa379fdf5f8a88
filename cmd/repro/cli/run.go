package cli

import (
	"github.com/spf13/cobra"

	"repro/runner/slurm"
)

func (a *app) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run EXPERIMENT",
		Short: "Run the trials that have no result yet, and print the table",
		Example: `  repro run demo
  repro run demo --model 'GrNet*' --set 'models.*.epochs=20'
  repro run mine.yaml -o report.html
  repro run mine.yaml --executor slurm --slurm-time 4:00:00`,
		Args: arguments(1, 1),
	}
	inv, out := a.newInvocation(command).choosing().executing(), a.newReportOutput(command)
	command.Flags().StringVar(&inv.shard, "shard", "", "run only part I of N of the trials (`I/N`), for any scheduler")
	command.Flags().BoolVar(&inv.detach, "detach", false, "with --executor slurm, return once the job is submitted")
	command.Flags().BoolVar(&inv.options.KeepModels, "keep-models", false, "store each trained network, so that 'repro model save' need not train it again")
	command.RunE = func(command *cobra.Command, args []string) error {
		report, err := inv.run(command.Context(), args[0])
		if err != nil {
			return err
		}
		if err := a.present(report, out); err != nil {
			return err
		}
		return failedTrials(report.Run.Counts)
	}
	return command
}

const slurmTask = "slurm-task"

func (a *app) slurmTaskCommand() *cobra.Command {
	return &cobra.Command{
		Use: slurmTask + " JOB-FOLDER", Hidden: true, Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			progress := a.newProgress()
			defer progress.close()
			return slurm.Work(command.Context(), args[0], progress)
		},
	}
}
