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
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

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
	return read(ctx, path, encoding[frames.Grey]{"null", exact + "+accurate_rnd", "gray", "pgm", frames.ReadNetpbm}, each)
}

// ReadColour is [ReadFile] in colour. It widens pixels that are not square, as a player does, so that a face from a DVD has its true shape.
func ReadColour(ctx context.Context, path string, each func(*frames.Colour) error) error {
	return read(ctx, path, encoding[frames.Colour]{"scale=round(iw*sar):ih:flags=" + exact, exact, "rgb24", "ppm", frames.ReadNetpbmColour}, each)
}

// exact scaling gives the same levels on every processor of one architecture. Colour does without
// accurate_rnd, as in OpenCV, since that makes the conversion cost twice as much as the decoding.
const exact = "bicubic+bitexact"

// encoding is how ffmpeg hands over frames.
type encoding[Frame any] struct {
	filter, scaling, pixels, codec string
	decode                         func(*bufio.Reader) (*Frame, error)
}

func read[Frame any](ctx context.Context, path string, e encoding[Frame], each func(*Frame) error) error {
	program, err := exec.LookPath("ffmpeg")
	if err != nil {
		return ErrNoFFmpeg
	}
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	command := exec.CommandContext(running, program, e.arguments(path)...)
	var log errorLog
	command.Stderr = &log
	output, err := command.StdoutPipe()
	if err == nil {
		child.Widen(output)
		err = command.Start()
	}
	if err != nil {
		return fmt.Errorf("starting ffmpeg: %w", err)
	}
	count, err := e.stream(bufio.NewReaderSize(output, 1<<16), each)
	if err != nil {
		stop()
	}
	exit := command.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return err
	case exit != nil || log.complaint != "":
		return fmt.Errorf("ffmpeg cannot decode the video (%s); copy it again, or re-encode it as AVI or MP4", log.summary(path, exit))
	case count == 0:
		return errors.New("the video has no frames")
	}
	return nil
}

func (e encoding[Frame]) arguments(path string) []string {
	return []string{
		"-nostdin", "-loglevel", "repeat+error", "-xerror",
		"-protocol_whitelist", "file", "-format_whitelist", containers,
		"-max_pixels", strconv.Itoa(array.MaxPixels),
		"-threads", "1", "-filter_threads", "1", // callers decode several files at once
		// Even time stamps leave no frame to drop or repeat. The option that says so outright
		// is -vsync in old versions of ffmpeg and -fps_mode in new ones. The rate is so
		// low that a late start rounds to no frames; ffmpeg 4 and 5 would fill it with copies of the first.
		"-r", "1/100",
		"-i", "file:" + path,
		"-map", "0:V:0", "-sws_flags", e.scaling, "-filter:v", e.filter,
		"-pix_fmt", e.pixels, "-threads", "1", "-codec:v", e.codec, "-f", "image2pipe", "pipe:1",
	}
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
