package contract

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"testing"

	"github.com/howdah/howdah/core/env"
)

func TestFilesHoldWhatWasWritten(t *testing.T) {
	inBothWorlds(t, trial{run: func(t *testing.T, e *env.Env, _ env.Peer) {
		file, err := e.Disk.Create("f")
		must(t, err)
		lent := []byte("hello")
		_, err = file.WriteAt(lent, 0)
		copy(lent, "XXXXX")
		must(t, errors.Join(err, file.WritePayload(env.Bytes([]byte("ELL")), 1), file.WritePayload(env.Extent(7, 100), 8), file.Sync()))
		want := "hELLo\x00\x00\x00" + string(env.Extent(7, 100).Bytes())
		if got, err := env.ReadFile(e.Disk, "f"); err != nil || string(got) != want {
			t.Errorf("read %q, %v", got, err)
		}
		_, err = file.ReadPayload(100, 9)
		wantError(t, "a payload past the end", err, io.ErrUnexpectedEOF)
		n, err := file.ReadAt(make([]byte, 10), 100)
		if wantError(t, "a read past the end", err, io.EOF); n != 8 {
			t.Errorf("it read %d bytes", n)
		}
		must(t, e.Disk.Remove("f"))
		if got, err := file.ReadPayload(0, 5); err != nil || string(got.Bytes()) != "hELLo" {
			t.Errorf("a removed file that is open read %q, %v", got.Bytes(), err)
		}
		must(t, file.Close())
		_, err = file.Size()
		wantError(t, "a closed file", err, fs.ErrClosed)
	}})
}

func TestNamesFollowTheRules(t *testing.T) {
	inBothWorlds(t, trial{run: func(t *testing.T, e *env.Env, _ env.Peer) {
		disk := e.Disk
		must(t, errors.Join(disk.Mkdir("d"), env.ReplaceFile(disk, "d/b", []byte("old")), env.ReplaceFile(disk, "d/a", []byte("new")), disk.Mkdir("d/c")))
		if names, err := disk.List("d"); err != nil || !slices.Equal(names, []string{"a", "b", "c"}) {
			t.Errorf("listed %v, %v", names, err)
		}
		_, err := disk.Create("d/a")
		wantError(t, "creating a name that is taken", err, fs.ErrExist)
		wantError(t, "making a directory twice", disk.Mkdir("d"), fs.ErrExist)
		_, err = disk.Create("missing/a")
		wantError(t, "creating in a missing directory", err, fs.ErrNotExist)
		_, err = disk.Open("../outside")
		wantError(t, "leaving the folder", err, fs.ErrInvalid)
		wantError(t, "renaming across directories", disk.Rename("d/a", "a"), fs.ErrInvalid)
		wantError(t, "renaming nothing", disk.Rename("d/x", "d/y"), fs.ErrNotExist)

		if capacity, free, err := disk.Space("d"); err != nil || free <= 0 || free > capacity {
			t.Errorf("%d of %d bytes are free, %v", free, capacity, err)
		}
		must(t, disk.Rename("d/a", "d/b"))
		if got, err := env.ReadFile(disk, "d/b"); err != nil || string(got) != "new" {
			t.Errorf("after a rename over it, the file has %q, %v", got, err)
		}
		must(t, errors.Join(disk.Remove("d"), disk.Remove("d"), disk.Remove("d/deeper"), disk.SyncDir(".")))
		_, err = disk.List("d")
		wantError(t, "listing what was removed", err, fs.ErrNotExist)
	}})
}
