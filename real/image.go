package real

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/opencontainers/go-digest"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
)

const (
	// maxIndexDepth bounds indexes within indexes, and maxDocumentBytes each of an image's JSON files.
	maxIndexDepth    = 4
	maxDocumentBytes = 4 << 20
	// variablesFile is beside the root of an OCI image that has been assembled.
	variablesFile = "env.json"
)

// openImage unpacks an archive once, and returns its root file system and its variables. Calls may overlap.
func openImage(archive string) (root string, variables []string, err error) {
	unpacked, err := makeReady(archive, true)
	if err != nil {
		return "", nil, err
	} else if _, err := os.Lstat(filepath.Join(unpacked, oci.ImageLayoutFile)); errors.Is(err, fs.ErrNotExist) {
		return unpacked, nil, nil
	}
	ready := archive + ".image"
	if err := makeOnce(ready, func(draft string) error { return assemble(unpacked, draft) }); err != nil {
		return "", nil, fmt.Errorf("reading it as an OCI image: %w", err)
	}
	text, err := os.ReadFile(filepath.Join(ready, variablesFile))
	return filepath.Join(ready, "root"), variables, errors.Join(err, json.Unmarshal(text, &variables))
}

type layout struct{ *os.Root }

// open returns a blob that matches its digest.
func (l layout) open(id digest.Digest) (*os.File, error) {
	sum, ok := strings.CutPrefix(string(id), "sha256:")
	if !ok {
		return nil, fmt.Errorf("%.100q is not a SHA-256 digest", id)
	}
	file, err := l.Open(filepath.Join(oci.ImageBlobsDir, "sha256", sum))
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	if _, err = io.Copy(hash, file); err == nil && hex.EncodeToString(hash.Sum(nil)) != sum {
		err = fmt.Errorf("blob %s is damaged", id)
	}
	if _, rewind := file.Seek(0, io.SeekStart); err != nil || rewind != nil {
		return nil, errors.Join(err, rewind, file.Close())
	}
	return file, nil
}

// document is what matters of an index, a manifest or a configuration.
type document struct {
	Manifests, Layers []oci.Descriptor
	Config            struct {
		Digest digest.Digest
		Env    []string
	}
}

func decode(file *os.File, err error) (d document, _ error) {
	if err != nil {
		return d, err
	}
	defer file.Close()
	return d, json.NewDecoder(io.LimitReader(file, maxDocumentBytes)).Decode(&d)
}

func (l layout) manifest() (document, error) {
	d, err := decode(l.Open(oci.ImageIndexFile))
	for depth := 0; err == nil && d.Config.Digest == ""; depth++ {
		suitable := map[digest.Digest]bool{}
		var chosen digest.Digest
		for _, m := range d.Manifests {
			if m.Platform == nil || m.Platform.OS == runtime.GOOS && m.Platform.Architecture == runtime.GOARCH {
				chosen, suitable[m.Digest] = m.Digest, true
			}
		}
		if len(suitable) != 1 || depth == maxIndexDepth {
			return d, fmt.Errorf("it has %d images for %s/%s, and must have one", len(suitable), runtime.GOOS, runtime.GOARCH)
		}
		d, err = decode(l.open(chosen))
	}
	return d, err
}

// assemble lays an image's layers over one another.
func assemble(from, to string) error {
	dir, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer dir.Close()
	l, root := layout{dir}, filepath.Join(to, "root")
	manifest, err := l.manifest()
	if err != nil {
		return err
	}
	configuration, err := decode(l.open(manifest.Config.Digest))
	if err = errors.Join(err, os.Mkdir(root, 0o700)); err != nil {
		return err
	}
	u := &unpacker{}
	for _, layer := range manifest.Layers {
		file, err := l.open(layer.Digest)
		if err != nil {
			return err
		}
		u.layer = map[string]bool{}
		if err := errors.Join(u.unpack(file, root), file.Close()); err != nil {
			return err
		}
	}
	text, err := json.Marshal(configuration.Config.Env)
	return errors.Join(err, os.WriteFile(filepath.Join(to, variablesFile), text, 0o600))
}

// whiteOut reports whether a layer's entry is one that hides what the layers below have, and if so does that.
func (u *unpacker) whiteOut(name string) (bool, error) {
	hidden, is := strings.CutPrefix(filepath.Base(name), ".wh.")
	if dir := filepath.Dir(name); is && hidden == ".wh..opq" {
		return true, u.hideUnder(dir)
	} else if is && !u.layer[filepath.Join(dir, hidden)] {
		return true, u.root.RemoveAll(filepath.Join(dir, hidden))
	}
	for ; !is && name != "." && !u.layer[name]; name = filepath.Dir(name) {
		u.layer[name] = true
	}
	return is, nil
}

func (u *unpacker) hideUnder(dir string) error {
	entries, err := fs.ReadDir(u.root.FS(), dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name := filepath.Join(dir, entry.Name()); !u.layer[name] {
			err = errors.Join(err, u.root.RemoveAll(name))
		} else if entry.IsDir() {
			err = errors.Join(err, u.hideUnder(name))
		}
	}
	return err
}
