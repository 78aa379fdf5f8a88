package pictures

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"time"

	"repro/datasets/internal/store"
	"repro/datasets/internal/stream"
	"repro/internal/child"
	"repro/internal/formats/frames"
	"repro/internal/reads"
)

// Command describes each frame by a program of the user's, which reads batches of
// frames from its standard input and writes arrays to its standard output.
type Command struct {
	Run     []string `yaml:"run" doc:"The program and its arguments, as a list. It starts in the experiment file's folder, without a shell."`
	Sources []string `yaml:"sources" doc:"Files and folders that it depends on, besides its arguments and what Python is seen to read."`
	Pooling `yaml:",inline"`
	Batch   int           `yaml:"batch" min:"1" max:"1024" doc:"The most frames that it gets at once."`
	Timeout time.Duration `yaml:"timeout" key:"-" doc:"How long it may take over one batch, or to start."`

	named reads.Named
}

// NewCommand returns the defaults, to which Run must be added.
func NewCommand() *Command {
	return &Command{Pooling: Pooling{poolNone}, Batch: 16, Timeout: 10 * time.Minute}
}

// Validate reports a missing program.
func (c *Command) Validate() error {
	if len(c.Run) == 0 || c.Run[0] == "" {
		return errors.New("run: name the program and its arguments, as in [python3, describe.py]")
	}
	return nil
}

// Program returns the command line.
func (c *Command) Program() []string { return c.Run }

// StartIn sets the folder that the program starts in, and returns a digest of the files that the options name.
func (c *Command) StartIn(dir string) (digest string, err error) {
	c.named, err = reads.Name(dir, c.Run, c.Sources)
	return c.named.Digest(), err
}

func (c *Command) install(ctx context.Context, e *Extractor) {
	key := store.Digest("edition", c.Run, c.named.Digest())
	shared, _ := store.Remember(context.WithoutCancel(ctx), e.cache, key+c.named.Dir, func() (*edition, int64, error) {
		return loadEdition(e.cache, key, c.named.Dir, e.strict), 0, nil
	})
	e.program = &program{Command: c, edition: shared}
	e.describer = &describer{c.Batch, c.Pooling, e.program.describe}
}

// Edition belongs in the key of every cached result. It is empty unless a step runs the user's
// program, and then changes whenever a file that the program has read does.
func (e *Extractor) Edition() string {
	if e.program == nil {
		return ""
	}
	return e.program.edition.Name
}

// edition is a name for a program as long as nothing that it has read changes. What it reads is
// only known once it has run, too late to be hashed into a key, so the name is drawn at random.
type edition struct {
	Name string
	Read reads.Set

	mutex   sync.Mutex
	project *reads.Project
	save    func()
}

func loadEdition(cache *store.Store, key, dir string, strict bool) *edition {
	e := &edition{project: reads.OpenProject(dir, cache.Dir())}
	e.save = func() { _ = cache.Save(key, e) } // Without it, the next run draws another name.
	if !cache.Load(key, e) || strict && e.Read.Unseen != "" || e.project.Changed(e.Read.Entries) != "" {
		e.Name, e.Read = rand.Text(), reads.Set{}
	}
	return e
}

// program is the user's program during one pass over the data.
type program struct {
	*Command
	edition *edition

	starting, vouching sync.Once
	process            *stream.Process
	err                error
	// tracker is guarded by the edition's mutex.
	tracker *reads.Tracker
}

func (p *program) describe(ctx context.Context, pictures []*frames.Colour) (stream.Array, error) {
	if p.starting.Do(func() { p.err = p.start() }); p.err != nil {
		return stream.Array{}, p.err
	}
	return p.process.AskAbout(ctx, nil, pictures)
}

func (p *program) start() error {
	path, err := child.Find(p.named.Dir, p.Run[0])
	if err != nil {
		return fmt.Errorf("the step command: %w; install the program or give its path, such as ./describe, with each argument as an item of its own", err)
	}
	if err := p.named.CheckUnchanged(); err != nil {
		return err
	}
	cmd := exec.Command(path, p.Run[1:]...)
	cmd.Dir = p.named.Dir
	cmd.Env = append(cmd.Environ(), "PYTHONUNBUFFERED=1") // A forgotten flush would leave both sides waiting.
	p.edition.mutex.Lock()
	defer p.edition.mutex.Unlock()
	p.tracker = p.edition.project.NewTracker(p.edition.Read)
	p.process, err = stream.Start(stream.Program{Name: p.Run[0], Cmd: cmd, Patience: p.Timeout, Watch: func(folder string) (func(), error) {
		done, err := p.tracker.Watch(cmd, p.named, folder)
		return func() { p.record(done) }, err
	}})
	return err
}

// vouch stores what the program has read, before its first result is cached. That is done again when it ends.
func (p *program) vouch() {
	p.vouching.Do(func() { p.record(func() {}) })
}

func (p *program) record(first func()) {
	p.edition.mutex.Lock()
	defer p.edition.mutex.Unlock()
	first()
	p.edition.Read = p.tracker.Set()
	p.edition.save()
}

func (p *program) close() {
	if p.process != nil {
		p.process.Close()
	}
}
