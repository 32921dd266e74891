package datanode

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/probe"
)

// A segment holds small replicas, which share its syncs. It begins with a table: the magic, and a
// slot for each replica, which is its id, stamp, length, offset, state and the CRC of those. Each
// replica is its checksums and then its data. A slot is written only once those are durable, is
// zeroed when the replica is deleted, and is never used again.
const (
	segmentMagic = "howdah segment 1"
	slotBytes    = 32
	maxSlots     = 4096
	// compactedAtOnce is how many replicas move out of a segment in parallel, and so share a sync.
	compactedAtOnce = 256
)

func slotOffset(slot int) int64 { return int64(1+slot) * slotBytes }

// Slot is a replica in a segment.
type Slot struct {
	hdfs.Replica
	Index          int
	SumsAt, DataAt int64
}

func parseSlot(b []byte) (Slot, bool) {
	if len(b) < slotBytes || b[24] == 0 || binary.BigEndian.Uint32(b[28:]) != env.CRC(b[:28]) {
		return Slot{}, false
	}
	r := hdfs.Replica{
		ID: hdfs.BlockID(binary.BigEndian.Uint64(b)), Stamp: binary.BigEndian.Uint64(b[8:]),
		Length: int64(binary.BigEndian.Uint32(b[16:])), State: hdfs.ReplicaState(b[24]),
	}
	at := int64(binary.BigEndian.Uint32(b[20:]))
	return Slot{Replica: r, SumsAt: at, DataAt: at + env.ChecksumsLen(r.Length)}, true
}

// ParseTable returns the replicas in a segment's table.
func ParseTable(table []byte) (slots []Slot) {
	for i := 0; slotOffset(i+1) <= int64(len(table)); i++ {
		if slot, ok := parseSlot(table[slotOffset(i):]); ok {
			slot.Index = i
			slots = append(slots, slot)
		}
	}
	return slots
}

func (r stored) slotRecord() []byte {
	b := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, slotBytes), uint64(r.ID)), r.Stamp)
	b = append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(b, uint32(r.Length)), r.segment.offsets[r.slot]), byte(r.State), 0, 0, 0)
	return binary.BigEndian.AppendUint32(b, env.CRC(b))
}

func (p place) writeSlot(record []byte, sync bool) error {
	file, err := p.volume.env.Disk.Open(p.path())
	if err != nil {
		return err
	}
	if err = file.WritePayload(env.Bytes(record), slotOffset(p.slot)); err == nil && sync {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// erase takes a replica off its disk. Blocks.
func (p place) erase(durably bool) error {
	if p.segment != nil {
		if err := p.writeSlot(make([]byte, slotBytes), durably); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	err := p.volume.env.Disk.Remove(p.path())
	if err == nil && durably {
		err = p.volume.env.Disk.SyncDir(p.volume.path(""))
	}
	return err
}

type segment struct {
	name            string
	number          int
	offsets         []uint32       // of each slot that has been given out
	blocks          []hdfs.BlockID // likewise
	tableBytes, end int64
	live            int // replicas that have not been discarded
	liveBytes       int64
	file            env.File // set while it takes new replicas
}

// packedBytes is the room that a replica takes. Without its checksums, a segment of tiny ones would be compacted for ever.
func packedBytes(length int64) int64 { return env.ChecksumsLen(length) + length }

// sparse reports whether it would be worth moving what is left in the segment.
func (g *segment) sparse() bool { return g.file == nil && 2*g.liveBytes <= g.end-g.tableBytes }

func (g *segment) take(slot Slot) {
	for len(g.blocks) <= slot.Index {
		g.offsets, g.blocks = append(g.offsets, 0), append(g.blocks, 0)
	}
	g.offsets[slot.Index], g.blocks[slot.Index] = uint32(slot.SumsAt), slot.ID
	g.live, g.liveBytes, g.end = g.live+1, g.liveBytes+packedBytes(slot.Length), max(g.end, slot.DataAt+slot.Length)
}

// loadSegment returns the replicas in a segment. The newest may have slots that were not yet synced. Blocks.
func (v *volume) loadSegment(g *segment, newest bool) (replicas []stored, err error) {
	file, err := v.env.Disk.Open(v.path(g.name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	table, err := file.ReadPayload(0, g.tableBytes)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, nil // it was never synced
	}
	if err == nil {
		g.end, err = file.Size()
	}
	if err == nil && newest {
		err = file.Sync()
	}
	for _, slot := range ParseTable(table.Bytes()) {
		g.take(slot)
		replicas = append(replicas, stored{Replica: slot.Replica, place: place{volume: v, segment: g, slot: slot.Index}})
	}
	return replicas, err
}

// packing is a small replica on its way into a segment.
type packing struct {
	stored
	chunks hdfs.Chunks
	err    error
	over   bool
	ended  env.Signal
}

// pack makes a small finished replica of a claimed block durable, in place of any other. Blocks.
func (s *store) pack(r hdfs.Replica, chunks hdfs.Chunks) error {
	v, err := s.choose(r.ID.Pool())
	if err != nil {
		return err
	}
	p := &packing{stored: stored{Replica: r}, chunks: chunks}
	v.packing.Put(p)
	wait := func() { err = s.env.Await(&p.ended, env.Forever, func() bool { return p.over }) }
	if wait(); err != nil {
		s.env.Shielded("pack", wait) // the claim must outlast the write
	}
	if p.err != nil {
		return p.err
	}
	return s.install(p.stored)
}

// packForever is group commit: whatever has queued during one batch is the next.
func (v *volume) packForever() error {
	for {
		queue, err := v.packing.Take(v.env, env.Forever)
		if err != nil {
			return err
		}
		for len(queue) > 0 {
			n, err := v.packSome(queue)
			if g := v.current; v.wrote(err) != nil || len(g.blocks) == int(g.tableBytes/slotBytes)-1 || g.end >= v.settings.SegmentSize {
				v.closeSegment() // after a failed sync, the next could succeed without the lost writes
			}
			for _, p := range queue[:n] {
				if err != nil && p.segment != nil {
					v.discard(p.stored)
				}
				p.err, p.over = err, true
				p.ended.Notify()
			}
			queue = queue[n:]
		}
	}
}

// packSome writes as many as fit in the current segment, and returns how many that was. Blocks.
func (v *volume) packSome(queue []*packing) (n int, err error) {
	if v.current == nil {
		if err := v.openSegment(); err != nil {
			return len(queue), err
		}
	}
	g := v.current
	first, start := len(g.blocks), g.end
	var (
		payloads []env.Payload
		slots    []byte
	)
	for ; n < len(queue) && slotOffset(first+n) < g.tableBytes && (n == 0 || g.end < v.settings.SegmentSize); n++ {
		p := queue[n]
		g.take(Slot{p.Replica, first + n, g.end, g.end + p.chunks.Sums.Len()})
		p.place = place{volume: v, segment: g, slot: first + n}
		payloads, slots = append(payloads, p.chunks.Sums, p.chunks.Data), append(slots, p.slotRecord()...)
	}
	if err := g.file.WritePayload(env.Join(payloads...), start); err != nil {
		return n, err
	}
	if err := g.file.Sync(); err != nil {
		return n, err
	}
	v.env.Probe.Hit(probe.SegmentSynced)
	if err := g.file.WritePayload(env.Bytes(slots), slotOffset(first)); err != nil {
		return n, err
	}
	return n, g.file.Sync()
}

func (v *volume) openSegment() (err error) {
	slots := int(min(max(v.settings.SegmentSize/pageBytes, 4), maxSlots))
	v.lastSegment++
	g := &segment{name: segmentName(v.lastSegment, slots), number: v.lastSegment, tableBytes: slotOffset(slots), end: slotOffset(slots)}
	if g.file, err = v.env.Disk.Create(v.path(g.name)); err != nil {
		return err
	}
	v.current, v.segments[g.number] = g, g
	table := append(make([]byte, 0, g.tableBytes), segmentMagic...)[:g.tableBytes]
	if err := g.file.WritePayload(env.Bytes(table), 0); err != nil {
		return err
	}
	return v.env.Disk.SyncDir(v.path(""))
}

func (v *volume) closeSegment() {
	if g := v.current; g != nil {
		_ = g.file.Close() // all that counts has been synced
		g.file, v.current = nil, nil
		v.untidy = true
	}
}

// compact moves the replicas out of a sparse segment, and removes it once it is empty. A damaged
// one stays until the NameNode has had it replaced. Blocks.
func (d *DataNode) compact(v *volume, g *segment) error {
	s := d.store
	if err := d.env.Parallel("compact", len(g.blocks), compactedAtOnce, func(i int) error {
		r := s.get(g.blocks[i])
		if r.segment != g || r.slot != i || r.State != hdfs.ReplicaState_FINAL {
			return nil
		}
		var chunks []hdfs.Chunks
		err := d.read(r, 0, r.Length, func(c hdfs.Chunks) error {
			chunks = append(chunks, c)
			return nil
		})
		if err != nil || s.get(r.ID) != r || !s.tryClaim(r.ID) {
			return nil
		}
		defer s.release(r.ID)
		d.env.Probe.Hit(probe.SegmentCompacted)
		return s.fill(r.Replica, 0, func(use func(hdfs.Chunks) error) (err error) {
			for _, c := range chunks {
				err = errors.Join(err, use(c))
			}
			return err
		})
	}); err != nil || g.live > 0 {
		return err
	}
	err := v.env.Disk.Remove(v.path(g.name))
	if err == nil {
		delete(v.segments, g.number)
	}
	return err
}
