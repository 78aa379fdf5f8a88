package files

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"repro/datasets/internal/filetype"
)

// hash reads a file for [Source.Walk], and adds it to sum.
func (s *Source) hash(name string, sum io.Writer) (f File, err error) {
	kind := filetype.Extension(name)
	if f, err = s.Read(name); f.source == nil {
		fmt.Fprintln(sum, kind, len(f.Content))
		_, _ = sum.Write(f.Content) // A hash never fails.
		return f, err
	}
	f.hashed = f.stat()
	r, size, err := f.open()
	if err == nil {
		defer r.Close()
		own := sha256.New()
		fmt.Fprintln(sum, kind, size)
		_, err = io.Copy(io.MultiWriter(sum, own), r)
		f.VideoSum = own.Sum(nil)
	}
	if err != nil {
		return f, fmt.Errorf("%s: %w", s.Show(name), err)
	}
	return f, nil
}

func (f File) open() (io.ReadCloser, int64, error) {
	files, err := f.source.tree()
	if err != nil {
		return nil, 0, err
	}
	return files.Open(f.Name)
}

// stat returns nil unless the video is a file of its own.
func (f File) stat() fs.FileInfo {
	info, err := os.Stat(f.source.Show(f.Name))
	if f.source.Packed() || err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return info
}

// OnDisk calls use with a video's path, or that of a temporary copy, since ffmpeg cannot read MP4 from a pipe.
func (f File) OnDisk(use func(path string) error) error {
	if f.stat() == nil {
		return f.useCopy(use)
	}
	err := use(f.source.Show(f.Name))
	if now := f.stat(); f.hashed != nil && (now == nil || now.Size() != f.hashed.Size() || !now.ModTime().Equal(f.hashed.ModTime())) {
		return errors.New("it has changed since the run began; run it again")
	}
	return err
}

func (f File) useCopy(use func(path string) error) error {
	r, _, err := f.open()
	if err != nil {
		return err
	}
	defer r.Close()
	file, err := os.CreateTemp("", "repro-video-")
	if err == nil {
		defer os.Remove(file.Name())
		_, err = io.Copy(file, r)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("copying the video for ffmpeg: %w", err)
	}
	return use(file.Name())
}
