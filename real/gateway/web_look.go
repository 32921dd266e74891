package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"strconv"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

type webStatus struct {
	Accessed      int64  `json:"accessTime"`
	BlockSize     int64  `json:"blockSize"`
	Children      int32  `json:"childrenNum"`
	ID            uint64 `json:"fileId"`
	Group         string `json:"group"`
	Length        int64  `json:"length"`
	Modified      int64  `json:"modificationTime"`
	Owner         string `json:"owner"`
	Name          string `json:"pathSuffix"`
	Mode          string `json:"permission"`
	Replication   uint32 `json:"replication"`
	StoragePolicy int    `json:"storagePolicy"`
	Kind          string `json:"type"`
	ACL           bool   `json:"aclBit,omitempty"`
	Snapshottable bool   `json:"snapshotEnabled,omitempty"`
}

func octal(bits uint32) string { return strconv.FormatUint(uint64(bits&modeBits), 8) }

func webStatusOf(s *wire.Status) webStatus {
	kind := "FILE"
	if s.GetKind() == directoryKind {
		kind = "DIRECTORY"
	}
	return webStatus{
		s.GetAccessed(), s.GetBlockSize(), s.GetChildren(), s.GetId(), s.GetGroup(), s.GetLength(), s.GetModified(), s.GetOwner(), string(s.Name),
		octal(s.Mode.GetBits()), s.GetReplication(), 0, kind, s.GetFlags()&hasACL != 0, s.GetFlags()&snapshottable != 0,
	}
}

func (c *webCall) fileStatus() (document, error) {
	reply, err := c.fileInfo(&wire.Path{Src: &c.path})
	if err != nil || reply.Status == nil {
		return nil, cmp.Or[error](err, status.NotFound)
	}
	return map[string]webStatus{"FileStatus": webStatusOf(reply.Status)}, nil
}

// page returns the entries after a name.
func (c *webCall) page(after string) (entries []webStatus, remaining uint32, err error) {
	reply, err := c.listing(&wire.ListRequest{Src: &c.path, After: []byte(after)})
	if err != nil || reply.Listing == nil {
		return nil, 0, cmp.Or[error](err, &exception{fileNotFound, "File " + c.path + " does not exist."})
	}
	entries = make([]webStatus, len(reply.Listing.Entries))
	for i, entry := range reply.Listing.Entries {
		entries[i] = webStatusOf(entry)
	}
	return entries, reply.Listing.GetRemaining(), nil
}

// listStatus sends each page as it comes, so a large directory takes no more memory than a small one.
func (c *webCall) listStatus() (document, error) {
	for text, after := []byte(`{"FileStatuses":{"FileStatus":[`), ""; ; text = text[:0] {
		entries, remaining, err := c.page(after)
		if err != nil {
			return nil, err
		}
		if len(entries) > 0 {
			if after != "" {
				text = append(text, ',')
			}
			array, _ := json.Marshal(entries) // it has only numbers and strings
			text, after = append(text, array[1:len(array)-1]...), entries[len(entries)-1].Name
		}
		if remaining == 0 {
			text = append(text, "]}}\n"...)
		}
		if _, err := (outside{c}).Write(text); err != nil || remaining == 0 {
			return nil, err
		}
	}
}

func (c *webCall) listBatch() (_ document, err error) {
	var batch struct {
		DirectoryListing struct {
			Some struct {
				FileStatuses struct{ FileStatus []webStatus }
			} `json:"partialListing"`
			Remaining uint32 `json:"remainingEntries"`
		}
	}
	listing := &batch.DirectoryListing
	listing.Some.FileStatuses.FileStatus, listing.Remaining, err = c.page(c.text("startafter"))
	return batch, err
}

func (c *webCall) fileBlocks() (document, error) {
	type location struct {
		CachedHosts   []string `json:"cachedHosts"`
		Corrupt       bool     `json:"corrupt"`
		Hosts         []string `json:"hosts"`
		Length        int64    `json:"length"`
		Names         []string `json:"names"`
		Offset        int64    `json:"offset"`
		StorageTypes  []string `json:"storageTypes"`
		TopologyPaths []string `json:"topologyPaths"`
	}
	reply, err := c.blockLocations(&wire.BlocksRequest{Src: &c.path, Offset: new(c.number("offset", 0, 0)), Length: new(c.number("length", -1, 0))})
	locations, none := []location{}, []string{}
	for _, b := range reply.GetBlocks().GetBlocks() {
		l := location{none, false, none, b.Block.GetLength(), none, b.GetOffset(), none, none}
		for _, n := range b.Nodes {
			address := net.JoinHostPort(n.Name.GetIp(), fmt.Sprint(n.Name.GetDataPort()))
			l.Hosts, l.Names = append(l.Hosts, n.Name.GetHost()), append(l.Names, address)
			l.StorageTypes, l.TopologyPaths = append(l.StorageTypes, "DISK"), append(l.TopologyPaths, n.GetRack()+"/"+address)
		}
		locations = append(locations, l)
	}
	return map[string]map[string][]location{"BlockLocations": {"BlockLocation": locations}}, cmp.Or(c.err, err)
}

// numbers is a document of one object that holds only numbers.
func numbers(name string, fields map[string]int64) document {
	return map[string]map[string]int64{name: fields}
}

func (c *webCall) summary() (document, error) {
	t, err := c.fs.Summarize(c.path)
	return numbers("ContentSummary", map[string]int64{
		"directoryCount": t.Directories, "fileCount": t.Files, "length": t.Size, "quota": t.NameQuota, "spaceConsumed": t.Space, "spaceQuota": t.SpaceQuota,
	}), err
}

func (c *webCall) usage() (document, error) {
	t, err := c.fs.Summarize(c.path)
	return numbers("QuotaUsage", map[string]int64{"fileAndDirectoryCount": t.Directories + t.Files, "quota": t.NameQuota, "spaceConsumed": t.Space, "spaceQuota": t.SpaceQuota}), err
}

func (c *webCall) space() (document, error) {
	s, err := c.fs.Space(c.path)
	return numbers("FsStatus", map[string]int64{"capacity": s.Capacity, "used": s.Used, "remaining": s.Free}), err
}

func (c *webCall) defaults() (document, error) {
	type defaults struct {
		BlockSize   int64  `json:"blockSize"`
		Chunk       uint32 `json:"bytesPerChecksum"`
		Packet      uint32 `json:"writePacketSize"`
		Replication uint32 `json:"replication"`
		Buffer      uint32 `json:"fileBufferSize"`
		Trash       int64  `json:"trashInterval"`
		Checksum    uint32 `json:"checksumType"`
		Encrypted   bool   `json:"encryptDataTransfer"`
		Policy      int    `json:"defaultStoragePolicyId"`
	}
	reply, err := c.serverDefaults(nil)
	d := reply.GetDefaults()
	return map[string]defaults{"FsServerDefaults": {d.GetBlockSize(), d.GetChunk(), d.GetPacket(), d.GetReplication(), d.GetBuffer(), d.GetTrashMinutes(), d.GetChecksum(), false, 0}}, err
}

func (c *webCall) home() (document, error) { return map[string]string{"Path": c.fs.Home()}, nil }

func (c *webCall) trash() (document, error) {
	return map[string]string{"Path": c.fs.Trash(c.path).Root}, nil
}

func (c *webCall) access() (document, error) {
	bits, ok := hdfs.ParseAccess(c.text("fsaction"))
	if !ok {
		return nil, invalidParameter("fsaction", "%.20q is not such as r-x", c.text("fsaction"))
	}
	return nil, c.fs.Access(c.path, fs.Access(bits))
}

func (c *webCall) acl() (document, error) {
	type aclStatus struct {
		Entries []string `json:"entries"`
		Group   string   `json:"group"`
		Owner   string   `json:"owner"`
		Mode    string   `json:"permission"`
		Sticky  bool     `json:"stickyBit"`
	}
	acl, err := c.fs.ACL(c.path)
	entries, f := []string{}, acl.Status
	for _, e := range acl.Extended() {
		entries = append(entries, e.Text())
	}
	return map[string]aclStatus{"AclStatus": {entries, f.GetGroup(), f.GetOwner(), octal(f.GetMode()), f.GetMode()&stickyBit != 0}}, err
}

func (c *webCall) getXattrs() (document, error) {
	found, err := c.fs.Xattrs(c.path, c.values["xattr.name"]...)
	list := []map[string]string{}
	for _, x := range found {
		value, err := hdfs.FormatXattrValue(x.Value, c.text("encoding"))
		if err != nil {
			return nil, err
		}
		list = append(list, map[string]string{"name": x.Name, "value": value})
	}
	return map[string][]map[string]string{"XAttrs": list}, err
}

// listXattrs has the names as JSON within a string.
func (c *webCall) listXattrs() (document, error) {
	found, err := c.fs.Xattrs(c.path)
	names := []string{}
	for _, x := range found {
		names = append(names, x.Name)
	}
	text, bad := json.Marshal(names)
	return map[string]string{"XAttrNames": string(text)}, cmp.Or(err, bad)
}

func (c *webCall) snapshotDiff() (document, error) {
	type report struct {
		Differences []map[string]string `json:"diffList"`
		From        string              `json:"fromSnapshot"`
		Root        string              `json:"snapshotRoot"`
		To          string              `json:"toSnapshot"`
	}
	r := report{[]map[string]string{}, c.text("oldsnapshotname"), c.path, c.text("snapshotname")}
	differences, err := c.fs.CompareSnapshots(c.path, r.From, r.To)
	for _, d := range differences {
		entry := map[string]string{"sourcePath": d.Path, "type": map[string]string{"+": "CREATE", "-": "DELETE", "M": "MODIFY", "R": "RENAME"}[d.Kind]}
		if r.Differences = append(r.Differences, entry); d.Target != "" {
			entry["targetPath"] = d.Target
		}
	}
	return map[string]report{"SnapshotDiffReport": r}, err
}

func (c *webCall) snapshottableList() (document, error) {
	type directory struct {
		Status    webStatus `json:"dirStatus"`
		Parent    string    `json:"parentFullPath"`
		Snapshots uint32    `json:"snapshotNumber"`
		Quota     uint32    `json:"snapshotQuota"`
	}
	reply, err := c.snapshottables(nil)
	list := []directory{}
	for _, d := range reply.GetList().GetDirectories() {
		list = append(list, directory{webStatusOf(d.Status), string(d.Parent), d.GetSnapshots(), d.GetQuota()})
	}
	return map[string][]directory{"SnapshottableDirectoryList": list}, err
}
