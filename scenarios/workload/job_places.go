package workload

import (
	"path"

	"github.com/howdah/howdah/core/fs/har"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/bulk"
	"github.com/howdah/howdah/scenarios/param"
)

// bucket is the simulated object store of jobs.
const bucket = "s3a:/bucket"

func placeParams() []param.Param {
	return []param.Param{
		{Name: "from", Default: "hdfs", Check: param.OneOf("hdfs", "bucket", "archive"), Help: "where it reads: hdfs, a bucket that distcp fills first, or an archive"},
		{Name: "to", Default: "hdfs", Check: param.OneOf("hdfs", "bucket"), Help: "where it writes: hdfs or a bucket"},
	}
}

// place returns the path of an output.
func (j *jobRun) place(output string) string {
	if j.params.Word("to") == "bucket" {
		return bucket + output
	}
	return output
}

// source runs any job that must bring the input to where it is read, and returns that path.
func (j *jobRun) source(c *Client, output string, progress func(mapreduce.Status)) (string, error) {
	input := j.input.path(c)
	switch j.params.Word("from") {
	case "bucket":
		_, err := bulk.Copy{Sources: []string{input}, Target: bucket + input, Manner: bulk.Manner{Update: true}, Progress: progress}.Run(c.Cluster)
		return bucket + input, err
	case "archive":
		target := path.Join(c.Dir, path.Base(output)+har.Suffix)
		_, err := bulk.Archive{Parent: c.Dir, Sources: []string{j.input.name}, Target: target, Progress: progress}.Run(c.Cluster)
		return "har:" + path.Join(target, j.input.name), err
	}
	return input, nil
}
