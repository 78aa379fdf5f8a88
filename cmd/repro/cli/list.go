package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"gopkg.in/yaml.v3"

	"repro/datasets"
	"repro/experiments"
	"repro/internal/atomicfile"
	"repro/internal/metrics"
	"repro/internal/strictyaml"
	"repro/models"
	"repro/runner"
)

// topic is something that ships, which `list` can describe.
type topic struct {
	section, name, summary string
	describe               func(io.Writer) error
}

func topics() ([]topic, error) {
	var all []topic
	for _, name := range experiments.Shipped() {
		source, _ := experiments.FindShipped(name)
		e, err := source.Parse()
		if err != nil {
			return nil, err
		}
		all = append(all, topic{"Experiments (repro run NAME)", name, e.Title, func(w io.Writer) error {
			_, err := w.Write(source.Text)
			return err
		}})
	}
	for _, entry := range datasets.Catalogue() {
		all = append(all, topic{"Datasets (use: NAME)", entry.Name, entry.Summary, func(w io.Writer) error {
			encoder := yaml.NewEncoder(w)
			encoder.SetIndent(2)
			return encoder.Encode(entry)
		}})
	}
	for _, kind := range models.Types() {
		all = append(all, topic{"Models (type: NAME)", kind.Name, kind.Summary, func(w io.Writer) error { return describeType(w, kind) }})
	}
	for _, name := range metrics.Names() {
		metric, _ := metrics.Lookup(name)
		summary := metric.Title + ", for " + strings.Join(metric.Tasks, " and ")
		all = append(all, topic{"Metrics", name, summary, func(w io.Writer) error {
			_, err := fmt.Fprintln(w, summary)
			return err
		}})
	}
	return all, nil
}

func topicNames(all []topic) []string {
	names := make([]string, len(all))
	for i, t := range all {
		names[i] = t.name
	}
	return names
}

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list [NAME]",
		Short:   "Show the experiments, datasets, models and metrics that ship, or one in full",
		Example: "  repro list\n  repro list grnet\n  repro list grnet/table1 > mine.yaml",
		Args:    arguments(0, 1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			all, _ := topics()
			return topicNames(all), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			all, err := topics()
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return listTopics(a.stdout, all)
			}
			names := topicNames(all)
			name, err := strictyaml.Choose("name", args[0], names)
			if err != nil {
				return err
			}
			return all[slices.Index(names, name)].describe(a.stdout)
		},
	}
}

func listTopics(w io.Writer, all []topic) error {
	columns := newColumns(w)
	for i, t := range all {
		if i == 0 || t.section != all[i-1].section {
			fmt.Fprintf(columns, "%s%s\n", strings.Repeat("\n", min(i, 1)), t.section)
		}
		fmt.Fprintf(columns, "  %s\t%s\n", t.name, t.summary)
	}
	fmt.Fprintln(columns, "\n'repro list NAME' shows one in full.")
	return columns.Flush()
}

func describeType(w io.Writer, kind models.Type) error {
	fmt.Fprintf(w, "%s: %s\n", kind.Name, kind.Summary)
	for _, option := range strictyaml.Options(kind.New()) {
		value, err := json.Marshal(option.Default)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "\n  %s: %s", option.Key, value)
		if len(option.Choices) > 0 {
			fmt.Fprintf(w, "  (%s)", strings.Join(option.Choices, ", "))
		}
		fmt.Fprintf(w, "\n      %s\n", option.Doc)
	}
	return nil
}

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [FILE]",
		Short:   "Write a starter experiment file that runs as it is",
		Example: "  repro init\n  repro run experiment.yaml",
		Args:    arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			path := append(args, "experiment.yaml")[0]
			if _, err := os.Lstat(path); err == nil {
				return fmt.Errorf("%s exists already; name another file", path)
			}
			if err := atomicfile.WriteBytes(path, experiments.Starter); err != nil {
				return err
			}
			printf(a.stderr, "wrote %s; run it with: repro run %s\n", path, shellescape.Quote(path))
			return nil
		},
	}
}

func (a *app) schemaCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of experiment files, for editors",
		Example: "  repro schema -o repro.schema.json",
		Args:    arguments(0, 0),
	}
	out := a.newOutput(command)
	command.RunE = func(*cobra.Command, []string) error {
		return out.write(func(w io.Writer) error { return writeJSON(w, experiments.Schema()) })
	}
	return command
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the build that records are filed under",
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
