package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	iofs "io/fs"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/streaming"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/connect"
)

// Streaming's exit codes, besides exitFailed.
const (
	exitNoFile  = 2
	exitBadConf = 3
	exitNotRun  = 5
)

const streamingExample = `  howdah streaming -input book.txt -output counts -mapper "tr -s ' ' '\n'" -reducer 'uniq -c'
  howdah streaming -D mapreduce.job.reduces=4 -files map.py,reduce.py -input logs -output out -mapper map.py -reducer reduce.py`

const streamingHelp = `Runs commands as a job's mapper and reducer, as Hadoop Streaming does: on the cluster that
HOWDAH_CLUSTER names, or else on local files. There is no shell; write a pipeline as "sh -c '...'".

Usage:
  howdah streaming [GENERIC OPTION...] -input PATH... -output DIR [OPTION...]
  howdah streaming dumptb PATTERN    prints files as typed bytes
  howdah streaming loadtb PATH       makes a SequenceFile of the typed bytes on standard input

Generic options, which come first:
  -D KEY=VALUE         a property, by its old or its new name; each is in the commands' environment
  -conf FILE           properties in Hadoop's XML
  -files A,B#NAME      files or directories for the commands' working directory
  -archives A.tgz#DIR  a zip, jar, tar or tar.gz to unpack there
  -fs file:///         run locally, though a cluster is named

Options:
  -mapper COMMAND      by default, records pass as they are
  -combiner COMMAND
  -reducer COMMAND     or aggregate; NONE leaves the maps' output unsorted
  -numReduceTasks N    (default 1)
  -cmdenv NAME=VALUE   a variable for the commands
  -file PATH...        like -files
  -inputformat CLASS   Text-, KeyValueText-, NLine-, CombineText-, SequenceFile-, SequenceFileAsText- or FixedLengthInputFormat
  -inputreader StreamXmlRecordReader,begin=TEXT,end=TEXT
  -outputformat CLASS  Text- or SequenceFileOutputFormat
  -partitioner CLASS   KeyFieldBasedPartitioner
  -io text|keyonlytext|rawbytes|typedbytes
  -lazyOutput          make no part that would be empty
  -background          do not wait for a cluster's job
  -verbose             print the properties

Examples:
` + streamingExample + "\n"

func streamingTool() Tool {
	return Tool{Name: "streaming", Short: "Run a job whose mapper and reducer are commands", Example: streamingExample, own: runStreaming}
}

func runStreaming(ctx context.Context, args []string, streams Streams) int {
	m := &monitor{to: streams.Problems}
	code, err := stream(ctx, args, streams, m)
	if err != nil && ctx.Err() == nil {
		m.log("ERROR", "streaming.StreamJob", "%s", describe(err))
	}
	if code != 0 {
		fmt.Fprintln(streams.Problems, "Streaming Command Failed!")
	}
	return code
}

func stream(ctx context.Context, args []string, streams Streams, m *monitor) (code int, err error) {
	to, err := streams.Site.options(nil)
	base, bad := streams.Site.forJobs()
	if err = cmp.Or(err, bad); err != nil {
		return exitBadConf, err
	}
	if len(args) > 0 && (args[0] == "dumptb" || args[0] == "loadtb") {
		if err := convertTyped(ctx, to, args, streams); err != nil {
			return exitFailed, err
		}
		return 0, nil
	}
	if len(args) > 0 && args[0] == "streamjob" {
		args = args[1:]
	}
	options, err := streaming.Parse(args, readSmall, base...)
	if err == nil && options.FileSystem != "" {
		to, err = streams.Site.options([]string{defaultFS + "=" + options.FileSystem})
	}
	switch {
	case errors.Is(err, iofs.ErrNotExist):
		return exitNoFile, err
	case err != nil:
		return exitFailed, fmt.Errorf("%w (see howdah streaming -help)", err)
	case options.Help:
		fmt.Fprint(streams.Out, streamingHelp)
		return 0, nil
	}
	for _, warning := range options.Warnings {
		m.log("WARN", "streaming.StreamJob", "%s", warning)
	}
	to.Settings, code = options.Conf.Settings(), exitNotRun
	if _, err := options.Request(); errors.Is(err, status.Unsupported) {
		return exitFailed, err
	} else if err = errors.Join(err, config.Default().Apply(to.Settings...)); err != nil {
		return exitBadConf, fmt.Errorf("%s : %w", "Error launching job , Invalid job conf", err)
	}
	err = connect.Run(ctx, to, func(client *connect.Client) (err error) {
		code, err = submit(client, options, streams, m)
		return err
	})
	if code > exitFailed {
		err = fmt.Errorf("%s : %s", "Error Launching job", describe(err))
	}
	return code, err
}

func submit(client *connect.Client, options *streaming.Options, streams Streams, m *monitor) (int, error) {
	inputs, output, err := JobPaths(client, options.Inputs, options.Output)
	if err != nil {
		return exitNotRun, err
	}
	uris := make([]string, len(inputs))
	for i, input := range inputs {
		uris[i] = client.Everywhere().URI(input)
	}
	options.Conf.Set("mapreduce.input.fileinputformat.inputdir", strings.Join(uris, ","))
	request, _ := options.Request() // it was checked
	request.Inputs, request.Output, request.Progress = inputs, output, m.changed
	if request.Files, err = sideFiles(client, options.Files); err != nil {
		return exitNoFile, err
	}
	if options.Verbose {
		fmt.Fprintf(streams.Out, "STREAM: ==== JobConf properties:\nSTREAM: %s\nSTREAM: ====\n", strings.Join(request.Params, "\nSTREAM: "))
	}
	ran, err := client.Run(request)
	switch {
	case ran.ID == "":
		return exitNotRun, err
	case err != nil && !strings.HasSuffix(ran.State, "ED"):
		return exitFailed, err
	case err != nil:
		m.ended(ran, strings.TrimPrefix(err.Error(), ran.ID+" "+strings.ToLower(ran.State)+": "))
		return exitFailed, errors.New("Job not successful!") //nolint:revive,staticcheck // Hadoop's words
	case ran.State != "SUCCEEDED":
		m.log("INFO", "streaming.StreamJob", "Job is running in background.")
	default:
		m.ended(ran, "")
	}
	m.log("INFO", "streaming.StreamJob", "Output directory: %s", options.Output)
	return 0, nil
}

// sideFiles expands patterns, and takes a file that is named twice once.
func sideFiles(client *connect.Client, typed []streaming.File) (files []mapreduce.File, err error) {
	for _, f := range typed {
		usual := client.FileSystem()
		if f.Local {
			usual = client.Local
		}
		at, err := locate(client, f.Path, usual)
		if err != nil {
			return nil, err
		}
		matches, err := at.glob()
		if err != nil {
			return nil, err
		}
		for _, m := range matches {
			if file := (mapreduce.File{Path: path.Clean(m.Path), Name: f.Name, System: m.system, Archive: f.Archive}); !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files, nil
}
