package real

import (
	"os"
	"strconv"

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

// reopenForReading returns another handle on an open file, whatever its name now is.
func reopenForReading(f *os.File) (reopened *os.File, err error) {
	err = withDescriptor(f, func(fd int) (err error) {
		reopened, err = os.Open("/proc/self/fd/" + strconv.Itoa(fd))
		return err
	})
	return reopened, err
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
