package cli

import (
	"fmt"
	"io"
	"regexp"

	"github.com/spf13/cobra"

	"repro/experiments"
	"repro/reports/render"
	"repro/runner"
)

var schemaKind = outputKind{"schema", byStart(regexp.MustCompile(`^\{\s*"\$schema": (?s:.*)"properties": \{\s*"claims": (?s:.*)"datasets": (?s:.*)"published": `).Match)}

func (a *app) schemaCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of experiment files, for editors",
		Example: "  repro schema -o repro.schema.json",
		Args:    arguments(0, 0),
	}
	out := a.newOutput(command, schemaKind)
	command.RunE = func(*cobra.Command, []string) error {
		return out.write(func(w io.Writer) error { return render.JSON(w, experiments.Schema()) })
	}
	return command
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version and the build",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			build, err := runner.ThisBuild()
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "repro %s, build %s, %s %s", build.Version, build.ID, build.Go, build.Platform)
			if build.Commit != "" {
				fmt.Fprintf(a.stdout, ", commit %.12s", build.Commit)
			}
			if build.Modified {
				fmt.Fprint(a.stdout, " with changes")
			}
			fmt.Fprintln(a.stdout)
			return nil
		},
	}
}
