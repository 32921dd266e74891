package streaming

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/input"
	"github.com/howdah/howdah/core/mapreduce/output"
	"github.com/howdah/howdah/core/mapreduce/shuffle"
	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/status"
)

// JobName is the job's in a catalog. Its parameters are its Conf, as key=value.
const JobName = "streaming"

// job is a Conf that has been understood.
type job struct {
	conf Conf
	// One without arguments passes its records on as they are, unless it aggregates.
	mapper, combiner, reducer      command
	aggregates, combinesAggregates bool

	format            input.Format
	asText, ignoreKey bool
	output            output.Format
	order             keyFields
	partitioner       *keyFields
	reduces, maps     int
	strict, lazy      bool
	reporter          string
	truncate          int

	waiting shuffle.Buffer // for the combiner
}

// Build is the job's entry in a catalog.
func Build(params []string) (mapreduce.Definition, error) {
	conf := Conf{}
	for _, param := range params {
		if err := conf.Assign(param); err != nil {
			return nil, err
		}
	}
	return newJob(conf)
}

func newJob(conf Conf) (*job, error) {
	r := &reader{Conf: conf}
	j := &job{
		conf: conf, reduces: r.number(keyReduces, 1, 0), maps: max(r.number("mapreduce.job.maps", 2, 0), 1), lazy: r.truth(keyLazy, false),
		strict: r.truth("stream.non.zero.exit.is.failure", true), reporter: r.text("stream.stderr.reporter.prefix", "reporter:"),
		truncate: r.number("stream.jobconf.truncate.limit", -1, -1),
	}
	j.readCommands(r)
	j.readInput(r)
	j.readOrder(r)
	j.output.Separator = r.text("mapreduce.output.textoutputformat.separator", "\t")
	if r.class(keyOutputFormat, "TextOutputFormat", "SequenceFileOutputFormat") != "TextOutputFormat" {
		j.output.KeyClass, j.output.ValueClass = j.written().key, j.written().value
	}
	return j, r.err
}

// javaClass matches the name of a class, with a package that no program's name looks like.
const javaClass = `^(org|com|net|edu|io)(\.[a-z_]\w*)+\.[A-Z][\w$]*$`

// command reads a stage, and returns the name of the class that it is instead, if any.
func (r *reader) command(key, classKey, end string, known ...string) (_ command, class string) {
	line, err := url.QueryUnescape(r.Conf[key])
	if line = strings.TrimSpace(line); err != nil {
		r.refuse("%s: %v", key, err)
	}
	c := command{SplitCommand(line), r.protocol(end + ".input"), r.protocol(end + ".output")}
	if _, given := r.Conf[key]; given && len(c.args) == 0 {
		r.refuse("%s is empty", key)
	}
	switch {
	case line == "":
		class = r.class(classKey, known...)
	case regexp.MustCompile(javaClass).MatchString(line):
		own := &reader{Conf: Conf{key: line}}
		class, c.args = own.class(key, known...), nil
		r.err = cmp.Or(r.err, own.err)
	case end == "reduce" && strings.EqualFold(line, "aggregate"):
		class, c.args = known[len(known)-1], nil
	}
	return c, class
}

func (j *job) readCommands(r *reader) {
	var combiner, reducer string
	j.mapper, _ = r.command(keyMapper, "mapred.mapper.class", "map", "IdentityMapper")
	j.combiner, combiner = r.command(keyCombiner, "mapred.combiner.class", "reduce", "IdentityReducer", "ValueAggregatorCombiner")
	j.reducer, reducer = r.command(keyReducer, "mapred.reducer.class", "reduce", "IdentityReducer", "ValueAggregatorReducer")
	if r.Conf[keyReducer] == "NONE" {
		j.reduces = 0
	}
	j.aggregates = reducer == "ValueAggregatorReducer"
	j.combinesAggregates = j.aggregates && j.combiner.args == nil || combiner == "ValueAggregatorCombiner"
	if j.reduces == 0 {
		j.combiner.args, j.reducer.args, j.aggregates, j.combinesAggregates = nil, nil, false, false
	}
	if j.combiner.args != nil && j.combiner.out.classes() != j.shuffled() || (j.aggregates || j.combinesAggregates) && j.mapper.out.kind != lines {
		r.refuse("what the mapper writes (%s) does not suit the combiner", j.mapper.out.kind)
	}
}

func (j *job) readInput(r *reader) {
	class := r.class(keyInputFormat, "TextInputFormat", "KeyValueTextInputFormat", "NLineInputFormat", "CombineTextInputFormat",
		"SequenceFileInputFormat", "SequenceFileAsTextInputFormat", "FixedLengthInputFormat", "StreamInputFormat")
	switch class {
	case "KeyValueTextInputFormat":
		separator := r.separator("mapreduce.input.keyvaluelinerecordreader.key.value.separator")
		j.format = input.Format{Kind: input.KeyValue, Separator: separator}
	case "NLineInputFormat":
		j.format = input.Format{Kind: input.NLine, Count: r.number("mapreduce.input.lineinputformat.linespermap", 1, 1)}
	case "SequenceFileInputFormat", "SequenceFileAsTextInputFormat":
		j.format, j.asText = input.Format{Kind: input.Sequence}, class == "SequenceFileAsTextInputFormat"
	case "FixedLengthInputFormat":
		j.format = input.Format{Kind: input.Fixed, Count: r.number("fixedlengthinputformat.record.length", 0, 1)}
	case "CombineTextInputFormat":
		j.maps = 0
	}
	if r.Conf[keyReader] != "" {
		r.class(keyReader, "StreamXmlRecordReader")
		j.format, class = input.Format{Kind: input.Marked, Begin: r.Conf["stream.recordreader.begin"], Delimiter: r.Conf["stream.recordreader.end"]}, ""
		if r.truth("stream.recordreader.slowmatch", false) {
			r.err = cmp.Or(r.err, status.Unsupported.Errorf("slowmatch is not supported: begin and end are matched as they stand, also inside CDATA"))
		}
	}
	j.format.Apart = class != "CombineTextInputFormat"
	j.ignoreKey = r.truth("stream.map.input.ignoreKey", class == "TextInputFormat") && j.mapper.in.kind == lines
}

func (j *job) readOrder(r *reader) {
	const orderKey, partitionKey, countKey = "mapreduce.partition.keycomparator.options", "mapreduce.partition.keypartitioner.options", "num.key.fields.for.partition"
	if r.class("mapreduce.job.output.key.comparator.class", "Text$Comparator", "KeyFieldBasedComparator") == "KeyFieldBasedComparator" {
		j.order = r.keyFields(orderKey, r.Conf[orderKey])
	}
	if r.class(keyPartitioner, "HashPartitioner", "KeyFieldBasedPartitioner") == "KeyFieldBasedPartitioner" {
		options := r.Conf[partitionKey]
		if _, given := r.Conf[countKey]; given {
			if options = ""; r.number(countKey, 0, 0) > 0 {
				options = "-k1," + strings.TrimSpace(r.Conf[countKey])
			}
		}
		j.partitioner = new(r.keyFields(partitionKey, options))
	}
}

// shuffled returns the classes of what the maps put out, and written those of the job's output.
func (j *job) shuffled() classes { return j.mapper.out.classes() }

func (j *job) written() classes {
	if j.reducer.args != nil {
		return j.reducer.out.classes()
	}
	return j.shuffled()
}

// Code implements mapreduce.Definition.
func (j *job) Code() (*task.Code, error) {
	code := &task.Code{
		Inputs: input.Formats{j.format}, Output: j.output, Map: j.mapAll, Order: shuffle.Order{Partition: j.partition},
		HoldsBack: j.combines(), Commands: true, Maps: j.maps, Plain: true, Lazy: j.lazy,
	}
	if j.reduces > 0 {
		code.Reduce = j.reduceAll
	}
	return code, nil
}
