// Package checksum identifies the content of files by SHA-256.
package checksum

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
)

// File returns the checksum of the file at a path, in hexadecimal.
func File(ctx context.Context, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return Of(ctx, file)
}

// Of returns the checksum of all that r gives. It stops early once ctx is done.
func Of(ctx context.Context, r io.Reader) (string, error) {
	const piece = 16 << 20
	hash := sha256.New()
	for ctx.Err() == nil {
		if _, err := io.CopyN(hash, r, piece); errors.Is(err, io.EOF) {
			return hex.EncodeToString(hash.Sum(nil)), nil
		} else if err != nil {
			return "", err
		}
	}
	return "", ctx.Err()
}
