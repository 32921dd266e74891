package workload

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/yarn/scheduler"
	"github.com/howdah/howdah/scenarios/param"
)

// CheckShares names the violation of a queue that does not have the share that a scenario expects.
const CheckShares = "queue-shares"

func queueParams() []param.Param {
	return []param.Param{
		{Name: "queue", Help: "its queue or pool"},
		{Name: "priority", Check: param.Checks(scheduler.ParsePriority), Help: "from very_low to very_high"},
	}
}

func queueSettings(params param.Values) (settings []string) {
	if params["queue"] != "" {
		settings = append(settings, "mapreduce.job.queuename="+params["queue"])
	}
	if params["priority"] != "" {
		settings = append(settings, "mapreduce.job.priority="+params["priority"])
	}
	return settings
}

func queuesKind() Kind {
	return Kind{
		Name: "queues", Help: "Loads the scheduler's queues, as yarn rmadmin -refreshQueues does",
		Params: []param.Param{
			{Name: "file", Help: "a fair-scheduler.xml or capacity-scheduler.xml"},
			{Name: "xml", Help: "or else its text"},
			{Name: "start", Default: "0s", Check: param.Checks(param.ParseDuration), Help: "when; 0s is before anything else"},
		},
		New: func(spec Spec) (w Workload, err error) {
			file := &wire.QueueFile{Contents: []byte(spec.Params["xml"])}
			if name := spec.Params["file"]; (name == "") == (len(file.Contents) == 0) {
				return w, &param.Error{Name: "file", Cause: errors.New("give either it or xml")}
			} else if name != "" {
				if file.Contents, err = spec.ReadFile(name); err != nil {
					return w, &param.Error{Name: "file", Cause: err}
				}
			}
			start := spec.Params.Duration("start")
			w.Run = func(c *Client) error {
				err := c.SleepUntil(start)
				for done := false; err == nil && !done; {
					began := c.Elapsed()
					if _, err = wire.SetQueues.Call(c.Cluster.JobTracker(), file); err != nil {
						err = c.Tolerate("loading the queues", began, err)
					} else {
						done = true
					}
				}
				return err
			}
			if start == 0 {
				w.Setup, w.Run = w.Run, nil
			}
			return w, nil
		},
	}
}

type share struct {
	queue string
	cores int
}

func parseShares(text string) (shares []share, err error) {
	for field := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		queue, number, _ := strings.Cut(field, "=")
		cores, err := param.ParseInt(number, "", 0, 1<<30)
		if err != nil {
			return nil, fmt.Errorf("%q is not QUEUE=CORES", field)
		}
		shares = append(shares, share{queue, cores})
	}
	return shares, nil
}

func sharesKind() Kind {
	return Kind{
		Name: "shares", Help: "Checks the cores that queues have at one time",
		Params: []param.Param{
			{Name: "start", Default: "0s", Check: param.Checks(param.ParseDuration), Help: "when it looks"},
			{Name: "cores", Check: param.Checks(parseShares), Help: "such as a=6 b=2"},
		},
		New: func(spec Spec) (Workload, error) {
			shares, err := parseShares(spec.Params["cores"])
			return Workload{Run: func(c *Client) error {
				if err := c.SleepUntil(spec.Params.Duration("start")); err != nil {
					return err
				}
				report, err := wire.Queues.Call(c.Cluster.JobTracker(), &rpc.Empty{})
				if err != nil {
					return checker.Violated(CheckShares, "they could not be read: %v", err)
				}
				for _, s := range shares {
					has := 0
					if i := slices.IndexFunc(report.Queues, func(q *wire.Queue) bool { return strings.HasSuffix("."+q.Path, "."+s.queue) }); i >= 0 {
						has = int(report.Queues[i].Used.GetCores())
					}
					if c.Checked(1); has != s.cores {
						return checker.Violated(CheckShares, "queue %s has %d cores, and should have %d", s.queue, has, s.cores)
					}
				}
				return nil
			}}, err
		},
	}
}
