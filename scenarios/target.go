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
		{"namenode-leader", "the leading NameNode's node; the fault waits for there to be one. namenode-1-leader is that of the first mounted namespace"}, {"jobtracker-leader", "likewise the JobTracker's"},
		{"here", "the node of the probe, call, reply or disk call that the fault waits for"}, {"here-rack", "that node's rack"},
		{"any-20-workers", "so many running workers, or with any-5%-workers that share, drawn by the seed"}, {"racks", "with mtbf, each rack of workers as one"},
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
	if role, leads := strings.CutSuffix(target, "-leader"); leads && f.MTBF == 0 && slices.Contains(node.Groups(p.settings), node.Role(role)) {
		return nil
	} else if _, some := someWorkers(target, 1); some {
		return nil
	} else if drawn := strings.HasPrefix(target, "any-") || strings.HasSuffix(target, "-leader"); f.MTBF > 0 && drawn && target == f.Params.Word(paramNode) {
		return errors.New("mtbf is that of each node, so it takes names, workers, masters or racks")
	} else if target == "racks" && f.MTBF == 0 {
		return errors.New("it goes with mtbf; any-rack is one of them, and workers all")
	}
	if names := termNames(Targets()); !slices.Contains(names, target) {
		return param.Unknown("target", target, append(names, "worker-1", "master-1", "rack-1", "client-1"))
	}
	if strings.HasPrefix(target, "here") && f.trigger.event == "" {
		return errors.New("only a fault that waits for a probe or a call has a here")
	}
	return nil
}

// someWorkers returns how many of all the workers a target such as any-20-workers names.
func someWorkers(target string, all int) (int, bool) {
	number, begins := strings.CutPrefix(target, "any-")
	number, ends := strings.CutSuffix(number, "-workers")
	n, err := param.ParseInt(number, "%", 1, maxWorkers)
	if strings.HasSuffix(number, "%") {
		n = max((all*n+50)/100, 1)
	}
	return n, begins && ends && err == nil
}

// fix replaces the parts of a target that are drawn, or that depend on the trigger, with names.
func (c *cluster) fix(target string, here *sim.Node, dice *sim.Dice) string {
	words := splitList(strings.ToLower(target))
	for i, word := range words {
		var from []*member
		count, some := someWorkers(word, len(c.workers))
		if from = c.workers; !some {
			count, from = 1, nil
		}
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
			var names []string
			for k := range min(count, len(running)) {
				drawn := k + dice.IntN(len(running)-k)
				names, running[drawn] = append(names, running[drawn].Name()), running[k]
			}
			words[i] = strings.Join(names, ", ")
		}
	}
	return strings.Join(words, ", ")
}

// Resolve implements fault.Cluster.
func (c *cluster) Resolve(target string) (nodes []*sim.Node) {
	seen := map[*member]bool{}
	for _, word := range splitList(strings.ToLower(target)) {
		named := []*member{c.byNode[c.world.Node(word)]}
		if role, ok := strings.CutSuffix(word, "-leader"); ok {
			named[0] = c.leader(node.Role(role))
		} else if named[0] == nil {
			named = slices.DeleteFunc(slices.Concat(c.members, c.clients), func(m *member) bool {
				return word != m.Rack() && word != "all" && strings.TrimSuffix(word, "s") != m.kind
			})
		}
		for _, m := range named {
			if m != nil && !seen[m] {
				nodes, seen[m] = append(nodes, m.Node), true
			}
		}
	}
	return nodes
}

// units returns the names of all that a target with an mtbf stands for.
func (c *cluster) units(target string) (names []string) {
	for _, n := range c.Resolve(target) {
		names = append(names, n.Name())
	}
	if slices.Contains(splitList(strings.ToLower(target)), "racks") {
		for _, m := range c.workers {
			names = append(names, m.Rack())
		}
	}
	return slices.Compact(names)
}
