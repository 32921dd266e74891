package namespace

import (
	fmt "fmt"
	"slices"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
)

// View lists the files, the directories and what snapshots keep.
func (ns *Namespace) View() hdfs.NamespaceView {
	view := hdfs.NamespaceView{Blocks: ns.blocks.Len(), SafeMode: ns.safeMode, Leaving: map[string]hdfs.Service{}}
	for _, member := range ns.Members() {
		if member.Service != hdfs.Service_IN_SERVICE {
			view.Leaving[member.Host.Name] = member.Service
		}
	}
	if ns.pool != nil {
		ns.view(&view, ns.inode(rootID), "")
	}
	for id, lease := range ns.leases.From(0) {
		if lease.Deleted {
			ns.view(&view, ns.inode(id), fmt.Sprint("deleted inode ", id))
			view.Files[len(view.Files)-1].Kept = true
		}
	}
	view.Loose = ns.cuts.Len() + ns.unfreed(view.Files)
	return view
}

// unfreed counts the blocks that wait to be freed, and that are in none of some files.
func (ns *Namespace) unfreed(files []hdfs.FileView) int {
	if !ns.Doomed() {
		return 0
	}
	var deleted hdfs.NamespaceView
	for _, id := range ns.doomed {
		ns.view(&deleted, ns.inode(id), "")
	}
	ids := map[hdfs.BlockID]bool{}
	for id := range ns.pins.From(0) {
		if ns.sweep != nil {
			ids[id] = true
		}
	}
	for _, file := range deleted.Files {
		for _, b := range file.Blocks {
			ids[b.ID] = true
		}
	}
	for _, file := range files {
		for _, b := range file.Blocks {
			delete(ids, b.ID)
		}
	}
	return len(ids)
}

func (ns *Namespace) view(into *hdfs.NamespaceView, i Inode, path string) {
	if !i.Directory() {
		ns.viewFile(into, i, path)
		return
	}
	if d := ns.directories.At(i.ID); i.At == 0 {
		into.Directories = append(into.Directories, hdfs.DirectoryView{Path: path, Directories: d.directories, Files: d.files, Length: d.length, Space: d.space})
	}
	for name, child := range ns.children(i, "") {
		ns.view(into, child, path+"/"+name)
	}
	if shelf := ns.shelves.At(i.ID); shelf != nil && i.At == 0 {
		for name, top := range ns.shelved(shelf, "") {
			ns.view(into, top, path+"/"+fs.SnapshotsName+"/"+name)
		}
	}
}

func (ns *Namespace) viewFile(into *hdfs.NamespaceView, i Inode, path string) {
	spans := ns.Spans(i)
	file := hdfs.FileView{
		Path: path, Length: ns.length(i), BlockSize: i.BlockSize, Replication: i.Replicas(), Open: ns.Lease(i.ID) != nil,
		Blocks: make([]hdfs.BlockView, len(spans)),
	}
	for n, span := range spans {
		b, exists := ns.Block(span.Block)
		if exists {
			file.Blocks[n] = hdfs.BlockView{ID: b.ID, Stamp: b.Stamp, Length: b.Length, Cut: b.Length - ns.Used(b.ID), Building: b.Building != nil}
			file.Blocks[n].Heir = hdfs.BlockID(ns.cuts.At(b.ID).GetHeir())
			if b.Building != nil && b.Promised() {
				file.Blocks[n].Writers = slices.Concat(b.Building.Pipeline, b.Building.Ejected)
			}
		}
		if i.At != 0 && ns.Part(i, spans, n) > 0 {
			into.Files = append(into.Files, hdfs.FileView{
				Path: path, Length: ns.Part(i, spans, n), BlockSize: i.BlockSize, Replication: ns.Replication(b), Blocks: file.Blocks[n : n+1], Kept: true,
			})
		}
	}
	if i.At == 0 {
		into.Files = append(into.Files, file)
	}
}
