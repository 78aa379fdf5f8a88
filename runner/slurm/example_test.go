package slurm_test

import (
	"context"
	"log"

	"repro/experiments"
	"repro/runner"
	"repro/runner/record"
	"repro/runner/slurm"
)

// A program that submits trials is also the one that the nodes run: when it is started with
// the arguments "task" and a folder, it must pass that folder to [slurm.Work].
func ExampleExecutor() {
	ctx := context.Background()
	source, err := experiments.Find("demo")
	if err != nil {
		log.Fatal(err)
	}
	e, err := source.Parse()
	if err != nil {
		log.Fatal(err)
	}
	plan, err := runner.NewPlan(ctx, e, runner.Options{Store: record.Open("store")})
	if err != nil {
		log.Fatal(err)
	}
	executor := slurm.Executor{Request: experiments.Slurm{Time: "1:00:00"}, TaskArgs: []string{"task"}}
	if err := plan.Run(ctx, executor, runner.Shard{}); err != nil {
		log.Fatal(err)
	}
}
