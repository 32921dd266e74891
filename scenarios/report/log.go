// Package report shows a run: as a story, as logs, as a page of HTML and as a trace for Perfetto.
package report

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/sim"
)

// Line is one record of a node's log.
type Line struct {
	// Time is the world's.
	Time  time.Duration
	Level slog.Level
	// Daemon is node/daemon.
	Daemon, Message string
	Attrs           []slog.Attr
}

// Node returns the node's name.
func (l Line) Node() string {
	node, _, _ := strings.Cut(l.Daemon, "/")
	return node
}

func (l Line) attr(key string) string {
	if i := slices.IndexFunc(l.Attrs, func(a slog.Attr) bool { return a.Key == key }); i >= 0 {
		return l.Attrs[i].Value.String()
	}
	return ""
}

// Text returns the message with its attributes.
func (l Line) Text() string {
	text := l.Message
	for _, a := range l.Attrs {
		text += fmt.Sprintf(" %s=%v", a.Key, a.Value)
	}
	return strings.ReplaceAll(text, "\n", "; ")
}

// Log collects a run's logs. Give its Handler to scenarios.Options.
type Log struct{ Lines []Line }

// Handler returns a handler that adds to the log.
func (l *Log) Handler() slog.Handler { return handler{log: l} }

type handler struct {
	log   *Log
	attrs []slog.Attr
}

func (h handler) Enabled(context.Context, slog.Level) bool { return true }
func (h handler) WithGroup(string) slog.Handler            { return h }

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.log, slices.Concat(h.attrs, attrs)}
}

func (h handler) Handle(_ context.Context, record slog.Record) error {
	line := Line{Time: record.Time.Sub(sim.Epoch()), Level: record.Level, Message: record.Message}
	add := func(a slog.Attr) bool {
		if a.Key == "node" && line.Daemon == "" {
			line.Daemon = a.Value.String()
		} else {
			line.Attrs = append(line.Attrs, slog.String(a.Key, a.Value.String()))
		}
		return true
	}
	for _, a := range h.attrs {
		add(a)
	}
	record.Attrs(add)
	h.log.Lines = append(h.log.Lines, line)
	return nil
}

// Filter chooses lines. An empty field matches all.
type Filter struct {
	// Node matches the lines of that node. Block and Job match those that mention one, by its id or its number.
	Node, Block, Job string
}

// Matches reports whether a line is wanted.
func (f Filter) Matches(l Line) bool {
	job := l.attr("job")
	return (f.Node == "" || l.Node() == f.Node || l.Daemon == f.Node) &&
		(f.Block == "" || strings.Contains(l.Text(), "blk_"+strings.TrimPrefix(f.Block, "blk_"))) &&
		(f.Job == "" || job == f.Job || strings.TrimLeft(job[strings.LastIndex(job, "_")+1:], "0") == strings.TrimLeft(f.Job, "0"))
}

// attempt is a span of a task attempt, and how it ended: won, failed or unfinished.
type attempt struct {
	scenarios.Span
	End string
}

func (l *Log) attempts(t scenarios.Timeline) (attempts []attempt) {
	positions := map[string]int{}
	for _, line := range l.Lines {
		id, at := line.attr("attempt"), line.Time-t.Origin
		i, started := positions[id]
		switch {
		case line.Message == wire.LogAttemptStarted:
			positions[id] = len(attempts)
			attempts = append(attempts, attempt{scenarios.Span{Node: line.attr("tasktracker"), What: id, From: at, To: at}, "unfinished"})
		case line.Message == wire.LogAttemptWon && started:
			attempts[i].To, attempts[i].End = at, "won"
		case line.Message == wire.LogAttemptFailed && started:
			attempts[i].To, attempts[i].End = at, "failed"
		}
	}
	return attempts
}
