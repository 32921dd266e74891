// Package application runs anything that is not MapReduce on a cluster. An application has a master,
// which runs in a container and starts other containers: commands, or its own Worker.
//
// A master that crashes or is cut off is replaced, and the old one's calls then fail. The containers
// run on meanwhile. The new master begins at the top: Start skips the names that it knows, and Next
// gives all the results again, in the same order. So a master that acts only on those needs no code
// for recovery.
package application

import (
	"io"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs/client"
)

// App is an application's code. Like a job's, it must get time, randomness and files from its Context to run in the simulator.
type App struct {
	// Master runs the application. Its return ends it, and stops the containers that still run; an error fails it.
	Master func(m *Master) error
	// Worker is the body of a container that has no command. It returns at most 1 KiB for the master.
	Worker func(c *Context) (reply []byte, err error)
}

// Catalog holds applications by name.
type Catalog map[string]App

// Context is what code has inside a container.
type Context struct {
	*env.Env
	// HDFS acts as the application's user.
	HDFS *client.Client
	// ID is the container's, and differs each time that it runs. Node is where that is.
	ID, Node string
	// Args are the request's for a master, and the container's for a worker.
	Args []string
	// Stdout and Stderr go to the container's logs.
	Stdout, Stderr io.Writer
}

// Container describes one to start. It runs again if its node is lost or it is preempted, so it may run more than once.
type Container struct {
	// Name tells it from the application's others.
	Name string
	// Memory is in bytes, and 1 GiB if not set. Cores is then 1.
	Memory      int64
	Cores, GPUs int
	// Near names nodes that it would rather run on.
	Near []string
	// Command, if set, runs in a directory that holds the request's files, with Env (key=value) set.
	Command, Env []string
	// Image names the request's file in which the command runs: a tar of a root file system or of an OCI image.
	Image string
	// Args are for the Worker, if there is no command.
	Args []string
}

// Result is how a container ended.
type Result struct {
	Name, ID, Node string
	// Failure is empty if it succeeded.
	Failure  string
	ExitCode int
	Reply    []byte
}

// Names of a container's logs in its application's directory, after its id. A log that would be empty is not made.
const (
	StdoutSuffix = ".stdout"
	StderrSuffix = ".stderr"
)

func toBytes(words []string) (list [][]byte) {
	for _, word := range words {
		list = append(list, []byte(word))
	}
	return list
}

func toStrings(list [][]byte) (words []string) {
	for _, word := range list {
		words = append(words, string(word))
	}
	return words
}
