package commit

import (
	"encoding/json"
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
// nothing: it leaves the receipts in its directory, which is in the job's scratch directory. A winner's are logged, so that publishing needs no DataNode.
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

// Receipts has an empty one for a file that a command has put into the attempt's directory.
func (c uploading) Receipts(attempt string, names []string) ([][]byte, error) {
	receipts := make([][]byte, len(names))
	return receipts, c.router.Env.Parallel("receipt", len(names), filesAtOnce, func(i int) (err error) {
		receipts[i], err = fs.ReadFile(c.System, path.Join(c.Dir(attempt), names[i]+receiptSuffix))
		return ignoring(err, status.NotFound)
	})
}

// pending is a winner's file.
type pending struct {
	kept, target string
	receipt      []byte
}

func (c uploading) each(winners []*wire.Winner, do func(pending) error) error {
	var files []pending
	for _, winner := range winners {
		if len(winner.GetReceipts()) != len(winner.GetFiles()) {
			return status.Invalid.Errorf("%s lacks the receipts of its files", winner.Attempt)
		}
		for i, name := range winner.GetFiles() {
			files = append(files, pending{path.Join(c.Dir(winner.Attempt), name), path.Join(c.output.Output, name), winner.Receipts[i]})
		}
	}
	return c.router.Env.Parallel("commit", len(files), filesAtOnce, func(i int) error { return do(files[i]) })
}

func (c uploading) Publish(winners []*wire.Winner) error {
	err := c.each(winners, func(p pending) error {
		err := c.publish(p)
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

// publish finishes an upload, or copies a file that has no receipt.
func (c uploading) publish(p pending) error {
	if len(p.receipt) > 0 {
		var receipt outside.Receipt
		if err := json.Unmarshal(p.receipt, &receipt); err != nil {
			return err
		}
		return c.router.Finish(p.target, receipt)
	}
	file, err := c.router.Open(p.kept)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := c.router.MkdirAll(path.Dir(p.target)); err != nil {
		return err
	}
	return fs.Put(file, c.router, p.target, fs.CreateOptions{Overwrite: true})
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
	if err := c.each(winners, func(p pending) error {
		err := ignoring(c.router.Remove(p.target), status.NotFound)
		for dir := path.Dir(p.target); err == nil && len(dir) > len(path.Clean(c.output.Output)); dir = path.Dir(dir) {
			err = c.output.removeIfEmpty(dir)
		}
		return err
	}); err != nil {
		return err
	}
	return c.output.removeIfEmpty(c.output.Output)
}
