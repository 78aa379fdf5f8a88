// Package runner turns an experiment into trials, runs those that have no record yet,
// and scores them. It owns the splits and the test labels, so no model marks its own work.
//
// A run goes through these steps:
//
//  1. [NewPlan] opens and splits each dataset (data.go), checks each model against it, and makes a [Trial]
//     of each cell on each split. A trial's key hashes all that could change its result (plan.go).
//  2. [Plan.Run] stores the manifest, and hands the trials without a record to an [Executor] (run.go).
//  3. [Local] starts each as soon as there are cores for it (schedule.go). Package slurm submits
//     them to a cluster, whose nodes do the same.
//  4. A trial picks the best of its candidates, if it is tuned (tune.go). It then waits for memory, prepares its
//     split, trains, and stores its scores (trial.go, score.go). A checkpoint lets it resume (checkpoint.go).
//
// What an outside program reads is known only once it has run, so programs.go decides on the reuse of
// its records. [Gather] finds the results of an experiment among earlier runs, without the data.
package runner
