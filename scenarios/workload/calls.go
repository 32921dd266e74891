package workload

import (
	"encoding/binary"
	"fmt"
	"path"
	"strings"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
)

// clockMillis is less than any time that a clock gives, and more than any that touch sets.
const clockMillis = 1 << 20

// entry describes a file to the model. Its tag is kept in its block size.
func (n *namespaceRun) entry(s *hdfs.FileStatus) checker.Entry {
	e := checker.Entry{
		Name: s.Name, Tag: max(s.BlockSize-env.ChunkBytes, 0), Owner: s.Owner, Group: s.Group,
		Mode: int64(s.Mode), Replication: int64(s.Replication), Length: s.Length,
	}
	if s.Owner == n.superuser {
		e.Owner = ""
	}
	if s.AccessedMillis < clockMillis {
		e.Accessed = s.AccessedMillis
	}
	return e
}

func stagedName(c *Client, call checker.Call) string { return fmt.Sprint(staging(c), "/", call.Tag) }

// stage writes the file that a call will put.
func stage(c *Client, call checker.Call) error {
	if c.unmasked == nil {
		config, settings := c.Config, *c.Config.Settings
		config.Settings, settings.Umask = &settings, 0
		c.unmasked = client.New(c.Env, config)
	}
	options := fs.CreateOptions{Mode: checker.PutMode, Replication: checker.NewReplication, BlockSize: env.ChunkBytes + call.Tag}
	return fs.WriteFile(c.unmasked, stagedName(c, call), env.Extent(uint64(call.Tag), call.Number).Bytes(), options)
}

// call makes one call to the NameNode, and fills in its answer.
func (n *namespaceRun) call(c *Client, call checker.Call, file uint64, answer *checker.Answer) (leased *hdfs.FileStatus, err error) {
	nameNode, name, other := n.nameNodes[c.Index], path.Join(c.Dir, call.Path), path.Join(c.Dir, call.To)
	switch call.Verb {
	case checker.Mkdir, checker.MkdirAll:
		_, err = hdfs.Mkdir.Call(nameNode, &hdfs.MkdirRequest{Path: name, Parents: call.Verb == checker.MkdirAll, Mode: uint32(call.Number)})
	case checker.Create, checker.CreateAll, checker.Replace:
		return hdfs.Create.Call(nameNode, &hdfs.CreateRequest{
			Path: name, Overwrite: call.Verb == checker.Replace, Replication: checker.NewReplication, BlockSize: env.ChunkBytes + call.Tag, Mode: uint32(call.Number),
			Parents: call.Verb == checker.CreateAll,
		})
	case checker.Put:
		_, err = hdfs.Rename.Call(nameNode, &hdfs.RenameRequest{From: stagedName(c, call), To: name, Overwrite: true})
	case checker.Rename, checker.RenameF, checker.Move:
		_, err = hdfs.Rename.Call(nameNode, &hdfs.RenameRequest{From: name, To: other, Overwrite: call.Verb == checker.RenameF, Into: call.Verb == checker.Move})
	case checker.Delete, checker.DeleteAll:
		_, err = hdfs.Delete.Call(nameNode, &hdfs.DeleteRequest{Path: name, Recursive: call.Verb == checker.DeleteAll})
	case checker.Append:
		if leased, err = hdfs.Append.Call(nameNode, &hdfs.LeaseRequest{Path: name}); err == nil {
			answer.Entries = []checker.Entry{n.entry(leased)}
		}
	case checker.Close:
		_, err = hdfs.Complete.Call(nameNode, &hdfs.WriterRequest{File: file})
	case checker.Recover:
		_, err = hdfs.RecoverLease.Call(nameNode, &hdfs.LeaseRequest{Path: name})
	case checker.Truncate:
		_, err = hdfs.Truncate.Call(nameNode, &hdfs.TruncateRequest{Path: name, Length: call.Number})
	case checker.Concat:
		_, err = hdfs.Concat.Call(nameNode, &hdfs.ConcatRequest{Path: name, Sources: []string{other}})
	case checker.Stat, checker.List, checker.Count:
		err = n.read(c, call.Verb, name, answer)
	case checker.GetACL, checker.GetLabels:
		answer.Text, err = readExtras(nameNode, call.Verb, name)
	case checker.Grant, checker.Revoke, checker.Strip:
		_, err = hdfs.ChangeACL.Call(nameNode, aclChange(name, call))
	case checker.Label, checker.Unlabel:
		sets := call.Verb == checker.Label
		_, err = hdfs.ChangeXattr.Call(nameNode, &hdfs.XattrRequest{
			Path: name, Xattr: &hdfs.Xattr{Name: call.To, Value: binary.AppendVarint(nil, call.Tag)}, Create: sets, Replace: sets,
		})
	case checker.Allow, checker.Disallow, checker.Snapshot, checker.Unsnapshot:
		_, err = hdfs.ChangeSnapshots.Call(nameNode, &hdfs.SnapshotRequest{Path: name, Name: call.To, Change: map[checker.Verb]hdfs.SnapshotRequest_Change{
			checker.Allow: hdfs.SnapshotRequest_ALLOW, checker.Disallow: hdfs.SnapshotRequest_DISALLOW, checker.Unsnapshot: hdfs.SnapshotRequest_DELETE,
		}[call.Verb]})
	default:
		_, err = hdfs.SetAttributes.Call(nameNode, attributes(name, call))
	}
	return leased, err
}

func aclChange(name string, call checker.Call) *hdfs.AclRequest {
	r, spec := &hdfs.AclRequest{Path: name, Change: hdfs.AclRequest_REMOVE}, call.To
	switch last := len(spec) - 1; call.Verb {
	case checker.Strip:
		r.Change = hdfs.AclRequest_REMOVE_ALL
	case checker.Grant:
		r.Change, spec = hdfs.AclRequest_MODIFY, spec[:last]+hdfs.AccessText(uint32(spec[last]-'0'))
	}
	r.Entries, _ = hdfs.ParseACL(spec, r.Change) // it is one of the form's values
	return r
}

func readExtras(nameNode *consensus.Client, verb checker.Verb, name string) (string, error) {
	pairs := map[string]int64{}
	if verb == checker.GetLabels {
		reply, err := hdfs.GetXattrs.Call(nameNode, &hdfs.StatRequest{Path: name})
		for _, x := range reply.Xattrs {
			pairs[x.Name], _ = binary.Varint(x.Value)
		}
		return checker.Pairs(pairs), err
	}
	acl, err := hdfs.GetACL.Call(nameNode, &hdfs.StatRequest{Path: name})
	for _, entry := range acl.Entries {
		pairs[strings.TrimSuffix(entry.Text(), ":"+hdfs.AccessText(entry.Access))] = int64(entry.Access)
	}
	return checker.Pairs(pairs), err
}

func attributes(name string, call checker.Call) *hdfs.AttributesRequest {
	r := &hdfs.AttributesRequest{Path: name}
	switch call.Verb {
	case checker.Chmod:
		r.Mode = new(uint32(call.Number))
	case checker.Chown:
		r.Owner = call.To
	case checker.Chgrp:
		r.Group = call.To
	case checker.Touch:
		r.AccessedMillis, r.ModifiedMillis = &call.Number, &call.Number
	case checker.Setrep:
		r.Replication = new(uint32(call.Number))
	case checker.Quota:
		r.NameQuota = &call.Number
	case checker.Space:
		r.SpaceQuota = &call.Number
	}
	return r
}

func (n *namespaceRun) read(c *Client, verb checker.Verb, name string, answer *checker.Answer) error {
	nameNode := n.nameNodes[c.Index]
	switch verb {
	case checker.Stat:
		found, err := hdfs.Stat.Call(nameNode, &hdfs.StatRequest{Path: name})
		if err == nil {
			answer.Entries = []checker.Entry{n.entry(found)}
		}
		return err
	case checker.List:
		listing, err := hdfs.List.Call(nameNode, &hdfs.ListRequest{Path: name})
		for _, found := range listing.Entries {
			answer.Entries = append(answer.Entries, n.entry(found))
		}
		answer.More = listing.More
		return err
	}
	s, err := hdfs.Summarize.Call(nameNode, &hdfs.StatRequest{Path: name})
	answer.Totals = checker.Totals{Directories: s.Directories, Files: s.Files, Length: s.Length, Space: s.Space, NameQuota: s.NameQuota, SpaceQuota: s.SpaceQuota}
	return err
}
