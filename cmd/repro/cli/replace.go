package cli

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"repro/internal/atomicfile"
	"repro/internal/checksum"
	"repro/reports/regression"
	"repro/reports/render"
	"repro/runner/saved"
)

// outputKind is a sort of output. Without --force, a command replaces only what repro wrote of the same kind.
//
// A file shows that by its content where it can, so that it is known in any clone: data by a shape that
// nothing else has, and a document by a seal that an edit breaks. For the others, the store keeps a receipt.
type outputKind struct {
	name string
	// shape, if not nil, reports whether a file has a shape that only this kind has.
	shape func(path string) bool
}

var (
	reportKind   = outputKind{"report", byStart(render.IsReport)}
	historyKind  = outputKind{"history", byStart(render.IsHistory)}
	checkKind    = outputKind{"check", byStart(render.IsCheck)}
	baselineKind = outputKind{"baseline", byStart(regression.IsBaseline)}
	modelKind    = outputKind{"saved model", func(path string) bool { _, err := saved.Open(path); return err == nil }}
)

// byStart returns a shape that the first megabyte of a file decides.
func byStart(recognize func(start []byte) bool) func(path string) bool {
	return func(path string) bool {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		start, _ := io.ReadAll(io.LimitReader(file, 1<<20))
		return recognize(bytes.TrimPrefix(start, []byte("\ufeff")))
	}
}

// comments holds how the formats that people go on editing write a comment.
var comments = map[string]string{"latex": "%% %s\n", "markdown": "\n<!-- %s -->\n"}

// seal returns the comment that ends a document of this kind, which has a checksum of all before it.
func (k outputKind) seal(format string, document []byte) []byte {
	sum := sha256.Sum256(document)
	return fmt.Appendf(nil, comments[format], fmt.Sprintf("repro %s %x", k.name, sum[:4]))
}

// sealing returns a write that ends with a seal, if the format has comments.
func (k outputKind) sealing(format string, write func(io.Writer) error) func(io.Writer) error {
	if comments[format] == "" {
		return write
	}
	return func(w io.Writer) error {
		var document bytes.Buffer
		if err := write(&document); err != nil {
			return err
		}
		_, err := w.Write(append(document.Bytes(), k.seal(format, document.Bytes())...))
		return err
	}
}

func (k outputKind) isSealed(path string) bool {
	const largestDocument = 64 << 20
	if info, err := os.Stat(path); err != nil || info.Size() > largestDocument {
		return false
	}
	text, _ := os.ReadFile(path)
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) // as Git checks it out on Windows
	for format := range comments {
		if end := len(text) - len(k.seal(format, nil)); end >= 0 && bytes.Equal(text[end:], k.seal(format, text[:end])) {
			return true
		}
	}
	return false
}

func (k outputKind) shows(path string) bool {
	return k.shape != nil && k.shape(path) || k.isSealed(path)
}

// receipt returns the path of the empty file whose presence says that repro wrote this very content.
func (o *output) receipt() (string, error) {
	sum, err := checksum.File(context.Background(), o.path)
	return filepath.Join(o.app.store().Dir(), "outputs", fmt.Sprintf("%s-%.32s", o.kind.name, sum)), err
}

// keepReceipt notes a file that does not show where it came from. If the store is read-only, the next write needs --force.
func (o *output) keepReceipt() {
	if o.kind.shows(o.path) {
		return
	}
	if receipt, err := o.receipt(); err == nil {
		_ = atomicfile.WriteBytes(receipt, nil)
	}
}

// mayReplace returns an error unless nothing of the user's would be lost by writing to the path.
func (o *output) mayReplace() error {
	old, err := os.Stat(o.path)
	switch {
	case err != nil:
		return nil // the write tells what is wrong, if anything is
	case old.IsDir():
		return fmt.Errorf("%s is a folder; name a file to write", o.path)
	case o.app.force || !old.Mode().IsRegular() || old.Size() == 0 || o.stream() != nil || o.kind.shows(o.path):
		return nil
	}
	if receipt, err := o.receipt(); err == nil {
		if _, err := os.Stat(receipt); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%s exists, and is no %s as repro wrote it; name another file, or replace it with --force", o.path, o.kind.name)
}
