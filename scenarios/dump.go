package scenarios

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/howdah/howdah/core/node"
)

// dump writes a node's state, and what each of its tasks waits for.
func (r *run) dump(m *member, to io.Writer) error {
	w := bufio.NewWriter(to)
	state := "running"
	if !m.Up() {
		state = "down"
	}
	fmt.Fprintf(w, "%s on %s is %s, after event %d, at %v\n", m.Name(), m.Rack(), state, r.world.Events(), r.Elapsed())
	for _, s := range r.injector.strikes {
		for _, n := range s.nodes {
			if n == m.Node && !s.over {
				fmt.Fprintf(w, "  under the fault %v since %v\n", s.fault, s.began)
			}
		}
	}
	for _, role := range r.cluster.groups {
		if v := m.view(role); v.Running {
			fmt.Fprintf(w, "\n%s: term %d, applied %d, leads %t, votes %t\n", role, v.Term, v.Applied, v.Leads, v.Votes)
			dumpRole(w, m, role)
		}
	}
	fmt.Fprintln(w, "\ndisk:")
	dumpFiles(w, m, ".")
	fmt.Fprintln(w, "\ntasks:")
	for _, task := range m.Tasks() {
		waits := "with no timeout"
		if task.Until > 0 {
			waits = fmt.Sprint("until ", task.Until-r.origin)
		}
		if fmt.Fprintf(w, "  %s/%s ", task.Daemon, task.Name); len(task.Stack) == 0 {
			fmt.Fprintln(w, "has yet to run")
		} else {
			fmt.Fprintf(w, "waits %s in\n      %s\n", waits, strings.Join(task.Stack, "\n      "))
		}
	}
	return w.Flush()
}

func dumpRole(w io.Writer, m *member, role node.Role) {
	if role == node.JobTracker {
		for _, job := range m.daemons.JobTracker.View() {
			fmt.Fprintf(w, "  %s %s %v: maps %d/%d, reduces %d/%d %s\n",
				job.Id, job.Name, job.State, job.MapsDone, job.Maps, job.ReducesDone, job.Reduces, job.Diagnostic)
		}
		return
	}
	pool, _ := role.Pool()
	fmt.Fprintf(w, "  hears from: %s\n", strings.Join(m.daemons.NameNodes[pool].Live(), " "))
	for _, file := range m.daemons.NameNodes[pool].View().Files {
		fmt.Fprintf(w, "  %s: %d bytes, open %t\n", file.Path, file.Length, file.Open)
		for _, block := range file.Blocks {
			fmt.Fprintf(w, "      %v stamp %d, %d bytes, under construction %t\n", block.ID, block.Stamp, block.Length, block.Building)
		}
	}
}

func dumpFiles(w io.Writer, m *member, dir string) {
	for _, file := range m.Files(dir) {
		switch name := path.Join(dir, file.Name); {
		case file.Directory:
			dumpFiles(w, m, name)
		case len(file.Rots) > 0:
			fmt.Fprintf(w, "  %s (%d bytes, rotted)\n", name, file.Size)
		default:
			fmt.Fprintf(w, "  %s (%d bytes)\n", name, file.Size)
		}
	}
}
