package namenode_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/namenode/internal/namespace"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/topology"
	"github.com/howdah/howdah/real"
	"github.com/howdah/howdah/real/cluster"
	"github.com/howdah/howdah/real/connect"
	"github.com/howdah/howdah/real/dfs"
	"github.com/howdah/howdah/scenarios/fsbench"
	"github.com/howdah/howdah/transport"
)

var (
	files   = flag.Int("files", 10_000_000, "one-block files in the large namespace")
	masters = flag.Int("masters", 3, "masters of each cluster")
)

const (
	heapFile   = "heap"
	fileLength = 1 << 20
)

// TestMain makes this binary a node too, which on SIGUSR1 writes down its live heap.
func TestMain(m *testing.M) {
	if real.TuneMemory(); len(os.Args) < 4 || os.Args[1] != "node" {
		os.Exit(m.Run())
	}
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	go func() {
		for range asked {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			log.Print(os.WriteFile(heapFile, fmt.Appendln(nil, stats.HeapAlloc), 0o600))
		}
	}()
	log.Fatal(cluster.RunNode(context.Background(), cluster.NodeOptions{Folder: cluster.Folder{Dir: os.Args[3]}, Out: os.Stdout, Err: os.Stderr}))
}

// rig is a real cluster with three DataNodes.
type rig struct {
	*testing.B
	*cluster.Cluster
}

func (r rig) must(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func newRig(b *testing.B) rig {
	c, err := cluster.Up(b.Context(), b.TempDir(), cluster.Shape{Masters: *masters}, []string{"transport.same-host=quic"})
	r := rig{b, c}
	r.must(err)
	b.Cleanup(func() { r.must(c.Down()) })
	return r
}

func (r rig) use(do func(*connect.Client) error) {
	r.must(connect.Run(r.Context(), connect.Options{Cluster: r.Dir}, do))
}

// BenchmarkLarge gives real NameNodes a large namespace as their first snapshot. Three stand-ins
// report its replicas, which are on no disk.
func BenchmarkLarge(b *testing.B) {
	empty, large := newRig(b), newRig(b)
	large.fill()
	large.restart("first start", func(cluster.NodeStatus) bool { return true })
	rates := map[string][2][]float64{}
	for range 5 {
		for i, r := range []rig{empty, large} {
			client, err := dfs.Connect(b.Context(), connect.Options{Cluster: r.Dir})
			r.must(err)
			r.must(errors.Join(fsbench.Run(b.Context(), client, "/", fsbench.Size{Operations: 20_000}, func(row fsbench.Row) {
				both := rates[row.Name]
				both[i] = append(both[i], row.Rate)
				rates[row.Name] = both
			}), client.Close()))
		}
	}
	for name, both := range env.Sorted(rates) {
		before, after := slices.Sorted(slices.Values(both[0]))[2], slices.Sorted(slices.Values(both[1]))[2]
		fmt.Printf("%-16s %6.0f a second when empty, %6.0f when large: %.0f%%\n", name, before, after, 100*after/before)
	}
	fmt.Printf("live heap of a master's whole process: %.0f bytes a file\n", float64(large.heap())/float64(*files))
	large.restart("restart of every master at once", func(n cluster.NodeStatus) bool { return slices.Contains(n.Roles, hdfs.NameNode) })
	large.beside("a checkpoint", func(c *connect.Client) error {
		_, err := consensus.Checkpoint.Call(c.HDFS.NameNode("/"), &rpc.Empty{})
		return err
	})
	large.beside("deleting every file, and the minute after", func(c *connect.Client) error {
		return errors.Join(c.HDFS.RemoveAll("/warehouse"), c.Env.Sleep(time.Minute))
	})
}

// beside times another caller's changes while something heavy goes on.
func (r rig) beside(what string, heavy func(*connect.Client) error) {
	r.use(func(c *connect.Client) (err error) {
		var waits []time.Duration
		over := false
		c.Env.Spawn("heavy", func() { err, over = heavy(c), true })
		for !over {
			began := time.Now()
			if err := c.HDFS.MkdirAll("/light"); err != nil {
				return err
			}
			waits = append(waits, time.Since(began))
			r.must(c.Env.Sleep(10 * time.Millisecond))
		}
		slices.Sort(waits)
		fmt.Printf("a mkdir beside %s: median %v, longest %v\n", what, waits[len(waits)/2].Round(time.Microsecond), waits[len(waits)-1].Round(time.Millisecond))
		return err
	})
}

func pathOf(i int) string {
	return fmt.Sprintf("/warehouse/table-%05d/part-r-%05d.parquet", i/1000, i%1000)
}

type unobserved struct{}

func (unobserved) Finished(hdfs.BlockID, []string) {}
func (unobserved) Changed(hdfs.BlockID)            {}
func (unobserved) ServiceChanged()                 {}

// fill stops the cluster, and makes it a large one.
func (r rig) fill() {
	peers, identity, err := cluster.ReadCredential(filepath.Join(r.Dir, cluster.CredentialFile))
	r.must(errors.Join(err, r.Down()))
	ns, writer := namespace.New(unobserved{}), consensus.Context{Client: "writer/1", User: identity.Principal().User, UnixMillis: time.Now().UnixMilli()}
	hosts := []*hdfs.Host{{Name: "stand-in-1", Rack: "/rack-1"}, {Name: "stand-in-2", Rack: "/rack-2"}, {Name: "stand-in-3", Rack: "/rack-2"}}
	ns.Init(&namespace.Pool{Id: "large", TokenKey: []byte("key"), Superuser: writer.User}, 0)
	ns.Register(hosts)
	var first *hdfs.Block
	for i := range *files {
		if i%1000 == 0 {
			r.must(ns.Mkdir(writer, &hdfs.MkdirRequest{Path: filepath.Dir(pathOf(i)), Parents: true, Mode: 0o755}))
		}
		file, created := ns.Create(writer, &hdfs.CreateRequest{Path: pathOf(i), Replication: 3, BlockSize: 128 << 20, Mode: 0o644})
		located, added := ns.AddBlock(writer, &hdfs.WriterRequest{File: file.GetId(), Pipeline: hosts})
		first, located.Block.Length = cmp.Or(first, located.Block), fileLength
		if err := cmp.Or(created, added, ns.Complete(writer, &hdfs.WriterRequest{File: file.Id, Last: located.Block})); err != nil {
			r.Fatal(err)
		}
	}
	state := ns.Snapshot()()
	machine, err := real.NewMachine(real.Options{})
	r.must(err)
	for _, master := range peers {
		dir := filepath.Join(r.Dir, master.Name, hdfs.NameNode)
		r.must(errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)))
		domain, e := machine.NewDomain("format", dir)
		r.must(domain.Run(r.Context(), func() error {
			return consensus.Format(e, consensus.Config{Masters: peers, Self: master.Name}, state...)
		}))
	}
	for i, host := range hosts {
		r.must(os.RemoveAll(filepath.Join(r.Dir, fmt.Sprint("worker-", i+1), hdfs.DataNode)))
		r.standIn(host, peers, first)
	}
}

func (r rig) standIn(host *hdfs.Host, peers topology.Masters, first *hdfs.Block) {
	pem, err := os.ReadFile(filepath.Join(r.Dir, "authority.pem"))
	r.must(err)
	authority, err := transport.ParseIdentity(pem)
	r.must(err)
	identity, err := authority.Issue(env.Principal{Kind: env.Worker, Name: host.Name}, transport.Terms{Now: time.Now()})
	r.must(err)
	machine, err := real.NewMachine(real.Options{Dir: r.TempDir(), Identity: identity})
	r.must(err)
	for _, master := range peers {
		machine.Daemon(master.Name, func(e *env.Env) error {
			client, beat := rpc.NewClient(e, hdfs.NameNode), &hdfs.Heartbeat{Host: host, Unwritable: true}
			for listed := 0; ; {
				beat.Sequence, beat.Inventory = beat.Sequence+1, nil
				if beat.Session != 0 && listed < *files {
					beat.Inventory = inventory(first, listed)
				}
				switch orders, err := hdfs.SendHeartbeat.Call(client, master, beat, 6*time.Second); {
				case err == nil && orders.Session != 0:
					beat.Session, listed = orders.Session, 0
				case err == nil && beat.Inventory != nil:
					listed += hdfs.CountReplicas(beat.Inventory.Replicas)
				case e.Sleep(time.Second) != nil:
					return nil
				}
			}
		})
	}
}

// inventory is the part of a report that follows so many replicas, as a DataNode would cut it.
func inventory(first *hdfs.Block, listed int) *hdfs.Inventory {
	part, end := &hdfs.Inventory{}, min(listed+50_000, *files)
	for i := uint64(listed); i < uint64(end); i++ {
		part.Replicas = hdfs.Replica{ID: hdfs.BlockID(first.Id + i), Stamp: first.Stamp + i, Length: fileLength, State: hdfs.ReplicaState_FINAL}.Append(part.Replicas)
	}
	if listed > 0 {
		part.From = first.Id + uint64(listed)
	}
	if end < *files {
		part.To = first.Id + uint64(end)
	}
	return part
}

// restart kills some nodes, and times how long it is until the last file's three replicas are known.
func (r rig) restart(what string, kill func(cluster.NodeStatus) bool) {
	nodes, _, err := r.Processes()
	r.must(err)
	for _, n := range nodes {
		if n.PID != 0 && kill(n) {
			r.must(syscall.Kill(n.PID, syscall.SIGKILL))
		}
	}
	time.Sleep(time.Second) // for them to be gone
	began := time.Now()
	_, err = cluster.Up(r.Context(), r.Dir, cluster.Shape{}, nil)
	r.must(err)
	serving := time.Since(began)
	r.use(func(c *connect.Client) error {
		for {
			blocks, err := c.HDFS.Blocks(pathOf(*files - 1))
			if err != nil || blocks[0].Good == 3 {
				fmt.Printf("%s: serves after %.1f s, and has every location after %.1f s\n", what, serving.Seconds(), time.Since(began).Seconds())
				return errors.Join(err, c.Env.Sleep(10*time.Second)) // for the followers to have them too
			}
			time.Sleep(100 * time.Millisecond)
		}
	})
}

// heap returns the largest of the masters'.
func (r rig) heap() (most int64) {
	nodes, _, err := r.Processes()
	r.must(err)
	for _, n := range nodes[:*masters] {
		r.must(syscall.Kill(n.PID, syscall.SIGUSR1))
		var size int64
		for ; size == 0; time.Sleep(100 * time.Millisecond) {
			text, _ := os.ReadFile(filepath.Join(n.Dir, heapFile)) // it is not there at first
			_, _ = fmt.Sscanln(string(text), &size)
		}
		most = max(most, size)
	}
	return most
}
