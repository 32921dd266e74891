package sim

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/core/env"
)

// storeLatency is the most that a request to a store takes, and its reply.
const storeLatency = 40 * time.Millisecond

// shelf is what a bucket holds. It is outside every node, and never fails.
type shelf struct {
	objects map[string]object
	uploads map[string]*upload
	dice    *Dice
	serial  int
}

type object struct {
	env.Object
	data []byte
}

type upload struct {
	key   string
	parts map[string][]byte // by receipt
}

// stores implements env.Stores. Only the nodes of users know the secrets.
type stores struct{ domain *domain }

func (s stores) Secrets(store string) (env.Secrets, error) {
	if s.domain.node.spec.Principal.Kind != env.User {
		return nil, fmt.Errorf("this node has no secret for %s: %w", store, fs.ErrPermission)
	}
	return env.Secrets{"key": "the secret of " + store}, nil
}

func (s stores) Tree(string, env.Secrets) (env.Tree, error) {
	return nil, errors.New("a simulated store is a bucket")
}

func (s stores) Bucket(store string, secrets env.Secrets) (env.Bucket, error) {
	w := s.domain.world
	if secrets["key"] != "the secret of "+store {
		return nil, fs.ErrPermission
	} else if w.shelves[store] == nil {
		w.shelves[store] = &shelf{objects: map[string]object{}, uploads: map[string]*upload{}, dice: w.Dice("store", store)}
	}
	return bucket{w.shelves[store], s.domain}, nil
}

// bucket implements env.Bucket.
type bucket struct {
	*shelf
	domain *domain
}

// serve lets the caller die or be canceled before the request takes effect, or after.
func (b bucket) serve(request func() error) error {
	travel := func() error { return b.domain.env.Sleep(time.Duration(b.dice.Uint64()%uint64(storeLatency)) + 1) }
	if err := travel(); err != nil {
		return err
	}
	return errors.Join(request(), travel())
}

func (b bucket) Stat(key string) (found env.Object, err error) {
	err = b.serve(func() error {
		if found = b.objects[key].Object; found.Key == "" {
			return fs.ErrNotExist
		}
		return nil
	})
	return found, err
}

func (b bucket) Get(of env.Object, from, to int64) (body io.ReadCloser, err error) {
	err = b.serve(func() error {
		if o := b.objects[of.Key]; o.Version == of.Version {
			body = io.NopCloser(bytes.NewReader(o.data[from:to]))
			return nil
		}
		return fs.ErrNotExist
	})
	return body, err
}

func (b bucket) List(prefix string, deep bool, limit int) (found []env.Object, err error) {
	err = b.serve(func() error {
		for key, o := range env.Sorted(b.objects) {
			rest, under := strings.CutPrefix(key, prefix)
			if name, _, further := strings.Cut(rest, "/"); further && !deep {
				o.Object = env.Object{Key: prefix + name + "/", Directory: true}
			}
			if under && len(found) < limit && !slices.Contains(found[max(len(found)-1, 0):], o.Object) {
				found = append(found, o.Object)
			}
		}
		return nil
	})
	return found, err
}

func (b bucket) store(key string, data []byte, overwrite bool) error {
	if _, exists := b.objects[key]; exists && !overwrite {
		return fs.ErrExist
	}
	b.serial++
	b.objects[key] = object{env.Object{Key: key, Directory: strings.HasSuffix(key, "/"), Size: int64(len(data)), Version: fmt.Sprint(b.serial)}, slices.Clone(data)}
	return nil
}

func (b bucket) Put(key string, data []byte, overwrite bool) error {
	return b.serve(func() error { return b.store(key, data, overwrite) })
}

func (b bucket) Copy(from env.Object, to string) error {
	return b.serve(func() error {
		if o := b.objects[from.Key]; o.Version == from.Version {
			return b.store(to, o.data, true)
		}
		return fs.ErrNotExist
	})
}

func (b bucket) Delete(key string) error {
	return b.serve(func() error {
		delete(b.objects, key)
		return nil
	})
}

func (b bucket) Begin(key string) (id string, err error) {
	err = b.serve(func() error {
		b.serial++
		id = fmt.Sprint("upload ", b.serial)
		b.uploads[id] = &upload{key, map[string][]byte{}}
		return nil
	})
	return id, err
}

func (b bucket) PutPart(_, id string, number int, data []byte) (string, error) {
	receipt := fmt.Sprint(id, " part ", number)
	return receipt, b.serve(func() error {
		if b.uploads[id] == nil {
			return fs.ErrNotExist
		}
		b.uploads[id].parts[receipt] = slices.Clone(data)
		return nil
	})
}

func (b bucket) Finish(key, id string, receipts []string, overwrite bool) error {
	return b.serve(func() error {
		u := b.uploads[id]
		if u == nil {
			return fs.ErrNotExist
		}
		var data []byte
		for _, receipt := range receipts {
			data = append(data, u.parts[receipt]...)
		}
		delete(b.uploads, id)
		return b.store(key, data, overwrite)
	})
}

func (b bucket) Cancel(_, id string) error {
	return b.serve(func() error {
		delete(b.uploads, id)
		return nil
	})
}

func (b bucket) CancelAll(prefix string) error {
	return b.serve(func() error {
		for id, u := range env.Sorted(b.uploads) {
			if strings.HasPrefix(u.key, prefix) {
				delete(b.uploads, id)
			}
		}
		return nil
	})
}
