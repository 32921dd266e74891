// Package har reads Hadoop's archives in place, and writes their indexes. It is not for use outside Howdah.
//
// An archive is a directory whose name ends in .har. Its parts hold the files' bytes end to end. _index has a line
// for each file and directory, in the order of their paths' hashes, and _masterindex says where each thousand begin.
package har

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	iofs "io/fs"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

// Names in an archive, and the end of its own.
const (
	IndexFile  = "_index"
	MasterFile = "_masterindex"
	Suffix     = ".har"
)

const (
	version      = 3
	linesToRange = 1000
	// MaxEntries bounds an archive's files and directories.
	MaxEntries = 10_000_000
	// maxLineBytes bounds a line, which for a directory names all its entries.
	maxLineBytes = 256 << 20
	stickyBit    = 0o1000
)

// Entry is a file or a directory. Its path begins at the archive's root.
type Entry struct {
	fs.Info
	Part   string
	Offset int64
}

// hash is Java's of a string, less its sign.
func hash(name string) (h int32) {
	for _, unit := range utf16.Encode([]rune(name)) {
		h = 31*h + int32(unit)
	}
	return h & 0x7fffffff
}

func (e Entry) line(children []string) string {
	mode := uint32(e.Mode.Perm())
	if e.Mode&iofs.ModeSticky != 0 {
		mode |= stickyBit
	}
	attributes := url.QueryEscape(fmt.Sprint(e.Modified.UnixMilli(), " ", mode, " ", url.QueryEscape(cmp.Or(e.Owner, "nobody")), " ", url.QueryEscape(cmp.Or(e.Group, "nobody"))))
	if e.IsDir() {
		return strings.Join(append([]string{url.QueryEscape(e.Path), "dir", attributes, "0", "0"}, children...), " ") + " \n"
	}
	return fmt.Sprintf("%s file %s %d %d %s \n", url.QueryEscape(e.Path), e.Part, e.Offset, e.Size, attributes)
}

// Indexes returns the contents of an archive's two. Each directory above an entry must be among them.
func Indexes(entries []Entry) (index, master []byte) {
	type hashed struct {
		hash int32
		*Entry
	}
	children, order := map[string][]string{}, make([]hashed, len(entries))
	for i, e := range entries {
		if order[i] = (hashed{hash(e.Path), &entries[i]}); e.Path != "/" {
			children[path.Dir(e.Path)] = append(children[path.Dir(e.Path)], url.QueryEscape(e.Name()))
		}
	}
	slices.SortStableFunc(order, func(a, b hashed) int { return cmp.Compare(a.hash, b.hash) })
	master = fmt.Appendf(nil, "%d \n", version)
	var first int32
	for some := range slices.Chunk(order, linesToRange) {
		from, last := len(index), some[len(some)-1].hash
		for _, e := range some {
			index = append(index, e.line(children[e.Path])...)
		}
		master, first = fmt.Appendf(master, "%d %d %d %d \n", first, last, from, len(index)), last
	}
	return index, master
}

// Read returns the entries of an index, by path.
func Read(index io.Reader) (entries []Entry, err error) {
	lines := bufio.NewScanner(index)
	for lines.Buffer(nil, maxLineBytes); lines.Scan(); {
		e, ok := parse(lines.Text())
		if !ok {
			return nil, status.Corrupt.Errorf("line %d of its %s is not one of version %d", len(entries)+1, IndexFile, version)
		} else if entries = append(entries, e); len(entries) > MaxEntries {
			return nil, status.TooLarge.Errorf("an archive has at most %d files and directories", MaxEntries)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return comparePaths(a.Path, b.Path) })
	return entries, lines.Err()
}

// comparePaths keeps a directory's entries together.
func comparePaths(a, b string) int {
	dirA, nameA := path.Split(a)
	dirB, nameB := path.Split(b)
	return cmp.Or(cmp.Compare(dirA, dirB), cmp.Compare(nameA, nameB))
}

func parse(line string) (e Entry, ok bool) {
	fields := strings.SplitN(line, " ", 7)
	if ok = len(fields) > 5; !ok {
		return e, false
	}
	text := func(encoded string) string {
		decoded, err := url.QueryUnescape(encoded)
		ok = ok && err == nil
		return strings.Clone(decoded)
	}
	number := func(digits string) int64 {
		n, err := strconv.ParseInt(digits, 10, 62)
		ok = ok && err == nil
		return n
	}
	e.Path, e.Offset, e.Size = text(fields[0]), number(fields[3]), number(fields[4])
	encoded := fields[5]
	if fields[1] == "dir" {
		encoded, e.Mode = fields[2], iofs.ModeDir
	} else {
		e.Part = strings.Clone(fields[2])
	}
	attributes := strings.Split(text(encoded), " ")
	if len(attributes) < 4 || e.Path != path.Clean("/"+e.Path) || strings.Contains(e.Part, "/") || e.Offset < 0 || e.Size < 0 {
		return e, false
	}
	mode := number(attributes[1])
	if e.Mode |= iofs.FileMode(mode).Perm(); mode&stickyBit != 0 {
		e.Mode |= iofs.ModeSticky
	}
	e.Modified, e.Owner, e.Group = time.UnixMilli(number(attributes[0])).UTC(), text(attributes[2]), text(attributes[3])
	return e, ok
}
