package runner_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"sync"
	"syscall"
	"time"

	"gonum.org/v1/gonum/mat"

	"repro/models"
)

// probe is a classifier whose behaviour a test chooses. It guesses at random.
type probe struct {
	Act    string `yaml:"act"`
	Epochs int    `yaml:"epochs"`
	Bytes  int64  `yaml:"bytes"`
}

func init() {
	models.Register(models.Type{Name: "probe", New: func() models.Model { return &probe{Epochs: 1} }})
}

// probes is what the probes of one run have seen. It reaches them through the context.
type probes struct {
	sync.Mutex
	inFlight, mostInFlight, epochs int
	trainedOn                      []map[*mat.Dense]bool
	afterEpoch                     func(epoch int)
	released                       <-chan struct{}
}

type probesKey struct{}

func (probe) Accepts() []models.Form      { return []models.Form{models.Subspace} }
func (p probe) Memory(models.Shape) int64 { return p.Bytes }

func (p probe) Check(models.Shape) error {
	switch p.Act {
	case "decline":
		return fmt.Errorf("%w: too big", models.ErrUnsuitable)
	case "object":
		return errors.New("act: does not fit")
	}
	return nil
}

func (p probe) Fit(ctx context.Context, env models.Env, train models.Samples, _ []int, classes int) (models.Predictor, error) {
	seen := ctx.Value(probesKey{}).(*probes)
	defer seen.enter(train)()
	switch p.Act {
	case "panic":
		panic("planted")
	case "wait":
		<-ctx.Done()
		return nil, ctx.Err()
	case "hang":
		<-seen.released
	case "lose a file":
		return nil, &fs.PathError{Op: "write", Path: "scratch", Err: syscall.ENOSPC}
	case "linger":
		time.Sleep(10 * time.Millisecond)
	case "bad label":
		classes *= 100
	}
	var done int64
	if _, err := env.Checkpoints.Restore(func(r io.Reader) error { return binary.Read(r, binary.BigEndian, &done) }); err != nil {
		return nil, err
	}
	for done < int64(p.Epochs) {
		done++
		loss := 1 / float64(done)
		if p.Act == "nan" {
			loss = math.NaN()
		}
		if err := env.Watch().Epoch(ctx, int(done), p.Epochs, loss, guesser{env, classes, int(done)}); err != nil {
			return nil, err
		}
		if err := env.Checkpoints.Offer(func(w io.Writer) error { return binary.Write(w, binary.BigEndian, done) }); err != nil {
			return nil, err
		}
		seen.finishEpoch(int(done))
	}
	return guesser{env, classes, p.Epochs}, nil
}

func (s *probes) enter(train models.Samples) (leave func()) {
	s.Lock()
	defer s.Unlock()
	s.inFlight++
	s.mostInFlight = max(s.mostInFlight, s.inFlight)
	items := map[*mat.Dense]bool{}
	for _, item := range train.Views[0].Items {
		items[item] = true
	}
	s.trainedOn = append(s.trainedOn, items)
	return func() {
		s.Lock()
		defer s.Unlock()
		s.inFlight--
	}
}

func (s *probes) finishEpoch(epoch int) {
	s.Lock()
	defer s.Unlock()
	if s.epochs++; s.afterEpoch != nil {
		s.afterEpoch(epoch)
	}
}

type guesser struct {
	env            models.Env
	classes, epoch int
}

func (g guesser) Predict(_ context.Context, samples models.Samples) ([]int, error) {
	rng, labels := g.env.Rand("guessing", g.epoch), make([]int, samples.Len())
	for i := range labels {
		labels[i] = rng.IntN(g.classes)
	}
	return labels, nil
}
