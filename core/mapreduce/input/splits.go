package input

import (
	"cmp"
	"slices"
	"sort"

	"github.com/howdah/howdah/core/codec"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

const (
	// filesAtOnce is how many files are looked at, or read ahead, in parallel.
	filesAtOnce = 32
	// maxPieces bounds the files of one split.
	maxPieces = 4096
)

var errTooManySplits = status.TooLarge.Errorf("the input has more than %d splits", wire.MaxSplits)

// Sizes say how large splits are: a block, within these bounds.
type Sizes struct {
	Least, Most int64
	// Block, if set, goes for a file that has no blocks.
	Block int64
}

func (s Sizes) of(file fs.Info) int64 {
	return max(s.Least, min(s.Most, cmp.Or(file.BlockSize, s.Block, s.Most)), 1)
}

// Splits cuts large files, and packs small ones together. Blocks.
func (s *Source) Splits(files []File, sizes Sizes) (splits []*wire.Split, err error) {
	byFile, count := make([][]*wire.Split, len(files)), 0
	if err := s.Meter.Parallel("split", len(files), filesAtOnce, func(i int) (err error) {
		byFile[i], err = s.cut(files[i], sizes.of(files[i].Info))
		if count += len(byFile[i]); count > wire.MaxSplits {
			return errTooManySplits
		}
		return err
	}); err != nil {
		return nil, err
	}
	var small []int
	for i, own := range byFile {
		if f := s.format(files[i].Input); len(own) == 1 && own[0].Length < sizes.of(files[i].Info)/2 && !f.Apart && f.Kind != NLine {
			small = append(small, i)
		} else {
			splits = append(splits, own...)
		}
	}
	home := func(i int) string { return first(byFile[i][0].Near).GetName() }
	slices.SortStableFunc(small, func(a, b int) int { return cmp.Compare(home(a), home(b)) })
	var (
		open *wire.Split
		held int64
	)
	for _, i := range small {
		piece := byFile[i][0]
		if held += piece.Length; open == nil || held > sizes.of(files[i].Info) || len(open.More)+1 == maxPieces {
			open, held, splits = piece, piece.Length, append(splits, piece)
		} else {
			open.More, piece.Near = append(open.More, piece), nil
		}
	}
	return splits, nil
}

func first(nodes []*yarn.Node) *yarn.Node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[0]
}

func (s *Source) cut(file File, size int64) (splits []*wire.Split, err error) {
	format := s.format(file.Input)
	if _, err := format.codecOf(file.Path); cmp.Or(err, format.check()) != nil {
		return nil, cmp.Or(err, format.check())
	}
	if format.Kind == NLine {
		return s.cutLines(file, int64(format.Count))
	}
	whole := file.Size-file.Size/11 <= size
	if !whole {
		if whole, err = s.indivisible(file.Path, format); err != nil {
			return nil, err
		}
	}
	if !whole && file.Size/size > wire.MaxSplits {
		return nil, errTooManySplits
	}
	locations, err := s.System.Locate(file.Path)
	for offset, last := int64(0), false; !last; offset += size {
		split := &wire.Split{Path: file.Path, File: file.ID, Input: file.Input, Offset: offset, Length: size, Whole: whole, Near: nodesAt(locations, offset)}
		if last = whole || file.Size-offset <= size+size/10; last {
			split.Length = file.Size - offset
		}
		splits = append(splits, split)
	}
	return splits, err
}

// indivisible reports whether a file can be read only from its start.
func (s *Source) indivisible(name string, format Format) (bool, error) {
	decompress, _ := format.codecOf(name) // it was checked
	if format.Kind == Whole || decompress != nil && (decompress.Suffix != codec.Bzip2 || !format.textual()) {
		return true, nil
	} else if !format.textual() {
		return false, nil
	}
	file, err := s.System.Open(name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	file.Expect(0)
	_, wide, err := format.decode(name, file)
	return wide, fs.Error("read", name, err)
}

func (s *Source) cutLines(file File, lines int64) (splits []*wire.Split, err error) {
	whole, err := s.indivisible(file.Path, Format{Kind: NLine})
	if err != nil {
		return nil, err
	}
	whole = whole || codec.ForFile(file.Path) != nil
	own := *s
	own.Buffer = new([]byte) // other files are being read meanwhile
	r := own.Open(&wire.Split{Path: file.Path, File: file.ID, Input: file.Input, Length: file.Size, Whole: true})
	for r.Next() && len(splits) <= wire.MaxSplits {
		if (r.Records-1)%lines == 0 {
			splits = append(splits, &wire.Split{Path: file.Path, File: file.ID, Input: file.Input, Offset: r.Offset, Whole: whole})
		}
		last := splits[len(splits)-1]
		last.Records, last.Length = last.Records+1, r.lines.next-last.Offset
	}
	return splits, r.Close()
}

// Rows returns the splits of a job that reads nothing, and has a record for each number from 0.
func Rows(rows int64, maps int) (splits []*wire.Split) {
	for next := int64(0); maps > 0; maps-- {
		share := (rows - next) / int64(maps)
		splits, next = append(splits, &wire.Split{Offset: next, Records: share}), next+share
	}
	return splits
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
