// Package rpc carries typed calls and conversations over env streams, and refuses callers that a
// method does not name. Every daemon and client uses it. It is not for use outside Howdah.
package rpc

import (
	"encoding/binary"
	"fmt"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/status"
)

// Message is a pointer to a generated protobuf message.
type Message interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
}

// Pointer lets generic code allocate a Message.
type Pointer[T any] interface {
	*T
	Message
}

// Method describes a call from request Q to reply R.
type Method[Q, R Message] struct {
	Name string
	// Allow is who may make the call.
	Allow      env.Kind
	NewRequest func() Q
	NewReply   func() R
}

// NewMethod declares a method.
func NewMethod[Q, R any, PQ Pointer[Q], PR Pointer[R]](name string, allow env.Kind) Method[PQ, PR] {
	return Method[PQ, PR]{name, allow, func() PQ { return new(Q) }, func() PR { return new(R) }}
}

// Append encodes a message at the end of b.
func Append(b []byte, m Message) []byte {
	start := len(b)
	b = append(b, make([]byte, m.SizeVT())...)
	if _, err := m.MarshalToSizedBufferVT(b[start:]); err != nil {
		panic(fmt.Sprintf("encoding %T: %v", m, err)) // generated code fails only if the message changes meanwhile
	}
	return b
}

// Encode returns a message's bytes.
func Encode(m Message) []byte { return Append(nil, m) }

// Decode fills a message from bytes, which it does not keep.
func Decode(b []byte, m Message) error {
	if err := m.UnmarshalVT(b); err != nil {
		return status.Invalid.Errorf("malformed %T: %v", m, err)
	}
	return nil
}

// The head of every frame is a call id (0 in a conversation), a status code, and then the message,
// or the error's text if the code is not OK.
const (
	idBytes     = 8
	headerBytes = idBytes + 1
)

func encodeHead(id uint64, m Message, err error) []byte {
	code, text := status.Flatten(err)
	size := len(text)
	if err == nil {
		size = m.SizeVT()
	}
	head := append(binary.LittleEndian.AppendUint64(make([]byte, 0, headerBytes+size), id), byte(code))
	if err != nil {
		return append(head, text...)
	}
	return Append(head, m)
}

func callID(head []byte) uint64 {
	if len(head) < headerBytes {
		return 0
	}
	return binary.LittleEndian.Uint64(head)
}

// decodeHead fills m, or returns the error that the head carries.
func decodeHead(head []byte, m Message) error {
	if len(head) < headerBytes {
		return status.Invalid.Errorf("a frame's head has only %d bytes", len(head))
	}
	if code := head[idBytes]; code != 0 {
		return status.Restore(uint32(code), string(head[headerBytes:]))
	}
	return Decode(head[headerBytes:], m)
}
