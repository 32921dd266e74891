package gateway

import (
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

// methods returns the calls of ClientProtocol, and the one of a DataNode's, that are served.
func methods() map[string]method {
	// These ask about what Howdah has none of, or tell it what it finds out for itself.
	nothing := serves(func(*session, *wire.Empty) (*wire.Empty, error) { return &wire.Empty{}, nil })
	return map[string]method{
		"getFileInfo": serves((*session).fileInfo), "getFileLinkInfo": serves((*session).fileInfo), "getLocatedFileInfo": serves((*session).locatedFileInfo),
		"getListing": serves((*session).listing), "getBlockLocations": serves((*session).blockLocations), "checkAccess": serves((*session).checkAccess),
		"getContentSummary": serves((*session).contentSummary), "getQuotaUsage": serves((*session).quotaUsage),
		"getReplicaVisibleLength": serves((*session).visibleLength),
		"isFileClosed":            serves((*session).isFileClosed), "getPreferredBlockSize": serves((*session).blockSize),

		"mkdirs": serves((*session).mkdirs), "rename": serves((*session).rename), "rename2": serves((*session).rename2), "delete": serves((*session).delete),
		"truncate": serves((*session).truncate), "concat": serves((*session).concat), "recoverLease": serves((*session).recoverLease),
		"setPermission": serves((*session).setPermission), "setOwner": serves((*session).setOwner), "setTimes": serves((*session).setTimes),
		"setReplication": serves((*session).setReplication), "setQuota": serves((*session).setQuota),

		"create": serves((*session).create), "append": serves((*session).append), "addBlock": serves((*session).addBlock), "fsync": serves((*session).fsync),
		"complete": serves((*session).complete), "renewLease": serves((*session).renewLease), "updateBlockForPipeline": serves((*session).updateBlock),

		"getAclStatus": serves((*session).aclStatus), "setAcl": changesACL(hdfs.AclRequest_SET), "modifyAclEntries": changesACL(hdfs.AclRequest_MODIFY),
		"removeAclEntries": changesACL(hdfs.AclRequest_REMOVE), "removeDefaultAcl": changesACL(hdfs.AclRequest_REMOVE_DEFAULT), "removeAcl": changesACL(hdfs.AclRequest_REMOVE_ALL),
		"getXAttrs": serves((*session).xattrs), "listXAttrs": serves((*session).xattrNames), "setXAttr": serves((*session).setXattr),
		"removeXAttr": serves(func(s *session, r *wire.XattrRequest) (*wire.Empty, error) {
			return s.changeXattr(r, client.RemoveXattr)
		}),

		"allowSnapshot": serves(func(s *session, r *wire.Path) (*wire.Empty, error) {
			return done(s.fs.AllowSnapshots(r.GetSrc(), true))
		}),
		"disallowSnapshot": serves(func(s *session, r *wire.Path) (*wire.Empty, error) {
			return done(s.fs.AllowSnapshots(r.GetSrc(), false))
		}),
		"createSnapshot": serves((*session).createSnapshot), "deleteSnapshot": serves((*session).deleteSnapshot), "renameSnapshot": serves((*session).renameSnapshot),
		"getSnapshottableDirListing": serves((*session).snapshottables), "getSnapshotDiffReport": serves((*session).compareSnapshots),

		"getServerDefaults": serves((*session).serverDefaults), "getFsStats": serves((*session).totals), "getDatanodeReport": serves((*session).nodes),
		"setSafeMode": serves((*session).safeMode),
		"getHAServiceState": serves(func(*session, *wire.Empty) (*wire.Number, error) {
			return &wire.Number{Value: new(uint64(activeNameNode))}, nil
		}),

		"getEZForPath": nothing, "getErasureCodingPolicy": nothing, "getDelegationToken": nothing, "getStoragePolicies": nothing,
		"msync": nothing, "reportBadBlocks": nothing, "abandonBlock": nothing,
	}
}

const activeNameNode = 1

func done(err error) (*wire.Empty, error) { return &wire.Empty{}, err }
