package real

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe lets the two ends take longer turns. A pipe that stays narrow is only slower.
func widenPipe(end *os.File) { _, _ = unix.FcntlInt(end.Fd(), unix.F_SETPIPE_SZ, 1<<20) }

// hugePage is the usual size of one.
const hugePage = 2 << 20

// Dense implements env.Tasks.
func (*Domain) Dense(memory []byte) {
	if len(memory) >= 2*hugePage { // an allocation that large begins at a page
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // without them it is only slower
	}
}
