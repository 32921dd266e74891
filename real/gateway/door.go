package gateway

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
)

// maxUserBytes bounds a name that is claimed.
const maxUserBytes = 255

func parseNetworks(list string) (networks []netip.Prefix, err error) {
	for text := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		network, err := netip.ParsePrefix(text)
		if address, bad := netip.ParseAddr(text); bad == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is not an address, or a network such as 10.0.0.0/8", text)
		}
		networks = append(networks, network)
	}
	return networks, nil
}

// visitor is the other end of a connection.
type visitor struct {
	// refusal is why it is not served, if it is not.
	refusal error
	// host and port are how it reaches the gateway.
	host string
	port uint16
}

type visitorKey struct{}

func plain(address net.Addr) netip.AddrPort {
	at := address.(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(at.Addr().Unmap(), at.Port())
}

func (g *Gateway) meet(conn net.Conn) visitor {
	here, there := plain(conn.LocalAddr()), plain(conn.RemoteAddr())
	v := visitor{host: cmp.Or(g.options.Advertise, here.Addr().String()), port: here.Port()}
	if host, port, ok := splitAddress(g.options.Advertise); ok {
		v.host, v.port = host, port
	}
	if g.options.TrustUserNames || slices.ContainsFunc(g.allowed, func(network netip.Prefix) bool { return network.Contains(there.Addr()) }) {
		return v
	}
	if uid, err := socketOwner(there, here); err != nil || uid != os.Geteuid() {
		who := cmp.Or(err, fmt.Errorf("that is user id %d", uid))
		v.refusal = status.Denied.Errorf("Permission denied: this gateway serves only the OS user who started it, and not %v: %v. See howdah gateway --help", there, who)
	}
	return v
}

func splitAddress(address string) (host string, port uint16, ok bool) {
	host, digits, err := net.SplitHostPort(address)
	number, bad := strconv.ParseUint(digits, 10, 16)
	return host, uint16(number), err == nil && bad == nil
}

// session is what one client's calls share. Its methods run in the domain, and block.
type session struct {
	*Gateway
	visitor
	// user is empty unless the gateway acts for another than its own.
	user string
	fs   *client.Client
}

// admit returns the session of a visitor who claims to be some user. Any goroutine may call it.
func (g *Gateway) admit(v visitor, claimed string) (*session, error) {
	switch {
	case v.refusal != nil:
		return nil, v.refusal
	case !g.options.TrustUserNames:
		return &session{g, v, "", g.backend.Client}, nil
	case claimed == "" || len(claimed) > maxUserBytes || !utf8.ValidString(claimed) || strings.ContainsFunc(claimed, unicode.IsControl) ||
		path.Base(path.Clean("/"+claimed)) != claimed || claimed == "/":
		return nil, status.Denied.Errorf("Permission denied: %.80q is not a user's name", claimed)
	}
	return &session{g, v, claimed, g.backend.Client.OnBehalf(claimed, 0)}, nil
}
