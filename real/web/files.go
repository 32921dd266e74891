package web

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
)

const (
	previewBytes = 16 << 10
	shownBlocks  = 200
)

type filesPage struct {
	fs.Info
	Above []fs.Info // with only their paths
	// A directory has entries. More is the last of them, if others follow.
	Entries []fs.Info
	More    string
	// A file has blocks. Next is the offset of those that follow.
	Racks  []string
	Blocks []placedBlock
	Next   int64
	// Preview is its beginning, unless Unread says why not.
	Preview []byte
	Unread  string
}

type placedBlock struct {
	*hdfs.LocatedBlock
	// ByRack has its replicas, for each of the page's racks.
	ByRack [][]replica
}

type replica struct {
	Node    string
	Damaged bool
}

// pathOf takes a name for a path, whatever it looks like.
func pathOf(query url.Values) string { return path.Join("/", query.Get("path")) }

func (s Site) files(f *frame, query url.Values) (*filesPage, error) {
	name := pathOf(query)
	info, err := s.Leaders.HDFS.Stat(name)
	if f.Title = name; err != nil {
		return nil, err
	}
	p := &filesPage{Info: info}
	for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
		p.Above = slices.Insert(p.Above, 0, fs.Info{Path: dir})
	}
	if info.IsDir() {
		var more bool
		if p.Entries, more, err = s.Leaders.HDFS.ListPage(name, query.Get("after")); more {
			p.More = p.Entries[len(p.Entries)-1].Name()
		}
		return p, err
	}
	offset, _ := strconv.ParseInt(query.Get("offset"), 10, 64) // without one it is 0
	located, err := hdfs.Locate.Call(s.Leaders.HDFS.NameNode(name), &hdfs.LocateRequest{Path: name, Offset: offset})
	if err != nil {
		return nil, err
	}
	if p.place(located.Blocks[:min(len(located.Blocks), shownBlocks)]); len(p.Blocks) > 0 {
		if last := p.Blocks[len(p.Blocks)-1]; last.Offset+last.Block.Length < info.Size {
			p.Next = last.Offset + last.Block.Length
		}
	}
	if p.Preview, err = s.preview(name); err != nil {
		p.Unread = err.Error()
	}
	return p, nil
}

func (p *filesPage) place(blocks []*hdfs.LocatedBlock) {
	for _, block := range blocks {
		for _, host := range block.Hosts {
			p.Racks = append(p.Racks, host.Rack)
		}
	}
	slices.Sort(p.Racks)
	p.Racks = slices.Compact(p.Racks)
	for _, block := range blocks {
		placed := placedBlock{block, make([][]replica, len(p.Racks))}
		for _, part := range block.Parts() {
			for i, host := range part.Hosts {
				column, label := &placed.ByRack[slices.Index(p.Racks, host.Rack)], host.Name
				if part != block {
					label += fmt.Sprint(", shard ", part.Block.BlockID().Index())
				}
				*column = append(*column, replica{label, i >= len(part.Hosts)-int(part.Corrupt)})
				slices.SortFunc(*column, func(a, b replica) int { return strings.Compare(a.Node, b.Node) })
			}
		}
		p.Blocks = append(p.Blocks, placed)
	}
}

func (s Site) preview(name string) ([]byte, error) {
	file, err := s.Leaders.HDFS.OpenReader(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	file.Expect(previewBytes)
	text, err := io.ReadAll(io.LimitReader(file, previewBytes))
	if err == nil && bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it is not text")
	}
	return text, err
}

// download breaks the connection if a read fails, so that a part cannot pass for the whole.
func (s Site) download(w http.ResponseWriter, r *http.Request) {
	name, begun := pathOf(r.URL.Query()), false
	err := s.Leaders.Ask(r.Context(), func() error {
		file, err := s.Leaders.HDFS.OpenReader(name)
		if err != nil {
			return err
		}
		defer file.Close()
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
		if begun = true; r.Method == http.MethodHead {
			return nil
		}
		return s.send(w, file)
	})
	if err != nil && begun {
		panic(http.ErrAbortHandler)
	} else if err != nil {
		http.Error(w, err.Error(), statusOf(err))
	}
}

func (s Site) send(w io.Writer, file *client.Reader) error {
	for piece := make([]byte, 256<<10); ; {
		n, err := file.Read(piece)
		var failure error
		s.Leaders.Outside(func() { _, failure = w.Write(piece[:n]) })
		if errors.Is(err, io.EOF) {
			return failure
		} else if err = errors.Join(err, failure); err != nil {
			return err
		}
	}
}
