package streaming

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce"
)

// Options are what a command line asks for.
type Options struct {
	Conf   Conf
	Inputs []string
	Output string
	Files  []File
	// FileSystem is the argument of -fs.
	FileSystem                string
	Background, Verbose, Help bool
	Warnings                  []string

	read     func(name string) ([]byte, error)
	defined  []string // by -D, which wins over -conf wherever it stands
	packaged []string // by -file
}

// File is a side file as it was typed.
type File struct {
	Path, Name string
	// Local says that a path without a scheme is on the client's host, and not on the cluster.
	Local, Archive bool
}

// flag is one of the command line's. It has no value, one, or as many as follow it.
type flag struct {
	values int
	take   func(value string) error
}

const several = 2

// Parse reads a command line. It calls read for the file of each -conf. The site's properties come under all others.
func Parse(args []string, read func(name string) ([]byte, error), site ...string) (*Options, error) {
	o := &Options{Conf: Conf{}, read: read}
	for _, assignment := range site {
		if err := o.Conf.Assign(assignment); err != nil {
			return o, err
		}
	}
	generic := o.genericFlags()
	args, err := takeFlags(splitDefines(args), generic)
	for _, assignment := range o.defined {
		err = errors.Join(err, o.Conf.Assign(assignment))
	}
	if err == nil {
		args, err = takeFlags(args, o.ownFlags())
	}
	switch {
	case err != nil || o.Help:
		return o, err
	case len(args) > 0 && (generic[args[0]].take != nil || strings.HasPrefix(args[0], "-D")):
		return o, fmt.Errorf("%s must come before the streaming options", args[0])
	case len(args) > 0 && strings.HasPrefix(args[0], "-"):
		return o, fmt.Errorf("%s: %s", "Unrecognized option", args[0])
	case len(args) > 0:
		return o, fmt.Errorf("%s %q; quote a command that has spaces in it", "Found an unexpected argument:", args[0])
	case len(o.Inputs) == 0:
		return o, errors.New("-input is required")
	case o.Output == "":
		return o, errors.New("-output is required")
	}
	o.addFiles(o.Conf[keyFiles], File{})
	o.addFiles(o.Conf[keyArchives], File{Archive: true})
	for _, key := range []string{keyMapper, keyCombiner, keyReducer} {
		o.shorten(key)
	}
	return o, nil
}

// splitDefines turns each -Dkey=value among the generic options into two arguments.
func splitDefines(args []string) []string {
	for i := 0; i < len(args) && strings.HasPrefix(args[i], "-"); i += 2 {
		if value, ok := strings.CutPrefix(args[i], "-D"); ok && value != "" {
			args = slices.Concat(args[:i], []string{"-D", value}, args[i+1:])
		} else if (&Options{}).genericFlags()[args[i]].take == nil {
			break
		}
	}
	return args
}

// takeFlags stops at the first argument that is not one of them.
func takeFlags(args []string, flags map[string]flag) ([]string, error) {
	for len(args) > 0 {
		name := strings.Replace(args[0], "--", "-", 1)
		f, n := flags[name], 1
		switch {
		case f.take == nil:
			return args, nil
		case f.values == 0:
			args = slices.Insert(slices.Clone(args), 1, "")
		case len(args) == 1:
			return nil, fmt.Errorf("%s: %s", "Missing argument for option", name)
		}
		for f.values == several && n+1 < len(args) && !strings.HasPrefix(args[n+1], "-") {
			n++
		}
		for _, value := range args[1 : n+1] {
			if err := f.take(value); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		args = args[n+1:]
	}
	return nil, nil
}

func does(values int, do func(value string)) flag {
	return flag{values, func(value string) error {
		do(value)
		return nil
	}}
}

func (o *Options) ignores(name, why string) flag {
	return does(1, func(string) { o.Warnings = append(o.Warnings, name+" has no effect: "+why) })
}

func (o *Options) genericFlags() map[string]flag {
	return map[string]flag{
		"-D":              does(1, func(value string) { o.defined = append(o.defined, value) }),
		"-conf":           {1, o.load},
		"-fs":             does(1, func(value string) { o.FileSystem = value }),
		"-files":          does(1, func(value string) { o.addFiles(value, File{Local: true}) }),
		"-archives":       does(1, func(value string) { o.addFiles(value, File{Local: true, Archive: true}) }),
		"-jt":             o.ignores("-jt", "a job runs where its files are"),
		"-libjars":        o.ignores("-libjars", "Howdah runs no Java"),
		"-tokenCacheFile": o.ignores("-tokenCacheFile", "a job gets a credential of its own"),
	}
}

func (o *Options) ownFlags() map[string]flag {
	sets := func(key string) flag { return does(1, func(value string) { o.Conf[key] = value }) }
	runs := func(key string) flag { return does(1, func(value string) { o.Conf[key] = url.QueryEscape(value) }) }
	turnsOn := func(field *bool) flag { return does(0, func(string) { *field = true }) }
	const debugged = "the end of a failed task's standard error is shown in any case"
	return map[string]flag{
		"-input":  does(several, func(value string) { o.Inputs = append(o.Inputs, fs.SplitPatterns(value)...) }),
		"-output": does(1, func(value string) { o.Output = value }),
		"-mapper": runs(keyMapper), "-combiner": runs(keyCombiner), "-reducer": runs(keyReducer),
		"-numReduceTasks": sets(keyReduces), "-partitioner": sets(keyPartitioner), "-inputformat": sets(keyInputFormat), "-outputformat": sets(keyOutputFormat),
		"-cmdenv":      {1, func(value string) error { return o.Conf.Assign(cmdenvPrefix + value) }},
		"-inputreader": does(1, o.setReader),
		"-file": does(several, func(value string) {
			o.Files, o.packaged = append(o.Files, File{Path: value, Local: true}), append(o.packaged, path.Clean(value))
		}),
		"-io": does(1, func(value string) {
			for _, end := range []string{"map.input", "map.output", "reduce.input", "reduce.output"} {
				o.Conf["stream."+end] = value
			}
		}),
		"-lazyOutput": does(0, func(string) { o.Conf[keyLazy] = "true" }),
		"-background": turnsOn(&o.Background), "-verbose": turnsOn(&o.Verbose), "-debug": turnsOn(&o.Verbose),
		"-help": turnsOn(&o.Help), "-h": turnsOn(&o.Help), "-info": turnsOn(&o.Help),
		"-mapdebug": o.ignores("-mapdebug", debugged), "-reducedebug": o.ignores("-reducedebug", debugged),
		"-jobconf":            {1, o.Conf.Assign},
		"-cacheFile":          does(1, func(value string) { o.addFiles(value, File{}) }),
		"-cacheArchive":       does(1, func(value string) { o.addFiles(value, File{Archive: true}) }),
		"-dfs":                does(1, func(value string) { o.FileSystem = value }),
		"-additionalconfspec": {1, o.load},
	}
}

func (o *Options) load(name string) error {
	file, err := o.read(name)
	if err != nil {
		return err
	}
	assignments, err := config.ParseXML(file)
	for _, assignment := range slices.Concat(assignments, o.defined) {
		err = errors.Join(err, o.Conf.Assign(assignment))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// addFiles takes a list such as "a,b#alias".
func (o *Options) addFiles(list string, like File) {
	for item := range strings.SplitSeq(list, ",") {
		if like.Path, like.Name, _ = strings.Cut(strings.TrimSpace(item), "#"); like.Path != "" {
			o.Files = append(o.Files, like)
		}
	}
}

// setReader takes such as "StreamXmlRecordReader,begin=<a>,end=</a>".
func (o *Options) setReader(spec string) {
	fields := strings.Split(spec, ",")
	o.Conf[keyReader] = fields[0]
	for _, field := range fields[1:] {
		name, value, _ := strings.Cut(field, "=")
		o.Conf["stream.recordreader."+name] = value
	}
}

// shorten makes a command that names a program by the path that -file was given name the copy.
func (o *Options) shorten(key string) {
	command, _ := url.QueryUnescape(o.Conf[key]) // a wrong one is refused with the job
	if args := SplitCommand(command); len(args) > 0 && slices.Contains(o.packaged, path.Clean(args[0])) {
		o.Conf[key] = url.QueryEscape(strings.Replace(command, args[0], path.Base(args[0]), 1))
	}
}

// Request returns the job, less its inputs, output and files, whose paths the caller must make sense of.
func (o *Options) Request() (mapreduce.Request, error) {
	j, err := newJob(o.Conf)
	if err != nil {
		return mapreduce.Request{}, err
	}
	return mapreduce.Request{
		Job: JobName, Title: o.Conf[keyName], Params: o.Conf.Assignments(), Reducers: j.reduces, Settings: o.Conf.Settings(), Detach: o.Background,
	}, nil
}

// SplitCommand cuts a command into arguments as Hadoop does. There is no shell: only spaces
// separate, and a quote both groups and ends an argument.
func SplitCommand(command string) (args []string) {
	var quote byte
	start := 0
	for i := 0; i <= len(command); i++ {
		switch {
		case i == len(command), quote == 0 && command[i] == ' ':
		case quote != 0 && command[i] == quote:
			quote = 0
		case quote == 0 && (command[i] == '\'' || command[i] == '"'):
			quote = command[i]
		default:
			continue
		}
		if i > start {
			args = append(args, command[start:i])
		}
		start = i + 1
	}
	return args
}
