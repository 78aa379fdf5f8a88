// Package video streams the frames of a video file through the ffmpeg program.
package video

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"repro/internal/formats/array"
	"repro/internal/formats/frames"
)

// ErrNoFFmpeg reports that the ffmpeg program is not on the PATH.
var ErrNoFFmpeg = errors.New("reading video needs the ffmpeg program, which is not on the PATH; " +
	"install it (apt install ffmpeg, brew install ffmpeg or winget install ffmpeg), or supply the frames as images")

// containers hold their own pictures. Playlists and scripts, which name other files, are left out.
const containers = "avi,mov,matroska,mpeg,mpegts,mpegvideo,asf,flv,ogg,gif,yuv4mpegpipe"

// Read is [ReadFile] for a video in memory. It uses a temporary file, because MP4 cannot be read from a pipe.
func Read(ctx context.Context, data []byte, each func(*frames.Grey) error) error {
	file, err := os.CreateTemp("", "repro-video-")
	if err != nil {
		return fmt.Errorf("copying the video for ffmpeg: %w", err)
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("copying the video for ffmpeg: %w", err)
	}
	return ReadFile(ctx, file.Name(), each)
}

// ReadFile calls each once for every frame of the first video stream, in order, whatever the
// frame rate. each may keep the frame; its error stops the decoding and is returned. A damaged
// video is an error even if some of its frames have been passed on.
func ReadFile(ctx context.Context, path string, each func(*frames.Grey) error) error {
	program, err := exec.LookPath("ffmpeg")
	if err != nil {
		return ErrNoFFmpeg
	}
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	command := exec.CommandContext(running, program, arguments(path)...)
	var complaints firstBytes
	command.Stderr = &complaints
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return fmt.Errorf("starting ffmpeg: %w", err)
	}
	count, err := stream(bufio.NewReaderSize(output, 1<<16), each)
	if err != nil {
		stop()
	}
	exit := command.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return err
	case exit != nil || len(complaints) > 0:
		return fmt.Errorf("ffmpeg cannot decode the video (%s); copy it again, or re-encode it as AVI or MP4", complaints.summary(path, exit))
	case count == 0:
		return errors.New("the video has no frames")
	}
	return nil
}

func arguments(path string) []string {
	return []string{
		"-nostdin", "-loglevel", "error", "-xerror",
		"-protocol_whitelist", "file", "-format_whitelist", containers,
		"-max_pixels", strconv.Itoa(array.MaxPixels),
		"-threads", "1", "-filter_threads", "1", // callers decode several files at once
		// Even time stamps leave no frame to drop or repeat. The option that says so outright
		// is -vsync in old versions of ffmpeg and -fps_mode in new ones.
		"-r", "25",
		"-i", "file:" + path,
		"-map", "0:V:0", "-sws_flags", "bicubic+accurate_rnd+bitexact",
		"-pix_fmt", "gray", "-threads", "1", "-codec:v", "pgm", "-f", "image2pipe", "pipe:1",
	}
}

func stream(r *bufio.Reader, each func(*frames.Grey) error) (count int, err error) {
	for ; ; count++ {
		frame, err := frames.ReadNetpbm(r)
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

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	const limit = 4096
	*b = append(*b, p[:min(len(p), limit-len(*b))]...)
	return len(p), nil
}

func (b firstBytes) summary(path string, exit error) string {
	if len(b) == 0 {
		return exit.Error()
	}
	line, _, _ := strings.Cut(strings.TrimPrefix(string(b), "file:"+path+": "), "\n")
	if _, message, tagged := strings.Cut(line, "] "); tagged { // "[h264 @ 0x55d0] message"
		line = message
	}
	return strings.TrimSpace(line)
}
