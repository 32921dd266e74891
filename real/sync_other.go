//go:build !linux

package real

import "os"

func syncData(f *os.File) error { return f.Sync() }

// StartWriteback does nothing on a system that has no such hint.
func StartWriteback(*os.File) {}

func reopenForReading(f *os.File) (*os.File, error) { return os.Open(f.Name()) }
