//go:build !linux

package real

import "os"

func widenPipe(*os.File) {}
