package real

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe lets the two ends take longer turns. A pipe that stays narrow is only slower.
func widenPipe(end *os.File) { _, _ = unix.FcntlInt(end.Fd(), unix.F_SETPIPE_SZ, 1<<20) }
