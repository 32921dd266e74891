package namenode

import (
	"cmp"
	"errors"
	iofs "io/fs"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/probe"
)

// longestTrashPause is the most that passes between two checkpoints of a trash.
const longestTrashPause = time.Hour

// emptyTrashForever deletes what has been for long enough in any user's trash in this namespace.
func (n *NameNode) emptyTrashForever() {
	interval := n.config.Settings.TrashInterval
	if interval == 0 {
		return
	}
	if n.self == nil {
		n.self = client.New(n.env, client.Config{Masters: n.config.Masters, Settings: n.config.Settings})
	}
	system := n.self.OnBehalf(n.ns.Pool().Superuser, 0)
	for n.provideTrash(system); n.env.Sleep(min(interval/2, longestTrashPause)) == nil; n.provideTrash(system) {
		users, _ := system.List(cmp.Or(n.mounts().Trashes(n.config.Pool), fs.Homes)) // if it fails, there is no trash or there will be another try
		for _, user := range users {
			removed, err := system.TrashOf(user.Name(), n.config.Pool).Expunge(n.env.Wall(), interval)
			if removed > 0 {
				n.env.Probe.Hit(probe.TrashEmptied)
			}
			if err != nil && !errors.Is(err, env.ErrCanceled) {
				n.env.Log.Warn("could not empty a trash", "error", err)
			}
		}
	}
}

// provideTrash gives a namespace without the homes a directory in which each user can make a trash. If it fails, there will be another try. Blocks.
func (n *NameNode) provideTrash(system *client.Client) {
	const shared = iofs.ModePerm | iofs.ModeSticky
	if dir := n.mounts().Trashes(n.config.Pool); dir != "" {
		if info, err := system.Stat(dir); (err != nil || info.Mode&shared != shared) && system.MkdirAll(dir) == nil {
			_ = system.Change(dir, fs.Change{Mode: new(shared)})
		}
	}
}
