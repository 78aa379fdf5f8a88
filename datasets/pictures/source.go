package pictures

import "repro/internal/formats/frames"

// source calls each for every value of a series, and stops at an error of its own or of each.
type source[T any] = func(each func(T) error) error

// Clip is a source of frames, which each may keep.
type Clip = source[*frames.Colour]

// batchBytes bounds a batch of large pictures, so that memory does not depend much on their size.
const batchBytes = 8 << 20

// batches gathers up to so many successive pictures of one size.
func batches(clip Clip, count int) source[[]*frames.Colour] {
	return func(each func([]*frames.Colour) error) error {
		var batch []*frames.Colour
		err := clip(func(picture *frames.Colour) (err error) {
			if n := len(batch); n > 0 && (n == count || n*len(picture.Pix) >= batchBytes || picture.Width != batch[0].Width || picture.Height != batch[0].Height) {
				err, batch = each(batch), nil
			}
			batch = append(batch, picture)
			return err
		})
		if err != nil || batch == nil {
			return err
		}
		return each(batch)
	}
}

// lookahead is how many batches each step works on at once, for a clip that is extracted alone.
const lookahead = 3

// mapped gives the results of work in order. It works on so many values at once, so that decoding, the steps and their
// programs overlap even within one clip, and it leaves no work running when it returns.
func mapped[In, Out any](in source[In], atOnce int, work func(In) (Out, error)) source[Out] {
	type result struct {
		value Out
		err   error
	}
	return func(each func(Out) error) error {
		var running []chan result
		finishOldest := func() error {
			r := <-running[0]
			if running = running[1:]; r.err != nil {
				return r.err
			}
			return each(r.value)
		}
		err := in(func(value In) error {
			done := make(chan result, 1)
			go func() {
				out, err := work(value)
				done <- result{out, err}
			}()
			if running = append(running, done); len(running) < atOnce {
				return nil
			}
			return finishOldest()
		})
		for err == nil && len(running) > 0 {
			err = finishOldest()
		}
		for _, done := range running {
			<-done
		}
		return err
	}
}
