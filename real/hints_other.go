//go:build !linux

package real

import (
	"math"
	"os"
)

func widenPipe(*os.File) {}

// Dense implements env.Tasks.
func (*Domain) Dense([]byte) {}

func hostMemory() int64 { return math.MaxInt64 }

func dropPages(*os.File, int64, int64) {}
