package scenarios_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/mapreduce/jobclient"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/rpc"
	"github.com/howdah/howdah/core/yarn"
	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/fault"
	"github.com/howdah/howdah/scenarios/workload"
)

func FuzzScenario(f *testing.F) {
	for _, name := range scenarios.Builtin() {
		text, _ := scenarios.Text(name)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := scenarios.Parse("s.yaml", text)
		if err != nil {
			return
		}
		if again, err := scenarios.Parse("s.yaml", s.YAML()); err == nil && len(again.Faults) != len(s.Faults) {
			t.Errorf("it has %d faults, and when saved %d", len(s.Faults), len(again.Faults))
		}
	})
}

// mangler fills messages with values that are likely to mean something, or to be at some edge.
type mangler struct {
	*rand.Rand
	texts   []string
	numbers []int64
	blocks  []*hdfs.LocatedBlock
	// likely has, by a field's name, what gets a request past the first checks.
	likelyTexts   map[protoreflect.Name][]string
	likelyNumbers map[protoreflect.Name][]int64
}

func newMangler(seed uint64) *mangler {
	paths := []string{"/a", "/d", "/d/b", "/d/c", "/d/open"}
	return &mangler{
		Rand:    rand.New(rand.NewPCG(seed, 1)),
		texts:   []string{"", "/", "/a", "/d", "/d/b", "/d/new", "..", "worker-1", "wordcount", "run", "a=b", "dfs.replication=1", "<allocations/>", strings.Repeat("/x", 600)},
		numbers: []int64{0, 0, 1, 1, 2, 3, -1, 512, 600, 16386, 16387, 16388, 16389, 16390, 1 << 20, math.MaxInt32, math.MinInt32, math.MaxInt64, math.MinInt64},
		likelyTexts: map[protoreflect.Name][]string{
			"path": paths, "from": paths, "to": paths, "sources": paths, "output": paths, "name": {"worker-1", "worker-2"}, "address": {"worker-1", "worker-2"},
			"settings": {"mapreduce.map.maxattempts=100", "mapreduce.job.speculative.minimum-runtime=10"},
		},
		likelyNumbers: map[protoreflect.Name][]int64{
			"mode": {0o644}, "replication": {1, 2}, "block_size": {512, 1024}, "length": {0, 1, 512}, "offset": {0}, "from": {0}, "to": {1, 512}, "only_id": {0},
			"memory": {1 << 28}, "cores": {0, 1}, "gpus": {0}, "reducers": {0, 1, 2}, "partition": {0},
		},
	}
}

func (m *mangler) fill(message protoreflect.Message, depth int) {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case m.IntN(6) == 0 || m.IntN(2) == 0 && field.Message() != nil && depth > 0 || field.Message() != nil && depth > 3:
		case field.IsList():
			for list := message.Mutable(field).List(); m.IntN(3) > 0 && list.Len() < 4; {
				list.Append(m.value(field, list.NewElement(), depth))
			}
		default:
			message.Set(field, m.value(field, message.NewField(field), depth))
		}
	}
	// A request with a good token gets further.
	if block, token := fields.ByName("block"), fields.ByName("token"); block != nil && token != nil && len(m.blocks) > 0 && m.IntN(4) > 0 {
		own := m.blocks[m.IntN(len(m.blocks))]
		changed := &hdfs.Block{Id: own.Block.Id, Stamp: own.Block.Stamp, Length: []int64{own.Block.Length, m.numbers[m.IntN(len(m.numbers))]}[m.IntN(2)]}
		message.Set(block, protoreflect.ValueOfMessage(changed.ProtoReflect()))
		message.Set(token, protoreflect.ValueOfBytes(own.Token))
	}
}

func (m *mangler) value(field protoreflect.FieldDescriptor, empty protoreflect.Value, depth int) protoreflect.Value {
	text, number := m.texts[m.IntN(len(m.texts))], m.numbers[m.IntN(len(m.numbers))]
	if texts := m.likelyTexts[field.Name()]; len(texts) > 0 && m.IntN(8) > 0 {
		text = texts[m.IntN(len(texts))]
	}
	if numbers := m.likelyNumbers[field.Name()]; len(numbers) > 0 && m.IntN(8) > 0 {
		number = numbers[m.IntN(len(numbers))]
	}
	if field.Name() == "last" && field.Message() != nil && field.Message().Name() == "Block" && len(m.blocks) > 0 && m.IntN(8) > 0 {
		own := m.blocks[len(m.blocks)-1].Block
		return protoreflect.ValueOfMessage((&hdfs.Block{Id: own.Id, Stamp: own.Stamp, Length: []int64{512, number}[m.IntN(2)]}).ProtoReflect())
	} else if field.Message() != nil {
		m.fill(empty.Message(), depth+1)
		return empty
	}
	switch empty.Interface().(type) {
	case bool:
		return protoreflect.ValueOfBool(m.IntN(2) == 0)
	case string:
		return protoreflect.ValueOfString(text)
	case []byte:
		return protoreflect.ValueOfBytes([]byte(text))
	case int32:
		return protoreflect.ValueOfInt32(int32(number))
	case uint32:
		return protoreflect.ValueOfUint32(uint32(number))
	case int64:
		return protoreflect.ValueOfInt64(number)
	case uint64:
		return protoreflect.ValueOfUint64(uint64(number))
	}
	return protoreflect.ValueOfEnum(protoreflect.EnumNumber(number))
}

type message interface {
	rpc.Message
	proto.Message
}

func mangled[Q message](m *mangler) Q {
	var none Q
	fresh := none.ProtoReflect().New()
	m.fill(fresh, 0)
	return fresh.Interface().(Q)
}

// toLeader returns what makes a call, and learns from its reply.
func toLeader[Q message, R rpc.Message](m *mangler, method consensus.Method[Q, R], client *consensus.Client) func() {
	return func() {
		reply, err := method.Call(client, mangled[Q](m))
		if block, ok := rpc.Message(reply).(*hdfs.LocatedBlock); ok && err == nil {
			m.blocks, m.numbers = append(m.blocks, block), append(m.numbers, int64(block.Block.Id), int64(block.Block.Stamp))
		} else if job, ok := rpc.Message(reply).(*wire.JobStatus); ok && err == nil {
			m.likelyTexts["job"] = append(m.likelyTexts["job"], job.Id)
		} else if file, ok := rpc.Message(reply).(*hdfs.FileStatus); ok && err == nil && file.Open {
			m.likelyNumbers["file"] = []int64{int64(file.Id)}
		}
	}
}

func toWorker[Q message, R rpc.Message](m *mangler, method rpc.Method[Q, R], e *env.Env) func() {
	client := rpc.NewClient(e, hdfs.DataNode)
	return func() {
		_, _ = method.Call(client, env.Peer{Name: "worker-1", Address: "worker-1"}, mangled[Q](m), time.Second)
	}
}

func talk[Q message](m *mangler, conversation rpc.Conversation[Q], e *env.Env) func() {
	return func() {
		if stream, err := conversation.Open(e, env.Peer{Name: "worker-1", Address: "worker-1"}, mangled[Q](m)); err == nil {
			defer stream.Close()
			data := env.Bytes(make([]byte, m.IntN(3)*512))
			_ = rpc.Send(stream, "packet", mangled[*hdfs.Packet](m), time.Second, []env.Payload{data.Checksums(), data}[m.IntN(8)/7:]...)
			_, _ = stream.Recv(time.Second)
		}
	}
}

var errSurvived = errors.New("the daemons have survived")

// attack is a user who sends nonsense.
func (m *mangler) attack(c *workload.Client) error {
	system, impatient := c.Cluster.HDFS, *c.Config.Settings
	impatient.FailoverTimeout = time.Second
	nn, jt := consensus.NewClient(c.Env, hdfs.NameNode, c.Config.Masters, &impatient), consensus.NewClient(c.Env, yarn.JobTracker, c.Config.Masters, &impatient)
	err := errors.Join(fs.WriteFile(system, "/a", make([]byte, 600), fs.CreateOptions{}), system.Mkdir("/d"), fs.WriteFile(system, "/d/b", []byte("b"), fs.CreateOptions{}))
	open, leased := hdfs.Create.Call(nn, &hdfs.CreateRequest{Path: "/d/open", Replication: 1, BlockSize: 1024})
	_, submitted := c.Cluster.Run(mapreduce.Request{Job: "wordcount", Inputs: []string{"/a", "/d/b"}, Output: "/out", Reducers: 2, Detach: true})
	if m.blocks, _ = system.Blocks("/a"); errors.Join(err, leased, submitted) != nil {
		return errors.Join(err, leased, submitted)
	}
	m.likelyNumbers["file"] = []int64{int64(open.Id)}
	_, _ = c.Cluster.RunApplication(jobclient.Application{App: "run", Detach: true})
	calls := []func(){
		toLeader(m, hdfs.Stat, nn), toLeader(m, hdfs.List, nn), toLeader(m, hdfs.Locate, nn), toLeader(m, hdfs.Mkdir, nn), toLeader(m, hdfs.Create, nn),
		toLeader(m, hdfs.Rename, nn), toLeader(m, hdfs.Delete, nn), toLeader(m, hdfs.Summarize, nn), toLeader(m, hdfs.SetAttributes, nn),
		toLeader(m, hdfs.Truncate, nn), toLeader(m, hdfs.Concat, nn), toLeader(m, hdfs.Append, nn), toLeader(m, hdfs.RecoverLease, nn),
		toLeader(m, hdfs.AddBlock, nn), toLeader(m, hdfs.AddBlock, nn), toLeader(m, hdfs.AbandonBlock, nn), toLeader(m, hdfs.NewStamp, nn), toLeader(m, hdfs.UpdatePipeline, nn),
		toLeader(m, hdfs.Flushed, nn), toLeader(m, hdfs.Secure, nn), toLeader(m, hdfs.Release, nn), toLeader(m, hdfs.Complete, nn),
		toLeader(m, hdfs.GetACL, nn), toLeader(m, hdfs.ChangeACL, nn), toLeader(m, hdfs.GetXattrs, nn), toLeader(m, hdfs.ChangeXattr, nn),
		toLeader(m, hdfs.ChangeSnapshots, nn), toLeader(m, hdfs.ListSnapshottables, nn),
		toLeader(m, hdfs.SetGroups, nn), toLeader(m, hdfs.SetService, nn), toLeader(m, hdfs.Balance, nn), toLeader(m, hdfs.Report, nn),
		toLeader(m, wire.Submit, jt), toLeader(m, wire.Submit, jt), toLeader(m, wire.Watch, jt), toLeader(m, wire.Kill, jt), toLeader(m, wire.Recall, jt), toLeader(m, wire.Stop, jt),
		toLeader(m, wire.SetPriority, jt), toLeader(m, wire.SetQueues, jt), toLeader(m, wire.List, jt),
		toWorker(m, hdfs.GetPiece, c.Env), toWorker(m, hdfs.PutBlock, c.Env), toWorker(m, hdfs.Visible, c.Env), toWorker(m, hdfs.Checksum, c.Env),
		talk(m, hdfs.ReadBlock, c.Env), talk(m, hdfs.WriteBlock, c.Env),
	}
	for range 300 {
		calls[m.IntN(len(calls))]()
	}
	if err := c.Sleep(5 * time.Second); err != nil {
		return err
	}
	return errSurvived
}

// rogue is a job's own program that calls the daemons with nonsense, and answers with it.
func (m *mangler) rogue(e *env.Env, parent env.Stream) error {
	for {
		task := &wire.TaskSpec{}
		frame, err := parent.Recv(env.Forever)
		if err = errors.Join(err, rpc.Decode(frame.Head, task)); err != nil {
			return err
		}
		m.texts, m.likelyTexts["attempt"], m.likelyTexts["job"] = append(m.texts, task.Attempt), []string{task.Attempt}, []string{task.Job}
		impatient := config.Default()
		impatient.FailoverTimeout = time.Second
		jt := consensus.NewClient(e, yarn.JobTracker, task.Peers(), impatient)
		for _, call := range []func(){toLeader(m, wire.Direct, jt), toLeader(m, wire.Direct, jt), toLeader(m, wire.Collect, jt), talk(m, wire.Fetch, e)} {
			call()
		}
		result := mangled[*wire.TaskResult](m)
		if m.IntN(3) > 0 {
			result.Failure, result.Lost, result.Hopeless = "", nil, false
		}
		if err := errors.Join(
			parent.Send(env.Frame{Label: yarn.ReportLabel, Head: rpc.Encode(mangled[*wire.TaskReport](m))}, env.Forever), e.Sleep(time.Duration(m.IntN(1500))*time.Millisecond),
			parent.Send(env.Frame{Label: "result", Head: rpc.Encode(result)}, env.Forever),
		); err != nil {
			return err
		}
	}
}

// Nonsense may spoil its sender's own files and jobs. It must never stop a daemon, or spoil the namespace.
func FuzzCalls(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		m := newMangler(seed)
		x := tampering(m.attack)
		x.Faults = []fault.Kind{{Name: "rogue", Inject: func(s *fault.Strike) func() {
			s.World.Register(wire.Program, m.rogue)
			s.World.Register(wire.ApplicationProgram, m.rogue)
			return nil
		}}}
		r, err := scenarios.Run(parse(t, "{cluster: {racks: 1, workers-per-rack: 2, masters: 1}, workload: tamper, faults: [{at: 0s, rogue: all}]}"), scenarios.Options{Extensions: x, Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		if v := r.Violation; v.Detail != errSurvived.Error() && v.Check != checker.CheckBlocksHeld && v.Check != checker.CheckJobOutput && v.Check != checker.CheckReplicasIntact {
			t.Errorf("%v\n%s", v, strings.Join(r.Stack, "\n"))
		}
	})
}
