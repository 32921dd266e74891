package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/sim"
)

// Term is a word that scenarios can use, and what it means.
type Term struct {
	Name string `json:"name"`
	Help string `json:"help"`
}

// Targets lists the targets of faults, besides the names of nodes and racks.
func Targets() []Term {
	return []Term{
		{"any-worker", "a running worker, drawn by the seed"}, {"any-master", "likewise a master"},
		{"any-node", "likewise a worker or a master"}, {"any-client", "likewise a client"}, {"any-rack", "a rack of workers"},
		{"namenode-leader", "the leading NameNode's node; the fault waits for there to be one"}, {"jobtracker-leader", "likewise the JobTracker's"},
		{"here", "the node that hit the probe, or sent the call, that the fault waits for"}, {"here-rack", "that node's rack"},
		{"workers", "every worker"}, {"masters", "every master"}, {"clients", "every client"}, {"all", "every node"},
	}
}

func termNames(terms []Term) (names []string) {
	for _, term := range terms {
		names = append(names, term.Name)
	}
	return names
}

// numbered reports whether a name is the prefix and a number from 1 up to the last.
func numbered(name, prefix string, last int) bool {
	digits, ok := strings.CutPrefix(name, prefix)
	n, _ := strconv.Atoi(digits)
	return ok && n >= 1 && n <= last && digits == strconv.Itoa(n)
}

func (p *plan) checkTarget(target string, f *plannedFault) error {
	c := p.Cluster
	if strings.Contains(target, "client") && !f.kind.Network {
		return errors.New("only network faults strike clients")
	}
	for _, kind := range []struct {
		prefix string
		count  int
	}{{"worker-", c.Racks * c.WorkersPerRack}, {"master-", len(c.Masters)}, {"rack-", c.Racks}, {"client-", p.clients}} {
		if numbered(target, kind.prefix, kind.count) || slices.Contains(c.Masters, target) {
			return nil
		}
		if numbered(target, kind.prefix, 1<<30) {
			return fmt.Errorf("there are only %d %ss", kind.count, strings.TrimSuffix(kind.prefix, "-"))
		}
	}
	if names := termNames(Targets()); !slices.Contains(names, target) {
		return param.Unknown("target", target, append(names, "worker-1", "master-1", "rack-1", "client-1"))
	}
	if strings.HasPrefix(target, "here") && f.trigger.event == "" {
		return errors.New("only a fault that waits for a probe or a call has a here")
	}
	return nil
}

// fix replaces the parts of a target that are drawn, or that depend on the trigger, with names.
func (c *cluster) fix(target string, here *sim.Node, dice *sim.Dice) string {
	words := splitList(strings.ToLower(target))
	for i, word := range words {
		var from []*member
		switch word {
		case "here":
			words[i] = here.Name()
		case "here-rack":
			words[i] = here.Rack()
		case "any-rack":
			words[i] = c.workers[dice.IntN(len(c.workers))].Rack()
		case "any-worker":
			from = c.workers
		case "any-master":
			from = c.masters
		case "any-node":
			from = c.members
		case "any-client":
			from = c.clients
		}
		if running := slices.DeleteFunc(slices.Clone(from), func(m *member) bool { return !m.Up() }); len(running) > 0 {
			words[i] = running[dice.IntN(len(running))].Name()
		}
	}
	return strings.Join(words, ", ")
}

// Resolve implements fault.Cluster.
func (c *cluster) Resolve(target string) (nodes []*sim.Node) {
	for _, word := range splitList(strings.ToLower(target)) {
		var leader *member
		if role, ok := strings.CutSuffix(word, "-leader"); ok {
			leader = c.leader(node.Role(role))
		}
		for _, m := range slices.Concat(c.members, c.clients) {
			named := m == leader || word == m.Name() || word == m.Rack() || word == "all" || word == m.kind+"s"
			if named && !slices.Contains(nodes, m.Node) {
				nodes = append(nodes, m.Node)
			}
		}
	}
	return nodes
}
