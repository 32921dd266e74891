package consensus

import (
	"bytes"
	"encoding/binary"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/status"
)

// The log and the snapshots are files of records. A file begins with a line that names its kind
// and format version, and that line's CRC. A record is its length, the CRC of its data, the CRC of those two and of the
// record's offset, and then its data. The offset keeps data that looks like a record from passing for one.
const (
	logMagic      = "howdah raft log 1\n"
	snapshotMagic = "howdah raft snapshot 1\n"
	recordHeader  = 12
)

func preamble(magic string) []byte {
	return binary.LittleEndian.AppendUint32([]byte(magic), env.CRC([]byte(magic)))
}

func headerCRC(header []byte, offset int64) uint32 {
	var b [16]byte
	copy(b[:], header[:8])
	binary.LittleEndian.PutUint64(b[8:], uint64(offset))
	return env.CRC(b[:])
}

// appendRecord adds a record to b, whose first byte goes at the given offset of the file.
func appendRecord(b []byte, offset int64, data []byte) []byte {
	start := len(b)
	b = binary.LittleEndian.AppendUint32(b, uint32(len(data)))
	b = binary.LittleEndian.AppendUint32(b, env.CRC(data))
	b = binary.LittleEndian.AppendUint32(b, headerCRC(b[start:], offset+int64(start)))
	return append(b, data...)
}

// recordAt returns the data of the record at an offset, if there is an intact one.
func recordAt(file []byte, offset int) (data []byte, ok bool) {
	if offset+recordHeader > len(file) {
		return nil, false
	}
	header, rest := file[offset:offset+recordHeader], file[offset+recordHeader:]
	length := int(binary.LittleEndian.Uint32(header))
	if length == 0 || length > len(rest) || binary.LittleEndian.Uint32(header[8:]) != headerCRC(header, int64(offset)) {
		return nil, false
	}
	return rest[:length], env.CRC(rest[:length]) == binary.LittleEndian.Uint32(header[4:])
}

// readRecords returns a file's records. Each write is synced before the next begins, so bad bytes
// at the end are a torn write, and are cut. Bad bytes before an intact record are damage.
func readRecords(name string, file []byte, magic string) (records [][]byte, torn bool, err error) {
	if !bytes.HasPrefix(file, preamble(magic)) {
		if line := file[:bytes.IndexByte(file, '\n')+1]; len(line) > 0 && bytes.HasPrefix(file, preamble(string(line))) {
			return nil, false, status.Invalid.Errorf("%s is in a format newer than this program reads", name)
		}
		return nil, false, status.Corrupt.Errorf("%s does not begin with %q", name, magic)
	}
	offset := len(preamble(magic))
	for data, ok := recordAt(file, offset); ok; data, ok = recordAt(file, offset) {
		records, offset = append(records, data), offset+recordHeader+len(data)
	}
	end := len(bytes.TrimRight(file, "\x00"))
	for later := offset + 1; later < end; later++ {
		if _, ok := recordAt(file, later); ok {
			return nil, false, status.Corrupt.Errorf("%s is damaged at byte %d", name, offset)
		}
	}
	if len(records) == 0 {
		return nil, false, status.Corrupt.Errorf("%s is damaged at byte %d", name, offset)
	}
	return records, end > offset, nil
}
