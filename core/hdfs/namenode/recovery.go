package namenode

import (
	"errors"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/probe"
	"github.com/howdah/howdah/core/status"
)

// recoverFile tries to close a file whose lease was revoked, until silent nodes have been waited
// for long enough. It reports whether the file is now closed. Blocks.
func (n *NameNode) recoverFile(own *consensus.Call, file hdfs.InodeID) bool {
	settings := n.config.Settings
	for began, pause := n.env.Now(), settings.Heartbeat; !n.ns.SafeMode(); pause = min(2*pause, settings.DeadAfter/4) {
		if _, _, err := n.ns.Leased(namespace.Recovering, file); err != nil {
			return n.ns.Lease(file) == nil
		}
		patient := n.env.Since(began) < settings.DeadAfter
		err := n.recoverBlock(own, file, patient)
		if err == nil {
			return true
		}
		n.env.Log.Warn("could not close a file yet", "inode", uint64(file), "error", err)
		if !patient || n.env.Sleep(pause) != nil {
			break
		}
	}
	return false
}

// sealing is what some nodes answered to a SealRequest.
type sealing struct {
	length  int64
	holders []*hdfs.Host // of that length
	certain bool
	// silent is the error of a node that did not answer, and awaited that of one which is not dead.
	silent, awaited error
}

// recoverBlock closes a file at the greatest length that a replica of its last block has.
//
// Every node of the pipeline has each byte that was synced. One that has not restarted also has each
// that was flushed; without such a node, it waits for the others. Promised bytes are never given up
// while a node that may have them is silent.
func (n *NameNode) recoverBlock(own *consensus.Call, file hdfs.InodeID, patient bool) error {
	request, err := n.commit.beginRecovery(own, &hdfs.WriterRequest{File: uint64(file)})
	block, _ := n.ns.Block(hdfs.BlockID(request.GetId()))
	if err != nil || block.Building == nil {
		return err
	}
	s, err := n.seal(request, block.Building.Pipeline, file)
	if err == nil && s.length == 0 && s.silent == nil && block.Promised() {
		request.OldestStamp = block.Building.ClosedStamp // those that were left behind have what was promised before that
		s, err = n.seal(request, block.Building.Ejected, file)
	}
	switch unsure := s.length == 0 || block.Building.Flushed && !s.certain; {
	case err != nil:
		return err
	case unsure && patient && s.awaited != nil, s.length == 0 && block.Promised() && s.silent != nil:
		n.env.Probe.Hit(probe.RecoveryWaits)
		return s.silent
	case s.length == 0 && block.Length > 0:
		n.env.Probe.Hit(probe.AppendUndone)
	}
	if n.env.Probe.Hit(probe.BlockSealed); n.ns.Lease(file).GetDeleted() {
		n.env.Probe.Hit(probe.SealedForSnapshot)
	}
	_, err = n.commit.finishRecovery(own, &hdfs.WriterRequest{
		File: uint64(file), Last: &hdfs.Block{Id: request.Id, Stamp: request.NewStamp, Length: s.length}, Pipeline: s.holders,
	})
	if n.ns.Doomed() {
		n.chores.Notify()
	}
	return err
}

func (n *NameNode) seal(request *hdfs.SealRequest, nodes []string, id hdfs.InodeID) (s sealing, err error) {
	file, _ := n.ns.Inode(id)
	err = n.env.Parallel("seal", len(nodes), len(nodes), func(i int) error {
		host := n.blocks.Host(nodes[i])
		held, err := hdfs.Seal.Call(n.dataNodes, host.Peer(), request, hdfs.DiskTimeout(n.config.Settings.DataTimeout, file.BlockSize))
		switch {
		case errors.Is(err, status.NotFound):
		case err != nil:
			if s.silent = err; !n.blocks.Dead(nodes[i]) {
				s.awaited = err
			}
		case held.Length > s.length:
			s.length, s.holders = held.Length, []*hdfs.Host{host}
		case held.Length == s.length:
			s.holders = append(s.holders, host)
		}
		s.certain = s.certain || err == nil && held.Certain
		return nil
	})
	return s, err
}
