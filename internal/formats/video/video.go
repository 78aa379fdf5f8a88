// Package video streams the frames of a video file through the ffmpeg program.
package video

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"

	"repro/internal/child"
	"repro/internal/formats/array"
	"repro/internal/formats/frames"
	"repro/internal/formats/text"
)

// ErrNoFFmpeg reports that the ffmpeg program is not on the PATH.
var ErrNoFFmpeg = errors.New("reading video needs the ffmpeg program, which is not on the PATH; " +
	"install it (apt install ffmpeg, brew install ffmpeg or winget install ffmpeg), or supply the frames as images")

// containers hold their own pictures. Playlists and scripts, which name other files, are left out.
const containers = "avi,mov,matroska,mpeg,mpegts,mpegvideo,asf,flv,ogg,gif,yuv4mpegpipe"

// Extensions are the usual endings of files in those containers.
var Extensions = []string{".avi", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".flv", ".ogv", ".ogg", ".gif", ".y4m"}

// Version names the releases of ffmpeg and of its libraries. It belongs in the key of anything made
// from a video's frames, since releases convert colours differently. Each call runs the program.
func Version(ctx context.Context) (string, error) {
	program, err := exec.LookPath("ffmpeg")
	if err != nil {
		return "", ErrNoFFmpeg
	}
	output, err := exec.CommandContext(ctx, program, "-version").Output()
	if err != nil {
		return "", fmt.Errorf("asking ffmpeg for its version: %w", err)
	}
	var releases []string
	for _, line := range text.Lines(string(output)) {
		if strings.HasPrefix(line, "ffmpeg version") || strings.HasPrefix(line, "lib") {
			release, _, _ := strings.Cut(line, " Copyright")
			releases = append(releases, strings.Join(strings.Fields(release), " "))
		}
	}
	return strings.Join(releases, "; "), nil
}

// ReadFile calls each once for every frame of the first video stream, in order, whatever the
// frame rate. each may keep the frame; its error stops the decoding and is returned. A damaged
// video is an error even if some of its frames have been passed on.
func ReadFile(ctx context.Context, path string, each func(*frames.Grey) error) error {
	return read(ctx, []string{path}, grey, func(_ int, video Stream[frames.Grey]) error { return video(each) })
}

// ReadColour is [ReadFile] in colour. It widens pixels that are not square, as a player does, so that a face from a DVD has its true shape.
func ReadColour(ctx context.Context, path string, each func(*frames.Colour) error) error {
	return ReadTogether(ctx, []string{path}, func(_ int, video Stream[frames.Colour]) error { return video(each) })
}

// Stream calls each for every frame of a video.
type Stream[Frame any] = func(each func(*Frame) error) error

// ReadTogether is [ReadColour] for several videos with one start of ffmpeg, which can take longer than decoding a short one.
// It calls use for all of them at once, and each call must read its stream to the end or fail. Any failure is that of all,
// and may show only after their streams have ended. Windows cannot give a program the pipes for more than one.
func ReadTogether(ctx context.Context, paths []string, use func(i int, video Stream[frames.Colour]) error) error {
	return read(ctx, paths, colour, use)
}

// exact scaling gives the same levels on every processor of one architecture. Colour does without
// accurate_rnd, as in OpenCV, since that makes the conversion cost twice as much as the decoding.
const exact = "bicubic+bitexact"

// encoding is how ffmpeg hands over frames.
type encoding[Frame any] struct {
	filter, scaling, pixels, codec string
	decode                         func(*bufio.Reader) (*Frame, error)
}

var (
	grey   = encoding[frames.Grey]{"null", exact + "+accurate_rnd", "gray", "pgm", frames.ReadNetpbm}
	colour = encoding[frames.Colour]{"scale=round(iw*sar):ih:flags=" + exact, exact, "rgb24", "ppm", frames.ReadNetpbmColour}
)

func read[Frame any](ctx context.Context, paths []string, e encoding[Frame], use func(int, Stream[Frame]) error) error {
	program, err := exec.LookPath("ffmpeg")
	if err != nil {
		return ErrNoFFmpeg
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	command := exec.CommandContext(running, program, e.arguments(paths)...)
	var log errorLog
	command.Stderr = &log
	outputs, err := start(command, len(paths))
	if err != nil {
		return fmt.Errorf("starting ffmpeg: %w", err)
	}
	counts := make([]int, len(paths))
	var readers sync.WaitGroup
	for i, output := range outputs {
		readers.Go(func() {
			defer output.Close()
			if err := use(i, func(each func(*Frame) error) (err error) {
				counts[i], err = e.stream(bufio.NewReaderSize(output, 1<<16), each)
				return err
			}); err != nil {
				stop(err)
			}
		})
	}
	readers.Wait()
	switch exit := command.Wait(); {
	case running.Err() != nil:
		return cmp.Or(ctx.Err(), context.Cause(running))
	case exit != nil || log.complaint != "":
		return fmt.Errorf("ffmpeg cannot decode the video (%s); copy it again, or re-encode it as AVI or MP4", log.summary(paths[0], exit))
	case slices.Contains(counts, 0):
		return errors.New("the video has no frames")
	}
	return nil
}

// start runs a command with so many pipes to write to: its standard output, and then the descriptors from 3 on.
func start(command *exec.Cmd, pipes int) (outputs []*os.File, err error) {
	var theirs []*os.File
	defer func() {
		for i, end := range theirs {
			if _ = end.Close(); err != nil { // Nothing was written through them here.
				_ = outputs[i].Close()
			}
		}
	}()
	for range pipes {
		output, end, err := os.Pipe()
		if err != nil {
			return outputs, err
		}
		if pipes == 1 { // Linux shrinks all of a user's new pipes once too many are wide.
			child.Widen(output)
		}
		outputs, theirs = append(outputs, output), append(theirs, end)
	}
	command.Stdout, command.ExtraFiles = theirs[0], theirs[1:]
	return outputs, command.Start()
}

func (e encoding[Frame]) arguments(paths []string) []string {
	// One thread does all, since callers run several processes at once.
	arguments := []string{"-nostdin", "-loglevel", "repeat+error", "-xerror", "-filter_threads", "1"}
	for _, path := range paths {
		arguments = append(arguments,
			"-protocol_whitelist", "file", "-format_whitelist", containers, "-max_pixels", strconv.Itoa(array.MaxPixels), "-threads", "1",
			// Even time stamps leave no frame to drop or repeat. The option that says so outright
			// is -vsync in old versions of ffmpeg and -fps_mode in new ones. The rate is so
			// low that a late start rounds to no frames; ffmpeg 4 and 5 would fill it with copies of the first.
			"-r", "1/100", "-i", "file:"+path)
	}
	for i := range paths {
		descriptor := 1
		if i > 0 {
			descriptor = 2 + i
		}
		arguments = append(arguments, "-map", fmt.Sprint(i, ":V:0"), "-sws_flags", e.scaling, "-filter:v", e.filter,
			"-pix_fmt", e.pixels, "-threads", "1", "-codec:v", e.codec, "-f", "image2pipe", fmt.Sprint("pipe:", descriptor))
	}
	return arguments
}

func (e encoding[Frame]) stream(r *bufio.Reader, each func(*Frame) error) (count int, err error) {
	for ; ; count++ {
		frame, err := e.decode(r)
		if errors.Is(err, io.EOF) {
			return count, nil
		}
		if err != nil {
			return count, fmt.Errorf("frame %d from ffmpeg: %w", count+1, err)
		}
		if err := each(frame); err != nil {
			return count, err
		}
	}
}

// harmless is what the H.264 decoder logs when a clip was cut from a longer one without re-encoding,
// and tells it to forget a picture from before the cut. No frame is lost.
const harmless = "mmco: unref short failure"

// errorLog keeps the first line of ffmpeg's log that is not harmless.
type errorLog struct {
	complaint  string
	unfinished []byte
}

func (l *errorLog) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if l.complaint != "" {
			break
		}
		if l.unfinished = append(l.unfinished, part...); bytes.HasSuffix(part, []byte("\n")) {
			if line := strings.TrimSpace(string(l.unfinished)); !strings.HasSuffix(line, harmless) {
				l.complaint = line
			}
			l.unfinished = l.unfinished[:0]
		}
	}
	return len(p), nil
}

func (l *errorLog) summary(path string, exit error) string {
	line := strings.TrimPrefix(l.complaint, "file:"+path+": ")
	if _, message, tagged := strings.Cut(line, "] "); tagged { // "[h264 @ 0x55d0] message"
		line = message
	}
	return cmp.Or(line, fmt.Sprint(exit))
}
