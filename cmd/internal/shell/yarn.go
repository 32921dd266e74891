package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/yarn/scheduler"
)

func yarnTool() Tool {
	return Tool{
		Name: "yarn", Short: "Run any command in containers, and look at applications, nodes and queues", failure: exitUsage, needsCluster: true,
		about:   "Runs and looks at applications, as Hadoop's yarn does. A job is an application too.",
		Example: "  howdah yarn run --containers 3 -- hostname\n  howdah yarn application -list\n  howdah yarn rmadmin -refreshQueues fair-scheduler.xml",
		commands: []command{
			{
				"run", "--containers=N --memory=SIZE --cores=N --gpus=N --queue=Q --priority=P --name=TEXT --env=KEY=VALUE --file=PATH --archive=PATH --image=PATH --logs=DIR --detach",
				"-- <command>...", 1, many, "Run a command in containers, and print what they wrote; exit with 1 if one fails", (*shell).runContainers,
			},
			{
				"application app", "-list -appStates=LIST -appTypes=LIST -status=ID -kill=ID -appId=ID -updatePriority=P", "", 0, 0,
				"List the applications that are not over, show one and why it waits, kill one, or change its priority", (*shell).application,
			},
			{"logs", "-applicationId=ID -containerId=ID -log_files=stdout|stderr", "", 0, 0, "Print what an application's containers wrote", (*shell).containerLogs},
			{"node", "-list -all -status=NODE", "", 0, 0, "List the workers that are live, or all; or show what one offers and uses", (*shell).nodes},
			{"queue", "-list -status=QUEUE", "[all | <parent>]", 0, 1, "Show the shares and use of each queue, of those under a parent, or of one", (*shell).queues},
			{"rmadmin", "-refreshQueues", "[<file>]", 0, 1, "Load fair-scheduler.xml or capacity-scheduler.xml, by default from HADOOP_CONF_DIR", (*shell).refreshQueues},
		},
	}
}

// appState returns YARN's State and Final-State.
func appState(job *wire.JobStatus) (state, final string) {
	switch {
	case job.State == wire.State_SUCCEEDED:
		return "FINISHED", job.State.String()
	case job.State.Over():
		return job.State.String(), job.State.String()
	case job.Waiting != "" && job.Running == 0 && job.MapsDone == 0 && (!job.Application || job.Maps == 1):
		return "ACCEPTED", "UNDEFINED"
	}
	return "RUNNING", "UNDEFINED"
}

func appType(job *wire.JobStatus) string {
	if job.Application {
		return "YARN"
	}
	return "MAPREDUCE"
}

func appProgress(job *wire.JobStatus) string {
	if job.Reduces == 0 {
		return fmt.Sprint(job.MapPermille/10, "%")
	}
	return fmt.Sprint((job.MapPermille+job.ReducePermille)/20, "%")
}

func (s *shell) application([]string) {
	switch {
	case s.has("-list"):
		s.listApplications()
	case s.has("-status"):
		s.applicationStatus(s.flags["-status"])
	case s.has("-kill"):
		s.killApplication(s.flags["-kill"])
	case s.has("-appId") && s.has("-updatePriority"):
		s.setPriority([]string{s.flags["-appId"], s.flags["-updatePriority"]})
	default:
		s.misuse("give -list, -status, -kill, or -appId with -updatePriority")
	}
}

func (s *shell) listApplications() {
	words := func(text string) []string { return strings.Fields(strings.ToUpper(strings.ReplaceAll(text, ",", " "))) }
	states, types := words(cmp.Or(s.flags["-appStates"], "SUBMITTED,ACCEPTED,RUNNING")), words(s.flags["-appTypes"])
	for _, state := range states {
		if known := "ALL,NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING,FINISHED,FAILED,KILLED"; !slices.Contains(words(known), state) {
			s.misuse("%q is not one of %s", state, known)
			return
		}
	}
	list, err := wire.List.Call(s.Cluster.JobTracker(), &rpc.Empty{})
	if !s.check(err) {
		return
	}
	jobs := slices.DeleteFunc(list.Jobs, func(job *wire.JobStatus) bool {
		state, _ := appState(job)
		return !slices.Contains(states, "ALL") && !slices.Contains(states, state) || len(types) > 0 && !slices.Contains(types, appType(job))
	})
	const row = "%30s\t%20s\t%20s\t%10s\t%10s\t%18s\t%18s\t%15s\t%35s\n"
	s.printf("Total number of applications (application-types: [%s], states: [%s] and tags: []):%d\n", strings.Join(types, ", "), strings.Join(states, ", "), len(jobs))
	s.printf(row, "Application-Id", "Application-Name", "Application-Type", "User", "Queue", "State", "Final-State", "Progress", "Tracking-URL")
	for _, job := range jobs {
		state, final := appState(job)
		s.printf(row, wire.ApplicationID(job.Id), oneField(job.Name), appType(job), job.User, queueName(job), state, final, appProgress(job), "N/A")
	}
}

// labelled prints labels and values in turn.
func (s *shell) labelled(title string, pairs ...string) {
	s.printf("%s : \n", title)
	for pair := range slices.Chunk(pairs, 2) {
		s.printf("\t%s : %s\n", pair[0], oneField(pair[1]))
	}
}

func (s *shell) applicationStatus(id string) {
	job, found := s.findJob(id)
	if !found {
		return
	}
	state, final := appState(job)
	s.labelled("Application Report", "Application-Id", wire.ApplicationID(job.Id), "Application-Name", job.Name, "Application-Type", appType(job),
		"User", job.User, "Queue", queueName(job), "Application Priority", scheduler.Priority(job.Priority).String(),
		"Start-Time", fmt.Sprint(job.SubmittedMillis), "Finish-Time", fmt.Sprint(job.FinishedMillis), "Progress", appProgress(job),
		"State", state, "Final-State", final, "Running Containers", fmt.Sprint(job.Running), "Diagnostics", cmp.Or(job.Diagnostic, job.Waiting))
}

func (s *shell) killApplication(id string) {
	job, err := wire.Kill.Call(s.Cluster.JobTracker(), &wire.JobRequest{Job: jobID(id)})
	if !s.answered(err) {
		return
	} else if job.State != wire.State_KILLING {
		s.printf("Application %s has already finished \n", wire.ApplicationID(job.Id))
		return
	}
	s.printf("Killing application %s\n", wire.ApplicationID(job.Id))
	s.check((&jobclient.Follower{Cluster: s.Cluster, Job: job, Changed: func(*wire.JobStatus) {}}).Follow())
}
