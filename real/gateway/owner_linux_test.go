package gateway

import (
	"errors"
	"net"
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/howdah/howdah/core/status"
)

// connected returns both ends of a connection that some user has made.
func connected(t *testing.T, uid int) (theirs, ours net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	became := unix.Setfsuid(uid)
	theirs, err = net.Dial("tcp", listener.Addr().String())
	if err := errors.Join(became, err, unix.Setfsuid(os.Geteuid())); err != nil {
		t.Fatal(err)
	}
	if ours, err = listener.Accept(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = theirs.Close(), ours.Close() })
	return theirs, ours
}

func TestOnlyTheOwnersOpenSocketsAreServed(t *testing.T) {
	g := &Gateway{}
	theirs, ours := connected(t, os.Geteuid())
	if refusal := g.meet(ours).refusal; refusal != nil {
		t.Errorf("the owner: %v", refusal)
	}
	if err := theirs.Close(); err != nil || g.meet(ours).refusal == nil {
		t.Errorf("a socket that has been closed is served: %v", err)
	}
	if os.Geteuid() != 0 {
		t.Skip("it takes root to be another user")
	}
	_, ours = connected(t, 65534)
	if _, err := g.admit(g.meet(ours), "root"); !errors.Is(err, status.Denied) {
		t.Errorf("another user: %v", err)
	}
	if g.allowed, _ = parseNetworks("10.0.0.0/8, 127.0.0.1"); g.meet(ours).refusal != nil {
		t.Error("an address that is allowed is refused")
	}
}
