package gateway

import (
	"cmp"
	"errors"
	"math"
	"net"
	"path"
	"slices"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

// The kinds of a wire.Status, its flags, and the bit of its mode by which older clients know of an ACL.
const (
	directoryKind, fileKind = 1, 2
	hasACL, snapshottable   = 1, 8
	aclBit                  = 1 << 12
)

// pool stands for the cluster's, which clients only hand back.
const pool = "BP-howdah"

// diskStorage is the type of every replica's.
const diskStorage = 1

func describe(f *hdfs.FileStatus, name string) *wire.Status {
	kind, flags, mode := uint32(fileKind), uint32(0), f.Mode
	if f.Directory {
		kind = directoryKind
	}
	if f.Acl {
		flags, mode = hasACL, mode|aclBit
	}
	if f.Snapshottable {
		flags |= snapshottable
	}
	return &wire.Status{
		Kind: &kind, Name: append([]byte{}, name...), Length: &f.Length, Mode: &wire.Mode{Bits: &mode}, Owner: &f.Owner, Group: &f.Group,
		Modified: &f.ModifiedMillis, Accessed: &f.AccessedMillis, Replication: &f.Replication, BlockSize: &f.BlockSize, Id: &f.Id,
		Children: new(int32(min(f.Children, math.MaxInt32))), Flags: &flags,
	}
}

func absent(err error) bool {
	return errors.Is(err, status.NotFound) || errors.Is(err, status.NotDirectory)
}

// fileInfo gives a file that is being written the length that a reader would find.
func (s *session) fileInfo(r *wire.Path) (*wire.StatusReply, error) {
	f, err := s.fs.Status(r.GetSrc())
	if absent(err) {
		return &wire.StatusReply{}, nil
	}
	if f.Open {
		if reader, err := s.fs.Reopen(f.Id, 0, math.MaxInt64); err == nil { // otherwise the NameNode's will do
			f.Length = reader.Info().Size
		}
	}
	return &wire.StatusReply{Status: describe(f, "")}, err
}

func (s *session) locatedFileInfo(r *wire.Path) (*wire.StatusReply, error) {
	reply, err := s.fileInfo(r)
	if err == nil && reply.Status.GetKind() == fileKind {
		var located *wire.BlocksReply
		located, err = s.blockLocations(&wire.BlocksRequest{Src: r.Src, Length: reply.Status.Length})
		reply.Status.Blocks = located.GetBlocks()
	}
	return reply, err
}

// listing says only whether more remain, and not how many.
func (s *session) listing(r *wire.ListRequest) (*wire.ListReply, error) {
	page, err := s.fs.Page(&hdfs.ListRequest{Path: s.fs.Abs(r.GetSrc()), After: string(r.After), Locations: r.GetLocations()})
	listing := &wire.Listing{Remaining: new(uint32(0))}
	switch {
	case errors.Is(err, status.NotDirectory):
		return s.listFile(r, listing)
	case absent(err):
		return &wire.ListReply{}, nil
	case page.More:
		*listing.Remaining = 1
	}
	for i, f := range page.Entries {
		entry := describe(f, f.Name)
		if listing.Entries = append(listing.Entries, entry); !r.GetLocations() || f.Directory {
			continue
		}
		blocks := page.Located[i].Blocks
		if n := len(blocks); n > 0 && blocks[n-1].Offset+blocks[n-1].Block.Length < f.Length { // they come in pages too
			if blocks, err = s.fs.Blocks(path.Join(r.GetSrc(), f.Name)); err != nil {
				return nil, err
			}
		}
		entry.Blocks = s.locate(fs.Info{ID: f.Id, Snapshot: f.Snapshot, Size: f.Length, Open: f.Open}, blocks)
	}
	return &wire.ListReply{Listing: listing}, err
}

func (s *session) listFile(r *wire.ListRequest, listing *wire.Listing) (*wire.ListReply, error) {
	look := s.fileInfo
	if r.GetLocations() {
		look = s.locatedFileInfo
	}
	file, err := look(&wire.Path{Src: r.Src})
	if err != nil || file.Status == nil {
		return &wire.ListReply{}, err
	}
	listing.Entries = []*wire.Status{file.Status}
	return &wire.ListReply{Listing: listing}, nil
}

func (s *session) blockLocations(r *wire.BlocksRequest) (*wire.BlocksReply, error) {
	reader, err := s.fs.OpenReader(r.GetSrc())
	if absent(err) {
		return nil, status.NotFound
	} else if err != nil {
		return nil, err
	}
	from, length := r.GetOffset(), r.GetLength()
	if from < 0 {
		return nil, status.Invalid.Errorf("Negative offset is not supported. File: %s", r.GetSrc())
	} else if length < 0 || length > math.MaxInt64-from { // some clients ask for the largest unsigned number
		length = math.MaxInt64 - from
	}
	blocks, err := reader.Blocks(from, from+min(max(length, 1), math.MaxInt64-from))
	return &wire.BlocksReply{Blocks: s.locate(reader.Info(), blocks)}, err
}

// locate calls the last block of an open file complete, at the length that has been measured, so the client need not ask a DataNode.
func (s *session) locate(file fs.Info, blocks []*hdfs.LocatedBlock) *wire.Blocks {
	located := &wire.Blocks{Length: &file.Size, Open: &file.Open, LastComplete: new(true)}
	for _, b := range blocks {
		if b.Block.Length > 0 {
			ticket := appendBare(nil, &wire.Ticket{File: &file.ID, Snapshot: &file.Snapshot, Offset: &b.Offset, User: &s.user})
			block := &wire.Block{Pool: new(pool), Id: &b.Block.Id, Stamp: &b.Block.Stamp, Length: &b.Block.Length}
			located.Blocks = append(located.Blocks, place(block, b.Offset, ticket, s.servers(b.Hosts)))
		}
	}
	return located
}

// visibleLength is asked by some clients all the same, of a block that was measured when it was located.
func (s *session) visibleLength(r *wire.BlockRequest) (*wire.Number, error) {
	return &wire.Number{Value: new(uint64(r.Block.GetLength()))}, nil
}

func place(block *wire.Block, offset int64, ticket []byte, nodes []*wire.Node) *wire.Located {
	located := &wire.Located{
		Block: block, Offset: &offset, Nodes: nodes, Corrupt: new(false), Token: &wire.Token{Identifier: ticket, Password: []byte{}, Kind: new(""), Service: new("")},
		Cached: make([]bool, len(nodes)), StorageTypes: slices.Repeat([]uint32{diskStorage}, len(nodes)),
	}
	for _, node := range nodes {
		located.StorageIds = append(located.StorageIds, node.Name.GetUuid())
	}
	return located
}

// servers returns the gateways to read a block from. Any can serve any block.
func (s *session) servers(holders []*hdfs.Host) (nodes []*wire.Node) {
	for _, holder := range holders {
		if s.options.Worker && holder.Gateway != "" {
			nodes = append(nodes, worker(holder))
		}
	}
	if len(nodes) == 0 && len(holders) > 0 {
		nodes = append(nodes, s.self())
	}
	return nodes
}

func (s *session) self() *wire.Node { return node("gateway", s.host, s.host, s.port, "/default-rack") }

// worker gives the address of a worker's gateway, or else its own.
func worker(h *hdfs.Host) *wire.Node {
	name, _, _ := net.SplitHostPort(h.Address) // it has been dialed
	ip, port, _ := splitAddress(cmp.Or(h.Gateway, h.Address))
	if net.ParseIP(ip).IsUnspecified() {
		ip = name
	}
	return node(h.Name, name, ip, port, path.Join("/", h.Rack))
}

func node(id, name, ip string, port uint16, rack string) *wire.Node {
	return &wire.Node{Rack: &rack, Name: &wire.NodeName{Ip: &ip, Host: &name, Uuid: &id, DataPort: new(uint32(port)), WebPort: new(uint32(0)), RpcPort: new(uint32(port))}}
}

func (s *session) checkAccess(r *wire.NumberRequest) (*wire.Empty, error) {
	return done(s.fs.Access(r.GetSrc(), fs.Access(r.GetValue())))
}

func (s *session) contentSummary(r *wire.Path) (*wire.SummaryReply, error) {
	t, err := s.fs.Summarize(r.GetSrc())
	coding := ""
	if err == nil {
		var policy hdfs.Coding
		if policy, err = s.fs.Coding(r.GetSrc()); policy != 0 || t.Directories == 0 {
			coding = cmp.Or(policy.String(), "Replicated")
		}
	}
	return &wire.SummaryReply{Summary: &wire.Summary{
		Length: &t.Size, Files: &t.Files, Directories: &t.Directories, Quota: &t.NameQuota, Space: &t.Space, SpaceQuota: &t.SpaceQuota, Coding: &coding,
	}}, err
}

func (s *session) quotaUsage(r *wire.Path) (*wire.UsageReply, error) {
	t, err := s.fs.Summarize(r.GetSrc())
	return &wire.UsageReply{Usage: &wire.Usage{Names: new(t.Files + t.Directories), Quota: &t.NameQuota, Space: &t.Space, SpaceQuota: &t.SpaceQuota}}, err
}

func (s *session) isFileClosed(r *wire.Path) (*wire.Truth, error) {
	f, err := s.fs.Status(r.GetSrc())
	return &wire.Truth{Result: new(!f.Open)}, err
}

func (s *session) blockSize(r *wire.Path) (*wire.Number, error) {
	f, err := s.fs.Status(r.GetSrc())
	return &wire.Number{Value: new(uint64(f.BlockSize))}, err
}
