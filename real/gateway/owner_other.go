//go:build !linux

package gateway

import (
	"errors"
	"net/netip"
)

func socketOwner(netip.AddrPort, netip.AddrPort) (int, error) {
	return 0, errors.New("only Linux says whose a connection is, so it takes --allow")
}
