package application

import (
	"cmp"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
)

const (
	// DefaultMemory is that of a container which names none.
	DefaultMemory = 1 << 30
	// startedAtOnce bounds the containers in one call.
	startedAtOnce = 1000
	maxNameBytes  = 255
)

// ErrNoMore is what Next returns once it has given the result of every container that was started.
var ErrNoMore = errors.New("every container has ended")

// Master directs an application's containers. Its methods block, and are for one task at a time.
type Master struct {
	*Context
	tracker *consensus.Client
	files   []*yarn.Resource
	taken   int32
	news    []*wire.ContainerResult
	fenced  bool
}

// persist repeats a call, each of which may be repeated, for as long as there is no JobTracker.
func (m *Master) persist(call func() error) error {
	for {
		err := call()
		if code := status.Of(err); code != status.Unavailable && code != status.SessionExpired {
			m.fenced = m.fenced || code == status.Fenced
			return err
		}
	}
}

func (m *Master) direct(d *wire.Direction) error {
	d.Attempt = m.ID
	return m.persist(func() error {
		_, err := wire.Direct.Call(m.tracker, d)
		return err
	})
}

// Start asks for containers, except those whose names the application has used. It fails for one that could never fit.
func (m *Master) Start(containers ...Container) error {
	for batch := range slices.Chunk(containers, startedAtOnce) {
		d := &wire.Direction{}
		for _, c := range batch {
			if err := m.check(c); err != nil {
				return err
			}
			d.Start = append(d.Start, &wire.ContainerSpec{
				Name: c.Name, Near: c.Near, Command: toBytes(c.Command), Args: toBytes(c.Args), Env: toBytes(c.Env), Image: c.Image,
				Size: &yarn.Size{Memory: cmp.Or(c.Memory, DefaultMemory), Cores: int64(cmp.Or(c.Cores, 1)), Gpus: int64(c.GPUs)},
			})
		}
		if size := d.SizeVT(); size > wire.MaxSpecBytes {
			return status.TooLarge.Errorf("an application's containers are described in at most %d MiB", wire.MaxSpecBytes>>20)
		} else if err := m.direct(d); err != nil {
			return err
		}
	}
	return nil
}

func (m *Master) check(c Container) error {
	switch {
	case c.Name == "" || len(c.Name) > maxNameBytes || !utf8.ValidString(c.Name):
		return status.Invalid.Errorf("%.300q cannot be the name of a container", c.Name)
	case c.Image == "":
		return nil
	case len(c.Command) == 0 || c.GPUs > 0:
		return status.Invalid.Errorf("a container with an image needs a command, and cannot have GPUs")
	case !slices.ContainsFunc(m.files, func(r *yarn.Resource) bool { return r.Name == c.Image }):
		return status.NotFound.Errorf("the image %q is not among the application's files", c.Image)
	}
	return nil
}

// Stop ends containers. Each that had not ended then has a result that says so.
func (m *Master) Stop(names ...string) error { return m.direct(&wire.Direction{Stop: names}) }

// Next waits for the next container to end.
func (m *Master) Next() (Result, error) {
	for len(m.news) == 0 {
		var reply *wire.Results
		if err := m.persist(func() (err error) {
			reply, err = wire.Collect.Call(m.tracker, &wire.ResultsRequest{Attempt: m.ID, From: m.taken})
			return err
		}); err != nil {
			return Result{}, err
		} else if m.taken == reply.Started {
			return Result{}, ErrNoMore
		}
		m.news, m.taken = reply.Results, m.taken+int32(len(reply.Results))
	}
	r := m.news[0]
	m.news = m.news[1:]
	return Result{r.Name, r.Id, r.Node, r.Failure, int(r.ExitCode), r.Reply}, nil
}
