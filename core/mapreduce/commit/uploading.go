package commit

import (
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/fs/outside"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
)

const (
	// receiptSuffix ends the name of what stands for an upload in its attempt's directory.
	receiptSuffix = "._UPLOAD_"
	// filesAtOnce is how many are published or taken back at a time.
	filesAtOnce = 16
)

// uploading is the Committer for an object store. An attempt uploads to the output's own names, but finishes
// nothing: it leaves the receipts in its directory, which is in the job's scratch directory.
type uploading struct {
	Renaming // of the scratch directory
	output   Renaming
	router   *outside.Router
}

func (c uploading) Setup() error { return c.output.claim() }

// Create makes the receipt's file first, which fails once the job is over.
func (c uploading) Create(attempt, name string) (fs.Writer, error) {
	receipt, err := c.Renaming.Create(attempt, name+receiptSuffix)
	if err != nil {
		return nil, err
	}
	w, err := c.router.Upload(path.Join(c.output.Output, name), func(r outside.Receipt) error {
		if err := json.NewEncoder(receipt).Encode(r); err != nil {
			return err
		}
		return receipt.Close()
	})
	if err != nil {
		receipt.Abort()
		return nil, err
	}
	return upload{w, receipt}, nil
}

type upload struct {
	fs.Writer
	receipt fs.Writer
}

func (u upload) Abort() {
	u.Writer.Abort()
	u.receipt.Abort()
}

func (c uploading) Written(attempt string) ([]string, error) {
	names, err := c.Renaming.Written(attempt)
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, receiptSuffix)
	}
	return names, err
}

func (c uploading) each(winners []*wire.Winner, do func(kept, target string) error) error {
	var files [][2]string
	for _, winner := range winners {
		for _, name := range winner.GetFiles() {
			files = append(files, [2]string{path.Join(c.Dir(winner.Attempt), name), path.Join(c.output.Output, name)})
		}
	}
	return c.router.Env.Parallel("commit", len(files), filesAtOnce, func(i int) error { return do(files[i][0], files[i][1]) })
}

func (c uploading) Publish(winners []*wire.Winner) error {
	err := c.each(winners, func(kept, target string) error {
		err := c.publish(kept, target)
		if err == nil && c.output.Published != nil {
			c.output.Published()
		}
		return err
	})
	if err == nil {
		err = c.router.CancelUploads(c.output.Output)
	}
	if err != nil {
		return err
	}
	return c.output.succeed()
}

// publish finishes an upload, or copies a file that a command has put into the attempt's directory.
func (c uploading) publish(kept, target string) error {
	text, err := fs.ReadFile(c.router, kept+receiptSuffix)
	if err == nil {
		var receipt outside.Receipt
		if err := json.Unmarshal(text, &receipt); err != nil {
			return err
		}
		return c.router.Finish(target, receipt)
	} else if !errors.Is(err, status.NotFound) {
		return err
	}
	file, err := c.router.Open(kept)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := c.router.MkdirAll(path.Dir(target)); err != nil {
		return err
	}
	return fs.Put(file, c.router, target, fs.CreateOptions{Overwrite: true})
}

func (c uploading) Abort(winners ...*wire.Winner) error {
	if err := c.router.CancelUploads(c.output.Output); err != nil {
		return err
	}
	if len(winners) > 0 { // it may have got as far as this
		if err := ignoring(c.router.Remove(path.Join(c.output.Output, SuccessFile)), status.NotFound); err != nil {
			return err
		}
	}
	if err := c.each(winners, func(_, target string) error {
		err := ignoring(c.router.Remove(target), status.NotFound)
		for dir := path.Dir(target); err == nil && len(dir) > len(path.Clean(c.output.Output)); dir = path.Dir(dir) {
			err = c.output.removeIfEmpty(dir)
		}
		return err
	}); err != nil {
		return err
	}
	return c.output.removeIfEmpty(c.output.Output)
}
