package child

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// Widen lets a pipe hold a megabyte, if the system allows, so that its two ends need not take turns within a picture.
func Widen(pipe io.Closer) {
	if file, ok := pipe.(syscall.Conn); ok {
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) }) // It only saves time.
		}
	}
}
