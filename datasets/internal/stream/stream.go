// Package stream exchanges arrays with a long-lived program, over its standard input and output.
//
// A request is a line of JSON with a "shape", and then that many bytes. An answer is a line of JSON
// with a "shape" and a "dtype", then that many numbers in little-endian order, then a newline. In
// their place it may be a line with an "error". An answer belongs to the request whose "id" it
// repeats, or else to the oldest that is open.
package stream

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"repro/internal/child"
	"repro/internal/formats/frames"
)

// Array holds numbers with the last axis running fastest.
type Array struct {
	Shape []int
	Data  []float32
}

// Process is a running program. Any number of goroutines may ask it at once.
type Process struct {
	name     string
	patience time.Duration
	input    *os.File
	writing  sync.Mutex
	// stop kills the program. Its cause, if any, is what all later requests fail with.
	stop  context.CancelCauseFunc
	ended chan struct{}
	err   error // set before ended is closed

	mutex    sync.Mutex
	lastID   int
	open     []request
	watchdog *time.Timer
}

type request struct {
	id    int
	reply chan<- reply
}

type reply struct {
	array Array
	err   error
}

var errClosed = errors.New("was stopped")

// Program says what to run.
type Program struct {
	// Name is what messages call it.
	Name string
	Cmd  *exec.Cmd
	// Patience, unless 0, is how long it may leave requests without any answer before it is killed.
	Patience time.Duration
	// Watch, if not nil, is called with its private folder before it starts, and done when it has ended.
	Watch func(folder string) (done func(), err error)
}

// Start runs a program until [Process.Close].
func Start(program Program) (*Process, error) {
	folder, err := child.NewFolder()
	if err != nil {
		return nil, err
	}
	cmd, done := program.Cmd, func() {}
	if program.Watch != nil {
		if done, err = program.Watch(folder.Path); err != nil {
			return nil, errors.Join(err, folder.Close())
		}
	}
	theirInput, input, inputErr := os.Pipe()
	output, theirOutput, outputErr := os.Pipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	child.Widen(input)
	child.Widen(output)
	running, stop := context.WithCancelCause(context.Background())
	p := &Process{name: program.Name, patience: program.Patience, input: input, stop: stop, ended: make(chan struct{})}
	var log child.Tail
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirInput, theirOutput, &log
	exited := make(chan error, 1)
	go func() {
		err := folder.Run(running, cmd, 0)
		done()
		_ = errors.Join(theirInput.Close(), theirOutput.Close(), folder.Close()) // Nothing was written through them here.
		exited <- err
	}()
	go func() {
		defer close(p.ended)
		defer output.Close()
		if err := p.listen(bufio.NewReaderSize(output, 1<<16)); !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			stop(err)
		}
		p.err = p.explain(<-exited, context.Cause(running), log.String())
	}()
	return p, nil
}

func (p *Process) explain(exit, stopped error, log string) error {
	if log != "" {
		log = "; its error output ends:\n" + log
	}
	switch {
	case stopped != nil:
		return fmt.Errorf("%s %w%s", p.name, stopped, log)
	case exit != nil:
		return fmt.Errorf("%s failed: %w%s", p.name, exit, log)
	}
	return fmt.Errorf("%s ended without answering; it must answer each batch until its input ends%s", p.name, log)
}

// Close lets the program finish, and kills it if it has work left or takes too long.
func (p *Process) Close() {
	grace := 5 * time.Second
	p.mutex.Lock()
	if len(p.open) > 0 {
		grace = 0
	}
	p.mutex.Unlock()
	_ = p.input.Close() // Whatever was asked has been answered or given up.
	defer time.AfterFunc(grace, func() { p.stop(errClosed) }).Stop()
	<-p.ended
}

// Ask sends a request, whose line has the given keys as well as the shape, and whose bytes
// are the parts. A request that ctx gives up kills the program, which may be stuck in it.
func (p *Process) Ask(ctx context.Context, keys map[string]any, shape []int, parts [][]byte) (Array, error) {
	if err := ctx.Err(); err != nil {
		return Array{}, err
	}
	defer context.AfterFunc(ctx, func() { p.stop(errClosed) })()
	replies := make(chan reply, 1)
	if err := p.send(keys, shape, parts, replies); err != nil {
		return Array{}, err
	}
	select {
	case r := <-replies:
		return r.array, r.err
	case <-p.ended:
		return Array{}, cmp.Or(ctx.Err(), p.err)
	}
}

// AskAbout sends pictures of one size, as pictures × height × width × RGB, and expects an array with a row for each.
func (p *Process) AskAbout(ctx context.Context, keys map[string]any, pictures []*frames.Colour) (Array, error) {
	parts := make([][]byte, len(pictures))
	for i, picture := range pictures {
		parts[i] = picture.Pix
	}
	a, err := p.Ask(ctx, keys, []int{len(pictures), pictures[0].Height, pictures[0].Width, 3}, parts)
	if err == nil && (len(a.Data) == 0 || len(a.Shape) == 0 || a.Shape[0] != len(pictures)) {
		err = fmt.Errorf("%s answered %d frames with an array of the shape %v, which has no row of numbers for each", p.name, len(pictures), a.Shape)
	}
	return a, err
}

func (p *Process) send(keys map[string]any, shape []int, parts [][]byte, replies chan<- reply) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	header := map[string]any{"id": p.lastID + 1, "shape": shape}
	maps.Copy(header, keys)
	line, err := json.Marshal(header)
	if err != nil {
		return err
	}
	p.mutex.Lock()
	p.lastID++
	if p.open = append(p.open, request{p.lastID, replies}); len(p.open) == 1 {
		p.rewind()
	}
	p.mutex.Unlock()
	for _, part := range slices.Insert(slices.Clip(parts), 0, append(line, '\n')) {
		if _, err := p.input.Write(part); err != nil {
			break // The program has ended, and how it did says more.
		}
	}
	return nil
}

// rewind restarts the wait for an answer. The caller holds the mutex.
func (p *Process) rewind() {
	if p.watchdog != nil {
		p.watchdog.Stop()
	}
	if p.patience > 0 && len(p.open) > 0 {
		p.watchdog = time.AfterFunc(p.patience, func() {
			p.stop(fmt.Errorf("gave no whole answer in %v; it must flush its output after each, or else raise timeout", p.patience))
		})
	}
}

// listen hands out answers until the output ends or breaks the rules.
func (p *Process) listen(output *bufio.Reader) error {
	for {
		a, err := readAnswer(output)
		if err != nil {
			return err
		}
		p.mutex.Lock()
		i := slices.IndexFunc(p.open, func(r request) bool { return a.ID == 0 || a.ID == r.id })
		if i < 0 {
			p.mutex.Unlock()
			return errors.New("gave an answer that nothing asked for; it must give one for each batch")
		}
		replies := p.open[i].reply
		p.open = slices.Delete(p.open, i, i+1)
		p.rewind()
		p.mutex.Unlock()
		if a.Error != "" {
			err = fmt.Errorf("%s: %s", p.name, a.Error)
		}
		replies <- reply{Array{a.Shape, a.data}, err}
	}
}
