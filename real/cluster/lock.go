package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// lock keeps other processes out of a folder until the file is closed or the process dies.
func lock(dir string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(dir, lockFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}); err != nil {
		if pid, _ := holder(dir); pid != 0 {
			err = fmt.Errorf("%s is in use by process %d", dir, pid)
		}
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// holder returns the process that has locked a folder, or 0. The kernel answers, so the id is never
// that of a process that has died and been replaced.
func holder(dir string) (pid int, err error) {
	file, err := os.Open(filepath.Join(dir, lockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	query := unix.Flock_t{Type: unix.F_WRLCK}
	if err := unix.FcntlFlock(file.Fd(), unix.F_GETLK, &query); err != nil || query.Type == unix.F_UNLCK {
		return 0, err
	}
	if query.Pid <= 0 {
		return 0, fmt.Errorf("%s is in use by a process in another container or on another host", dir)
	}
	return int(query.Pid), nil
}
