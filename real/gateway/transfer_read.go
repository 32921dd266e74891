package gateway

import (
	"bytes"
	"encoding/binary"
	"io"
	"sync"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

const (
	// readPacketBytes is the data in a packet that is sent.
	readPacketBytes = 256 << 10
	// packetRoom is left before the data for the packet's header and checksums.
	packetRoom = 64 + readPacketBytes/env.ChunkBytes*env.ChecksumBytes
	// compositeCRC is the method of checksum that does not depend on where blocks and chunks end.
	compositeCRC = 2
)

var packetBuffers = sync.Pool{New: func() any { return new([packetRoom + readPacketBytes]byte) }}

// opened is a block that a client has named. A connection keeps the last, since the next read is often of the same.
type opened struct {
	name   []byte
	reader *client.Reader
	// Where it is in its file.
	offset, length int64
}

// open finds the file by the ticket. The NameNode checks the user's right to it again.
func (t *transfer) open(header *wire.BlockHeader) error {
	name, ticket := appendBare(nil, header), &wire.Ticket{}
	if t.last.reader != nil && bytes.Equal(name, t.last.name) {
		return nil
	} else if err := ticket.UnmarshalVT(header.GetToken().GetIdentifier()); err != nil || ticket.GetFile() == 0 {
		return status.Invalid.Errorf("the block's token is not one of a Howdah gateway")
	}
	s, err := t.admit(t.visitor, ticket.GetUser())
	if err != nil {
		return err
	}
	b := opened{name: name, offset: ticket.GetOffset(), length: header.GetBlock().GetLength()}
	err = t.run(func() (err error) {
		b.reader, err = s.fs.Reopen(ticket.GetFile(), ticket.GetSnapshot(), b.offset)
		return err
	})
	if err == nil && (b.offset < 0 || b.length < 0 || b.offset >= b.reader.Info().Size) {
		err = status.NotFound.Errorf("the file no longer has the block")
	}
	if err == nil {
		b.length = min(b.length, b.reader.Info().Size-b.offset)
		t.last = b
	}
	return err
}

// stream hands over a range of the block in pieces, each with room before it.
func (t *transfer) stream(from, to int64, use func(at int64, room, data []byte) error) error {
	buffer, b := packetBuffers.Get().(*[packetRoom + readPacketBytes]byte), t.last
	defer packetBuffers.Put(buffer)
	return t.run(func() (err error) {
		defer b.reader.Close()
		b.reader.Expect(b.offset + to)
		for _, err = b.reader.Seek(b.offset+from, io.SeekStart); from < to && err == nil; from += readPacketBytes {
			data := buffer[packetRoom:][:min(to-from, readPacketBytes)]
			if _, err = io.ReadFull(b.reader, data); err == nil {
				t.backend.Domain.Outside(func() { err = use(from, buffer[:packetRoom], data) })
			}
		}
		return err
	})
}

// read sends whole chunks, and then hears how the client found them.
func (t *transfer) read(r *wire.ReadBlock) error {
	err := t.open(r.Header.GetBase())
	from, length := r.GetOffset(), r.GetLength()
	if err == nil && (from < 0 || length < 0 || from > t.last.length || length > t.last.length-from) {
		err = status.Invalid.Errorf("Offset %d and length %d don't match a block of %d bytes", from, length, t.last.length)
	}
	if err != nil {
		return t.refuse(transferError, err)
	}
	from, to := hdfs.ChunkStart(from), min(hdfs.ChunkStart(from+length+env.ChunkBytes-1), t.last.length)
	if err := t.reply(&wire.BlockReply{Start: &wire.ReadStart{Sums: &wire.Sums{Kind: new(uint32(crc32c)), Chunk: new(uint32(env.ChunkBytes))}, Offset: &from}}); err != nil {
		return err
	}
	var sequence int64
	send := func(at int64, room, data []byte) error {
		head := packetHead(room[:0], at, sequence, data)
		sequence++
		if len(data) > 0 { // moved up against the data, so that one write sends both
			start := len(room) - len(head)
			copy(room[start:], head)
			head = room[start : len(room)+len(data)]
		}
		_, err := t.conn.Write(head)
		return err
	}
	if err := t.stream(from, to, send); err != nil {
		return err
	} else if err := send(to, nil, nil); err != nil {
		return err
	}
	return readDelimited(t.in, &wire.Number{})
}

// packetHead appends all that comes before a packet's data. One without data is the last.
func packetHead(b []byte, at, sequence int64, data []byte) []byte {
	header := &wire.Packet{Offset: &at, Sequence: &sequence, Last: new(len(data) == 0), Length: new(int32(len(data)))}
	b = binary.BigEndian.AppendUint32(b, uint32(4+env.ChecksumsLen(int64(len(data))))+uint32(len(data)))
	b = appendBare(binary.BigEndian.AppendUint16(b, uint16(header.SizeVT())), header)
	for ; len(data) > 0; data = data[min(len(data), env.ChunkBytes):] {
		b = binary.BigEndian.AppendUint32(b, env.CRC(data[:min(len(data), env.ChunkBytes)]))
	}
	return b
}

func (t *transfer) checksum(r *wire.ChecksumBlock) error {
	if err := t.open(r.Header); err != nil {
		return t.refuse(transferError, err)
	}
	b := t.last
	reply := &wire.BlockChecksum{Chunk: new(uint32(env.ChunkBytes)), Chunks: new(env.ChecksumsLen(b.length) / env.ChecksumBytes), Kind: new(uint32(crc32c)), Method: r.Method}
	var err error
	if r.Method.GetValue() == compositeCRC {
		var sum uint32
		err = t.stream(0, b.length, func(_ int64, _, data []byte) error {
			sum = env.ExtendCRC(sum, data)
			return nil
		})
		reply.Digest = binary.BigEndian.AppendUint32(nil, sum)
	} else {
		err = t.run(func() (err error) {
			reply.Digest, _, err = b.reader.Digest(b.offset, b.offset+b.length)
			return err
		})
	}
	if err != nil {
		return t.refuse(transferError, err)
	}
	return t.reply(&wire.BlockReply{Checksum: reply})
}
