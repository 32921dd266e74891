// Package env is the only door between Howdah's logic and the world it runs in. Package sim
// implements it in virtual time and package real on an operating system.
//
// # Domains and tasks
//
// An Env belongs to one domain: a daemon, a task attempt or a client. A domain's tasks share its
// memory and need no locks, because only one of them runs at a time and another takes over only
// inside a call whose comment says "Blocks". Domains share no memory; they talk over streams.
package env

import (
	"encoding/binary"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"
)

// Errors of calls that block.
var (
	ErrTimeout  = errors.New("timed out")
	ErrCanceled = errors.New("canceled")
)

// Env is a domain's view of the world.
type Env struct {
	Clock
	Tasks
	Disk      Disk
	Network   Network
	Processes Processes
	Commands  Commands
	Gauge     Gauge
	Stores    Stores
	Authority Authority
	// Rand is fit for secrets on real hosts and follows the seed in simulation.
	Rand  *rand.Rand
	Log   *slog.Logger
	Probe Probe
	// Witness, unless it is nil, hears of each call that the domain has served. It must not block.
	Witness func(*Deed)
}

// Deed is a call that was served, for metrics and the audit log.
type Deed struct {
	Method string
	Caller Principal
	// User is whom the caller acted as, and Subjects are the paths or jobs that it named. Only a call that is audited has them.
	User     string
	Subjects []string
	Took     time.Duration
	Err      error
}

// Host starts the daemons of one node.
type Host interface {
	// Daemon runs main in a new domain, whose disk is the node's folder of that name.
	// An error from main stops the node.
	Daemon(name string, main func(*Env) error)
}

// Probe lets a search see and steer the code under test. On real hosts it does nothing.
type Probe interface {
	// Hit says that a named condition was reached.
	Hit(name string)
	// Rare asks whether to take a path that is legal but seldom taken. It says yes only in simulation.
	Rare(name string) bool
}

// Secret returns n random bytes.
func (e *Env) Secret(n int) []byte {
	secret := make([]byte, 0, n+8)
	for len(secret) < n {
		secret = binary.LittleEndian.AppendUint64(secret, e.Rand.Uint64())
	}
	return secret[:n]
}
