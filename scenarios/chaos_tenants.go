package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/yarn/scheduler"
	"github.com/howdah/howdah/scenarios/param"
)

// drawTenants adds applications that compete with the jobs, and puts them all in queues, which may change as they run.
func (s *Scenario) drawTenants(d dice, settings *config.Settings) {
	workers, sizes := s.Cluster.Racks*s.Cluster.WorkersPerRack, []string{"512MiB", "1GiB", "2GiB"}
	start := s.Workloads[len(s.Workloads)-1].Params.Duration("start")
	for range pick(d, 0, 0, 0, 0, 1, 2) {
		apps := Workload{Kind: "apps", Params: param.Values{
			"count": pick(d, "1", "1", "2", "3"), "containers": d.count(1, 2*workers), "lasts": pick(d, "100ms", "3s", "8s"),
			"memory": pick(d, sizes...), "master-memory": pick(d, sizes...), "start": max(start+d.span(-4*time.Second, 4*time.Second), 0).String(),
		}}
		if d.chance(20) { // enough masters to fill a cluster of small workers
			apps.Params["count"], apps.Params["containers"], apps.Params["master-memory"] = fmt.Sprint(workers+1), "1", "2GiB"
		}
		s.Workloads = append(s.Workloads, apps)
	}
	draw := map[string]func(dice) string{"fair": drawPools, "capacity": drawCapacities}[scheduler.ShortName(settings.Scheduler)]
	for _, w := range s.Workloads {
		if !slices.Contains([]string{"namespace", "files"}, w.Kind) {
			if w.Params["priority"] = pick(d, "low", "normal", "normal", "high"); draw != nil {
				w.Params["queue"] = pick(d, "default", "team.a", "team.b")
			}
		}
	}
	if draw == nil {
		return
	}
	if s.Workloads = append(s.Workloads, Workload{Kind: "queues", Params: param.Values{"xml": draw(d)}}); d.chance(30) {
		s.Workloads = append(s.Workloads, Workload{Kind: "queues", Params: param.Values{"xml": draw(d), "start": (start + d.span(time.Second, 20*time.Second)).String()}})
	}
}

func drawPools(d dice) string {
	pool := func(name string) string {
		return fmt.Sprintf("<queue name='%s'><weight>%d</weight>%s</queue>", name, d.number(1, 3), pick(d, "", "<minMaps>2</minMaps>",
			"<minResources>30%</minResources>", "<maxResources>40%</maxResources>", "<maxRunningApps>2</maxRunningApps>", "<schedulingPolicy>fifo</schedulingPolicy>"))
	}
	return fmt.Sprintf("<allocations><defaultQueueSchedulingPolicy>%s</defaultQueueSchedulingPolicy><fairSharePreemptionTimeout>1</fairSharePreemptionTimeout>%s<queue name='team'>%s%s</queue></allocations>",
		pick(d, "fair", "drf"), pool("default"), pool("a"), pool("b"))
}

func drawCapacities(d dice) string {
	team, a, text := pick(d, 20, 50, 90), pick(d, 25, 50), ""
	for _, property := range []string{
		"root.queues=default,team", "root.team.queues=a,b", fmt.Sprint("root.default.capacity=", 100-team), fmt.Sprint("root.team.capacity=", team),
		fmt.Sprint("root.team.a.capacity=", a), fmt.Sprint("root.team.b.capacity=", 100-a), "root.team.a.maximum-capacity=" + pick(d, "50", "100"),
		"user-limit-factor=" + pick(d, "2", "-1"), "maximum-am-resource-percent=" + pick(d, "0.1", "0.5"),
	} {
		name, value, _ := strings.Cut(property, "=")
		text += fmt.Sprintf("<property name='yarn.scheduler.capacity.%s' value='%s'/>", name, value)
	}
	return "<configuration>" + text + "</configuration>"
}
