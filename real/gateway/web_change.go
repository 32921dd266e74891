package gateway

import (
	"net/http"
	"strings"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

// webOps returns the operations of WebHDFS that are served. Most are calls of ClientProtocol in another dress.
func webOps() map[string]webOp {
	const get, put, post, remove = http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete
	return map[string]webOp{
		"OPEN": {get, (*webCall).open}, "CREATE": {put, (*webCall).createFile}, "APPEND": {post, (*webCall).appendFile}, "GETFILECHECKSUM": {get, (*webCall).fileChecksum},

		"GETFILESTATUS": {get, (*webCall).fileStatus}, "GETFILELINKSTATUS": {get, (*webCall).fileStatus},
		"LISTSTATUS": {get, (*webCall).listStatus}, "LISTSTATUS_BATCH": {get, (*webCall).listBatch}, "GETFILEBLOCKLOCATIONS": {get, (*webCall).fileBlocks},
		"GETCONTENTSUMMARY": {get, (*webCall).summary}, "GETQUOTAUSAGE": {get, (*webCall).usage}, "CHECKACCESS": {get, (*webCall).access},
		"GETHOMEDIRECTORY": {get, (*webCall).home}, "GETTRASHROOT": {get, (*webCall).trash}, "GETSERVERDEFAULTS": {get, (*webCall).defaults}, "GETSTATUS": {get, (*webCall).space},
		"GETACLSTATUS": {get, (*webCall).acl}, "GETXATTRS": {get, (*webCall).getXattrs}, "LISTXATTRS": {get, (*webCall).listXattrs},
		"GETSNAPSHOTDIFF": {get, (*webCall).snapshotDiff}, "GETSNAPSHOTTABLEDIRECTORYLIST": {get, (*webCall).snapshottableList},
		"GETDELEGATIONTOKEN": {get, func(*webCall) (document, error) { return map[string]*string{"Token": nil}, nil }},

		"MKDIRS": {put, func(c *webCall) (document, error) {
			return pass(c, c.mkdirs, &wire.MkdirsRequest{Src: &c.path, Masked: c.mode("permission", 0o755), Unmasked: c.mode("unmaskedpermission", 0), Parents: new(true)})
		}},
		"RENAME": {put, (*webCall).renameFile},
		"DELETE": {remove, func(c *webCall) (document, error) {
			return pass(c, c.delete, &wire.DeleteRequest{Src: &c.path, Recursive: new(c.truth("recursive", false))})
		}},
		"TRUNCATE": {post, func(c *webCall) (document, error) {
			c.required("newlength")
			return pass(c, c.truncate, &wire.NumberRequest{Src: &c.path, Value: new(c.number("newlength", -1, 0))})
		}},
		"CONCAT": {post, func(c *webCall) (document, error) {
			return pass(c, c.concat, &wire.ConcatRequest{Src: &c.path, Sources: strings.Split(c.required("sources"), ",")})
		}},
		"SETREPLICATION": {put, func(c *webCall) (document, error) {
			return pass(c, c.setReplication, &wire.NumberRequest{Src: &c.path, Value: new(c.number("replication", int64(c.backend.Settings.Replication), 1))})
		}},
		"SETPERMISSION": {put, func(c *webCall) (document, error) {
			return pass(c, c.setPermission, &wire.ModeRequest{Src: &c.path, Mode: c.mode("permission", 0o755)})
		}},
		"SETOWNER": {put, func(c *webCall) (document, error) { return pass(c, c.setOwner, c.names("owner", "group")) }},
		"SETTIMES": {put, func(c *webCall) (document, error) {
			return pass(c, c.setTimes, c.pair("modificationtime", "accesstime", sameTime))
		}},
		"SETQUOTA": {put, func(c *webCall) (document, error) {
			return pass(c, c.setQuota, c.pair("namespacequota", "storagespacequota", sameQuota))
		}},

		"SETACL": {put, webACL(hdfs.AclRequest_SET)}, "MODIFYACLENTRIES": {put, webACL(hdfs.AclRequest_MODIFY)}, "REMOVEACLENTRIES": {put, webACL(hdfs.AclRequest_REMOVE)},
		"REMOVEDEFAULTACL": {put, webACL(hdfs.AclRequest_REMOVE_DEFAULT)}, "REMOVEACL": {put, webACL(hdfs.AclRequest_REMOVE_ALL)},
		"SETXATTR": {put, (*webCall).putXattr},
		"REMOVEXATTR": {put, func(c *webCall) (document, error) {
			return nil, c.fs.ChangeXattr(c.path, client.RemoveXattr, c.text("xattr.name"), nil)
		}},

		"ALLOWSNAPSHOT":    {put, func(c *webCall) (document, error) { return nil, c.fs.AllowSnapshots(c.path, true) }},
		"DISALLOWSNAPSHOT": {put, func(c *webCall) (document, error) { return nil, c.fs.AllowSnapshots(c.path, false) }},
		"CREATESNAPSHOT":   {put, func(c *webCall) (document, error) { return pass(c, c.createSnapshot, c.names("snapshotname", "")) }},
		"DELETESNAPSHOT":   {remove, func(c *webCall) (document, error) { return pass(c, c.deleteSnapshot, c.names("snapshotname", "")) }},
		"RENAMESNAPSHOT": {put, func(c *webCall) (document, error) {
			return pass(c, c.renameSnapshot, c.names("oldsnapshotname", "snapshotname"))
		}},
	}
}

// pass makes a call of ClientProtocol, unless some parameter was wrong.
func pass[Q, R message](c *webCall, handle func(Q) (R, error), request Q) (document, error) {
	if c.err != nil {
		return nil, c.err
	}
	reply, err := handle(request)
	switch reply := message(reply).(type) {
	case *wire.Truth:
		return map[string]bool{"boolean": reply.GetResult()}, err
	case *wire.Text:
		return map[string]string{"Path": reply.GetText()}, err
	}
	return nil, err
}

func (c *webCall) names(first, second string) *wire.NamesRequest {
	return &wire.NamesRequest{Src: &c.path, First: new(c.text(first)), Second: new(c.text(second))}
}

func (c *webCall) pair(first, second string, same int64) *wire.PairRequest {
	return &wire.PairRequest{Src: &c.path, First: new(c.number(first, same, -1)), Second: new(c.number(second, same, -1))}
}

func (c *webCall) renameFile() (document, error) {
	r := &wire.RenameRequest{Src: &c.path, Dst: new(c.required("destination")), Overwrite: new(c.flag("renameoptions", "overwrite"))}
	if c.given("renameoptions") {
		return pass(c, c.rename2, r)
	}
	return pass(c, c.rename, r)
}

func webACL(change hdfs.AclRequest_Change) func(*webCall) (document, error) {
	return func(c *webCall) (document, error) {
		entries, err := hdfs.ParseACL(c.text("aclspec"), change)
		if err != nil || len(entries) == 0 && change < hdfs.AclRequest_REMOVE_DEFAULT {
			return nil, invalidParameter("aclspec", "%.200q is not a list of entries", c.text("aclspec"))
		}
		return nil, c.fs.ChangeACL(c.path, change, entries)
	}
}

func (c *webCall) putXattr() (document, error) {
	value, err := hdfs.ParseXattrValue(c.text("xattr.value"))
	if err != nil {
		return nil, err
	}
	change := client.SetXattr
	if create, replace := c.flag("flag", "create"), c.flag("flag", "replace"); create && !replace {
		change = client.CreateXattr
	} else if replace && !create {
		change = client.ReplaceXattr
	}
	return nil, c.fs.ChangeXattr(c.path, change, c.text("xattr.name"), value)
}
