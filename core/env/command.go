package env

import "io"

// CommandSpec describes a run of a program that is not Howdah's.
type CommandSpec struct {
	// Args begins with the program. A relative one is looked for in the working directory, and then in PATH.
	Args []string
	// Env, as key=value, goes on top of the world's own. TMPDIR is set last, to a directory in the working one.
	Env []string
	// Links are all that the working directory holds at first.
	Links []Link
	// Image, if set, names an archive on the domain's disk: a root file system or an OCI image. The
	// program then runs inside that, with only Env and the image's own variables.
	Image string
}

// Link puts a file or a directory of the domain's disk into a command's working directory.
type Link struct {
	Name, Target string
	// Unpack says that the target is a zip or tar archive, and that the link leads to its contents.
	Unpack bool
}

// Commands starts programs that are not Howdah's. They die with the domain's process.
type Commands interface {
	// Start runs a command in a working directory of its own. Blocks.
	Start(spec CommandSpec) (Command, error)
}

// Command is a running program. Its streams block. A write fails with ErrBroken once nothing reads the other end.
type Command interface {
	Input() io.WriteCloser
	Output() io.Reader
	Errors() io.Reader
	// Wait returns the exit code, or 128 plus the number of the signal that ended it. Blocks.
	Wait() (code int, err error)
	// Kill ends the program and what it has started. What they have written can still be read.
	Kill()
	// Close is Kill, and removes the working directory. No task may be using the streams. Blocks, even in a canceled task.
	Close() error
}
