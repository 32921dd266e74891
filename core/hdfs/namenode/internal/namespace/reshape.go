package namespace

import (
	"cmp"
	"slices"
	"sort"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// maxSources bounds the files that one Concat joins.
const maxSources = 10_000

// Writable returns a file that the user may write, whether or not it has a writer.
func (ns *Namespace) Writable(name, path string) (Found, error) {
	return asFile(ns.find(ns.user(name), path, write))
}

// idle refuses a file that has a writer.
func (ns *Namespace) idle(file Found) error {
	switch lease := ns.Lease(file.ID); {
	case lease == nil:
		return nil
	case lease.Writer == Recovering:
		return status.Retry.Errorf("%s is being closed for a writer that is gone", file.path)
	}
	return status.Busy
}

func (ns *Namespace) closedFile(c consensus.Context, path string) (Found, error) {
	file, err := ns.Writable(c.User, path)
	if err != nil {
		return file, err
	}
	return file, ns.idle(file)
}

// Truncate shortens a file at once. A block that it cuts in two keeps its replicas, of which readers
// use only a part, until the leader has had shorter ones made under a new id. So the bytes at an
// offset of a block never change.
func (ns *Namespace) Truncate(c consensus.Context, r *hdfs.TruncateRequest) error {
	file, err := ns.closedFile(c, r.Path)
	if err != nil {
		return err
	}
	if length := ns.length(file.Inode); r.Length < 0 || r.Length > length {
		return status.Invalid.Errorf("Cannot truncate to a larger file size. Current size: %d, truncate size: %d.", length, r.Length)
	} else if r.Length == length {
		return nil
	}
	ns.recharge(file.ID, func() {
		spans := ns.Spans(file.Inode)
		keep := sort.Search(len(spans), func(i int) bool { return spans[i].Offset >= r.Length })
		ns.dropBlocks(file.Inode, keep)
		if ns.inodes.Edit(file.ID).modified = c.UnixMillis; keep == 0 {
			return
		}
		if last := spans[keep-1]; r.Length-last.Offset < ns.Used(last.Block) {
			if earlier := ns.cuts.At(last.Block); earlier != nil {
				ns.free(hdfs.BlockID(earlier.Heir))
			}
			ns.cuts.Set(last.Block, &Cut{Block: uint64(last.Block), Length: r.Length - last.Offset, Heir: uint64(ns.newBlock(file.ID, last.Block.Coding(), nil))})
		}
	})
	return nil
}

// Cuts returns the truncated blocks that have yet to be replaced.
func (ns *Namespace) Cuts() []*Cut { return values(&ns.cuts) }

// Cutting reports whether there are any.
func (ns *Namespace) Cutting() bool { return ns.cuts.Len() > 0 }

// FinishCut puts the shorter block in the place of one that was truncated. The bytes stay the same, so it leaves no relic.
func (ns *Namespace) FinishCut(r *CutRequest) error {
	id, heir := hdfs.BlockID(r.Cut.Block), hdfs.BlockID(r.Cut.Heir)
	if ns.cuts.At(id).GetHeir() != r.Cut.Heir {
		return status.NotFound.Errorf("%v has been freed or cut again", id)
	}
	file := ns.inode(ns.blocks.At(id).File)
	spans := slices.Clone(ns.Spans(file))
	spans[slices.IndexFunc(spans, func(s Span) bool { return s.Block == id })].Block = heir
	ns.setSpans(file.ID, spans)
	ns.cuts.Delete(id)
	ns.free(id)
	ns.blocks.Edit(heir).File = file.ID
	ns.finish(heir, ns.blocks.At(heir).Stamp, r.Cut.Length, r.Holders)
	return nil
}

// Concat moves the blocks of some files to the end of another in their directory, and removes them.
func (ns *Namespace) Concat(c consensus.Context, r *hdfs.ConcatRequest) error {
	if len(r.Sources) == 0 || len(r.Sources) > maxSources {
		return status.Invalid.Errorf("concat takes from 1 to %d sources", maxSources)
	}
	file, err := ns.closedFile(c, r.Path)
	if err != nil {
		return err
	}
	sources, more, err := ns.concatSources(ns.user(c.User), file, r.Sources)
	if err = cmp.Or(err, ns.afford(ns.above(file), more, 0)); err != nil {
		return err
	}
	for _, source := range sources {
		moved := ns.Spans(source.Inode)
		ns.recharge(source.ID, func() { ns.setSpans(source.ID, nil) })
		ns.recharge(file.ID, func() {
			spans, end := ns.Spans(ns.inode(file.ID)), ns.length(ns.inode(file.ID))
			for _, span := range moved {
				ns.blocks.Edit(span.Block).File, spans = file.ID, file.extended(spans, span.Block, end+span.Offset)
			}
			ns.setSpans(file.ID, spans)
		})
		ns.changedAll(moved)
		ns.remove(c, Found{Inode: ns.inode(source.ID), path: source.path})
	}
	ns.inodes.Edit(file.ID).modified = c.UnixMillis
	return nil
}

// concatSources checks the sources, and returns how much more space they take at the file's replication.
func (ns *Namespace) concatSources(u user, file Found, paths []string) (sources []Found, more usage, err error) {
	seen := map[hdfs.InodeID]bool{file.ID: true}
	for _, path := range paths {
		source, err := asFile(ns.find(u, path, read))
		switch {
		case err != nil:
		case source.parent != file.parent:
			err = status.Invalid.Errorf("Source file %s is not in the same directory with the target %s", path, file.path)
		case seen[source.ID]:
			err = status.Invalid.Errorf("concat: %s is named twice", path)
		case source.Coding != file.Coding:
			err = status.Invalid.Errorf("Source file %s and target file %s have different erasure coding policy", path, file.path)
		case source.BlockSize > file.BlockSize:
			err = status.Invalid.Errorf("concat: source file %s has a larger block size than the target", path)
		default:
			err = cmp.Or(ns.permitUnlink(u, source), ns.idle(source))
		}
		if err != nil {
			return nil, usage{}, err
		}
		more.space += ns.length(source.Inode) * int64(file.Replicas()-source.Replicas())
		sources, seen[source.ID] = append(sources, source), true
	}
	return sources, more, nil
}
