package calibrate

import (
	"cmp"
	"errors"
	"io"
	iofs "io/fs"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
)

// bench is a cluster in either world.
type bench struct {
	*env.Env
	*jobclient.Cluster
	// kill ends a worker for good.
	kill func() error
}

// trial is some work to time. It is the same code in both worlds.
type trial struct {
	name string
	// input is stored so many times over, with so many replicas, before the clock starts.
	input          func() []byte
	times, copies  int
	run            func(b bench, input []byte) (time.Duration, error)
	destroysWorker bool
}

const inputFile, outputDir = "/input", "/output"

func store(b bench, name string, data []byte, times, copies int) error {
	w, err := b.HDFS.CreateWriter(name, fs.CreateOptions{Replication: copies, Overwrite: true})
	if err != nil {
		return err
	}
	for range times {
		err = cmp.Or(err, w.WritePayload(env.Bytes(data)))
	}
	return cmp.Or(err, w.Close())
}

// measure returns the time of each of some runs. Blocks.
func (t trial) measure(b bench, runs int) (times []time.Duration, err error) {
	data := t.input()
	err = store(b, inputFile, data, max(t.times, 1), t.copies)
	for i := 0; i < runs && err == nil; i++ {
		var took time.Duration
		if took, err = t.run(b, data); err == nil {
			times = append(times, took)
			if err = b.HDFS.RemoveAll(outputDir); errors.Is(err, iofs.ErrNotExist) {
				err = nil
			}
		}
		err = cmp.Or(err, b.Sleep(settleTime))
	}
	return times, err
}

// settleTime lets the DataNodes delete a run's output before the next begins.
const settleTime = 700 * time.Millisecond

func timed(work func(b bench, input []byte) error) func(bench, []byte) (time.Duration, error) {
	return func(b bench, input []byte) (time.Duration, error) {
		began := b.Now()
		err := work(b, input)
		return b.Since(began), err
	}
}

func job(name string, reducers int) func(bench, []byte) (time.Duration, error) {
	return timed(func(b bench, _ []byte) error {
		_, err := b.Run(mapreduce.Request{Job: name, Inputs: []string{inputFile}, Output: outputDir, Reducers: reducers})
		return err
	})
}

func write(files int) func(bench, []byte) (time.Duration, error) {
	return timed(func(b bench, input []byte) (err error) {
		for i := 0; i < files && err == nil; i++ {
			err = store(b, outputDir, input, 1, 0)
		}
		return err
	})
}

func read(b bench, _ []byte) error {
	file, err := b.HDFS.Open(inputFile)
	if err != nil {
		return err
	}
	defer file.Close()
	for buffer := make([]byte, env.MiB); err == nil; {
		_, err = file.Read(buffer)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// repair kills a worker, and times from when the NameNode gives it up until every block has its replicas again.
func repair(b bench, _ []byte) (time.Duration, error) {
	var began env.Instant
	for err, killed := b.kill(), b.Now(); ; err = b.Sleep(20 * time.Millisecond) {
		if err != nil {
			return 0, err
		} else if b.Since(killed) > 10*time.Minute {
			return 0, errors.New("the blocks were not repaired within 10 minutes")
		}
		report, err := b.HDFS.Survey(&hdfs.ReportRequest{Blocks: true})
		if err != nil || report.UnderReplicated == 0 && began != 0 {
			return b.Since(began), err
		} else if report.UnderReplicated > 0 && began == 0 {
			began = b.Now()
		}
	}
}

// records returns lines of so many numbers. The first is spread evenly, and of the others a few are common and most are rare.
func records(size, fields int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	common, text := rand.NewZipf(random, 1.1, 2, 50_000), make([]byte, 0, size+16*fields)
	vocabulary := make([]uint64, 1<<20)
	for i := range vocabulary {
		vocabulary[i] = common.Uint64()
	}
	for len(text) < size {
		text = strconv.AppendUint(text, random.Uint64N(30_000), 10)
		for range fields - 1 {
			text = strconv.AppendUint(append(text, ','), 100+7*vocabulary[random.IntN(len(vocabulary))], 10)
		}
		text = append(text, '\n')
	}
	return text
}
