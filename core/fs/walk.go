package fs

import (
	"github.com/howdah/howdah/core/status"
)

// maxDepth ends a walk that links lead in circles.
const maxDepth = 1000

// Walk visits something and all that is under it, each directory before its entries. Blocks.
func Walk(system FileSystem, top Info, visit func(Info) error) error {
	return walk(system, top, visit, maxDepth)
}

func walk(system FileSystem, at Info, visit func(Info) error, depth int) error {
	if err := visit(at); err != nil || !at.IsDir() {
		return err
	} else if depth == 0 {
		return Error("list", at.Path, status.TooLarge.Errorf("the tree is deeper than %d levels", maxDepth))
	}
	entries, err := system.List(at.Path)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = walk(system, entries[i], visit, depth-1)
	}
	return err
}

// Total is Summarize for a file system that keeps no totals. Blocks.
func Total(system FileSystem, name string) (Summary, error) {
	s := Summary{NameQuota: NoQuota, SpaceQuota: NoQuota}
	top, err := system.Stat(name)
	if err != nil {
		return s, err
	}
	err = Walk(system, top, func(info Info) error {
		if info.IsDir() {
			s.Directories++
		} else {
			s.Files, s.Size, s.Space = s.Files+1, s.Size+info.Size, s.Space+info.Size*int64(info.Replication)
		}
		return nil
	})
	return s, err
}
