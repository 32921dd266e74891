package shell

import (
	"iter"

	"github.com/howdah/howdah/core/fs"
)

// askedAhead is how many siblings are asked about at a time, so that a walk does not wait for a round trip to each.
const askedAhead = 64

// ahead yields the indexes of some siblings in order, each with what was learned of it beforehand. That is nil if it
// is no directory or if ask has no answer. The caller then asks in its turn, and so reports any error in its place.
func ahead[T any](s *shell, n int, isDir func(i int) bool, ask func(i int) *T) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		for from := 0; from < n; from += askedAhead {
			var dirs []int
			answers := make([]*T, min(askedAhead, n-from))
			for i := range answers {
				if isDir(from + i) {
					dirs = append(dirs, i)
				}
			}
			if len(dirs) > 1 && !s.stopped {
				// It fails only if the command is canceled, which the caller's own call then finds.
				_ = s.Env.Parallel("ahead", len(dirs), len(dirs), func(k int) error {
					answers[dirs[k]] = ask(from + dirs[k])
					return nil
				})
			}
			for i, answer := range answers {
				if !yield(from+i, answer) {
					return
				}
			}
		}
	}
}

// descend yields each sibling with a function that lists it. Only listings of one page are held ahead of their turn.
func (s *shell) descend(siblings []match, deep bool) iter.Seq2[int, func() ([]match, error)] {
	isDir := func(i int) bool { return deep && siblings[i].IsDir() && s.clustered(siblings[i].location) }
	list := func(i int) *[]fs.Info {
		if infos, more, err := s.HDFS.ListPage(siblings[i].Path, ""); err == nil && !more {
			return &infos
		}
		return nil
	}
	return func(yield func(int, func() ([]match, error)) bool) {
		for i, infos := range ahead(s, len(siblings), isDir, list) {
			if !yield(i, func() ([]match, error) {
				if infos == nil {
					return siblings[i].children()
				}
				return siblings[i].matches(*infos), nil
			}) {
				return
			}
		}
	}
}
