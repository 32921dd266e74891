// Package input cuts a job's input into splits, and a split into records, by Hadoop's rules. It is
// not for use outside Howdah.
package input

import (
	"errors"
	"io"
	"path"
	"sort"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

// Files returns the files that some patterns name, directly or as a directory's entries. Blocks.
func Files(system fs.FileSystem, patterns []string) (files []fs.Info, err error) {
	for _, pattern := range patterns {
		matches, err := fs.Glob(system, pattern)
		if matches = visible(matches); errors.Is(err, status.NotFound) {
			return nil, status.NotFound.Errorf("Input path does not exist: %s", pattern)
		} else if err != nil {
			return nil, err
		} else if len(matches) == 0 {
			return nil, status.NotFound.Errorf("Input path does not exist: %s (jobs skip names that begin with _ or . or end in %s)", pattern, fs.StagingSuffix)
		}
		for _, match := range matches {
			entries := []fs.Info{match}
			if match.IsDir() {
				if entries, err = system.List(match.Path); err != nil {
					return nil, err
				}
			}
			files = append(files, visible(entries)...)
		}
	}
	for _, file := range files {
		if !file.Mode.IsRegular() {
			return nil, status.Invalid.Errorf("Not a file: %s", file.Path)
		}
		if _, err := codecOf(file.Path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func visible(infos []fs.Info) (kept []fs.Info) {
	for _, info := range infos {
		name := path.Base(path.Clean(info.Path))
		if name == "." || name == ".." || name[0] != '_' && name[0] != '.' && !strings.HasSuffix(name, fs.StagingSuffix) {
			kept = append(kept, info)
		}
	}
	return kept
}

// Splits cuts files into pieces of a block, or of limit bytes if that is less. Blocks.
func Splits(system fs.FileSystem, files []fs.Info, limit int64) (splits []*wire.Split, err error) {
	for _, file := range files {
		size := limit
		if file.BlockSize > 0 {
			size = min(size, file.BlockSize)
		}
		whole := file.Size <= size+size/10
		if !whole {
			if whole, err = indivisible(system, file.Path); err != nil {
				return nil, err
			}
		}
		locations, err := system.Locate(file.Path)
		if err != nil {
			return nil, err
		}
		for offset, last := int64(0), false; !last; offset += size {
			split := &wire.Split{Path: file.Path, File: file.ID, Offset: offset, Length: size, Whole: whole, Near: nodesAt(locations, offset)}
			if last = whole || file.Size-offset <= size+size/10; last {
				split.Length = file.Size - offset
			}
			if splits = append(splits, split); len(splits) > wire.MaxSplits {
				return nil, status.Invalid.Errorf("the input has more than %d splits", wire.MaxSplits)
			}
		}
	}
	return splits, nil
}

// indivisible reports whether a file can be read only from its start.
func indivisible(system fs.FileSystem, name string) (bool, error) {
	if codec, err := codecOf(name); codec != nil || err != nil {
		return true, err
	}
	file, err := system.Open(name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	file.Expect(0)
	var start [2]byte
	_, err = io.ReadFull(file, start[:])
	return isUTF16(start[:]), err
}

func nodesAt(locations []fs.Location, offset int64) (nodes []*yarn.Node) {
	i := sort.Search(len(locations), func(i int) bool { return locations[i].Offset+locations[i].Length > offset })
	if i < len(locations) {
		for _, place := range locations[i].Places {
			nodes = append(nodes, &yarn.Node{Name: place.Node, Rack: string(place.Rack)})
		}
	}
	return nodes
}
