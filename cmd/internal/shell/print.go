package shell

import (
	"cmp"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

const (
	bufferBytes = 256 << 10
	// glimpseBytes is how much -head and -tail print.
	glimpseBytes = 1024
)

// read hands an open file to use.
func (l location) read(use func(fs.Reader) error) error {
	file, err := l.system.Open(l.path)
	if err != nil {
		return err
	}
	return errors.Join(use(file), file.Close())
}

func (m match) copyTo(w io.Writer) error {
	return m.read(func(file fs.Reader) error {
		size := int64(bufferBytes)
		if m.Mode.IsRegular() {
			size = min(size, file.Info().Size+512)
		}
		_, err := io.CopyBuffer(w, file, make([]byte, size))
		return err
	})
}

func (s *shell) cat(operands []string) {
	for _, operand := range operands {
		for _, pour := range s.readAhead(s.matching(operand, s.usual, nil)) {
			if s.stopped {
				return
			}
			s.check(pour(s))
		}
	}
}

func (s *shell) head(operands []string) {
	if at, err := locate(s.Client, operands[0], s.usual); s.check(err) {
		s.check(at.read(func(file fs.Reader) error {
			file.Expect(glimpseBytes)
			_, err := io.Copy(s, io.LimitReader(file, glimpseBytes))
			return err
		}))
	}
}

func (s *shell) tail(operands []string) {
	pause, err := strconv.ParseUint(cmp.Or(s.flags["-s"], "1000"), 10, 31)
	if err != nil {
		s.misuse("%q is not a number of milliseconds", s.flags["-s"])
		return
	}
	at, err := locate(s.Client, operands[0], s.usual)
	for offset := int64(-1); s.check(err); err = errors.Join(s.out.Flush(), s.Env.Sleep(time.Duration(pause)*time.Millisecond)) {
		if !s.check(at.read(func(file fs.Reader) error {
			size := file.Info().Size
			if offset < 0 {
				offset = max(size-glimpseBytes, 0)
			}
			offset = min(offset, size)
			n, err := io.CopyBuffer(s, io.NewSectionReader(file, offset, size-offset), make([]byte, bufferBytes))
			offset += n
			return err
		})) || !s.has("-f") {
			return
		}
	}
}

func (s *shell) checksum(operands []string) {
	for _, operand := range operands {
		files := s.matching(operand, s.usual, nil)
		ask := func(i int) (*summed, int) { return new(checksumOf(files[i])), 0 }
		for i, sum := range ahead(s, len(files), worthAsking(files), ask) {
			if s.stopped {
				return
			} else if sum == nil {
				sum, _ = ask(i)
			}
			if !s.check(sum.err) {
				continue
			}
			if s.printf("%s\t%s\t%x", files[i].shown(), sum.Algorithm, sum.Bytes); s.has("-v") {
				s.printf("\tBlockSize=%d", files[i].BlockSize)
			}
			s.printf("\n")
		}
	}
}

type summed struct {
	fs.Checksum
	err error
}

func checksumOf(m match) summed {
	if m.IsDir() {
		return summed{err: fs.Error("checksum", m.Path, status.IsDirectory)}
	}
	sum, err := m.system.Checksum(m.Path)
	if errors.Is(err, status.Unsupported) {
		sum.Algorithm, err = "NONE", nil
	}
	return summed{sum, err}
}
