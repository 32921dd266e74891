package scenarios

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/scenarios/param"
)

// chaos is the generator that draws a whole scenario.
const chaos = "chaos"

const scanPeriod = "dfs.datanode.scan.period.hours"

// dice draws the parts of a chaos scenario.
type dice struct{ *rand.Rand }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func (d dice) chance(percent int) bool    { return d.IntN(100) < percent }
func (d dice) number(low, high int) int   { return low + d.IntN(high-low+1) }
func (d dice) count(low, high int) string { return strconv.Itoa(d.number(low, high)) }

func (d dice) span(low, high time.Duration) time.Duration {
	return param.Range[time.Duration]{Low: low, High: high}.Draw(d.Rand)
}

// generate draws whatever the scenario leaves out.
func (p *plan) generate(seed uint64) {
	diceFor := func(part string) dice { return dice{randomFor(seed, "chaos "+part)} }
	p.Generator, p.Description = "", fmt.Sprintf("Seed %d of chaos.", seed)
	d := diceFor("run")
	p.Duration = cmp.Or(p.Duration, d.span(3*time.Minute+45*time.Second, 5*time.Minute+45*time.Second).Truncate(time.Second))
	p.HealEnough, p.RarePaths = d.chance(70) || p.HealEnough, d.chance(50) || p.RarePaths
	if p.Cluster.draw(diceFor("cluster")); p.Hardware == nil {
		p.Hardware = drawHardware(diceFor("hardware"))
	}
	_, scans := p.Settings[scanPeriod]
	for key, text := range over(drawPolicies(diceFor("policies")), drawSettings(diceFor("settings"))) {
		if _, given := p.Settings[key]; !given {
			p.Settings = with(p.Settings, key, text)
		}
	}
	settings := p.parsedSettings()
	if p.Workloads == nil {
		p.Workloads = drawWorkloads(diceFor("workloads"), settings, p.Duration)
		p.drawPlaces(diceFor("places"))
		p.drawCoding(diceFor("coding"), settings)
		p.drawMounts(diceFor("mounts"))
		p.drawTenants(diceFor("tenants"), settings)
		p.drawModels(diceFor("models"), settings)
		if d := diceFor("storm"); len(p.Cluster.Masters) > 1 && d.chance(20) {
			p.drawStorm(d, settings.ElectionTimeout)
		}
	}
	p.Faults = append(p.Faults, drawFaults(diceFor("faults"), p.Scenario, settings)...)
	p.Faults = append(p.Faults, drawUpkeep(diceFor("upkeep"), p.Scenario, settings)...)
	p.aimAtMounts(diceFor("mount-leaders"))
	// The scanner is much of a run's work, and has the most to do where there is rot.
	if !scans && d.chance(80) && !slices.ContainsFunc(p.Faults, func(f Fault) bool { return f.Kind == "bit-rot" }) {
		delete(p.Settings, scanPeriod)
	}
}

func (s *Scenario) parsedSettings() *config.Settings {
	settings := config.Default()
	for key, text := range s.Settings {
		_ = settings.Set(key, text) // a wrong one is refused when the scenario is planned
	}
	return settings
}

func (c *Cluster) draw(d dice) {
	c.Racks, c.WorkersPerRack = cmp.Or(c.Racks, pick(d, 1, 2, 2, 3, 3, 3, 4)), cmp.Or(c.WorkersPerRack, pick(d, 2, 3, 3, 3, 4, 2))
	if c.Masters != nil {
		return
	}
	c.Masters = ownRacks(pick(d, 1, 3, 3, 3, 3, 3, 5))
	if d.chance(60) {
		for i := range c.Masters {
			c.Masters[i] = fmt.Sprintf("rack-%d", i%c.Racks+1)
		}
	}
}

// drawSettings makes limits tiny and timeouts short, so that a small run reaches them.
func drawSettings(d dice) param.Values {
	blockSize := pick(d, 1024, 1500, 4096, 4096, 10_000)
	return param.Values{
		"dfs.blocksize":                                           strconv.Itoa(blockSize),
		"dfs.client-write-packet-size":                            pick(d, "512", "512", "1KiB", "4KiB"),
		"dfs.client.write.max-packets-in-flight":                  pick(d, "1", "2", "16"),
		"dfs.replication":                                         pick(d, "1", "2", "2", "3", "3", "3", "3", "3", "3", "3", "3", "4"),
		"dfs.block.replicator.classname":                          pick(d, "rack-aware", "rack-aware", "rack-aware", "random", "one-rack"),
		"dfs.client.socket-timeout":                               pick(d, "4s", "10s", "30s"),
		"dfs.blockreport.intervalmsec":                            pick(d, "40s", "2m", "6h", "6h"),
		"dfs.namenode.dead.datanode.interval":                     pick(d, "12s", "30s", "1m"),
		"dfs.namenode.replication.max-streams":                    pick(d, "1", "4", "16"),
		scanPeriod:                                                pick(d, "1m", "2m"),
		"dfs.namenode.lease-hard-limit-sec":                       pick(d, "15s", "30s", "1m"),
		"dfs.namenode.lease-soft-limit-sec":                       pick(d, "10s", "15s"),
		"dfs.namenode.accesstime.precision":                       pick(d, "1m", "1h"),
		"dfs.namenode.block.deletion.increment":                   pick(d, "3", "1000"),
		"dfs.blockreport.split.threshold":                         pick(d, "2", "50000"),
		"dfs.datanode.data.dir":                                   pick(d, "a", "a", "a,b"),
		"dfs.datanode.small-block.size":                           pick(d, "0", "600", "2KiB", "64KiB"),
		"dfs.datanode.segment.size":                               pick(d, "4KiB", "32KiB"),
		"dfs.datanode.data.transfer.bandwidthpersec":              pick(d, "16KiB", "256MiB"),
		"fs.trash.interval":                                       pick(d, "0", "0", "1m"),
		"dfs.ls.limit":                                            pick(d, "2", "10", "1000"),
		"dfs.namenode.checkpoint.txns":                            pick(d, "10", "50", "200", "1000000"),
		"dfs.namenode.retrycache.expirytime.millis":               pick(d, "10s", "1m", "10m"),
		"raft.election-timeout":                                   pick(d, "1s", "2s", "2s", "3s"),
		"ipc.client.failover.timeout":                             pick(d, "20s", "1m"),
		"yarn.nodemanager.resource.cpu-vcores":                    d.count(1, 3),
		"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": pick(d, "1s", "3s", "3s", "4s"),
		"yarn.nodemanager.resource.memory-mb":                     pick(d, "2GiB", "3GiB", "8GiB"),
		"yarn.nodemanager.localizer.cache.target-size-mb":         pick(d, "0", "1MiB", "1MiB"),
		"yarn.resourcemanager.scheduler.class":                    pick(d, "fifo", "fair", "capacity"),
		"yarn.scheduler.fair.preemption":                          pick(d, "true", "true", "false"),
		"yarn.scheduler.locality-delay-node-ms":                   pick(d, "0", "1s", "5s"),
		"mapreduce.job.speculative.rule":                          pick(d, "late", "late", "classic"),
		"mapreduce.job.speculative.minimum-runtime":               pick(d, "1s", "5s", "1m"),
		"mapreduce.task.io.sort.mb":                               pick(d, "2KiB", "8KiB", "1MiB"),
		"mapreduce.task.io.sort.factor":                           pick(d, "2", "5", "100"),
		"mapreduce.task.timeout":                                  pick(d, "20s", "45s"),
		"mapreduce.job.maxtaskfailures.per.tracker":               pick(d, "1", "3"),
		"sim.task.bytes-per-second":                               strconv.Itoa(blockSize * pick(d, 1, 1, 10, 1000) / 2),
	}
}

func drawWorkloads(d dice, settings *config.Settings, duration time.Duration) []Workload {
	block := min(settings.BlockSize, 64<<10)
	workloads := []Workload{
		{Kind: "namespace", Params: param.Values{"clients": d.count(2, 4), "operations": d.count(90, 220), "over": duration.String(), "favour": pick(d, "none", "none", "acls", "snapshots")}},
		{Kind: "files", Params: param.Values{
			"clients": d.count(1, 4), "operations": d.count(20, 60), "over": duration.String(), "preload": d.count(0, 6),
			"size": fmt.Sprintf("0..%d", block*pick[int64](d, 1, 3, 5)), "slow": pick(d, "0%", "30%", "70%"), "abandon": pick(d, "0%", "10%", "25%"),
			"snapshots": pick(d, "0%", "0%", "20%"),
		}},
	}
	for range pick(d, 1, 1, 1, 2, 3) {
		workloads = append(workloads, drawJob(d, block, duration))
	}
	return workloads
}

func drawJob(d dice, block int64, duration time.Duration) Workload {
	size := d.Int64N(block * 12)
	p := param.Values{"size": fmt.Sprint(size), "reducers": pick(d, "1", "2", "3", "4", "7"), "start": d.span(0, duration*3/4).String(), "messy": fmt.Sprint(d.chance(50))}
	job := Workload{Kind: pick(d, "wordcount", "wordcount", "sort", "sort", "grep", "index", "streaming"), Params: p}
	if d.chance(10) {
		p["kill-after"] = d.span(0, 5*time.Second).String()
	}
	if d.chance(15) {
		p["delimiter"] = pick(d, ";", "+++", `\n\n`, "aba", "</doc>", `\r\n`)
	}
	if d.chance(10) {
		p["bzip2"], p["split"] = fmt.Sprint(size/12+1), fmt.Sprint(size/20+100)
	} else if d.chance(10) {
		p["pieces"] = d.count(2, 20)
	}
	if job.Kind == "streaming" && d.chance(60) {
		if d.chance(60) {
			p["combiner"] = "sim-sum"
		} else {
			p["reducer"] = "NONE"
		}
	}
	return job
}

// drawPlaces has some jobs read or write elsewhere than in HDFS.
func (p *plan) drawPlaces(d dice) {
	for _, w := range p.Workloads {
		if w.Params["reducers"] != "" && d.chance(20) {
			w.Params["from"], w.Params["to"] = pick(d, "hdfs", "hdfs", "bucket", "archive"), pick(d, "hdfs", "bucket", "bucket")
		}
	}
}
