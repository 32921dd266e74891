// Package streaming runs commands as mappers and reducers, by the rules of Hadoop Streaming. The
// command line and the simulator's workload use it. It is not for use outside Howdah.
package streaming

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/status"
)

// Conf is a job's properties, each under its present name.
type Conf map[string]string

// Keys that stand for flags, or that more than one file here reads.
const (
	keyMapper       = "stream.map.streamprocessor"
	keyCombiner     = "stream.combine.streamprocessor"
	keyReducer      = "stream.reduce.streamprocessor"
	keyReduces      = "mapreduce.job.reduces"
	keyName         = "mapreduce.job.name"
	keyInputFormat  = "mapred.input.format.class"
	keyOutputFormat = "mapred.output.format.class"
	keyPartitioner  = "mapred.partitioner.class"
	keyReader       = "stream.recordreader.class"
	keyLazy         = "stream.output.lazy"
	keyFiles        = "mapreduce.job.cache.files"
	keyArchives     = "mapreduce.job.cache.archives"
	// cmdenvPrefix comes before the name of each variable that -cmdenv sets.
	cmdenvPrefix = "stream.cmdenv."
)

// renamed holds each key's present name and an old one. Scripts use both, to set it and to read it.
var renamed = [...][2]string{
	{keyReduces, "mapred.reduce.tasks"}, {"mapreduce.job.maps", "mapred.map.tasks"}, {keyName, "mapred.job.name"},
	{keyFiles, "mapred.cache.files"}, {keyArchives, "mapred.cache.archives"},
	{"mapreduce.job.queuename", "mapred.job.queue.name"}, {"mapreduce.job.priority", "mapred.job.priority"},
	{"mapreduce.map.speculative", "mapred.map.tasks.speculative.execution"}, {"mapreduce.reduce.speculative", "mapred.reduce.tasks.speculative.execution"},
	{"mapreduce.map.output.key.field.separator", "map.output.key.field.separator"},
	{"mapreduce.partition.keypartitioner.options", "mapred.text.key.partitioner.options"},
	{"mapreduce.job.output.key.comparator.class", "mapred.output.key.comparator.class"},
	{"mapreduce.partition.keycomparator.options", "mapred.text.key.comparator.options"},
	{"mapreduce.output.textoutputformat.separator", "mapred.textoutputformat.separator"},
	{"mapreduce.output.fileoutputformat.compress", "mapred.output.compress"},
	{"mapreduce.output.fileoutputformat.compress.codec", "mapred.output.compression.codec"},
	{"mapreduce.output.fileoutputformat.compress.type", "mapred.output.compression.type"},
	{"mapreduce.map.output.compress", "mapred.compress.map.output"},
	{"mapreduce.map.output.compress.codec", "mapred.map.output.compression.codec"},
	{"mapreduce.input.fileinputformat.split.minsize", "mapred.min.split.size"},
	{"mapreduce.input.fileinputformat.split.maxsize", "mapred.max.split.size"},
	{"mapreduce.input.fileinputformat.input.dir.recursive", "mapred.input.dir.recursive"},
	{"mapreduce.input.lineinputformat.linespermap", "mapred.line.input.format.linespermap"},
	{"mapreduce.input.keyvaluelinerecordreader.key.value.separator", "key.value.separator.in.input.line"},
	{"mapreduce.task.timeout", "mapred.task.timeout"}, {"mapreduce.job.counters.max", "mapreduce.job.counters.limit"},
	{"mapreduce.map.maxattempts", "mapred.map.max.attempts"}, {"mapreduce.reduce.maxattempts", "mapred.reduce.max.attempts"},
	{"mapreduce.job.maxtaskfailures.per.tracker", "mapred.max.tracker.failures"},
	{"mapreduce.map.memory.mb", "mapred.job.map.memory.mb"}, {"mapreduce.reduce.memory.mb", "mapred.job.reduce.memory.mb"},
	{"mapreduce.task.io.sort.mb", "io.sort.mb"}, {"mapreduce.task.io.sort.factor", "io.sort.factor"}, {"dfs.blocksize", "dfs.block.size"},
	{"fs.defaultFS", "fs.default.name"},
	{"mapreduce.input.fileinputformat.inputdir", "mapred.input.dir"}, {"mapreduce.output.fileoutputformat.outputdir", "mapred.output.dir"},
	{"mapreduce.map.input.file", "map.input.file"}, {"mapreduce.map.input.start", "map.input.start"}, {"mapreduce.map.input.length", "map.input.length"},
	{"mapreduce.job.id", "mapred.job.id"}, {"mapreduce.task.id", "mapred.tip.id"}, {"mapreduce.task.attempt.id", "mapred.task.id"},
	{"mapreduce.task.partition", "mapred.task.partition"}, {"mapreduce.task.ismap", "mapred.task.is.map"},
	{"mapreduce.task.output.dir", "mapred.work.output.dir"},
}

// Set sets a property, by either of its names.
func (c Conf) Set(key, value string) {
	if i := slices.IndexFunc(renamed[:], func(names [2]string) bool { return names[1] == key }); i >= 0 {
		key = renamed[i][0]
	}
	c[key] = value
}

// Assign is Set for key=value.
func (c Conf) Assign(assignment string) error {
	key, value, ok := strings.Cut(assignment, "=")
	if key = strings.TrimSpace(key); !ok || key == "" {
		return status.Invalid.Errorf("%q is not of the form key=value", assignment)
	}
	c.Set(key, value)
	return nil
}

// Assignments returns the properties as key=value, in order.
func (c Conf) Assignments() (assignments []string) {
	for key, value := range env.Sorted(c) {
		assignments = append(assignments, key+"="+value)
	}
	return assignments
}

// Settings returns those that Howdah itself has.
func (c Conf) Settings() []string {
	trial := config.Default()
	return slices.DeleteFunc(c.Assignments(), func(assignment string) bool { return errors.Is(trial.Apply(assignment), config.ErrUnknownKey) })
}

// reader takes typed values from a Conf, and keeps the first error.
type reader struct {
	Conf
	err error
}

func (r *reader) refuse(format string, args ...any) {
	r.err = cmp.Or(r.err, status.Invalid.Errorf(format, args...))
}

func (r *reader) text(key, usual string) string {
	if value, ok := r.Conf[key]; ok {
		return value
	}
	return usual
}

func (r *reader) number(key string, usual, least int) int {
	text := strings.TrimSpace(r.text(key, strconv.Itoa(usual)))
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int(n) < least {
		r.refuse("%s: %q is not a whole number of at least %d", key, text, least)
		return usual
	}
	return int(n)
}

func (r *reader) truth(key string, usual bool) bool {
	text := strings.TrimSpace(r.text(key, strconv.FormatBool(usual)))
	truth, err := strconv.ParseBool(strings.ToLower(text))
	if err != nil {
		r.refuse("%s: %q is not true or false", key, text)
	}
	return truth
}

// class returns the short name of the one of Hadoop's classes that a key names. The first of those known is the default.
func (r *reader) class(key string, known ...string) string {
	name := cmp.Or(strings.TrimSpace(r.Conf[key]), known[0])
	short := shortClass(name)
	if !slices.Contains(known, short) {
		r.err = cmp.Or(r.err, status.Unsupported.Errorf("class not found: %s. Howdah runs no Java; for %s it knows %s", name, key, strings.Join(known, ", ")))
	}
	return short
}

// shortClass drops the package from the name of one of Hadoop's own classes.
func shortClass(name string) string {
	if strings.HasPrefix(name, "org.apache.hadoop.") {
		return name[strings.LastIndexByte(name, '.')+1:]
	}
	return name
}
