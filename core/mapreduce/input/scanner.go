package input

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/howdah/howdah/core/status"
)

const (
	// readBytes is the most that is read at a time.
	readBytes = 256 << 10
	// gradualBytes is the size up to which a buffer doubles. It then takes all that it may, at
	// once, since memory that is not touched costs nothing and each step would leave a copy behind.
	gradualBytes = 4 << 20
	utf8BOM      = "\xef\xbb\xbf"
)

// Scanner cuts text at a delimiter, or else at each LF, CRLF and lone CR.
type Scanner struct {
	// Line has no terminator. Scan overwrites it.
	Line []byte

	from      io.Reader
	delimiter []byte
	limit     int
	buffer    *[]byte
	unread    []byte // the end of the buffer, which begins at next
	next      int64
	end       int64  // of the split
	hasCR     bool   // unread may hold one
	ended     bool   // Line had a terminator
	whole     []byte // Line with that
	err       error
}

// NewScanner returns one that refuses a line over the limit. It grows the buffer as it needs to.
func NewScanner(from io.Reader, delimiter string, limit int, buffer *[]byte) *Scanner {
	if least := 512 + 4*len(delimiter); len(*buffer) < least {
		*buffer = make([]byte, least)
	}
	return &Scanner{from: from, delimiter: []byte(delimiter), limit: limit, buffer: buffer, end: math.MaxInt64}
}

// Scan moves to the next line, if there is one. Blocks.
func (s *Scanner) Scan() bool { return s.scan(false) }

// Err returns the error that ended the lines early, if one did.
func (s *Scanner) Err() error {
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// scan keeps only the end of a line that it is skipping, and gives that up once it is past the split.
func (s *Scanner) scan(skipping bool) bool {
	for searched := 0; ; {
		length, size := s.findEnd(searched)
		if s.ended = size > 0; !s.ended && errors.Is(s.err, io.EOF) {
			length, size = len(s.unread), len(s.unread)
		}
		switch {
		case max(length, searched) > s.limit && !skipping:
			s.unread, s.err = nil, status.TooLarge.Errorf("the record at byte %d is longer than the limit of %d bytes", s.next, s.limit)
			return false
		case size > 0:
			s.Line, s.whole, s.unread, s.next = s.unread[:length:length], s.unread[:size:size], s.unread[size:], s.next+int64(size)
			return true
		case s.err != nil:
			return false
		}
		if drop := len(s.unread) - 2*len(s.delimiter) - 1; skipping && drop > 0 {
			if s.unread, s.next = s.unread[drop:], s.next+int64(drop); s.next-int64(len(s.delimiter)) > s.end {
				return false
			}
		}
		searched = max(len(s.unread)-max(len(s.delimiter), 1), 0)
		s.fill()
	}
}

// findEnd returns the length of the first unread line, without its terminator and with it, or 0
// for both if it may go on.
func (s *Scanner) findEnd(from int) (length, size int) {
	i := -1
	switch {
	case len(s.delimiter) > 0:
		if i = bytes.Index(s.unread[from:], s.delimiter); i >= 0 {
			return from + i, from + i + len(s.delimiter)
		}
	case !s.hasCR:
		i = bytes.IndexByte(s.unread[from:], '\n')
	default:
		// A search for one terminator must not run far past the other, or a file without it takes quadratic time.
		for ; i < 0 && from < len(s.unread); from += 256 {
			window := s.unread[from:min(from+256, len(s.unread))]
			if i = bytes.IndexByte(window, '\n'); i >= 0 {
				window = window[:i]
			}
			if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
				i = cr
			}
		}
		from -= 256
	}
	if i < 0 {
		return 0, 0
	}
	switch i += from; {
	case s.unread[i] == '\n':
	case i+1 < len(s.unread) && s.unread[i+1] == '\n':
		return i, i + 2
	case i+1 == len(s.unread) && s.err == nil:
		return 0, 0 // an LF may follow
	}
	return i, i + 1
}

func (s *Scanner) fill() {
	buffer, kept := *s.buffer, len(s.unread)
	if kept == len(buffer) {
		size := 2 * kept
		if kept >= gradualBytes {
			size = max(s.limit+len(s.delimiter)+2, kept+1)
		}
		buffer = make([]byte, size)
	}
	if kept > 0 && &s.unread[0] != &buffer[0] {
		copy(buffer, s.unread)
	}
	n, err := s.from.Read(buffer[kept:min(kept+readBytes, len(buffer))])
	if kept+n == len(buffer) && len(buffer) < readBytes {
		buffer = append(buffer, make([]byte, min(7*len(buffer), readBytes-len(buffer)))...) // there is much to come
	}
	*s.buffer, s.unread, s.err = buffer, buffer[:kept+n], err
	s.hasCR = bytes.IndexByte(s.unread[max(kept-1, 0):], '\r') >= 0
}

// crosses reports whether the present line is the last of a split that ends at an offset. The
// next split begins after the same line, and must be able to tell which from its own bytes alone.
//
// Where occurrences of a delimiter overlap, as in "\n\n\n" for "\n\n", which of them count depends on
// all that came before. So a split ends only at an occurrence that no earlier one overlaps.
func (s *Scanner) crosses(offset int64) bool {
	n := len(s.delimiter)
	if n <= 1 || s.next <= offset {
		return s.next > offset
	}
	if s.next-int64(2*n-1) < offset {
		return false
	}
	around := append(append(bytes.Clone(s.delimiter), s.Line[max(len(s.Line)-n, 0):]...), s.delimiter[:n-1]...)
	return !bytes.Contains(around[len(around)-2*(n-1):], s.delimiter)
}
