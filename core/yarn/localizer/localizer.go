// Package localizer copies an application's resources from the file system to a node. It is not for use outside Howdah.
package localizer

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/core/yarn"
)

const (
	// Name is what Program is registered as.
	Name = "localizer"
	// pieceBytes is how much is copied at a time.
	pieceBytes = 1 << 20
)

// Program is the child process that localizes for a NodeManager, which may not read users' files
// itself. Its reply is the text of its failure.
func Program(e *env.Env, parent env.Stream) error {
	request, settings := &yarn.Localize{}, config.Default()
	frame, err := parent.Recv(env.Forever)
	if err != nil {
		return err
	}
	if err = errors.Join(rpc.Decode(frame.Head, request), settings.Apply(request.Settings...)); err == nil {
		var masters topology.Masters
		for _, master := range request.Masters {
			masters = append(masters, master.Peer())
		}
		system := client.New(e, client.Config{Masters: masters, Settings: settings, Place: request.Node.Place()})
		err = Fetch(e, system, request.Resources, func() error { return parent.Send(env.Frame{Label: yarn.ReportLabel}, env.Forever) })
	}
	reply := env.Frame{Label: "result"}
	if err != nil {
		reply.Head = []byte(err.Error())
	}
	if err = parent.Send(reply, env.Forever); err == nil {
		_, err = parent.Recv(env.Forever) // it waits to be killed, or the reply could be lost
	}
	return err
}

// Fetch copies resources to the domain's disk, in place of any earlier copies. It calls progress as it goes. Blocks.
func Fetch(e *env.Env, system fs.FileSystem, resources []*yarn.Resource, progress func() error) error {
	f := fetcher{e.Disk, system, progress}
	for _, r := range resources {
		dir := path.Dir(r.Local())
		err := Check(r)
		if err == nil {
			_ = e.Disk.Mkdir(path.Dir(dir)) // it may exist, and if it cannot, the next one fails
			err = errors.Join(e.Disk.Remove(dir), e.Disk.Mkdir(dir))
		}
		if err == nil {
			err = f.fetch(r, r.Local())
		}
		if err != nil {
			return fmt.Errorf("fetching %s: %w", r.Name, err)
		}
		e.Probe.Hit(probe.Localized)
	}
	return nil
}

// Check refuses a resource whose name would lead out of its directory.
func Check(r *yarn.Resource) error {
	if strings.Contains(r.Name, "/") || r.Name == ".." || r.Name == "." || r.Name == "" {
		return fmt.Errorf("%q cannot be the name of a resource", r.Name)
	}
	return nil
}

type fetcher struct {
	disk     env.Disk
	system   fs.FileSystem
	progress func() error
}

func (f fetcher) fetch(r *yarn.Resource, name string) error {
	info, err := f.system.Stat(r.Path)
	if err != nil {
		return err
	} else if !info.IsDir() {
		return f.copy(r, name)
	}
	entries, err := f.system.List(r.Path)
	for err = errors.Join(err, f.disk.Mkdir(name)); err == nil && len(entries) > 0; entries = entries[1:] {
		err = f.fetch(&yarn.Resource{Path: entries[0].Path}, path.Join(name, entries[0].Name()))
	}
	return err
}

func (f fetcher) copy(r *yarn.Resource, name string) error {
	from, err := r.Open(f.system)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := f.disk.Create(name)
	if err != nil {
		return err
	}
	size := from.Info().Size
	buffer := make([]byte, min(size, pieceBytes))
	for at := int64(0); at < size && err == nil; at += pieceBytes {
		piece := buffer[:min(size-at, pieceBytes)]
		if _, err = io.ReadFull(from, piece); err == nil {
			_, err = to.WriteAt(piece, at)
			err = errors.Join(err, f.progress())
		}
	}
	return errors.Join(err, to.Close())
}
