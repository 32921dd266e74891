package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/node"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/real/health"
)

// atOnce bounds the nodes that the operator talks to at a time.
const atOnce = 64

// operator is the superuser at work on a cluster.
type operator struct {
	*env.Env
	*Cluster
	leaders *jobclient.Cluster
	agents  *rpc.Client
	// advertised has the address that each worker last gave the masters, once they have been asked.
	advertised map[string]string
}

func (c *Cluster) operate(ctx context.Context, use func(*operator) error) error {
	_, identity, err := ReadCredential(filepath.Join(c.Dir, CredentialFile))
	if err != nil {
		return err
	}
	machine, err := real.NewMachine(real.Options{Identity: identity, Screen: c.charter.screen})
	if err != nil {
		return err
	}
	defer machine.Close()
	domain, e := machine.NewDomain("client", c.Dir)
	settings := config.Default()
	settings.Mounts = c.charter.shared().Mounts
	settings.FailoverTimeout = callTimeout // which covers an election
	o := &operator{Env: e, Cluster: c, leaders: jobclient.NewCluster(e, client.Config{Masters: c.Masters(), Settings: settings}, nil), agents: rpc.NewClient(e, agent)}
	return domain.Run(ctx, func() error { return use(o) })
}

// locate asks the masters where the workers are. Without an answer, the charter's word must do. Blocks.
func (o *operator) locate() {
	if o.advertised = map[string]string{}; !o.Deployed() {
		return
	}
	storage, err := o.leaders.HDFS.Report()
	for _, n := range storage.GetNodes() {
		o.advertised[n.Host.Name] = n.Host.Address
	}
	if err == nil && slices.ContainsFunc(o.charter.Nodes, func(h host) bool { return h.has(node.TaskTracker) && !h.has(node.DataNode) }) {
		roster, _ := wire.Nodes.Call(o.leaders.JobTracker(), &rpc.Empty{})
		for _, n := range roster.GetNodes() {
			o.advertised[n.Node.Name] = cmp.Or(o.advertised[n.Node.Name], n.Node.Address)
		}
	}
}

// addresses returns where a node may be, the likeliest first.
func (o *operator) addresses(h host) (addresses []string) {
	for _, address := range []string{o.advertised[h.Name], h.Address} {
		if address != "" && !strings.HasPrefix(address, ":") && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

var errDown = errors.New("it is not running")

// callAgent tries each address that a node may be at. Blocks.
func callAgent[Q, R rpc.Message](o *operator, h host, method rpc.Method[Q, R], request Q) (R, error) {
	reply, err := method.NewReply(), errors.New("it has never reported, so its address is unknown")
	if pid, failure := holder(o.NodeDir(h.Name)); !o.Deployed() && pid == 0 && failure == nil {
		return reply, errDown
	}
	for _, address := range o.addresses(h) {
		if reply, err = method.Call(o.agents, env.Peer{Name: h.Name, Address: address}, request, callTimeout); !errors.Is(err, env.ErrBroken) && !errors.Is(err, env.ErrTimeout) {
			break
		}
	}
	return reply, err
}

// each does something for every node, several at a time. Blocks.
func (o *operator) each(do func(i int, h host)) error {
	if o.advertised == nil {
		o.locate()
	}
	return o.Parallel("node", len(o.charter.Nodes), atOnce, func(i int) error {
		do(i, o.charter.Nodes[i])
		return o.Canceled()
	})
}

func (o *operator) health(h host) (*health.Node, error) {
	reply, err := callAgent(o, h, askHealth, &rpc.Empty{})
	return &reply.Value, err
}

// publish gives every node the charter, and returns those that may run and did not get it. They will from the others. Blocks.
func (o *operator) publish(leavers ...host) (missed []string, err error) {
	authority, err := o.authority()
	if err != nil {
		return nil, err
	}
	signed, err := o.charter.sign(authority)
	if err != nil {
		return nil, err
	}
	request, ahead := &document[news]{Value: news{Revision: o.charter.Revision, Signed: signed}}, error(nil)
	for _, h := range leavers {
		_, _ = callAgent(o, h, exchange, request) // if it is not told, it is refused by the others
	}
	err = o.each(func(_ int, h host) {
		if reply, err := callAgent(o, h, exchange, request); err != nil && !errors.Is(err, errDown) {
			missed = append(missed, h.Name)
		} else if theirs := reply.Value.Revision; theirs > o.charter.Revision {
			ahead = fmt.Errorf("%s has revision %d of the cluster's description, and %s has only %d: it is an old copy of the cluster's folder", h.Name, theirs, o.Dir, o.charter.Revision)
		}
	})
	slices.Sort(missed)
	return missed, cmp.Or(err, ahead)
}

// amend revises the charter and publishes it. It returns the nodes that were not reached.
func (c *Cluster) amend(ctx context.Context, change func(*charter) error, rekeyed ...string) (missed []string, err error) {
	if err := c.revise(change, rekeyed...); err != nil {
		return nil, err
	}
	err = c.operate(ctx, func(o *operator) (err error) {
		missed, err = o.publish()
		return err
	})
	return missed, err
}
