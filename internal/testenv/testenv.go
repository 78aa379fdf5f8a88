// Package testenv finds what some tests need from outside the repository.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Data returns the path of a real data file under REPRO_DATA. It skips the test if
// that variable is unset, and fails it if the variable is set and the file is missing.
func Data(tb testing.TB, name string) string {
	tb.Helper()
	root := os.Getenv("REPRO_DATA")
	if root == "" {
		tb.Skipf("needs real data: set REPRO_DATA to a folder that holds %s", name)
	}
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("REPRO_DATA is set, but: %v", err)
	}
	return path
}

// Program returns the path of a program. If it is not installed, the test is skipped,
// or fails if REPRO_ALL_TESTS is set.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("REPRO_ALL_TESTS") != "" {
		tb.Fatalf("REPRO_ALL_TESTS is set, but: %v", err)
	}
	if err != nil {
		tb.Skipf("needs the program %s", name)
	}
	return path
}

// Slow skips a test that builds programs or takes minutes, unless REPRO_ALL_TESTS is set.
func Slow(tb testing.TB) {
	tb.Helper()
	if os.Getenv("REPRO_ALL_TESTS") == "" {
		tb.Skip("slow: set REPRO_ALL_TESTS=1 to run it")
	}
}
