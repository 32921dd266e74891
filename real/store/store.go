// Package store implements env.Stores on S3, Azure's blobs and FTP. It is not for use outside Howdah.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/howdah/howdah/core/env"
)

// Stores serves one domain's tasks.
type Stores struct {
	block func(wait func(canceled context.Context))
}

// New returns one whose calls wait through block, outside the domain's lock.
func New(block func(wait func(canceled context.Context))) Stores { return Stores{block} }

// Secrets implements env.Stores. It looks only at the environment and at the user's files.
func (s Stores) Secrets(store string) (secrets env.Secrets, err error) {
	s.block(func(context.Context) {
		switch scheme, authority, _ := strings.Cut(store, "://"); scheme {
		case "s3a":
			secrets, err = s3Secrets()
		case "wasb":
			secrets, err = azureSecrets(authority)
		default:
			secrets, err = ftpSecrets(authority)
		}
	})
	if err != nil {
		return nil, &failure{fs.ErrPermission, fmt.Sprintf("there is no credential for %s: %v", store, err)}
	}
	return secrets, nil
}

// Bucket implements env.Stores.
func (s Stores) Bucket(store string, secrets env.Secrets) (env.Bucket, error) {
	if bucket, ok := strings.CutPrefix(store, "s3a://"); ok {
		return newS3(caller{s, store, secrets, classifyS3}, bucket)
	}
	return newAzure(caller{s, store, secrets, classifyAzure}, strings.TrimPrefix(store, "wasb://"))
}

// Tree implements env.Stores.
func (s Stores) Tree(store string, secrets env.Secrets) (env.Tree, error) {
	return newFTP(caller{s, store, secrets, classifyFTP}, strings.TrimPrefix(store, "ftp://")), nil
}

// failure has the words of an error, and of its causes only the kind.
type failure struct {
	kind error
	text string
}

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.kind }

// caller makes the requests to one store.
type caller struct {
	Stores
	store   string
	secrets env.Secrets
	// classify returns the kind of a server's answer and what it said, or nothing if there was none.
	classify func(error) *failure
}

// private is the beginning of the names of those secrets that are more than settings.
const private = "secret "

func (c caller) call(request func(context.Context) error) (err error) {
	c.block(func(canceled context.Context) {
		if err = request(canceled); err != nil && canceled.Err() != nil {
			err = env.ErrCanceled
		}
	})
	return c.clean(err)
}

func (c caller) clean(err error) error {
	if err == nil || err == io.EOF || errors.Is(err, env.ErrCanceled) { //nolint:errorlint // only a reader's own end is no failure
		return err
	}
	f, known := errors.AsType[*failure](err)
	if !known {
		f = c.classify(err)
	}
	if request, ok := errors.AsType[*url.Error](err); f == nil && ok { // its URL may be signed
		f = &failure{env.ErrBroken, request.Err.Error()}
	} else if f == nil {
		f = &failure{env.ErrBroken, err.Error()}
	}
	text := f.text
	for name, value := range c.secrets {
		if strings.HasPrefix(name, private) && value != "" {
			text = strings.ReplaceAll(text, value, "(hidden)")
		}
	}
	return &failure{f.kind, c.store + ": " + text}
}

// body is the stream of a request. A task that is canceled stops waiting for it.
type body struct {
	caller
	io.ReadCloser
}

func (b body) Read(p []byte) (n int, err error) {
	err = b.call(func(ctx context.Context) (err error) {
		defer context.AfterFunc(ctx, func() { _ = b.ReadCloser.Close() })() // which ends the read
		n, err = b.ReadCloser.Read(p)
		return err
	})
	return n, err
}

func (b body) Close() error {
	return b.call(func(context.Context) error { return b.ReadCloser.Close() })
}

// kindOf returns that of an HTTP status.
func kindOf(status int) error {
	switch {
	case status == http.StatusNotFound:
		return fs.ErrNotExist
	case status == http.StatusPreconditionFailed:
		return fs.ErrExist
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fs.ErrPermission
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return env.ErrBroken
	}
	return fs.ErrInvalid
}

// changed rewords a read's failure to meet its condition.
func changed(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return fs.ErrNotExist
	}
	return err
}
