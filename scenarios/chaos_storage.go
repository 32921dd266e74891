package scenarios

import (
	"fmt"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/scenarios/workload"
)

// drawCoding has some runs keep their files, and some of their jobs' inputs and outputs, in coded groups.
func (p *plan) drawCoding(d dice, settings *config.Settings) {
	if !d.chance(25) {
		return
	}
	name := pick(d, "XOR-2-1-1k", "XOR-2-1-2k", "RS-3-2-1k", "RS-3-2-1k", "RS-3-2-2k", "RS-6-3-1k", "RS-6-3-1k", "RS-10-4-1k")
	coding, _ := hdfs.ParseCoding(name) // they all are
	for _, w := range p.Workloads {
		if w.Kind == "files" || w.Params["reducers"] != "" && d.chance(40) {
			w.Params[workload.ParamCoding] = name
		}
		if w.Kind == "files" && d.chance(60) {
			w.Params["size"] = fmt.Sprint("0..", min(coding.Capacity(settings.BlockSize)*3/2, 48<<10))
		}
	}
}

// drawMounts gives some workloads a namespace of their own. The homes may have one too.
func (p *plan) drawMounts(d dice) {
	if _, given := p.Settings[config.MountsKey]; given || !d.chance(12) {
		return
	}
	var mounts []string
	for i, w := range p.Workloads {
		if w.Kind == "files" && d.chance(80) || w.Params["reducers"] != "" && len(mounts) < 2 && d.chance(40) {
			mounts = append(mounts, p.dir(i))
		}
	}
	if len(mounts) == 0 || d.chance(15) {
		mounts = append(mounts, "/user")
	}
	p.Settings = with(p.Settings, config.MountsKey, strings.Join(mounts, ","))
}

// aimAtMounts turns some of the faults for the root's leading NameNode on another namespace's.
func (p *plan) aimAtMounts(d dice) {
	pools := hdfs.Mounts(p.parsedSettings().Mounts).Pools()
	for _, f := range p.Faults {
		if f.Optional && f.Params[paramNode] == "namenode-leader" {
			f.Params[paramNode] = pick(d, pools...).Service() + "-leader"
		}
	}
}
