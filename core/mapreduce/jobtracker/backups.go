package jobtracker

import (
	"cmp"
	"slices"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/probe"
)

const (
	// A job may have leastBackups at a time, or a tenth as many as it has attempts running.
	leastBackups = 10
	// classicGap is how far behind the mean the classic rule lets a task fall.
	classicGap = 0.2
	// limpingKept bounds the slow nodes that backups keep off.
	limpingKept = 32
)

// estimate is how long an attempt will take, in seconds.
type estimate struct {
	*attempt
	left, whole float64
}

// tick starts backups once nothing else of the phase waits for a container.
func (p *jobPlan) tick() {
	if p.settings.BackUpMaps {
		p.rerunCrawling()
	}
	if p.mapsDone < p.maps && p.settings.BackUpMaps && (p.waiting > 0 || p.mapOnly()) {
		p.backUp(0, p.maps)
	} else if p.mapsDone == p.maps && p.settings.BackUpReduces && p.unlogged == 0 {
		p.backUp(p.maps, len(p.tasks))
	}
}

func (p *jobPlan) backUp(from, to int) {
	tasks := p.tasks[from:to]
	if len(p.running) == 0 || slices.ContainsFunc(tasks, func(t task) bool { return t.state <= asked }) {
		return
	}
	room := max(leastBackups, len(p.running)/10)
	var lone []*attempt
	for i := range tasks {
		if t := &tasks[i]; t.backup || len(t.attempts) > 1 {
			room--
		} else if t.state == running && p.rm.Clock.Now().Sub(t.attempts[0].began) >= p.settings.BackupAfter && t.tries < maxLosses {
			lone = append(lone, t.attempts[0])
		}
	}
	slow := p.late
	if p.settings.BackupRule == "classic" {
		slow = behind
	}
	lone = slow(lone, tasks)
	for _, a := range lone[:max(min(room, len(lone)), 0)] {
		ask := p.askFor(a.task)
		if ask.Avoid, ask.Strict, ask.Urgent = []string{a.node.Name}, true, true; p.settings.BackupRule != "classic" {
			p.noteLimping(a.node.Name)
			ask.Avoid = append(ask.Avoid, p.limping[max(len(p.limping)-p.rm.Live()/4, 0):]...)
		}
		p.tasks[a.task].backup = true
		p.app.Ask(ask)
	}
}

func (p *jobPlan) noteLimping(node string) {
	p.limping = append(slices.DeleteFunc(p.limping, func(other string) bool { return other == node }), node)
	p.limping = p.limping[max(len(p.limping)-limpingKept, 0):]
}

// behind is Hadoop's classic rule: a task is slow if its progress is well below the mean of its phase.
func behind(lone []*attempt, tasks []task) []*attempt {
	var sum int64
	for i := range tasks {
		if t := &tasks[i]; t.state == done {
			sum += 1000
		} else {
			sum += int64(t.furthest().record.Last.Permille)
		}
	}
	return slices.DeleteFunc(lone, func(a *attempt) bool { return int64(a.record.Last.Permille)+1000*classicGap > sum/int64(len(tasks)) })
}

// estimate takes an attempt that has stood still to need at least that long again.
func (p *jobPlan) estimate(a *attempt) estimate {
	now := p.rm.Clock.Now()
	age, still := now.Sub(a.began).Seconds(), now.Sub(a.advanced).Seconds()
	left := still
	if permille := a.record.Last.Permille; permille > 0 {
		left = max(left, age*float64(1000-permille)/float64(permille))
	}
	return estimate{a, left, age + left}
}

// work is what a task's time is in proportion to.
func (p *jobPlan) work(task int) float64 {
	if task >= p.maps {
		return 1
	}
	return float64(max(p.splits[task].Bytes(), p.splits[task].Records, 1))
}

// late returns those that are in the slowest quarter, and that a new attempt at the usual pace
// would overtake. The ones that will take longest come first.
func (p *jobPlan) late(lone []*attempt, tasks []task) (slow []*attempt) {
	if len(lone) == 0 {
		return nil
	}
	var paces []float64
	first := 0
	if lone[0].task >= p.maps {
		first = p.maps
	}
	for i := range tasks {
		if t := &tasks[i]; t.state == done && t.took > 0 {
			paces = append(paces, t.took.Seconds()/p.work(first+i))
		} else if t.state == running && !t.backup && len(t.attempts) == 1 {
			paces = append(paces, p.estimate(t.attempts[0]).whole/p.work(first+i))
		}
	}
	slices.Sort(paces)
	usual, threshold := paces[(len(paces)-1)/2], paces[len(paces)*3/4]
	var chosen []estimate
	for _, a := range lone {
		if e := p.estimate(a); e.whole/p.work(a.task) >= threshold && e.left > usual*p.work(a.task) {
			chosen = append(chosen, e)
		}
	}
	slices.SortStableFunc(chosen, func(a, b estimate) int { return cmp.Compare(b.left, a.left) })
	for _, e := range chosen {
		slow = append(slow, e.attempt)
	}
	return slow
}

// rerunCrawling makes a node's map outputs again elsewhere, if that is quicker than fetching them.
// A backup of the reduce would crawl just as it does. It is done once for a node, and for at most a third of them.
func (p *jobPlan) rerunCrawling() {
	for _, a := range env.Sorted(p.running) {
		node := a.record.Last.Crawling
		if node == "" || p.running[a.record.Id] == nil || len(p.crawled) >= max(p.rm.Live()/3, 1) && !slices.Contains(p.crawled, node) {
			continue
		}
		cost := p.rm.Clock.Now().Sub(a.began)
		if !slices.Contains(p.crawled, node) {
			if time.Duration(a.record.Last.CrawlMillis)*time.Millisecond < cost+p.rerunTime(node) {
				continue
			}
			p.probe.Hit(probe.ShuffleCrawled)
			p.crawled = append(p.crawled, node)
			p.noteLimping(node)
			p.shunNode(node)
			p.loseOutputs(node)
		}
		if !slices.ContainsFunc(p.tasks[:p.maps], func(t task) bool { return t.output.GetNode().GetName() == node }) {
			p.stop(a.record.Id, "its fetch from "+node+" crawls, so those maps run again", needless)
		}
	}
}

// rerunTime supposes that a node's maps are spread over the other nodes.
func (p *jobPlan) rerunTime(node string) time.Duration {
	var all, longest time.Duration
	for _, t := range p.tasks[:p.maps] {
		if t.output.GetNode().GetName() == node {
			all, longest = all+t.took, max(longest, t.took)
		}
	}
	return max(longest, all/time.Duration(max(p.rm.Live()-1, 1)))
}
