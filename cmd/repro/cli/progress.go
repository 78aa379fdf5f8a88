package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"repro/datasets"
	"repro/internal/metrics"
	"repro/internal/words"
	"repro/runner"
	"repro/runner/record"
)

// Without a terminal, a small run logs every trial, and a large or slow one a line now and then.
const (
	mostLines     = 200
	linePause     = 2 * time.Second
	longestSilent = time.Minute
)

// progress is a [runner.Progress] that draws a live bar on a terminal, and writes plain lines elsewhere.
type progress struct {
	quiet  bool
	stderr io.Writer

	mu sync.Mutex
	// out goes through bars, if there are any, so that lines appear above them.
	out             io.Writer
	bars            *mpb.Progress
	bar             *mpb.Bar
	lastLine        time.Time
	began           time.Time
	work            *estimate
	counts          record.Counts
	total, finished int
	// epochs says how far each training in flight has come.
	epochs map[*runner.Trial]string

	// status has its own lock, since the bar reads it while out is being written.
	status struct {
		sync.Mutex
		text string
	}
}

func (a *app) newProgress() *progress {
	p := &progress{quiet: a.quiet, stderr: a.stderr, out: a.stderr, lastLine: time.Now(), epochs: map[*runner.Trial]string{}}
	if _, isTerminal := terminalWidth(a.stderr); isTerminal && !a.quiet {
		p.bars = mpb.New(mpb.WithOutput(a.stderr), mpb.WithWidth(24))
		p.out = p.bars
	}
	return p
}

func (p *progress) line(format string, args ...any) {
	printf(p.out, format+"\n", args...)
	p.lastLine = time.Now()
}

// show updates the bar or, without one, logs the status if nothing has been logged for a while.
func (p *progress) show(share float64, status string, pause time.Duration) {
	const steps = 1000
	if p.bars == nil {
		if !p.quiet && time.Since(p.lastLine) >= pause {
			p.line("%s", status)
		}
		return
	}
	p.status.Lock()
	p.status.text = printable(status)
	p.status.Unlock()
	if p.bar == nil {
		p.bar = p.bars.New(steps, mpb.BarStyle().Lbound("").Filler("━").Tip("━").Padding("─").Rbound(""),
			mpb.AppendDecorators(decor.Any(func(decor.Statistics) string {
				p.status.Lock()
				defer p.status.Unlock()
				return p.status.text
			})))
	}
	p.bar.SetCurrent(min(int64(share*steps), steps-1)) // a full bar would end itself
}

func (p *progress) Log(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.line("%s", message)
}

func (p *progress) Download(dataset string, done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	share, status := 0.0, fmt.Sprintf("downloading %s: %s", dataset, humanize.Bytes(uint64(done)))
	if total > 0 {
		share, status = float64(done)/float64(total), status+" of "+humanize.Bytes(uint64(total))
	}
	p.show(share, status, 5*linePause)
}

func (p *progress) Extract(dataset string, now datasets.Extraction) {
	p.mu.Lock()
	defer p.mu.Unlock()
	status, pause := fmt.Sprintf("extracting %s: %d/%d samples", dataset, now.Done, now.Total), 5*linePause
	if now.Left > 0 {
		status += ", about " + roughly(now.Left) + " left"
	} else {
		pause = 0 // The start and the end are always logged.
	}
	p.show(float64(now.Done)/float64(now.Total), status, pause)
}

func (p *progress) Begin(pending []*runner.Trial, reused int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.began, p.total, p.counts.Reused = time.Now(), len(pending), reused
	p.work = newEstimate(pending, p.began)
	if len(pending) > 0 {
		p.show(0, fmt.Sprintf("running %s; %d already stored", words.Count(len(pending), "trial"), reused), 0)
	}
}

func (p *progress) Advance(t *runner.Trial, share float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.work.advance(t, share, time.Now())
	p.showWork(t, longestSilent)
}

func (p *progress) Epoch(t *runner.Trial, epoch, epochs int, loss float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.epochs[t] = fmt.Sprintf(", epoch %d/%d, loss %.3g", epoch, epochs, loss)
}

func (p *progress) Finish(t *runner.Trial, outcome runner.Outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.finished++
	delete(p.epochs, t)
	outcome.Count(&p.counts)
	p.work.finish(t, outcome.Record)
	switch {
	case outcome.Err != nil:
		p.line("[%d/%d] FAILED %s: %v", p.finished, p.total, t, outcome.Err)
	case p.bars == nil && !p.quiet && p.total <= mostLines:
		p.line("[%d/%d] %s: %s", p.finished, p.total, t, summarise(outcome.Record))
	default:
		p.showWork(t, linePause)
	}
}

func (p *progress) showWork(latest *runner.Trial, pause time.Duration) {
	status := fmt.Sprintf("%d/%d trials", p.finished, p.total)
	share, left, known := p.work.outlook(time.Now())
	if known {
		status += ", about " + roughly(left) + " left"
	}
	p.show(share, status+"; "+latest.String()+p.epochs[latest], pause)
}

func summarise(rec *record.Record) string {
	var summary strings.Builder
	for _, test := range rec.Tests {
		for _, metric := range []string{metrics.Accuracy, metrics.VerificationRate} {
			if score, ok := test.Scores[metric]; ok {
				fmt.Fprintf(&summary, "%.2f%% ", 100*score)
			}
		}
	}
	return summary.String() + "in " + roughly(time.Duration(rec.Seconds*float64(time.Second)))
}

func roughly(d time.Duration) string {
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < 10*time.Minute:
		return d.Round(time.Second).String()
	}
	minutes := d.Round(time.Minute).String()
	return minutes[:len(minutes)-len("0s")]
}

// close removes the bar and sums up.
func (p *progress) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		fmt.Fprint(p.stderr, "\r") // the bar is erased from the cursor's column, which an echoed ^C has moved
	}
	if p.work != nil && !p.quiet {
		p.line("%s ran, %d reused, %d failed, in %s", words.Count(p.counts.Ran, "trial"), p.counts.Reused, p.counts.Failed, roughly(time.Since(p.began)))
	}
	if p.bar != nil {
		p.bar.Abort(true)
	}
	if p.bars != nil {
		p.bars.Wait()
	}
}
