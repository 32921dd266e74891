//go:build !linux

package real

import "github.com/howdah/howdah/core/env"

func keepOrphans()             {}
func descendants(int) []int    { return nil }
func resident(int) int64       { return 0 }
func hostUsage() (u env.Usage) { return u }

type cgroup struct{}

func newCgroup(int, env.Limits) *cgroup { return nil }
func (*cgroup) used() int64             { return 0 }
func (*cgroup) struck() bool            { return false }
func (*cgroup) remove()                 {}
