package scenarios_test

import (
	"errors"
	"testing"
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/scenarios/simtest"
	"github.com/howdah/howdah/scenarios/workload"
)

func TestAUserCannotActAsADaemonOrUseABlockWithoutItsToken(t *testing.T) {
	x := tampering(func(c *workload.Client) error {
		denied := func(what string, err error) {
			if !errors.Is(err, status.Denied) {
				t.Errorf("%s: %v", what, err)
			}
		}
		answer := func(stream env.Stream, err error) error {
			if err == nil {
				_, err = rpc.Recv(stream, &rpc.Empty{}, time.Minute)
			}
			return err
		}
		if err := errors.Join(fs.WriteFile(c.Cluster.HDFS, "/a", []byte("a"), fs.CreateOptions{}), fs.WriteFile(c.Cluster.HDFS, "/b", []byte("b"), fs.CreateOptions{})); err != nil {
			return err
		}
		as, err := c.Cluster.HDFS.Blocks("/a")
		bs, failure := c.Cluster.HDFS.Blocks("/b")
		if err := errors.Join(err, failure); err != nil {
			return err
		}
		a, worker := as[0], as[0].Hosts[0].Peer()
		denied("reading with another block's token", answer(hdfs.ReadBlock.Open(c.Env, worker, &hdfs.ReadRequest{Block: a.Block, Token: bs[0].Token, To: 1})))
		denied("writing with a token to read", answer(hdfs.WriteBlock.Open(c.Env, worker, &hdfs.WriteRequest{Block: a.Block, Token: a.Token, BlockSize: 512})))
		denied("fetching map output", answer(wire.Fetch.Open(c.Env, worker, &wire.FetchRequest{})))
		_, err = hdfs.Seal.Call(rpc.NewClient(c.Env, hdfs.DataNode), worker, &hdfs.SealRequest{Id: a.Block.Id, NewStamp: 1 << 40}, time.Minute)
		denied("sealing a replica", err)
		_, err = hdfs.SendHeartbeat.Call(rpc.NewClient(c.Env, hdfs.NameNode), c.Config.Masters[0], &hdfs.Heartbeat{Host: a.Hosts[0]}, time.Minute)
		denied("reporting as a DataNode", err)
		_, err = yarn.SendHeartbeat.Call(consensus.NewClient(c.Env, yarn.JobTracker, c.Config.Masters, c.Config.Settings), &yarn.Heartbeat{})
		denied("reporting as a TaskTracker", err)
		denied("acting for another user", c.Cluster.HDFS.OnBehalf("someone", 0).Mkdir("/d"))
		return nil
	})
	simtest.Seeds(t, parse(t, "workload: tamper"), x, 1)
}
