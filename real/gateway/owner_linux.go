package gateway

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"
)

// socketID, diagRequest and diagReply are the structures of sock_diag(7).
type socketID struct {
	Port, PeerPort [2]byte
	Address, Peer  [16]byte
	Interface      uint32
	Cookie         [2]uint32
}

type diagRequest struct {
	Header                          unix.NlMsghdr
	Family, Protocol, Extensions, _ uint8
	States                          uint32
	ID                              socketID
}

type diagReply struct {
	Family, State, Timer, Retransmits     uint8
	ID                                    socketID
	Expires, Unread, Unsent, Owner, Inode uint32
}

var errRemote = errors.New("that is no open socket of this host")

// socketOwner returns the user id of this host's TCP socket at one address that is connected to another.
func socketOwner(at, to netip.AddrPort) (int, error) {
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: ^uint32(0), ID: socketID{Cookie: [2]uint32{^uint32(0), ^uint32(0)}}}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if at.Addr().Is4() {
		request.Family = unix.AF_INET
	}
	binary.BigEndian.PutUint16(request.ID.Port[:], at.Port())
	binary.BigEndian.PutUint16(request.ID.PeerPort[:], to.Port())
	copy(request.ID.Address[:], at.Addr().AsSlice())
	copy(request.ID.Peer[:], to.Addr().AsSlice())
	answer, err := askKernel(request)
	if err != nil {
		return 0, err
	}
	var reply diagReply
	// Without such a connection the kernel names a listener, and it calls a socket that has been closed root's.
	if _, err := binary.Decode(answer.Data, binary.NativeEndian, &reply); err != nil || answer.Header.Type != unix.SOCK_DIAG_BY_FAMILY ||
		reply.ID.PeerPort != request.ID.PeerPort || reply.Inode == 0 {
		return 0, errRemote
	}
	return int(reply.Owner), nil
}

func askKernel(request diagRequest) (answer syscall.NetlinkMessage, err error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return answer, err
	}
	defer unix.Close(fd) //nolint:errcheck // it holds no data
	buffer, err := binary.Append(make([]byte, 0, 1024), binary.NativeEndian, request)
	if err == nil {
		_, err = unix.Write(fd, buffer)
	}
	if err != nil {
		return answer, err
	}
	n, err := unix.Read(fd, buffer[:cap(buffer)])
	if err != nil {
		return answer, err
	}
	answers, err := syscall.ParseNetlinkMessage(buffer[:n])
	if err != nil || len(answers) == 0 {
		return answer, errors.Join(errRemote, err)
	}
	return answers[0], nil
}
