package scheduler

import (
	"fmt"
	"math"

	"github.com/howdah/howdah/core/config"
)

// Resources are what a node offers or a container takes.
type Resources struct {
	Memory, Cores, GPUs int64
}

// Unbounded is more than any cluster has.
func Unbounded() Resources { return Resources{math.MaxInt64 / 2, math.MaxInt64 / 2, math.MaxInt64 / 2} }

// Plus returns the sum.
func (r Resources) Plus(other Resources) Resources {
	return Resources{r.Memory + other.Memory, r.Cores + other.Cores, r.GPUs + other.GPUs}
}

// Minus returns the difference.
func (r Resources) Minus(other Resources) Resources {
	return Resources{r.Memory - other.Memory, r.Cores - other.Cores, r.GPUs - other.GPUs}
}

// Times rounds up.
func (r Resources) Times(factor float64) Resources {
	scale := func(n int64) int64 { return int64(min(math.Ceil(float64(float64(n)*factor)-1e-9), math.MaxInt64/2)) }
	return Resources{scale(r.Memory), scale(r.Cores), scale(r.GPUs)}
}

// Min returns the lesser of each.
func (r Resources) Min(other Resources) Resources {
	return Resources{min(r.Memory, other.Memory), min(r.Cores, other.Cores), min(r.GPUs, other.GPUs)}
}

// Fits reports whether there is enough of each.
func (r Resources) Fits(in Resources) bool {
	return r.Memory <= in.Memory && r.Cores <= in.Cores && r.GPUs <= in.GPUs
}

// Share returns the largest fraction that r is of any resource that the whole has.
func (r Resources) Share(whole Resources) float64 {
	return max(fraction(r.Memory, whole.Memory), fraction(r.Cores, whole.Cores), fraction(r.GPUs, whole.GPUs))
}

func fraction(part, whole int64) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

func (r Resources) String() string {
	text := fmt.Sprintf("<memory:%s, vCores:%d", config.FormatSize(r.Memory), r.Cores)
	if r.GPUs > 0 {
		text += fmt.Sprint(", GPUs:", r.GPUs)
	}
	return text + ">"
}

// Amount is so much of each resource, and so many parts of what the cluster has of it.
type Amount struct {
	Fixed               Resources
	Memory, Cores, GPUs float64
}

// Part returns an amount that is a fraction of everything.
func Part(of float64) Amount { return Amount{Memory: of, Cores: of, GPUs: of} }

// Of returns the amount in a cluster.
func (a Amount) Of(cluster Resources) Resources {
	return a.Fixed.Plus(Resources{cluster.Times(a.Memory).Memory, cluster.Times(a.Cores).Cores, cluster.Times(a.GPUs).GPUs})
}
