package workload

import (
	"errors"
	"io"
	"math"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
)

// weaken gives up the promises that faults have voided. It comes before each judgement.
func (t *tracked) weaken(c *Client) {
	if t.pipeline != nil {
		t.Weaken(c.Survives(t.pipeline(), t.began))
	}
}

// refusal judges an error that says why nothing was done. Others it returns as they are.
func (t *tracked) refusal(err error) error {
	switch {
	case errors.Is(err, status.NotFound):
		return t.CheckAbsent(t.name)
	case errors.Is(err, status.Busy) && t.open:
		return nil
	}
	return err
}

// uncertain reports whether a call may have taken effect despite its error.
func uncertain(err error) bool {
	return errors.Is(err, status.Unavailable) || errors.Is(err, status.SessionExpired)
}

func (t *tracked) remove(c *Client, toTrash bool) (err error) {
	pool := c.Cluster.HDFS.Mounts().Pool(t.name)
	if pool != 0 {
		if err := t.cross(c); err != nil {
			return err
		}
	}
	if toTrash {
		trash := c.Cluster.HDFS.TrashOf("workload", pool)
		trash.Owner = "" // the client is the superuser
		_, err = trash.Put(t.name, c.Wall())
	} else {
		err = c.Cluster.HDFS.Remove(t.name)
	}
	if err = t.refusal(err); err == nil {
		t.Deleted()
	}
	t.MayHaveDeleted()
	return err
}

func (t *tracked) setrep(c *Client, replication int) error {
	return t.refusal(c.Cluster.HDFS.Change(t.name, fs.Change{Replication: replication}))
}

func (t *tracked) truncate(c *Client, size int64) error {
	err := c.Cluster.HDFS.Truncate(t.name, size)
	switch t.weaken(c); {
	case errors.Is(err, status.Invalid):
		return t.CheckShorter(t.name, size)
	case err == nil || uncertain(err):
		return errors.Join(t.Truncated(t.name, size, err == nil), err)
	}
	return t.refusal(err)
}

func (t *tracked) concat(c *Client, source *tracked) error {
	first, known := t.Known()
	second, alsoKnown := source.Known()
	if !known || !alsoKnown || t == source || source.lost {
		return nil
	}
	switch err := c.Cluster.HDFS.Concat(t.name, source.name); {
	case err == nil:
		t.Wrote(env.Join(first, second))
		source.Deleted()
	case uncertain(err):
		t.MayHaveWritten(env.Join(first, second), true)
		source.MayHaveDeleted()
		source.doubtful = true
		return err
	case errors.Is(err, status.Invalid):
		if apart, failure := t.codedApart(c, source); apart || failure != nil {
			return failure
		}
		return err
	case !errors.Is(err, status.Busy) || !t.open && !source.open:
		return err
	}
	return nil
}

// read reads the file through, and then a part of it by position.
func (t *tracked) read(c *Client, system *client.Client) error {
	r, err := system.OpenReader(t.name)
	if err != nil {
		return t.refusal(err)
	}
	defer r.Close()
	var pieces []env.Payload
	for err == nil {
		var piece env.Payload
		piece, err = r.ReadPayload(math.MaxInt64)
		pieces = append(pieces, piece)
	}
	size, whole := r.Info().Size, errors.Is(err, io.EOF)
	t.weaken(c)
	if violation := t.CheckRead(t.name, size, 0, pieces, whole); violation != nil {
		return violation
	}
	if whole && size > 0 && c.Rand.IntN(4) == 0 {
		offset := c.Rand.Int64N(size)
		part := make([]byte, 1+c.Rand.Int64N(min(size-offset, 4*env.ChunkBytes)))
		var n int
		if n, err = r.ReadAt(part, offset); n > 0 {
			err = errors.Join(t.CheckRead(t.name, size, offset, []env.Payload{env.Bytes(part[:n])}, false), err)
		}
	}
	switch _, settled := t.Known(); {
	case errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF) && !settled: // a call of unknown outcome, or a recovery, has just shortened it
		return status.Unavailable.Errorf("%v", err)
	}
	return t.refusal(err) // a delete of unknown outcome may have arrived just now
}
