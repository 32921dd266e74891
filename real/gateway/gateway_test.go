package gateway

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

func framed(messages ...message) []byte {
	frame := make([]byte, 4)
	for _, m := range messages {
		frame = appendDelimited(frame, m)
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}

func reading(b []byte) *bufio.Reader { return bufio.NewReader(bytes.NewReader(b)) }

func FuzzCalls(f *testing.F) {
	for _, name := range slices.Sorted(maps.Keys(methods())) {
		f.Add(framed(&wire.CallHeader{Call: new(int32(1))}, &wire.MethodHeader{Method: &name}, &wire.RenameRequest{Src: new("/a"), Dst: new("/b")}))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		c, err := readCall(reading(input))
		if err != nil {
			return
		}
		for _, request := range []message{
			&wire.Context{}, &wire.CreateRequest{}, &wire.AddBlockRequest{}, &wire.AclRequest{}, &wire.XattrRequest{}, &wire.ConcatRequest{}, &wire.ListRequest{}, &wire.Ticket{},
		} {
			if rest, err := cutDelimited(c.body, request); err == nil && len(rest) >= len(c.body) {
				t.Errorf("a %T took no bytes", request)
			}
		}
		var header wire.ReplyHeader
		if _, err := cutDelimited(c.reply(nil, nil, succeeded, 0)[4:], &header); err != nil || int32(header.GetCall()) != c.GetCall() {
			t.Errorf("call %d is answered as %d: %v", c.GetCall(), header.GetCall(), err)
		}
	})
}

func FuzzPackets(f *testing.F) {
	data := bytes.Repeat([]byte("x"), 700)
	f.Add(append(packetHead(nil, 512, 1, data), data...), uint32(crc32c), uint32(512))
	f.Add(appendDelimited(nil, &wire.WriteBlock{Stage: new(uint32(newBlockStage))}), uint32(crc32IEEE), uint32(0))
	f.Fuzz(func(t *testing.T, input []byte, kind, chunk uint32) {
		for _, head := range []message{&wire.WriteBlock{}, &wire.ReadBlock{}, &wire.ChecksumBlock{}} {
			_ = readDelimited(reading(input), head) // it may well fail
		}
		var p packet
		as := &wire.Sums{Kind: &kind, Chunk: &chunk}
		if p.read(reading(input)) != nil || verify(&p, as) != nil || kind == noChecksum || len(p.data) == 0 {
			return
		}
		if p.data[len(p.data)-1]++; !errors.Is(verify(&p, as), status.Corrupt) {
			t.Error("a changed byte passes")
		}
	})
}

func FuzzParameters(f *testing.F) {
	f.Add("op=CREATE&Permission=0644&n=-1&overwrite=True;&aclspec=default:user:ann:r-x,mask::rwx&xattr.value=0sYQ==")
	f.Fuzz(func(t *testing.T, query string) {
		p, err := parseParameters(query)
		if err != nil {
			return
		}
		if p.truth("overwrite", false); (p.number("n", 0, 0) < 0 || p.mode("permission", 0).GetBits() > modeBits) && p.err == nil {
			t.Error("a number is out of its range")
		}
		entries, _ := hdfs.ParseACL(p.text("aclspec"), hdfs.AclRequest_SET)
		for _, e := range entries {
			if again, err := hdfs.ParseACL(e.Text(), hdfs.AclRequest_SET); err != nil || len(again) != 1 || again[0].Text() != e.Text() {
				t.Errorf("%q does not read back: %v", e.Text(), err)
			}
		}
		value, _ := hdfs.ParseXattrValue(p.text("xattr.value"))
		for _, encoding := range []string{"text", "hex", "base64"} {
			text, _ := hdfs.FormatXattrValue(value, encoding)
			if again, err := hdfs.ParseXattrValue(text); err != nil || !bytes.Equal(again, value) {
				t.Errorf("%q does not read back: %v", text, err)
			}
		}
	})
}

func TestSizesPastTheLimitsAreRefusedBeforeTheyTakeMemory(t *testing.T) {
	size := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	_, call := readCall(reading(size(maxCallBytes + 1)))
	for _, err := range []error{call, new(packet).read(reading(append(size(maxPacketBytes+5), 0, 0))), readDelimited(reading(binary.AppendUvarint(nil, 1<<63)), &wire.Empty{})} {
		if err == nil || !strings.Contains(err.Error(), "over the limit") {
			t.Error(err)
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readCall(reading(size(maxCallBytes)))
	if runtime.ReadMemStats(&after); err == nil || after.TotalAlloc-before.TotalAlloc > maxCallBytes/4 {
		t.Errorf("a call that never came took %d bytes: %v", after.TotalAlloc-before.TotalAlloc, err)
	}
}
