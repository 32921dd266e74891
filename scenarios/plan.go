package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/policy"
	"github.com/howdah/howdah/scenarios/fault"
	"github.com/howdah/howdah/scenarios/param"
	"github.com/howdah/howdah/scenarios/workload"
)

// paramNode is the parameter that every fault has.
const paramNode = "node"

// maxInputBytes bounds a job's input file.
const maxInputBytes = 1 << 30

// plan is a scenario that has been checked and made ready for one run.
type plan struct {
	// Scenario has nothing left to generate, and lists its operations.
	*Scenario
	settings  *config.Settings
	workloads []workload.Workload
	faults    []plannedFault
	clients   int
	stocked   int64 // blocks

	policies policy.Set
	// machines has each worker's, and usual is that of the other nodes.
	machines []*machine
	usual    *machine
}

type plannedFault struct {
	Fault
	kind    fault.Kind
	trigger trigger
	line    string // where it is listed
}

// Check returns what is wrong with the scenario, in one line that names the place.
func (s *Scenario) Check(x Extensions) error {
	_, err := s.plan(0, x)
	return err
}

// Expand returns the scenario as it is for one seed: with nothing left to generate, and its operations listed.
func (s *Scenario) Expand(seed uint64, x Extensions) (*Scenario, error) {
	p, err := s.plan(seed, x)
	if err != nil {
		return nil, err
	}
	return p.Scenario, nil
}

// Draw returns the scenario with all that its generator draws for a seed, and the size of its cluster.
// It costs far less than Expand, since it lists no operations and checks nothing.
func (s *Scenario) Draw(seed uint64) *Scenario {
	p := &plan{Scenario: s.Clone()}
	if p.Generator == chaos {
		p.generate(seed)
	}
	_ = p.planCluster() // a wrong one is refused when the scenario is planned
	return p.Scenario
}

// randomFor returns a source of its own for each purpose, so that a change to one reshuffles no other.
func randomFor(seed uint64, purpose string) *rand.Rand {
	return rand.New(rand.NewPCG(env.Mix(seed), xxh3.HashString(purpose)))
}

func (s *Scenario) plan(seed uint64, x Extensions) (*plan, error) {
	p := &plan{Scenario: s.Clone(), settings: config.Default(), policies: x.Policies}
	if p.Generator == chaos {
		p.generate(seed)
	}
	if p.Faultless {
		p.Faults, p.RarePaths = nil, false
	}
	for _, step := range []func() error{
		p.applyProfile, p.planCluster, p.planSettings, func() error { return p.planHardware(randomFor(seed, "hardware")) },
		func() error { return p.planWorkloads(seed, x) }, func() error { return p.planFaults(x) },
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	for name, bound := range env.Sorted(p.Expect) {
		if err := checkExpectation(name, bound); err != nil {
			return nil, p.errorAt("expect."+name, fmt.Errorf("%s: %w", name, err))
		}
	}
	return p, nil
}

// where returns the file and the line of a place, or of the nearest one above it that is known.
func (s *Scenario) where(place string) string {
	for ; place != ""; place = place[:max(strings.LastIndex(place, "."), 0)] {
		if line := s.source.lines[place]; line > 0 {
			return fmt.Sprintf("%s:%d", s.source.file, line)
		}
	}
	return cmp.Or(s.source.file, s.Name, "scenario")
}

func (s *Scenario) errorAt(place string, err error) error {
	if problem, ok := errors.AsType[*param.Error](err); ok {
		place += "." + problem.Name
	} else if problem, ok := errors.AsType[*workload.OpError](err); ok {
		place += fmt.Sprintf(".ops.%d", problem.Index)
	}
	return fmt.Errorf("%s: %w", s.where(place), err)
}

// users returns whom each client acts as. There is always one.
func (p *plan) users() []string {
	var users []string
	for _, w := range p.workloads {
		for i := range w.Clients {
			if users = append(users, superuser); i > 0 && len(w.Users) > 0 {
				users[len(users)-1] = w.Users[(i-1)%len(w.Users)]
			}
		}
	}
	if len(users) == 0 {
		return []string{superuser}
	}
	return users
}

func (p *plan) planCluster() error {
	c := &p.Cluster
	if c.Racks, c.WorkersPerRack = cmp.Or(c.Racks, 3), cmp.Or(c.WorkersPerRack, 3); len(c.Masters) == 0 {
		c.Masters = ownRacks(3)
	}
	if n := len(c.Masters); n != 1 && n != 3 && n != 5 {
		return p.errorAt("cluster.masters", fmt.Errorf("a cluster has 1, 3 or 5 masters, not %d", n))
	}
	if c.Racks < 1 || c.WorkersPerRack < 1 || c.Racks*c.WorkersPerRack > maxWorkers {
		return p.errorAt("cluster", fmt.Errorf("a cluster has from 1 to %d workers, not %d racks of %d", maxWorkers, c.Racks, c.WorkersPerRack))
	}
	for _, rack := range c.Masters {
		if !numbered(rack, "rack-", maxWorkers) && !numbered(rack, "master-rack-", 5) {
			return p.errorAt("cluster.masters", fmt.Errorf("masters: %q is not a rack, such as rack-1", rack))
		}
	}
	return nil
}

func (p *plan) planSettings() error {
	for key, text := range env.Sorted(p.Settings) {
		if err := p.settings.Set(key, text); err != nil {
			return p.errorAt("settings."+key, err)
		}
	}
	if err := p.policies.Check(p.settings); err != nil {
		return p.errorAt("settings", err)
	}
	return nil
}

func (x Extensions) workload(name string) (workload.Kind, error) {
	var names []string
	for _, kind := range x.AllWorkloads() {
		if names = append(names, kind.Name); kind.Name == name {
			return kind, nil
		}
	}
	return workload.Kind{}, fmt.Errorf("%s: %w", name, param.Unknown("workload", name, names))
}

func (p *plan) planWorkloads(seed uint64, x Extensions) error {
	if len(p.Workloads) == 0 && len(p.Faults) == 0 && p.Duration == 0 {
		return p.errorAt("workload", errors.New("the scenario has no workload, no faults and no duration"))
	}

	for i := range p.Workloads {
		w, err := p.planWorkload(&p.Workloads[i], seed, fmt.Sprint("workload ", i), x)
		if err == nil && (len(w.Stock) > 0 || p.Workloads[i].Kind == "namespace") && slices.Contains(p.settings.Mounts, p.dir(i)) {
			err = fmt.Errorf("this workload runs only in the root's namespace, and %s has %s", config.MountsKey, p.dir(i))
		}
		for _, stock := range w.Stock {
			if p.stocked += stock.Files * (stock.Size / p.settings.BlockSize); p.stocked > workload.MaxStockBlocks {
				err = fmt.Errorf("a run begins with at most %d blocks; raise dfs.blocksize", workload.MaxStockBlocks)
			}
		}
		if err != nil {
			return p.errorAt(fmt.Sprint("workload.", i), err)
		}
		w.Clients = max(w.Clients, 1)
		p.workloads, p.clients = append(p.workloads, w), p.clients+w.Clients
	}
	return nil
}

// dir returns a workload's directory.
func (p *plan) dir(workload int) string {
	return fmt.Sprintf("/%s-%d", p.Workloads[workload].Kind, workload+1)
}

func (p *plan) planWorkload(w *Workload, seed uint64, purpose string, x Extensions) (workload.Workload, error) {
	kind, err := x.workload(w.Kind)
	if err != nil {
		return workload.Workload{}, err
	}
	params, err := param.Resolve(kind.Params, w.Params)
	switch {
	case err != nil:
		return workload.Workload{}, err
	case kind.Plan == nil && w.Ops != nil:
		return workload.Workload{}, &param.Error{Name: "ops", Cause: fmt.Errorf("%s has no operations to list", w.Kind)}
	case kind.Plan != nil && w.Ops == nil:
		w.Ops = append([]string{}, kind.Plan(params, randomFor(seed, purpose))...)
	}
	return kind.New(workload.Spec{
		Params: params, Ops: w.Ops, Settings: p.settings, Policies: p.policies, Workers: len(p.machines), Seed: randomFor(seed, purpose+" seed").Uint64(),
		ReadFile: ReadInput, Command: runCommand,
	})
}

// ReadInput reads a job's input for the simulator, which holds it in memory.
func ReadInput(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s is larger than the %s that a simulated job can read", name, config.FormatSize(maxInputBytes))
	if info, err := file.Stat(); err == nil && info.Size() > maxInputBytes {
		return nil, tooLarge
	}
	text, err := io.ReadAll(io.LimitReader(file, maxInputBytes+1))
	if len(text) > maxInputBytes {
		return nil, tooLarge
	}
	return text, err
}

func (p *plan) planFaults(x Extensions) error {
	kinds := x.AllFaults()
	for i, f := range p.Faults {
		planned, err := p.planFault(f, kinds, fmt.Sprint("faults.", i))
		if err != nil {
			return err
		}
		p.faults = append(p.faults, planned)
	}
	return nil
}

func (p *plan) planFault(f Fault, kinds []fault.Kind, place string) (plannedFault, error) {
	k := slices.IndexFunc(kinds, func(kind fault.Kind) bool { return kind.Name == f.Kind })
	if k < 0 {
		names := fieldNames(f.fields())
		for _, kind := range kinds {
			names = append(names, kind.Name)
		}
		return plannedFault{}, p.errorAt(place+"."+f.Kind, fmt.Errorf("%s: %w", f.Kind, param.Unknown("fault or field", f.Kind, names)))
	}
	planned := plannedFault{Fault: f, kind: kinds[k], line: p.where(place)}
	if err := p.checkFault(&planned); err != nil {
		return planned, p.errorAt(place, err)
	}
	return planned, nil
}

func (f plannedFault) params() (param.Values, error) {
	return param.Resolve(append([]param.Param{{Name: paramNode}}, f.kind.Params...), f.Params)
}

func (p *plan) checkFault(f *plannedFault) error {
	params, err := f.params()
	if err != nil {
		return err
	}
	if params[paramNode] == "" {
		return fmt.Errorf("%s needs a node", f.Kind)
	}
	if f.trigger, err = parseTrigger(f.When); err != nil {
		return &param.Error{Name: "when", Cause: err}
	}
	if f.When != "" && f.Every.High > 0 || f.MTBF > 0 && (f.When != "" || f.Every.High > 0) || f.Hit > 0 && f.When == "" {
		return errors.New("a fault has only one of every, mtbf and when, and hit goes with when")
	}
	for _, name := range []string{paramNode, fault.ParamFrom} {
		for _, target := range splitList(params.Word(name)) {
			if err := p.checkTarget(target, f); err != nil {
				return &param.Error{Name: name, Cause: fmt.Errorf("%s: %w", target, err)}
			}
		}
	}
	return nil
}
