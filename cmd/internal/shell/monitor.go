package shell

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/howdah/howdah/core/mapreduce"
)

// monitor tells of a job in the words of Hadoop's client, which scripts search for.
type monitor struct {
	to                io.Writer
	progress, waiting string
}

func (m *monitor) log(level, logger, format string, args ...any) {
	fmt.Fprintf(m.to, "%s %s %s: %s\n", time.Now().Format("2006-01-02 15:04:05,000"), level, logger, fmt.Sprintf(format, args...))
}

func (m *monitor) info(format string, args ...any) { m.log("INFO", "mapreduce.Job", format, args...) }

func (m *monitor) changed(s mapreduce.Status) {
	if m.progress == "" {
		m.log("INFO", "mapreduce.JobSubmitter", "number of splits:%d", s.Maps)
		m.log("INFO", "impl.YarnClientImpl", "Submitted application %s", strings.Replace(s.ID, "job", "application", 1))
		m.info("Running job: %s", s.ID)
	}
	for _, failure := range s.Failures {
		state := "FAILED"
		if failure.Killed {
			state = "KILLED"
		}
		cause, _, _ := strings.Cut(failure.Cause, "\n") // the rest is told if the job fails
		m.info("Task Id : %s, Status : %s\nError: %s", failure.Attempt, state, cause)
	}
	if s.Waiting != "" && s.Waiting != m.waiting {
		m.waiting = s.Waiting
		m.info("Waiting: %s", s.Waiting)
	}
	if progress := fmt.Sprintf(" map %d%% reduce %d%%", s.MapPercent, s.ReducePercent); progress != m.progress {
		m.progress = progress
		m.info("%s", progress)
	}
}

func (m *monitor) ended(s mapreduce.Status, cause string) {
	if s.State == "SUCCEEDED" {
		m.info("Job %s completed successfully", s.ID)
	} else {
		m.info("Job %s failed with state %s due to: %s", s.ID, s.State, cause)
	}
	m.info("%s", countersText(s.Counters))
}
