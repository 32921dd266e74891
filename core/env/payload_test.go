package env

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestAnExtentBehavesAsItsBytesWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		synthetic := Extent(rapid.Uint64().Draw(t, "identity"), rapid.Int64Range(0, 5000).Draw(t, "length"))
		plain := Bytes(synthetic.Bytes())
		for range rapid.IntRange(1, 5).Draw(t, "steps") {
			from := rapid.Int64Range(0, plain.Len()).Draw(t, "from")
			to := rapid.Int64Range(from, plain.Len()).Draw(t, "to")
			step := rapid.SampledFrom([]func(Payload) Payload{
				func(p Payload) Payload { return p.Slice(from, to) },
				func(p Payload) Payload { return Join(p.Slice(0, from), p.Slice(from, to)) },
				func(p Payload) Payload { return Join(p.Slice(to, p.Len()), p.Slice(0, from)) },
				func(p Payload) Payload { return Join(p.Slice(0, from).Checksums(), p.Slice(from, to).Checksums()) },
				Payload.Checksums,
			}).Draw(t, "step")
			if synthetic, plain = step(synthetic), step(plain); !bytes.Equal(synthetic.Bytes(), plain.Bytes()) || !synthetic.Equal(plain) {
				t.Fatalf("the extent gives %x, and its bytes %x", synthetic.Bytes(), plain.Bytes())
			}
		}
	})
}

func TestHugeExtentsStaySynthetic(t *testing.T) {
	const petabyte = 1 << 50
	whole := Extent(1, petabyte)
	head, tail := whole.Slice(0, petabyte/2), whole.Slice(petabyte/2, petabyte)
	if !Join(head, tail).Equal(whole) || !Join(head.Checksums(), tail.Checksums()).Equal(whole.Checksums()) {
		t.Error("the halves do not make the whole")
	}
	if head.Equal(tail) || whole.Equal(Extent(2, petabyte)) {
		t.Error("different extents are equal")
	}
}

func TestChecksumsAreBigEndianCRC32C(t *testing.T) {
	if got := Bytes([]byte("123456789")).Checksums().Bytes(); !bytes.Equal(got, []byte{0xe3, 0x06, 0x92, 0x83}) {
		t.Errorf("got %x", got)
	}
}
