package outside

import (
	"cmp"
	"errors"
	iofs "io/fs"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/status"
)

// An upload has at most 10,000 parts, which in S3 is the limit. So they double in size after each thousand, from above the least that it takes.
const (
	firstPart   = 8 << 20
	largestPart = 512 << 20
	partsAlike  = 1000
	maxParts    = 10_000
	// bytesInFlight bounds the parts that are being sent, unless one is larger.
	bytesInFlight = 32 << 20
)

// Receipt is all that it takes to finish an upload.
type Receipt struct {
	Key, Upload string
	Parts       []string
	Size        int64
}

// upload writes an object: in one request if it is small, and otherwise in parts, several at a time.
type upload struct {
	Receipt
	bucket    *bucket
	overwrite bool
	// keep, if set, is given the receipt in place of finishing it.
	keep func(Receipt) error

	part    []byte
	flying  int
	senders []env.Task
	landed  env.Signal
	err     error
	over    bool
}

func (u *upload) Write(b []byte) (written int, err error) {
	for written < len(b) && u.err == nil {
		size := min(firstPart<<(len(u.Parts)/partsAlike), largestPart)
		if len(u.part) == size {
			u.err = cmp.Or(u.send(), u.err)
			continue
		} else if u.part == nil && u.Size > 0 {
			u.part = make([]byte, 0, size)
		}
		n := min(len(b)-written, size-len(u.part))
		u.part, u.Size, written = append(u.part, b[written:written+n]...), u.Size+int64(n), written+n
	}
	return written, failed("write", u.bucket.URI(u.Key), u.err)
}

// send starts the part on its way. Blocks.
func (u *upload) send() (err error) {
	e, server, part := u.bucket.env, u.bucket.server, u.part
	if len(u.Parts) == maxParts {
		return status.TooLarge.Errorf("an object has at most %d parts, which come to 2.4 TiB", maxParts)
	} else if u.Upload == "" {
		if u.Upload, err = server.Begin(u.Key); err != nil {
			return err
		}
	}
	if err := e.Await(&u.landed, env.Forever, func() bool { return u.flying == 0 || u.flying+len(part) <= bytesInFlight }); err != nil {
		return err
	}
	u.Parts, u.part, u.flying = append(u.Parts, ""), nil, u.flying+len(part)+1
	number := len(u.Parts)
	u.senders = append(u.senders, e.Spawn("put-part", func() {
		receipt, err := server.PutPart(u.Key, u.Upload, number, part)
		u.Parts[number-1], u.err, u.flying = receipt, cmp.Or(u.err, err), u.flying-len(part)-1
		u.landed.Notify()
	}))
	return nil
}

func (u *upload) Close() error {
	if u.err == nil {
		u.err = u.close()
	}
	err := u.err
	if err == nil {
		u.over, u.err = true, iofs.ErrClosed
	}
	return failed("close", u.bucket.URI(u.Key), err)
}

func (u *upload) close() error {
	if u.Upload == "" && u.keep == nil {
		return u.bucket.server.Put(u.Key, u.part, u.overwrite)
	} else if err := u.send(); err != nil {
		return err
	} else if err := u.bucket.env.Await(&u.landed, env.Forever, func() bool { return u.flying == 0 }); err != nil || u.err != nil {
		return cmp.Or(u.err, err)
	} else if u.keep != nil {
		return u.keep(u.Receipt)
	}
	return u.bucket.server.Finish(u.Key, u.Upload, u.Parts, u.overwrite)
}

func (u *upload) Abort() {
	if u.over {
		return
	}
	u.over, u.err = true, iofs.ErrClosed
	for _, sender := range u.senders {
		sender.Cancel()
		sender.Join()
	}
	if e := u.bucket.env; u.Upload != "" {
		e.Shielded("abort", func() {
			if err := u.bucket.server.Cancel(u.Key, u.Upload); err != nil {
				e.Log.Warn("could not cancel an upload", "path", u.bucket.URI(u.Key), "error", err)
			}
		})
	}
}

func inBucket[T any](r *Router, op, name string, call func(b *bucket, key string) (T, error)) (T, error) {
	return on(r, op, name, func(system fs.FileSystem, inner string) (result T, err error) {
		b, ok := system.(*bucket)
		if !ok {
			return result, status.Unsupported
		}
		result, err = call(b, keyOf(inner))
		return result, coded(err)
	})
}

// Upload returns a writer of a file in a bucket that does not appear when it is closed. That gives keep the receipt for Finish. Blocks.
func (r *Router) Upload(name string, keep func(Receipt) error) (fs.Writer, error) {
	return inBucket(r, "create", name, func(b *bucket, key string) (fs.Writer, error) {
		return &upload{bucket: b, keep: keep, Receipt: Receipt{Key: key}}, nil
	})
}

// Finish makes such a file appear. It can be repeated. Blocks.
func (r *Router) Finish(name string, receipt Receipt) error {
	_, err := inBucket(r, "close", name, func(b *bucket, key string) (o env.Object, err error) {
		if err = b.server.Finish(key, receipt.Upload, receipt.Parts, true); errors.Is(err, iofs.ErrNotExist) {
			if o, err = b.server.Stat(key); err == nil && o.Size != receipt.Size || errors.Is(err, iofs.ErrNotExist) {
				err = errors.New("the store no longer has the upload")
			}
		}
		return o, err
	})
	return err
}

// CancelUploads gives up those under a directory that have not been finished. Blocks.
func (r *Router) CancelUploads(dir string) error {
	_, err := inBucket(r, "remove", dir, func(b *bucket, key string) (struct{}, error) { return struct{}{}, b.server.CancelAll(prefixOf(key)) })
	return err
}
