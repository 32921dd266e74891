// Package checker judges what a cluster did: its clients' history, its files' contents, its jobs'
// output, its replicas and its raft groups. Its models share no logic with the code that they judge.
package checker

import (
	"errors"
	"fmt"
)

// The checks.
const (
	CheckLinearizability = "linearizability"
	CheckContents        = "contents"
	CheckJobOutput       = "job-output"
	CheckBlocksHeld      = "blocks-held"
	CheckReplicasIntact  = "replicas-intact"
	CheckParity          = "parity"
	CheckSpread          = "shards-spread"
	CheckNamespace       = "namespace-well-formed"
	CheckMembersAgree    = "members-agree"
	CheckOneLeader       = "one-leader-a-term"
	CheckReplication     = "replication-restored"
	CheckGarbage         = "garbage-deleted"
	CheckBlame           = "blame"
	CheckDrained         = "decommissioned-early"
	CheckLocated         = "replicas-known"
	CheckFilesClosed     = "files-closed"
)

// ErrInconclusive is wrapped by the error of a check that ran out of its budget.
var ErrInconclusive = errors.New("inconclusive")

// Violation is a check that failed.
type Violation struct {
	// Check names the kind of failure. Failures are grouped and shrunk by it.
	Check  string `json:"check"`
	Detail string `json:"detail"`
	// Cause is the kind of error, for a check that many kinds can fail. Shrinking keeps to one.
	Cause string `json:"cause,omitempty"`
}

func (v *Violation) Error() string { return v.Check + ": " + v.Detail }

// Violated returns a *Violation.
func Violated(check, format string, args ...any) error {
	return &Violation{Check: check, Detail: fmt.Sprintf(format, args...)}
}
