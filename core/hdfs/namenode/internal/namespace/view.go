package namespace

import (
	"slices"

	"github.com/howdah/howdah/core/hdfs"
)

// View lists the files and the directories.
func (ns *Namespace) View() hdfs.NamespaceView {
	view := hdfs.NamespaceView{Blocks: ns.blocks.Len(), Loose: ns.cuts.Len(), SafeMode: ns.safeMode, Leaving: map[string]hdfs.Service{}}
	for _, member := range ns.Members() {
		if member.Service != hdfs.Service_IN_SERVICE {
			view.Leaving[member.Host.Name] = member.Service
		}
	}
	if ns.pool != nil {
		ns.view(&view, ns.inode(rootID), "")
	}
	var deleted hdfs.NamespaceView
	for _, id := range ns.doomed {
		ns.view(&deleted, ns.inode(id), "")
	}
	for _, file := range deleted.Files {
		view.Loose += len(file.Blocks)
	}
	return view
}

func (ns *Namespace) view(into *hdfs.NamespaceView, i Inode, path string) {
	if i.Directory() {
		d := ns.directories.At(i.ID)
		into.Directories = append(into.Directories, hdfs.DirectoryView{Path: path, Directories: d.directories, Files: d.files, Length: d.length, Space: d.space})
		for name, child := range ns.entries.children(i.ID, "") {
			ns.view(into, ns.inode(child), path+"/"+name)
		}
		return
	}
	spans := ns.Spans(i)
	file := hdfs.FileView{
		Path: path, Length: ns.length(i), BlockSize: i.BlockSize, Replication: int(i.Replication), Open: ns.Lease(i.ID) != nil,
		Blocks: make([]hdfs.BlockView, len(spans)),
	}
	for n, span := range spans {
		if b, exists := ns.Block(span.Block); exists {
			file.Blocks[n] = hdfs.BlockView{ID: b.ID, Stamp: b.Stamp, Length: b.Length, Cut: b.Length - ns.Used(b.ID), Building: b.Building != nil}
			file.Blocks[n].Heir = hdfs.BlockID(ns.cuts.At(b.ID).GetHeir())
			if b.Building != nil && b.Promised() {
				file.Blocks[n].Writers = slices.Concat(b.Building.Pipeline, b.Building.Ejected)
			}
		}
	}
	into.Files = append(into.Files, file)
}
