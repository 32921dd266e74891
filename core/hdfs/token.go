package hdfs

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"

	"github.com/howdah/howdah/core/status"
)

// Access is what a block token allows.
type Access byte

// The kinds of access.
const (
	Read  Access = 'r'
	Write Access = 'w'
)

// TokenKey is the secret that a pool's NameNodes and DataNodes share.
type TokenKey []byte

// Token returns the proof that a NameNode allowed some access to one generation of a block, or of all of a group.
func (k TokenKey) Token(access Access, block *Block) []byte {
	mac := hmac.New(sha256.New, k)
	mac.Write(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64([]byte{byte(access)}, uint64(block.BlockID().Whole())), block.GetStamp()))
	return mac.Sum(nil)
}

// Check refuses a token that does not allow the access.
func (k TokenKey) Check(token []byte, access Access, block *Block) error {
	if len(k) == 0 || !hmac.Equal(token, k.Token(access, block)) {
		return status.Denied.Errorf("no valid token for %v", block.BlockID())
	}
	return nil
}
