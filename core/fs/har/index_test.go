package har

import (
	"bytes"
	iofs "io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah/howdah/core/fs"
)

func FuzzIndex(f *testing.F) {
	at := time.UnixMilli(1_700_000_000_123).UTC()
	entries := []Entry{
		{Info: fs.Info{Path: "/", Mode: iofs.ModeDir | iofs.ModeSticky | 0o777, Owner: "ann", Group: "a b", Modified: at}},
		{Info: fs.Info{Path: "/a b+%\n𝄞", Mode: 0o640, Size: 3, Owner: "ann", Group: "staff", Modified: at}, Part: "part-0", Offset: 7},
	}
	index, _ := Indexes(entries)
	if got, err := Read(bytes.NewReader(index)); err != nil || !slices.Equal(got, entries) {
		f.Fatalf("%q reads as %+v: %v", index, got, err)
	}
	f.Add(index)
	f.Add([]byte("%2F..%2Fx file ../part-0 0 1 0+420+a+b \n"))
	f.Fuzz(func(t *testing.T, index []byte) {
		entries, _ := Read(bytes.NewReader(index))
		for _, e := range entries {
			if strings.Contains(e.Path+"/", "/../") || strings.Contains(e.Part, "/") || e.Offset+e.Size < 0 {
				t.Errorf("it took %+v", e)
			}
		}
	})
}
