package datasets

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
)

// readFunc returns the content of a file.
type readFunc func(name string) ([]byte, error)

// unitReader reads a unit's files, and writes them to sum in the order in which they are read.
type unitReader struct {
	origin  origin
	content readFunc
	sum     io.Writer
	bytes   int64
}

func (r *unitReader) read(name string) (file, error) {
	if name == "" {
		return file{}, nil
	}
	content, err := r.content(name)
	if err != nil {
		return file{}, fmt.Errorf("%s: %w", r.origin.show(name), err)
	}
	fmt.Fprintln(r.sum, extension(name), len(content))
	_, err = r.sum.Write(content)
	r.bytes += int64(len(content))
	return file{name, content}, err
}

// walk reads every file of a unit. Companions come before the parts.
func (r *unitReader) walk(ctx context.Context, u unit, companion func(field string, f file), each func(p part, i int, f, skeleton file) error) error {
	for _, field := range sortedKeys(u.Companions) {
		f, err := r.read(u.Companions[field])
		if err != nil {
			return err
		}
		companion(field, f)
	}
	for _, p := range u.Parts {
		fmt.Fprintf(r.sum, "%q %v %d %d\n", p.View, p.Framed, p.First, p.Last)
		skeleton, err := r.read(p.Skeleton)
		if err != nil {
			return err
		}
		for i, name := range p.Files {
			f, err := r.read(name)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return err
			}
			if err := each(p, i, f, skeleton); err != nil {
				return fmt.Errorf("%s: %w", r.origin.show(name), err)
			}
		}
	}
	return nil
}

// digestOf hashes a unit's files without decoding them.
func digestOf(ctx context.Context, o origin, read readFunc, u unit) (string, error) {
	sum := sha256.New()
	r := unitReader{origin: o, content: read, sum: sum}
	err := r.walk(ctx, u, func(string, file) {}, func(part, int, file, file) error { return nil })
	return hex.EncodeToString(sum.Sum(nil)), err
}
