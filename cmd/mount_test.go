package cmd

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/howdah/howdah/core/env"
)

func needsFUSE(t *testing.T) {
	_, noTool := exec.LookPath("rsync")
	_, noHelper := exec.LookPath("fusermount3")
	if err := errors.Join(noTool, noHelper, syscall.Access("/dev/fuse", 6)); err != nil {
		t.Skip("it needs FUSE and rsync:", err)
	}
}

func TestMountWorksWithEverydayTools(t *testing.T) {
	t.Parallel()
	needsFUSE(t)
	c, dir := newCluster(t, "--masters", "1", "--set", "dfs.blocksize=1MiB", "--set", "dfs.ls.limit=3"), t.TempDir()
	c.must("dfs", "-chmod", "777", "/")
	ann := c.as("ann")
	must(t, os.Mkdir(filepath.Join(dir, "m"), 0o777), os.WriteFile(filepath.Join(dir, "big"), env.Extent(1, 5_000_000).Bytes(), 0o644))
	ann.serve(1, "mount", filepath.Join(dir, "m"))
	script := ann.command("sh", "-exc", `
		mkdir -p tree/a/b && cp big tree/a && echo needle > 'tree/a/b/x y' && : > tree/empty && chmod 444 tree/a/big && touch -d 2001-02-03 tree/a/big
		for i in 1 2 3 4 5 6 7; do echo $i > tree/$i; done
		printf 'a' > tree/sparse && truncate -s 3M tree/sparse
		cp -a tree m/copied && diff -r tree m/copied && test "$(stat -c '%a %Y' m/copied/a/big)" = "$(stat -c '%a %Y' tree/a/big)"
		howdah dfs -cat /copied/a/big | cmp - big
		mkdir m/untarred && tar c tree | tar x -C m/untarred && diff -r tree m/untarred/tree && tar c -C m copied | tar t | grep -q 'b/x y'
		rsync -a tree/ m/synced && echo changed > tree/1 && rm tree/2 && rsync -a --delete tree/ m/synced && diff -r tree m/synced
		test -z "$(rsync -ai --no-times tree/ m/synced --size-only)"
		test "$(grep -rl needle m | wc -l)" = 3 && ls -lR m > /dev/null && df m > /dev/null
		echo one > m/log && echo two >> m/log && { echo three; echo four; } >> m/log
		test "$(howdah dfs -cat /log | tr -d '\n')" = onetwothreefour
		echo five | howdah dfs -appendToFile - /log && echo six >> m/log && test "$(tail -n 2 m/log | tr -d '\n')" = fivesix
		echo new > m/log && test "$(cat m/log)" = new && mv m/log m/copied/1 && test "$(cat m/copied/1)" = new
		if printf X | dd of=m/copied/1 conv=notrunc 2> said; then exit 1; fi
		grep -q 'not supported' said && test "$(cat m/copied/1)" = new
		if ln -s 1 m/copied/link || rmdir m/copied; then exit 1; fi
		HOWDAH_CREDENTIAL= howdah dfsadmin -allowSnapshot /copied && howdah dfs -createSnapshot /copied s && rm -rf m/copied/* m/synced
		cmp m/copied/.snapshot/s/a/big big && test "$(ls -A m/copied)" = "" && test "$(ls m/copied/.snapshot)" = s
		if touch m/copied/.snapshot/s/z; then exit 1; fi`)
	script.Dir = dir
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}

	file, err := os.OpenFile(filepath.Join(dir, "m", "both"), os.O_RDWR|os.O_CREATE, 0o600)
	must(t, err)
	got := make([]byte, 4)
	_, first := file.WriteString("abcd")
	read, second := os.ReadFile(file.Name())
	_, refused := file.WriteAt([]byte("x"), 1)
	_, third := file.WriteString("e")
	_, fourth := file.ReadAt(got, 1)
	if must(t, first, second, third, fourth, file.Sync(), file.Close()); !errors.Is(refused, syscall.ENOTSUP) || string(read) != "abcd" || !bytes.Equal(got, []byte("bcde")) {
		t.Errorf("a write in the middle gave %v, and the reads %q and %q", refused, read, got)
	}
	if n, err := unix.Listxattr(file.Name(), got); n != 0 || err != nil {
		t.Errorf("a new file has %d bytes of attributes: %v", n, err)
	}
	must(t, unix.Setxattr(file.Name(), "user.x", []byte("y"), 0))
	if n, err := unix.Getxattr(file.Name(), "user.x", got); err != nil || string(got[:n]) != "y" {
		t.Errorf("the attribute is %q: %v", got, err)
	}
}
