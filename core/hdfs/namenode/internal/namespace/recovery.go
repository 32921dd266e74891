package namespace

import (
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
)

// Recovering holds the lease of a file that the NameNode is closing in place of its writer.
// A client's name always contains a slash.
const Recovering = "namenode"

// Revoke takes a file from the given writer, and closes it unless a replicated block is under construction.
func (ns *Namespace) Revoke(c consensus.Context, lease *Lease) error {
	file, last, err := ns.Leased(lease.Writer, hdfs.InodeID(lease.File))
	switch {
	case err != nil:
	case last.Building == nil:
		ns.close(c, file.ID)
	case last.ID.Coded(): // none of a group is promised before it is finished
		ns.dropLast(file)
		ns.close(c, file.ID)
	default:
		ns.leases.Set(file.ID, &Lease{File: lease.File, Writer: Recovering})
	}
	return err
}

// RecoverLease is Revoke for a user, whoever the writer is.
func (ns *Namespace) RecoverLease(c consensus.Context, r *hdfs.LeaseRequest) (*hdfs.FileStatus, error) {
	file, err := ns.Writable(c.User, r.Path)
	if lease := ns.Lease(file.ID); err == nil && lease != nil {
		err = ns.Revoke(c, lease)
	}
	if err != nil {
		return nil, err
	}
	return ns.Status(ns.inode(file.ID), file.Name()), nil
}

// BeginRecovery returns the stamp that the replicas of a revoked file's last block are to be sealed with.
func (ns *Namespace) BeginRecovery(_ consensus.Context, r *hdfs.WriterRequest) (*hdfs.SealRequest, error) {
	_, last, err := ns.Leased(Recovering, hdfs.InodeID(r.File))
	if err != nil {
		return nil, err
	}
	return &hdfs.SealRequest{
		Id: uint64(last.ID), OldestStamp: last.Stamp, NewStamp: ns.reserve(last), Closed: &hdfs.Block{Stamp: last.Building.ClosedStamp, Length: last.Length},
	}, nil
}

// FinishRecovery closes a file whose last block was sealed on the request's pipeline. If it was
// sealed nowhere, the block is again what it was before the writer came.
func (ns *Namespace) FinishRecovery(c consensus.Context, r *hdfs.WriterRequest) error {
	c.Client = Recovering
	file, last, err := ns.underConstruction(c, r)
	switch {
	case err != nil:
		return err
	case r.Last.Stamp != last.Building.ReservedStamp:
		return status.Fenced.Errorf("a later recovery of %v has begun", last.ID)
	case r.Last.Length > 0:
		ns.recharge(file.ID, func() { ns.finish(last.ID, r.Last.Stamp, r.Last.Length, hostNames(r.Pipeline)) })
	case last.Length > 0:
		ns.recharge(file.ID, func() { ns.finish(last.ID, last.Building.ClosedStamp, last.Length, nil) })
	default:
		ns.dropLast(file)
	}
	ns.close(c, file.ID)
	return nil
}
