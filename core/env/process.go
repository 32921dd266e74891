package env

import (
	"errors"
	"time"
)

// ErrOverMemory is wrapped by the failure of a child that was killed for passing Limits.Memory.
var ErrOverMemory = errors.New("over its memory limit")

// Limits bound a process. The zero value bounds nothing.
type Limits struct {
	Memory int64
	// Cores is its share of the CPU, and with Strict the most that it gets. Both need Cgroups.
	Cores  int
	Strict bool
	// Cgroups lets the world use those, where it can.
	Cgroups bool
}

// Usage is what a host has used since it started, except Memory, which is in use now.
type Usage struct {
	// Busy is a part of Available, which is the time of all cores together.
	Busy, Available                 time.Duration
	Memory, DiskBytes, NetworkBytes int64
}

// Gauge measures the host. What it cannot measure is 0.
type Gauge interface {
	// Usage may block.
	Usage() Usage
}

// Program is the body of a child process. Its stream leads to the parent. Frames that it sends
// just before it returns may be lost.
type Program func(e *Env, parent Stream) error

// ProcessSpec describes a child process.
type ProcessSpec struct {
	// Program is the name under which the world knows the Program.
	Program string
	// Executable, if set, names a file in Dir that has the Program, in place of the parent's own binary.
	Executable string
	// Memory, if set, is what the child should try to stay within.
	Memory int64
	// Limits hold for the child together with all that it starts.
	Limits Limits
	// Env, as key=value, is for the commands that the child starts.
	Env []string
	// Dir is an existing directory on the parent's disk. It becomes the child's disk.
	Dir string
	// Credential is the child's identity on the network. The parent's is never passed on.
	Credential Credential
}

// Processes starts child processes. A child dies with its parent's node.
type Processes interface {
	// Start runs a child. Blocks.
	Start(spec ProcessSpec) (Process, error)
}

// Process is a child, and the stream to it, which fails once the child has ended.
type Process interface {
	Stream
	// Printed returns the end of what the child has printed since the last call, up to limit bytes. Blocks.
	Printed(limit int) []byte
	// Kill ends the child and what it has started, and closes the stream. It returns the reason if the
	// child had failed by itself. Blocks, even in a canceled task.
	Kill() error
}
