package application

import (
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce/wire"
)

// flushAfter is how long what has been written may stay unseen.
const flushAfter = time.Second

// log is one of a container's, in the file system. It takes every write, and keeps its first error for close.
type log struct {
	env    *env.Env
	system *client.Client
	name   string
	tail   []byte

	file           *client.Writer
	err            error
	busy, flushing bool
	closed         bool
	free           env.Signal
}

// use runs one call on the file at a time. Blocks.
func (l *log) use(call func() error) {
	if err := l.env.Await(&l.free, env.Forever, func() bool { return !l.busy }); err != nil || l.err != nil || l.closed {
		return
	}
	l.busy = true
	l.err, l.busy = call(), false
	l.free.Notify()
}

func (l *log) Write(b []byte) (int, error) {
	l.tail = append(l.tail, b[max(len(b)-wire.TailBytes, 0):]...)
	l.tail = l.tail[max(len(l.tail)-wire.TailBytes-1, 0):]
	l.use(func() (err error) {
		if l.file == nil {
			l.file, err = l.system.CreateWriter(l.name, fs.CreateOptions{Mode: 0o600})
		}
		if err == nil {
			_, err = l.file.Write(b)
		}
		return err
	})
	if !l.flushing {
		l.flushing = true
		l.env.Spawn("flush", func() {
			if l.env.Sleep(flushAfter) == nil {
				l.flushing = false
				l.use(func() error { return l.file.Flush() })
			}
		})
	}
	return len(b), nil
}

func (l *log) close() error {
	l.use(func() error {
		if l.closed = true; l.file == nil {
			return nil
		}
		return l.file.Close()
	})
	return l.err
}
