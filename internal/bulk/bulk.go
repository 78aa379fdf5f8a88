// Package bulk allocates slices that may be very large.
package bulk

import "unsafe"

// hugePage is the size of one on amd64 and on most arm64 systems.
const hugePage = 2 << 20

// Make is make([]T, n) for a slice that the caller will fill. A large one asks for huge pages,
// since the faults on its small pages would take longer than filling it.
func Make[T any](n int) []T {
	s := make([]T, n)
	if n == 0 {
		return s
	}
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), uintptr(n)*unsafe.Sizeof(s[0]))
	if len(memory) >= 2*hugePage {
		memory = memory[-uintptr(unsafe.Pointer(&s[0]))%hugePage:]
		askForHugePages(memory[:len(memory)/hugePage*hugePage])
	}
	return s
}
