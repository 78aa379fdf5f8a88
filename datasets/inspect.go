package datasets

import (
	"context"
	"errors"
	"io"
)

// Inspect describes what a path holds.
func Inspect(context.Context, string, io.Writer) error { return errors.ErrUnsupported }
