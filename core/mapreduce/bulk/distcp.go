package bulk

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/status"
)

// usualMaps is the most that a copy has, unless it is told otherwise.
const usualMaps = 20

// Copy asks for trees to be copied, by the rules of Hadoop's distcp. Its paths are a router's, and absolute.
type Copy struct {
	// Sources are patterns.
	Sources []string
	Target  string
	Manner
	// Delete removes what the target has and the sources do not, once all has been copied. Discard, if set, does that in place of RemoveAll.
	Delete  bool
	Discard func(name string) error
	Maps    int

	Progress func(mapreduce.Status)
}

// Manner is what a map must know of a Copy.
type Manner struct {
	// Update replaces the files that differ, and Overwrite all. With either, a directory's entries go straight into the target.
	Update, Overwrite bool
	// Trusting compares no bytes: sizes decide whether files differ, and copies are not read back.
	Trusting bool
	// Keep has letters for what a copy keeps: replication, block size, user, group, permissions and times.
	Keep string
}

// Result counts what a Copy did.
type Result struct {
	mapreduce.Status
	Deleted int
}

// Run copies. What it has copied stays if it fails, and is skipped by a run with Update. Blocks.
func (c Copy) Run(r mapreduce.Runner) (result Result, err error) {
	if c.Update && c.Overwrite || c.Delete && !c.Update && !c.Overwrite {
		return result, status.Invalid.Errorf("it takes -update or -overwrite, not both, and -delete needs one of them")
	}
	system := r.Everywhere()
	dirs, files, err := c.list(system)
	for i := 0; i < len(dirs) && err == nil; i++ {
		err = c.prepare(system, dirs[i])
	}
	if err == nil && len(files) > 0 { // those that were named have no directory among the others
		err = system.MkdirAll(path.Dir(files[0].target))
	}
	if err == nil && len(files) > 0 {
		err = staged(r, func(dir string) (err error) {
			result.Status, err = runLists(r, dir, share(files, min(int64(cmp.Or(c.Maps, usualMaps)), totalWeight(files)/(16*fileWeight)+1)), mapreduce.Request{
				Job: copyJob, Output: path.Join(dir, "out"), Reaches: append(slices.Clone(c.Sources), c.Target), Progress: c.Progress,
				Params:   []string{strconv.FormatBool(c.Update), strconv.FormatBool(c.Overwrite), strconv.FormatBool(c.Trusting), c.Keep},
				Settings: []string{"mapreduce.map.speculative=false"},
			})
			return err
		})
	}
	if err == nil && c.Delete {
		result.Deleted, err = c.deleteExtra(system, dirs, files)
	}
	for i := len(dirs) - 1; i >= 0 && err == nil; i-- {
		err = c.keep(system, dirs[i].Info, dirs[i].target)
	}
	return result, err
}

// prepare makes a directory. If its permissions are to be kept, nobody else gets a look meanwhile.
func (c Copy) prepare(system fs.FileSystem, dir item) error {
	if err := system.MkdirAll(dir.target); err != nil || !strings.Contains(c.Keep, "p") {
		return err
	}
	return unlessUnsupported(system.Change(dir.target, fs.Change{Mode: new(dir.Mode.Perm() | 0o700)}))
}

// list works out where everything goes. Each directory comes before those in it.
func (c Copy) list(system fs.FileSystem) (dirs, files []item, err error) {
	var tops []fs.Info
	for _, source := range c.Sources {
		matches, err := fs.Glob(system, source)
		if tops = append(tops, matches...); err != nil {
			return nil, nil, err
		}
	}
	there, err := system.Stat(c.Target)
	if err != nil && !errors.Is(err, status.NotFound) {
		return nil, nil, err
	}
	into := err == nil && there.IsDir() || len(tops) > 1
	origins, count := map[string]fs.Info{}, 0
	for _, top := range tops {
		base := path.Clean(c.Target)
		if into && (!top.IsDir() || !c.Update && !c.Overwrite) {
			base = path.Join(base, top.Name())
		}
		if _, inside := under(system.URI(top.Path), system.URI(base)); inside {
			return nil, nil, status.Invalid.Errorf("%s cannot be copied onto or into itself", system.URI(top.Path))
		} else if _, holds := under(system.URI(base), system.URI(top.Path)); holds && c.Delete {
			return nil, nil, status.Invalid.Errorf("-delete would remove the source %s, which is in the target", system.URI(top.Path))
		}
		var clash error
		if err := gather(system, top, &count, func(info fs.Info) {
			rest, _ := under(top.Path, info.Path)
			it := item{info, path.Join(base, rest)}
			switch other, taken := origins[it.target]; {
			case taken && other.Path != info.Path && (!other.IsDir() || !info.IsDir()):
				clash = status.Invalid.Errorf("File %s and %s would cause duplicates. Aborting", system.URI(other.Path), system.URI(info.Path))
			case taken || strings.HasSuffix(info.Path, fs.StagingSuffix):
			case info.IsDir():
				dirs, origins[it.target] = append(dirs, it), info
			default:
				files, origins[it.target] = append(files, it), info
			}
		}); err != nil || clash != nil {
			return nil, nil, cmp.Or(err, clash)
		}
	}
	if len(dirs)+len(files) == 0 {
		return nil, nil, status.NotFound.Errorf("there is nothing to copy")
	}
	return dirs, files, nil
}

// deleteExtra looks only in the directories that were copied.
func (c Copy) deleteExtra(system fs.FileSystem, dirs, files []item) (deleted int, err error) {
	wanted, remove := map[string]bool{}, c.Discard
	for _, it := range slices.Concat(dirs, files) {
		wanted[it.target] = true
	}
	if remove == nil {
		remove = system.RemoveAll
	}
	for _, dir := range dirs {
		entries, err := system.List(dir.target)
		for i := 0; i < len(entries) && err == nil; i++ {
			if !wanted[entries[i].Path] {
				deleted, err = deleted+1, remove(entries[i].Path)
			}
		}
		if err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}
