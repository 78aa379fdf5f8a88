package runner

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"repro/datasets"
	"repro/experiments"
	"repro/internal/atomicfile"
	"repro/internal/metrics"
	"repro/internal/reads"
	"repro/models"
	"repro/runner/record"
	"repro/runner/saved"
)

// Trial is one model, with resolved options, on one split of one dataset.
type Trial struct {
	// Key names the trial's record.
	Key string
	// Row and Dataset label the first cell that needs the trial. Split counts from 0.
	Row, Dataset string
	Split        int
	// Stored says that the store had its record when the plan was made.
	Stored bool

	// name is the row's, without its swept options.
	name     string
	identity record.Trial
	code     string
	model    *experiments.Model
	choices  []choice
	column   *column
	split    datasets.Split
}

func (t *Trial) String() string {
	if t.Split == AllSamples {
		return fmt.Sprintf("%s on all of %s", t.Row, t.Dataset)
	}
	return fmt.Sprintf("%s on %s, split %d", t.Row, t.Dataset, t.Split+1)
}

// attempt is a trial at work.
type attempt struct {
	*Trial
	plan     *Plan
	progress Progress
	memory   budget
	// expire ends the trial when it has used up its time.
	expire context.CancelCauseFunc
	// worked is the time spent so far, less any wait for memory.
	worked time.Duration

	checkpoint *checkpoint
	log        *trialLog
	// others is the part of what a program read that its record does not hold.
	others []reads.Entry
	record record.Record
	sides  map[record.Side]any
	chosen choice
	// trained is the final predictor, on inputs of that form.
	trained models.Predictor
	form    models.Form
}

// run fills in the record and its side files.
func (a *attempt) run(ctx context.Context) error {
	a.checkpoint = a.openCheckpoint()
	ctx = a.checkpoint.tracker.Attach(ctx)
	chosen, err := a.tune(ctx)
	if err != nil {
		return err
	}
	a.chosen = chosen
	err = a.withInput(ctx, chosen, a.split, func(in input) error {
		env := a.env(a.observe(in))
		if a.column.Spec.Task() == metrics.ClusteringTask {
			return a.clusterAndScore(ctx, chosen.Options.(models.Clusterer), env, in)
		}
		return a.trainAndScore(ctx, env, in)
	})
	if err != nil {
		return err
	}
	a.record.Trial, a.record.Code = a.identity, a.code
	a.record.Build, a.record.Processor = a.plan.Manifest.Build, thisMachine().CPU
	a.record.Finished, a.record.Seconds = time.Now().UTC(), a.worked.Seconds()
	return a.noteReads()
}

func (a *attempt) env(observer models.Observer) models.Env {
	return models.Env{Seed: a.identity.Seed, Observer: observer, Checkpoints: a.checkpoint, Log: a.log}
}

// input is a split, prepared in the form that a model takes.
type input struct {
	*datasets.Prepared
	form models.Form
}

// withInput prepares a split and calls work within the memory budget and the time limit.
func (a *attempt) withInput(ctx context.Context, c choice, split datasets.Split, work func(input) error) error {
	form, err := c.column.suit(c.Options)
	if err != nil {
		return err
	}
	need := scoringMemory(c.column.Spec.Task(), split)
	if sizer, ok := c.Options.(models.Sizer); ok {
		need += sizer.Memory(c.column.shape(form))
	}
	release, err := a.memory.reserve(ctx, need)
	if err != nil {
		return err
	}
	defer release()
	// A model that is left behind must not keep the other trials waiting for ever.
	defer context.AfterFunc(ctx, func() { time.AfterFunc(patience, release) })()
	prepared, err := c.column.data.Prepare(ctx, split, form)
	if err != nil {
		return err
	}
	if limit := a.plan.Experiment.Timeout; limit > 0 {
		defer time.AfterFunc(limit-a.worked, func() { a.expire(fmt.Errorf("%w after %v", errTimeout, limit)) }).Stop()
	}
	defer func(start time.Time) { a.worked += time.Since(start) }(time.Now())
	return work(input{prepared, form})
}

func (a *attempt) store(ctx context.Context) error {
	store := a.plan.Options.Store
	if saver, ok := a.trained.(models.Saver); ok && a.plan.keepsModel(a.Trial) {
		// A finished trial is stored whole even if the run is being interrupted.
		recipe, err := a.chosen.column.data.Recipe(context.WithoutCancel(ctx), a.split)
		if err != nil {
			return err
		}
		about := saved.About{Model: a.identity.Model, Tuned: a.record.Tuned, Build: a.record.Build, Form: a.form, Recipe: recipe}
		if a.column.Spec.Task() == metrics.ClassificationTask {
			about.Classes = a.column.data.Classes()
		}
		if err := atomicfile.Write(store.ModelPath(a.Key), func(w io.Writer) error { return saved.Write(w, about, saver) }); err != nil {
			return err
		}
	}
	if a.record.Reads != nil {
		if err := store.PutOthers(a.others); err != nil {
			return err
		}
	}
	return store.Put(&a.record, a.sides)
}

// panicError describes a recovered panic, and the place that raised it. Call it while the panic unwinds.
func panicError(cause any) error {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Errorf("panic in %s, line %d: %v", frame.Function, frame.Line, cause)
		}
	}
}
