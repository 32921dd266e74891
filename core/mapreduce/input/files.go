package input

import (
	"errors"
	"path"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

// maxFiles bounds a job's input. It also ends a walk that links lead in circles.
const maxFiles = 1_000_000

// File is one of a job's, and the number of the pattern that named it.
type File struct {
	fs.Info
	Input int32
}

// Files returns the files that some patterns name, directly or in a directory. Blocks.
func Files(system fs.FileSystem, patterns []string, recursive bool) (files []File, err error) {
	seen := 0
	var add func(infos []fs.Info, input int32, enter bool) error
	add = func(infos []fs.Info, input int32, enter bool) error {
		for _, info := range infos {
			switch seen++; {
			case seen > maxFiles:
				return status.TooLarge.Errorf("the input has more than %d files and directories", maxFiles)
			case info.Mode.IsRegular():
				files = append(files, File{info, input})
			case !info.IsDir():
				return status.Invalid.Errorf("Not a file: %s", info.Path)
			case !enter:
				return status.Invalid.Errorf("Not a file: %s (mapreduce.input.fileinputformat.input.dir.recursive=true reads it)", info.Path)
			default:
				entries, err := system.List(info.Path)
				if err == nil {
					err = add(visible(entries), input, recursive)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	}
	for i, pattern := range patterns {
		matches, err := fs.Glob(system, pattern)
		if matches = visible(matches); errors.Is(err, status.NotFound) {
			return nil, status.NotFound.Errorf("Input path does not exist: %s", pattern)
		} else if err != nil {
			return nil, err
		} else if len(matches) == 0 {
			return nil, status.NotFound.Errorf("Input path does not exist: %s (jobs skip names that begin with _ or . or end in %s)", pattern, fs.StagingSuffix)
		}
		if err := add(matches, int32(i), true); err != nil {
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
