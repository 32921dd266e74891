//go:build !linux

package real

import "os"

func widenPipe(*os.File) {}

// Dense implements env.Tasks.
func (*Domain) Dense([]byte) {}
