package hdfs

import (
	"fmt"
	"strings"
)

// The requests that go into the audit log: those that change the namespace, list it, open a file or operate the cluster.

// Subjects implements consensus.Audited.
func (r *MkdirRequest) Subjects() []string { return []string{r.Path} }

// Subjects implements consensus.Audited.
func (r *CreateRequest) Subjects() []string { return []string{r.Path} }

// Subjects implements consensus.Audited.
func (r *LeaseRequest) Subjects() []string { return []string{r.Path} }

// Subjects implements consensus.Audited.
func (r *TruncateRequest) Subjects() []string { return []string{r.Path} }

// Subjects implements consensus.Audited.
func (r *ConcatRequest) Subjects() []string { return append([]string{r.Path}, r.Sources...) }

// Subjects implements consensus.Audited.
func (r *AttributesRequest) Subjects() []string { return []string{r.Path} }

// Subjects implements consensus.Audited.
func (r *AclRequest) Subjects() []string { return []string{r.Path} }

// Subjects implements consensus.Audited.
func (r *XattrRequest) Subjects() []string { return []string{r.Path, r.Xattr.GetName()} }

// Subjects implements consensus.Audited.
func (r *SnapshotRequest) Subjects() []string { return []string{r.Path, r.Change.String(), r.Name} }

// Subjects implements consensus.Audited.
func (r *RenameRequest) Subjects() []string { return []string{r.From, r.To} }

// Subjects implements consensus.Audited.
func (r *DeleteRequest) Subjects() []string { return []string{r.Path} }

// Subjects implements consensus.Audited.
func (r *ListRequest) Subjects() []string { return []string{r.Path} }

// Subjects implements consensus.Audited.
func (r *LocateRequest) Subjects() []string {
	if r.Id != 0 {
		return []string{fmt.Sprint("inode ", r.Id)} // its path is only the caller's word
	}
	return []string{r.Path}
}

// Subjects implements consensus.Audited.
func (m *Membership) Subjects() []string { return []string{m.User, strings.Join(m.Groups, ",")} }

// Subjects implements consensus.Audited.
func (r *SafeModeRequest) Subjects() []string { return []string{fmt.Sprint("enter=", r.Enter)} }

// Subjects implements consensus.Audited.
func (r *ServiceRequest) Subjects() []string { return append([]string{r.Service.String()}, r.Nodes...) }

// Subjects implements consensus.Audited.
func (r *RecodeRequest) Subjects() []string { return []string{r.Path, r.Copy} }
