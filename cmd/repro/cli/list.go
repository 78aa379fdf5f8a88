package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"repro/datasets/catalogue"
	"repro/datasets/steps"
	"repro/experiments"
	"repro/internal/metrics"
	"repro/internal/strictyaml"
	"repro/models"
	"repro/nn"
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
		title, err := source.Title()
		if err != nil {
			return nil, err
		}
		all = append(all, topic{"Experiments (repro run NAME)", name, title, func(w io.Writer) error {
			_, err := w.Write(source.Text)
			return err
		}})
	}
	for _, entry := range catalogue.Entries() {
		all = append(all, topic{"Datasets (use: NAME)", entry.Name, entry.Summary, func(w io.Writer) error {
			return strictyaml.Write(w, entry)
		}})
	}
	for _, kind := range steps.Types() {
		all = append(all, optionsTopic("Steps of a dataset (steps: [NAME])", kind.Name, kind.Summary, kind.New()))
	}
	for _, kind := range models.Types() {
		all = append(all, optionsTopic("Models (type: NAME)", kind.Name, kind.Summary, kind.New()))
	}
	for _, kind := range nn.LayerTypes() {
		all = append(all, optionsTopic("Layers of a network (layers: [NAME])", kind.Name, kind.Summary, kind.New()))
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
		Short:   "Show the experiments, datasets, steps, models, layers and metrics that ship, or one in full",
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
			return describeTopics(a.stdout, all, args[0])
		},
	}
}

// describeTopics shows every topic of a name, since a step, a model and a layer may share one.
func describeTopics(w io.Writer, all []topic, written string) error {
	name, err := strictyaml.Choose("name", written, topicNames(all))
	if err != nil {
		return err
	}
	named := slices.DeleteFunc(all, func(t topic) bool { return !strictyaml.SameKey(t.name, name) })
	for i, t := range named {
		if len(named) > 1 {
			fmt.Fprintf(w, "%s# %s\n", strings.Repeat("\n", min(i, 1)), t.section)
		}
		if err := t.describe(w); err != nil {
			return err
		}
	}
	return nil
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

// optionsTopic describes a struct of options, which holds their defaults.
func optionsTopic(section, name, summary string, defaults any) topic {
	return topic{section, name, summary, func(w io.Writer) error {
		fmt.Fprintf(w, "%s: %s\n", name, summary)
		return describeOptions(w, defaults)
	}}
}

func describeOptions(w io.Writer, defaults any) error {
	for _, option := range strictyaml.Options(defaults) {
		fmt.Fprintf(w, "\n  %s:", option.Key)
		if !option.Unset {
			value, err := json.Marshal(option.Default)
			if err != nil {
				return err
			}
			fmt.Fprintf(w, " %s", value)
		}
		if len(option.Choices) > 0 {
			fmt.Fprintf(w, "  (%s)", strings.Join(option.Choices, ", "))
		}
		fmt.Fprintf(w, "\n      %s\n", option.Doc)
	}
	return nil
}
