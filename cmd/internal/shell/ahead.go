package shell

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/howdah/howdah/core/fs"
)

// So that a command does not wait for a round trip to each of some siblings, it asks about askedAtOnce at a time.
// It goes on for a stretch, or until the answers take heldAhead bytes or have taken patienceAhead.
const askedAtOnce, stretch, heldAhead, patienceAhead = 64, 1024, 8 << 20, time.Second

// entryBytes is about what an entry of a listing takes.
const entryBytes = 256

// ahead yields the indexes of some siblings in order, each with what was learned of it beforehand. That is nil if it
// is not wanted or if ask has no answer. The caller then asks in its turn, and so reports any error in its place.
func ahead[T any](s *shell, n int, wanted func(i int) bool, ask func(i int) (answer *T, bytes int)) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		for from := 0; from < n; {
			var asked []int
			answers := make([]*T, min(stretch, n-from))
			for i := range answers {
				if wanted(from + i) {
					asked = append(asked, i)
				}
			}
			end, held, began := len(answers), 0, s.Env.Now()
			if len(asked) > 1 && !s.stopped {
				// It fails only if the command is canceled, which the caller's own call then finds.
				_ = s.Env.Parallel("ahead", len(asked), askedAtOnce, func(k int) error {
					if held >= heldAhead || s.Env.Now().Sub(began) > patienceAhead {
						end = min(end, max(asked[k], 1))
						return nil
					}
					answer, bytes := ask(from + asked[k])
					answers[asked[k]], held = answer, held+bytes
					return nil
				})
			}
			for _, answer := range answers[:end] {
				if !yield(from, answer) {
					return
				}
				from++
			}
		}
	}
}

// descend yields each sibling with a function that lists it. Only listings of one page are held ahead of their turn.
func (s *shell) descend(siblings []match, deep bool) iter.Seq2[int, func() ([]match, error)] {
	isDir := func(i int) bool { return deep && siblings[i].IsDir() && s.clustered(siblings[i].location) }
	list := func(i int) (*[]fs.Info, int) {
		if infos, more, err := s.HDFS.ListPage(siblings[i].Path, ""); err == nil && !more {
			return &infos, len(infos) * entryBytes
		}
		return nil, 0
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

// small reports whether a file takes less time to read than to find.
func small(file fs.Info) bool { return file.Mode.IsRegular() && !file.Open && file.Size <= bufferBytes }

// worthAsking leaves out FTP, where each call takes a connection and servers allow few.
func worthAsking(files []match) func(int) bool {
	return func(i int) bool {
		return small(files[i].Info) && !strings.HasPrefix(strings.ToLower(files[i].scheme), "ftp")
	}
}

// pour writes a file's bytes.
type pour func(to io.Writer) error

// readAhead yields each file with a way to its bytes. Small ones are read ahead of their turn.
func (s *shell) readAhead(files []match) iter.Seq2[match, pour] {
	read := func(i int) (*pour, int) {
		var contents []byte
		err := files[i].read(func(file fs.Reader) error {
			held := bytes.NewBuffer(make([]byte, 0, files[i].Size+bytes.MinRead))
			_, err := held.ReadFrom(io.LimitReader(file, bufferBytes+1))
			contents = held.Bytes()
			return err
		})
		if len(contents) > bufferBytes { // it has grown since it was listed
			return nil, 0
		}
		return new(pour(func(to io.Writer) error {
			_, failure := to.Write(contents)
			return cmp.Or(failure, err)
		})), cap(contents)
	}
	return func(yield func(match, pour) bool) {
		for i, held := range ahead(s, len(files), worthAsking(files), read) {
			if !yield(files[i], *cmp.Or(held, new(pour(files[i].copyTo)))) {
				return
			}
		}
	}
}
