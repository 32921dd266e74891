package shell

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/mapreduce/streaming"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn/application"
)

// imageName is that of the image among an application's files.
const imageName = "_image"

func (s *shell) bounded(flag string, usual, least, most int) int {
	n, err := strconv.Atoi(cmp.Or(s.flags[flag], strconv.Itoa(usual)))
	if err != nil || n < least || n > most {
		s.misuse("%s must be from %d to %d", flag, least, most)
	}
	return n
}

func (s *shell) runContainers(command []string) {
	like := application.Container{Command: command, Env: s.repeated["--env"], Cores: s.bounded("--cores", 1, 1, 1<<16), GPUs: s.bounded("--gpus", 0, 0, 1024)}
	count := s.bounded("--containers", 1, 1, wire.MaxContainers)
	var err error
	if like.Memory, err = config.ParseSize(cmp.Or(s.flags["--memory"], "1GiB"), 1<<20); err != nil || like.Memory <= 0 {
		s.misuse("--memory must be a size, such as 512MiB")
	} else if i := slices.IndexFunc(like.Env, func(v string) bool { return strings.Index(v, "=") < 1 }); i >= 0 {
		s.misuse("--env %q is not KEY=VALUE", like.Env[i])
	}
	if s.stopped {
		return
	}
	request := jobclient.Application{App: application.RunName, Title: cmp.Or(s.flags["--name"], strings.ToValidUTF8(path.Base(command[0]), "?")), Logs: s.flags["--logs"], Detach: s.has("--detach")}
	for flag, key := range map[string]string{"--queue": "mapreduce.job.queuename=", "--priority": "mapreduce.job.priority="} {
		if s.has(flag) {
			request.Settings = append(request.Settings, key+s.flags[flag])
		}
	}
	var typed []streaming.File
	for _, flag := range []string{"--file", "--archive"} {
		for _, value := range s.repeated[flag] {
			name, alias, _ := strings.Cut(value, "#")
			typed = append(typed, streaming.File{Path: name, Name: alias, Local: true, Archive: flag == "--archive"})
		}
	}
	if image := s.flags["--image"]; image != "" {
		s.Domain.Outside(func() { image, err = packed(image) })
		if !s.check(err) {
			return
		} else if image != s.flags["--image"] {
			defer func() { s.check(os.Remove(image)) }()
		}
		like.Image, typed = imageName, append(typed, streaming.File{Path: image, Name: imageName, Local: true})
	}
	if request.Files, err = sideFiles(s.Client, typed); s.check(err) {
		request.Args = application.RunArgs(count, like)
		s.await(request)
	}
}

// packed returns a temporary tar of a local directory, since the file system would lose its links. Anything else it returns as it is.
func packed(name string) (string, error) {
	if info, _ := os.Stat(name); info == nil || !info.IsDir() { // one that is missing is found to be so later
		return name, nil
	}
	file, err := os.CreateTemp("", "howdah-image-*.tar")
	if err != nil {
		return "", err
	}
	archive := tar.NewWriter(file)
	if err := errors.Join(archive.AddFS(os.DirFS(name)), archive.Close(), file.Close()); err != nil {
		return "", errors.Join(fmt.Errorf("packing %s: %w", name, err), os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func (s *shell) await(request jobclient.Application) {
	var last mapreduce.Status
	request.Progress = func(now mapreduce.Status) {
		if last.ID == "" {
			s.warn("Submitted application %s", now.ID)
		}
		if now.Waiting != "" && now.Waiting != last.Waiting {
			s.warn("Waiting: %s", now.Waiting)
		}
		last.ID, last.Waiting = now.ID, cmp.Or(now.Waiting, last.Waiting)
	}
	ran, err := s.Cluster.RunApplication(request)
	if request.Detach && err == nil {
		s.printf("%s\n", ran.ID)
	} else if ran.ID != "" && s.Env.Canceled() == nil && !errors.Is(err, mapreduce.ErrMayBeRunning) {
		s.printOutput(ran.ID)
	}
	if !s.check(err) && ran.ID != "" {
		s.code = exitFailed
	}
}

// printOutput prints what each container wrote in the run that counted, in the order of their numbers.
func (s *shell) printOutput(id string) {
	job, found := s.findJob(id)
	if !found {
		return
	}
	logs, ok := s.logsOf(job)
	history, found := s.recall(id)
	if !ok || !found {
		return
	}
	superseded := map[string]bool{}
	for _, a := range history.Attempts {
		superseded[a.Id] = a.Killed
	}
	for _, l := range logs {
		switch {
		case superseded[l.attempt.String()]:
		case l.kind == application.StdoutSuffix:
			s.copyLog(s, l.path)
		case s.check(s.out.Flush()):
			s.copyLog(s.problems, l.path)
		}
	}
}

type containerLog struct {
	attempt    wire.Attempt
	path, kind string
}

func (s *shell) logsOf(job *wire.JobStatus) (logs []containerLog, ok bool) {
	if job.Output == "" {
		return nil, s.check(status.Denied.Errorf("%s belongs to %s", wire.ApplicationID(job.Id), job.User))
	}
	entries, err := s.HDFS.List(job.Output)
	for _, entry := range entries {
		kind := path.Ext(entry.Name())
		if attempt, ok := wire.ParseAttempt(strings.TrimSuffix(entry.Name(), kind)); ok {
			logs = append(logs, containerLog{attempt, entry.Path, kind})
		}
	}
	slices.SortStableFunc(logs, func(a, b containerLog) int {
		return cmp.Or(cmp.Compare(a.attempt.Index, b.attempt.Index), cmp.Compare(a.attempt.Try, b.attempt.Try))
	})
	return logs, errors.Is(err, status.NotFound) || s.check(err) // one that printed nothing leaves no directory
}

func (s *shell) copyLog(to io.Writer, name string) {
	file, err := s.HDFS.Open(name)
	if err == nil {
		_, err = io.Copy(to, file)
		err = errors.Join(err, file.Close())
	}
	s.check(err)
}

func (s *shell) containerLogs([]string) {
	only, kind := s.flags["-containerId"], s.flags["-log_files"]
	container, _ := wire.ParseAttempt(only)
	id := cmp.Or(s.flags["-applicationId"], container.Job)
	if id == "" {
		s.misuse("give -applicationId or -containerId")
		return
	}
	job, found := s.findJob(id)
	if !found {
		return
	} else if !job.Application {
		s.jobLogs(slices.DeleteFunc([]string{id, only}, func(word string) bool { return word == "" }))
		return
	}
	logs, _ := s.logsOf(job)
	for _, l := range logs {
		if (only == "" || only == l.attempt.String()) && (kind == "" || kind == "ALL" || kind == l.kind[1:]) {
			s.printf("Container: %s\nLogType:%s\nLogContents:\n", l.attempt, l.kind[1:])
			s.copyLog(s, l.path)
			s.printf("\nEnd of LogType:%s\n\n", l.kind[1:])
		}
	}
}
