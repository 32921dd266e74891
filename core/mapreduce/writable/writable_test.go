package writable

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAVLongComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64().Draw(t, "n")
		if got, rest, ok := CutVLong(append(AppendVLong(nil, n), 7)); got != n || len(rest) != 1 || !ok {
			t.Fatalf("got %d, %v, %t", got, rest, ok)
		}
	})
}

func TestTypedBytesAreReadWholeAndPrintedAsJavaPrintsThem(t *testing.T) {
	for typed, want := range map[string]string{
		"\x03\xff\xff\xff\xfe":                              "-2",
		"\x06\x41\x73\x12\xd0\x00\x00\x00\x00":              "2.0E7",
		"\x00\x00\x00\x00\x02a\xff":                         "61 ff",
		"\x09\x02\x01\x08\x00\x00\x00\x00\xff":              "[true, []]",
		"\x0a\x00\x00\x00\x01\x07\x00\x00\x00\x01k\x01\x05": "{k=5}",
	} {
		got, err := ReadTyped(bufio.NewReader(strings.NewReader(typed+"more")), nil, 100)
		text, failure := TypedBytes.AppendText(nil, got)
		if string(got) != typed || string(text) != want || err != nil || failure != nil {
			t.Errorf("%q gives %q and %s: %v, %v", typed, got, text, err, failure)
		}
		for end := 1; end < len(typed); end++ {
			_, err := ReadTyped(bufio.NewReader(strings.NewReader(typed[:end])), nil, 100)
			if _, failure := TypedBytes.AppendText(nil, []byte(typed[:end])); !errors.Is(err, io.ErrUnexpectedEOF) || failure == nil {
				t.Errorf("%q gives %v and %v", typed[:end], err, failure)
			}
		}
	}
	for _, wrong := range []string{"\x0b", "\xff", "\x07\x7f\xff\xff\xff", strings.Repeat("\x09", 2000)} {
		if _, err := ReadTyped(bufio.NewReader(strings.NewReader(wrong)), nil, 1<<20); err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%.10q gives %v", wrong, err)
		}
	}
}
