//go:build !linux

package child

import "io"

// Widen does nothing here, where a pipe has one size.
func Widen(io.Closer) {}
