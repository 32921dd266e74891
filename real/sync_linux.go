package real

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncData skips the file's times, which saves a journal commit when its size has not changed.
func syncData(f *os.File) error {
	return withDescriptor(f, func(fd int) error { return os.NewSyscallError("fdatasync", unix.Fdatasync(fd)) })
}

// StartWriteback asks the kernel to start writing a file's dirty pages, without waiting for them.
func StartWriteback(f *os.File) {
	// It is only a hint. The sync that follows reports any error.
	_ = withDescriptor(f, func(fd int) error { return unix.SyncFileRange(fd, 0, 0, unix.SYNC_FILE_RANGE_WRITE) })
}

func withDescriptor(f *os.File, call func(fd int) error) error {
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	if closed := raw.Control(func(fd uintptr) { err = call(int(fd)) }); closed != nil {
		return closed
	}
	return err
}
