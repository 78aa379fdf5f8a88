package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"repro/models"
)

const eventsFile = "events.txt"

// reporter passes on what a running program writes into its folder: events, each epoch's answers,
// and checkpoints. Nothing travels back, so the program never learns how it scored.
type reporter struct {
	*task
	folder string
	// read counts the bytes of events that are done with.
	read int
	// epoch is the last one reported, and answered says whether it came with answers.
	epoch    int
	answered bool
	// unsaved says that the program has a checkpoint that the trial has not stored.
	unsaved bool
	// ended says that the program will write no more.
	ended bool
}

func (r *reporter) poll(ctx context.Context) error {
	// The checkpoint is taken first, so that the epochs before it are heard before it is stored.
	taken := filepath.Join(r.folder, ".checkpoint")
	if os.Rename(filepath.Join(r.folder, "checkpoint"), taken) == nil {
		r.unsaved = true
	}
	if err := r.readEvents(ctx); err != nil || !r.unsaved || r.env.Checkpoints == nil {
		return err
	}
	return r.env.Checkpoints.Offer(func(w io.Writer) error {
		file, err := os.Open(taken)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		r.unsaved = false
		return err
	})
}

func (r *reporter) readEvents(ctx context.Context) error {
	file, err := os.Open(filepath.Join(r.folder, eventsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, int64(r.read), 1<<62))
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(text)) {
		if !strings.HasSuffix(line, "\n") && !r.ended {
			break // It is still being written.
		}
		r.read += len(line)
		if err := r.hear(ctx, strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF"))); err != nil {
			return err
		}
	}
	return nil
}

func (r *reporter) hear(ctx context.Context, line string) error {
	words := strings.Fields(line)
	if len(words) == 0 {
		return nil
	}
	switch kind, text := words[0], strings.Join(words[1:], " "); {
	case kind == "note" && text != "":
		r.env.Watch().Note(text)
		return nil
	case kind == "meaningless" && text != "":
		r.env.Meaningless(text)
		return nil
	case kind == "epoch" && len(words) == 4:
		epoch, notEpoch := strconv.Atoi(words[1])
		epochs, notEpochs := strconv.Atoi(words[2])
		if loss, notLoss := strconv.ParseFloat(words[3], 64); errors.Join(notEpoch, notEpochs, notLoss) == nil {
			return r.hearEpoch(ctx, epoch, epochs, loss)
		}
	}
	return fmt.Errorf("the program's %s has the line %.80q, which is not like \"epoch 3 50 0.72\", \"note TEXT\" or \"meaningless TEXT\"", eventsFile, line)
}

func (r *reporter) hearEpoch(ctx context.Context, epoch, epochs int, loss float64) error {
	isFirst := r.epoch == 0
	if epoch > epochs {
		return fmt.Errorf("the program reported epoch %d of %d, which is past the last", epoch, epochs)
	}
	if resuming := isFirst && r.resumed; epoch < 1 || epoch != r.epoch+1 && !resuming {
		return fmt.Errorf("the program reported epoch %d of %d where epoch %d was due; count from 1, and report each one", epoch, epochs, r.epoch+1)
	}
	path := filepath.Join(r.folder, fmt.Sprintf("epoch-%d.npy", epoch))
	defer os.Remove(path)
	_, err := os.Stat(path)
	answered := err == nil && r.exam.EveryEpoch
	if !isFirst && answered != r.answered {
		return fmt.Errorf("the program gave predictions with only one of epochs %d and %d; a curve needs them for each", r.epoch, epoch)
	}
	r.epoch, r.answered = epoch, answered
	var now models.Predictor
	if diverged := math.IsNaN(loss) || math.IsInf(loss, 0); answered && !diverged {
		if now, err = r.readAnswers(path); err != nil {
			return err
		}
	}
	return r.env.Watch().Epoch(ctx, epoch, epochs, loss, now)
}
