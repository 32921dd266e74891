package scenarios

import (
	"cmp"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/scenarios/workload"
)

// simulate adds the nodes, whose first life only formats their disks, and starts the daemons.
func (c *cluster) simulate(p *plan) error {
	configs := map[*member]node.Config{}
	c.lay(p, func(m *member, own node.Config, host env.Host) {
		if configs[m] = own; m.Node != nil {
			own.Self, c.fetched = m.Peer(), c.fetched+m.fetched()
			m.daemons = node.Start(host, own)
		}
	})
	var (
		stock *node.Stock
		busy  int
	)
	begin := func(m *member, name string, work func(*env.Env) error) {
		busy++
		m.Daemon(name, func(e *env.Env) error {
			defer func() { busy-- }()
			return work(e)
		})
	}
	run := func(done func() bool) error { return c.world.Run(time.Minute, done) }
	if slices.ContainsFunc(p.workloads, func(w workload.Workload) bool { return len(w.Stock) > 0 }) {
		begin(c.clients[0], "stock", func(e *env.Env) (err error) {
			stock, err = node.NewStock(e, configs[c.masters[0]], c.hosts(), p.stock)
			return err
		})
		run = c.world.Prepare
		if err := run(func() bool { return busy == 0 }); err != nil {
			return err
		}
	}
	for _, m := range c.members {
		for _, role := range configs[m].Daemons() {
			begin(m, string(role), func(e *env.Env) error { return stock.Format(e, configs[m], role) })
		}
	}
	if err := run(func() bool { return busy == 0 }); err != nil {
		return err
	}
	for _, m := range c.members {
		m.Crash()
		m.Start()
	}
	return nil
}

// hosts returns the workers in the order of their names.
func (c *cluster) hosts() (hosts []*hdfs.Host) {
	for _, m := range c.workers {
		hosts = append(hosts, &hdfs.Host{Name: m.Name(), Address: m.Name(), Rack: "/" + m.Rack()})
	}
	slices.SortFunc(hosts, func(a, b *hdfs.Host) int { return cmp.Compare(a.Name, b.Name) })
	return hosts
}

// stock yields the path and the size of each file that is there from the start.
func (p *plan) stock(yield func(string, int64) bool) {
	for i, w := range p.workloads {
		for _, stock := range w.Stock {
			for name, size := range stock.All(p.dir(i)) {
				if !yield(name, size) {
					return
				}
			}
		}
	}
}
