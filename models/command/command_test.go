package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"repro/internal/formats/array"
	"repro/internal/formats/npy"
	"repro/internal/linalg"
	"repro/internal/must"
	"repro/models"
	"repro/models/internal/fixture"
	"repro/models/modeltest"
)

// The test binary is also the program under test, when its first argument is this.
const asProgram = "as-program"

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == asProgram {
		act(os.Args[2], os.Args[3:len(os.Args)-1], os.Args[len(os.Args)-1])
		return
	}
	// Or the race detector makes each run of the program wait a second.
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	m.Run()
}

func program(behaviour string, args ...string) *Command {
	return New(append([]string{must.Get(os.Executable()), asProgram, behaviour}, args...)...)
}

func act(behaviour string, args []string, folder string) {
	read := func(name string) []byte { return must.Get(os.ReadFile(filepath.Join(folder, name))) }
	write := func(values []float64, shape ...int) {
		must.Do(npy.Write(must.Get(os.Create(filepath.Join(folder, outputFile))), npy.Floats(shape, values)))
	}
	var task description
	must.Do(json.Unmarshal(read("task.json"), &task))
	test := must.Get(npy.ReadNPZ(read("test.npz")))
	n := test.Items[0].Shape[0]
	switch behaviour {
	case "solve":
		solve(task, test, read, write)
	case "describe":
		fmt.Fprintln(os.Stderr, folder)
		fmt.Fprintln(os.Stderr, must.Get(npy.ReadNPZ(read("train.npz"))).Names, test.Names, test.Items[0].Shape, task.Views, task.Params, args)
		write(make([]float64, n), n, 1)
	case "threads":
		fmt.Fprint(os.Stderr, "threads: ", os.Getenv("OMP_NUM_THREADS"), ".")
	case "constant":
		value := map[string]float64{"3": 3, "-1": -1, "half": 0.5, "nan": math.NaN()}[args[0]]
		write(slices.Repeat([]float64{value}, n), n)
	case "short":
		write(make([]float64, n-1), n-1)
	case "text":
		must.Do(os.WriteFile(filepath.Join(folder, outputFile), []byte("0 1 2"), 0o600))
	case "edit":
		must.Do(os.WriteFile(args[0], []byte("edited"), 0o600))
		write(make([]float64, n), n)
	case "fail":
		fmt.Fprint(os.Stderr, strings.Repeat("chatter\n", 100_000), "the cause")
		os.Exit(3)
	case "spawn":
		must.Do(exec.Command(os.Args[0], asProgram, "wait", args[0], folder).Run())
	case "wait":
		must.Get(io.Copy(io.Discard, must.Get(net.Dial("tcp", args[0]))))
	}
}

// solve compares samples by the projection kernel of their first view.
func solve(task description, test array.Value, read func(string) []byte, write func([]float64, ...int)) {
	projectors := func(view array.Value) *mat.Dense {
		n, d, q := view.Shape[0], view.Shape[1], view.Shape[2]
		rows := mat.NewDense(n, d*d, nil)
		for i := range n {
			rows.SetRow(i, linalg.Gram(mat.NewDense(d, q, view.Data[i*d*q:][:d*q]).T()).RawMatrix().Data)
		}
		return rows
	}
	queries := projectors(test.Items[0])
	n, d := queries.Dims()
	var known mat.Matrix
	var labels []float64
	switch task.Task {
	case "verification":
		write(linalg.Gram(queries.T()).RawMatrix().Data, n, n)
		return
	case "classification":
		train := must.Get(npy.ReadNPZ(read("train.npz")))
		known, labels = projectors(train.Items[0]), must.Get(train.Lookup("labels")).Data
	case "clustering": // The easy data starts with one sample of each class.
		known = queries.Slice(0, task.Classes, 0, d)
		for c := range task.Classes {
			labels = append(labels, float64(c))
		}
	}
	similarity, predicted := linalg.Mul(queries, known.T()), make([]float64, n)
	for i := range predicted {
		predicted[i] = labels[floats.MaxIdx(similarity.RawRowView(i))]
	}
	write(predicted, n)
}

func predict(ctx context.Context, c *Command, log io.Writer) error {
	set := fixture.Draw(modeltest.Easy(models.Subspace), 0)
	predictor, err := c.Fit(ctx, models.Env{Log: log}, set.Samples, set.Labels, set.Classes)
	if err == nil {
		_, err = predictor.Predict(ctx, set.Samples)
	}
	return err
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, want one with %q", err, text)
	}
}

func TestConformance(t *testing.T) { modeltest.Run(t, program("solve")) }

func TestRefusals(t *testing.T) { modeltest.RunRefusals(t, program("solve")) }

func TestWhatTheProgramGets(t *testing.T) {
	c := program("describe", "$HOME; a b")
	c.Params = map[string]any{"k": 3}
	var log strings.Builder
	if err := predict(t.Context(), c, &log); err != nil {
		t.Fatal(err)
	}
	folder, got, _ := strings.Cut(strings.TrimSpace(log.String()), "\n")
	if want := "[view0 view1 groups labels validation] [view0 view1] [30 16 3] [view1 view2] map[k:3] [$HOME; a b]"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if _, err := os.Stat(folder); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the folder %s was not removed: %v", folder, err)
	}
}

func TestOneThreadUnlessTheUserSaysOtherwise(t *testing.T) {
	t.Setenv("OMP_NUM_THREADS", "4")
	wantError(t, predict(t.Context(), program("threads"), nil), "threads: 4.")
	os.Unsetenv("OMP_NUM_THREADS")
	wantError(t, predict(t.Context(), program("threads"), nil), "threads: 1.")
	t.Setenv("OMP_NUM_THREADS", "4")
	c := program("threads")
	c.Cores = 3
	wantError(t, predict(t.Context(), c, nil), "threads: 3.")
}

func TestBadOutput(t *testing.T) {
	for want, c := range map[string]*Command{
		"label 3, which is not a whole number from 0 to 2": program("constant", "3"),
		"label -1":                 program("constant", "-1"),
		"label 0.5":                program("constant", "half"),
		"holds NaN":                program("constant", "nan"),
		"29, not 30 numbers":       program("short"),
		"the program's output.npy": program("text"),
		"did not write output.npy": program("nothing"),
	} {
		wantError(t, predict(t.Context(), c, nil), want)
	}
}

func TestAFailureKeepsTheEndOfTheErrorOutput(t *testing.T) {
	err := predict(t.Context(), program("fail"), nil)
	wantError(t, err, "exit status 3")
	wantError(t, err, "chatter\nthe cause")
	if size := len(fmt.Sprint(err)); size > 8192 {
		t.Errorf("the error has %d bytes", size)
	}
}

func listen(t *testing.T) net.Listener {
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	return listener
}

func TestTimeLimit(t *testing.T) {
	c := program("wait", listen(t).Addr().String())
	c.Timeout = 50 * time.Millisecond
	wantError(t, predict(t.Context(), c, nil), "time limit of 50ms")
}

// The program's child holds a connection open for as long as it lives.
func TestCancellingKillsTheProgramsChildren(t *testing.T) {
	listener := listen(t)
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() { result <- predict(ctx, program("spawn", listener.Addr().String()), nil) }()
	child := must.Get(listener.Accept())
	defer child.Close()
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := child.Read(make([]byte, 1)); err == nil {
		t.Error("the child is alive")
	}
}

func TestMissingProgram(t *testing.T) {
	wantError(t, New().Validate(), "run: name the program")
	for _, name := range []string{"repro-has-no-such-program", "./method"} {
		wantError(t, New(name).Check(models.Shape{}), "install the program")
	}
}

func TestAnEditDuringTheRunFailsTheTrial(t *testing.T) {
	dir := t.TempDir()
	must.Do(os.WriteFile(filepath.Join(dir, "method.py"), nil, 0o600))
	c := program("edit", "method.py")
	must.Get(c.Resolve(dir))
	wantError(t, predict(t.Context(), c, nil), "method.py changed while the experiment ran")
}

func TestOneRunComparesTheSamplesOfEachSet(t *testing.T) {
	train, first, second := fixture.Draw(modeltest.Easy(models.Subspace), 0), fixture.Draw(modeltest.Easy(models.Subspace), 1), fixture.Draw(modeltest.Easy(models.Subspace), 2)
	c, exam := program("solve"), models.Exam{Sets: []models.Samples{first.Samples, second.Samples}, Match: true}
	together := must.Get(c.FitFor(t.Context(), models.Env{}, train.Samples, train.Labels, train.Classes, exam)).(models.Matcher)
	alone := must.Get(c.Fit(t.Context(), models.Env{}, train.Samples, train.Labels, train.Classes)).(models.Matcher)
	if !mat.EqualApprox(must.Get(together.Match(t.Context(), second.Samples)), must.Get(alone.Match(t.Context(), second.Samples)), 1e-12) {
		t.Error("the second set's similarities differ from those that it gets alone")
	}
	_, err := together.Match(t.Context(), train.Samples)
	wantError(t, err, "was not asked")
}
