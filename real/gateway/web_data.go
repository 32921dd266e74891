package gateway

import (
	"encoding/hex"
	"errors"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

// The operations that take two steps. The first only finds out early what would fail the second.

func (c *webCall) second() bool { return c.truth("data", false) }

// outside is a request's body or its response, for a task of the domain.
type outside struct{ *webCall }

func (o outside) Read(b []byte) (n int, err error) {
	o.backend.Domain.Outside(func() { n, err = o.r.Body.Read(b) })
	return n, err
}

func (o outside) Write(b []byte) (n int, err error) {
	o.answered = true
	o.backend.Domain.Outside(func() { n, err = o.w.Write(b) })
	return n, err
}

func pour(to io.Writer, from io.Reader) error {
	buffer := packetBuffers.Get().(*[packetRoom + readPacketBytes]byte)
	defer packetBuffers.Put(buffer)
	_, err := io.CopyBuffer(to, from, buffer[:readPacketBytes])
	return err
}

func (c *webCall) open() (document, error) {
	offset, length := c.number("offset", 0, 0), c.number("length", math.MaxInt64, 0)
	reader, err := c.fs.OpenReader(c.path)
	if absent(err) {
		return nil, status.NotFound
	} else if err != nil || c.err != nil {
		return nil, errors.Join(c.err, err)
	}
	defer reader.Close()
	size := reader.Info().Size
	if offset > size {
		return nil, &exception{ioException, "Offset=" + c.text("offset") + " out of the range [0, " + strconv.FormatInt(size, 10) + "); OPEN, path=" + c.path}
	} else if !c.second() {
		return c.redirect()
	}
	length = min(length, size-offset)
	reader.Expect(offset + length)
	if _, err = reader.Seek(offset, io.SeekStart); err != nil {
		return nil, err
	}
	header := c.w.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Length", strconv.FormatInt(length, 10))
	if err = pour(outside{c}, io.LimitReader(reader, length)); err != nil {
		c.answered = true // some clients take any body for the file's bytes, whatever its status
	}
	return nil, err
}

func (c *webCall) createFile() (document, error) {
	settings := c.backend.Settings
	r := &wire.CreateRequest{
		Src: &c.path, Masked: c.mode("permission", 0o644), Unmasked: c.mode("unmaskedpermission", 0), Parents: new(c.truth("createparent", true)),
		Replication: new(uint32(min(c.number("replication", int64(settings.Replication), 1), math.MaxUint32))), BlockSize: new(c.number("blocksize", settings.BlockSize, 1)),
	}
	if c.truth("overwrite", false) || c.flag("createflag", "overwrite") {
		r.Flags = new(uint32(overwriteFlag))
	}
	if !c.second() || c.err != nil {
		if _, err := c.fs.Status(c.path); err == nil && r.Flags == nil {
			return nil, status.Exists
		}
		return c.redirect()
	}
	w, err := createFile(c.fs, r)
	if err == nil {
		err = c.fill(w)
	}
	if err == nil {
		c.w.Header().Set("Location", (&url.URL{Scheme: "hdfs", Host: client.Authority, Path: c.path}).String())
		c.w.WriteHeader(http.StatusCreated)
	}
	return nil, err
}

func (c *webCall) appendFile() (document, error) {
	if !c.second() || c.err != nil {
		if err := c.fs.Access(c.path, fs.Write); err != nil {
			return nil, err
		}
		return c.redirect()
	}
	w, err := c.fs.AppendWriter(c.path, false)
	if err != nil {
		return nil, err
	}
	return nil, c.fill(w)
}

// fill closes the file. A new one whose bytes do not all arrive is removed.
func (c *webCall) fill(w *client.Writer) error {
	defer w.Abort()
	if err := pour(w, outside{c}); err != nil {
		return err
	}
	return w.Close()
}

func (c *webCall) fileChecksum() (document, error) {
	if !c.second() {
		if err := c.fs.Access(c.path, fs.Read); err != nil {
			return nil, err
		}
		return c.redirect()
	}
	type checksum struct {
		Algorithm string `json:"algorithm"`
		Bytes     string `json:"bytes"`
		Length    int    `json:"length"`
	}
	sum, err := c.fs.Checksum(c.path)
	return map[string]checksum{"FileChecksum": {sum.Algorithm, hex.EncodeToString(sum.Bytes), len(sum.Bytes)}}, err
}
