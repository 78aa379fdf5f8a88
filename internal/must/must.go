// Package must ends a test at an error that is not what the test is about.
package must

import "testing"

// Succeed fails the test at once if there is an error.
func Succeed(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Do panics if there is an error. It is for code that has no test at hand, such as a helper process.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get returns the value of a call, and panics if the call failed.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}
