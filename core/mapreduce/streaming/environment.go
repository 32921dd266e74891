package streaming

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/mapreduce/task"
)

// longestVariable is just under what Linux lets one variable have.
const longestVariable = 127 << 10

// describe returns what a command runs with. Blocks.
func (j *job) describe(c *task.Context, stage command) (env.CommandSpec, error) {
	spec := env.CommandSpec{Args: stage.args}
	for _, r := range c.Spec.Spec.Resources {
		spec.Links = append(spec.Links, env.Link{Name: r.Name, Target: r.Local(), Unpack: r.Archive})
	}
	dir, err := c.OutputDir()
	properties := j.properties(c, dir)
	for _, names := range renamed {
		if value, ok := properties[names[0]]; ok {
			properties[names[1]] = value
		}
	}
	var own []string
	for key, value := range env.Sorted(properties) {
		if name, ok := strings.CutPrefix(key, cmdenvPrefix); ok {
			own = append(own, name+"="+value)
			continue
		}
		if j.truncate >= 0 {
			value = value[:min(len(value), j.truncate)]
		}
		if len(value) <= longestVariable && !strings.Contains(value, "\x00") { // or no command could start
			spec.Env = append(spec.Env, strings.Map(nameRune, key)+"="+value)
		}
	}
	list := cmp.Or(j.conf["mapreduce.map.env"], j.conf["mapred.child.env"])
	if c.Attempt.Reduce {
		list = cmp.Or(j.conf["mapreduce.reduce.env"], j.conf["mapred.child.env"])
	}
	for assignment := range strings.SplitSeq(list, ",") {
		if strings.Contains(assignment, "=") {
			spec.Env = append(spec.Env, strings.TrimSpace(assignment))
		}
	}
	spec.Env = append(spec.Env, own...)
	return spec, err
}

func nameRune(r rune) rune {
	if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
		return r
	}
	return '_'
}

// properties are the job's, on top of the defaults in Hadoop's units, and then the attempt's.
func (j *job) properties(c *task.Context, outputDir string) Conf {
	s, all := c.Settings, Conf{keyName: JobName, "mapreduce.output.fileoutputformat.compress": strconv.FormatBool(c.Settings.Compress)}
	for key, n := range env.Sorted(map[string]int64{
		"mapreduce.task.timeout": s.TaskTimeout.Milliseconds(), "mapreduce.job.counters.max": int64(s.MaxCounters),
		"mapreduce.map.maxattempts": int64(s.MapAttempts), "mapreduce.reduce.maxattempts": int64(s.ReduceAttempts),
		"mapreduce.map.memory.mb": s.MapMemory >> 20, "mapreduce.reduce.memory.mb": s.ReduceMemory >> 20, "mapreduce.task.io.sort.mb": s.SortBuffer >> 20,
		"dfs.blocksize": s.BlockSize, "dfs.replication": int64(s.Replication),
	}) {
		all[key] = fmt.Sprint(n)
	}
	maps.Copy(all, j.conf)
	maps.Copy(all, Conf{
		"mapreduce.job.id": c.Spec.Job, "mapreduce.task.id": c.Attempt.Task(), "mapreduce.task.attempt.id": c.Spec.Attempt,
		"mapreduce.task.partition": strconv.Itoa(c.Attempt.Index), "mapreduce.task.ismap": strconv.FormatBool(!c.Attempt.Reduce),
		keyReduces: strconv.Itoa(j.reduces), "mapreduce.job.maps": fmt.Sprint(c.Spec.Spec.Maps),
		"mapreduce.output.fileoutputformat.outputdir": c.System.URI(c.Spec.Spec.Output), "mapreduce.task.output.dir": c.System.URI(outputDir),
	})
	if split := c.Spec.Split; split != nil {
		all["mapreduce.map.input.file"] = c.System.URI(split.Path)
		all["mapreduce.map.input.start"], all["mapreduce.map.input.length"] = fmt.Sprint(split.Offset), fmt.Sprint(split.Length)
	}
	return all
}
