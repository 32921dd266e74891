package env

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
