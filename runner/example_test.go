package runner_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"repro/experiments"
	"repro/runner"
	"repro/runner/record"
)

func Example() {
	dir, err := os.MkdirTemp("", "store")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := runTwice(context.Background(), record.Open(dir)); err != nil {
		fmt.Println(err)
	}
	// Output:
	// {Ran:2 Reused:0 Failed:0}
	// {Ran:0 Reused:2 Failed:0}
}

func runTwice(ctx context.Context, store *record.Store) error {
	e, err := experiments.Source{Text: []byte(`
datasets: {actions: {use: synthetic-actions, protocol: {repeats: 2}}}
models: {Nearest: {type: nearest-subspace}}
`)}.Parse()
	if err != nil {
		return err
	}
	for range 2 {
		plan, err := runner.NewPlan(ctx, e, runner.Options{Store: store})
		if err != nil {
			return err
		}
		if err := plan.Run(ctx, runner.Local{}, runner.Shard{}); err != nil {
			return err
		}
		fmt.Printf("%+v\n", plan.Manifest.Counts)
	}
	return nil
}
