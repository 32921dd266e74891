package good

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"
)

var (
	errSentinel = errors.New("a sentinel")
	names       = [...]string{"a", "read-only", "table"}
)

func fine(m map[string]int, now time.Time) (total int, err error) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		m[key] += len(names[0]) + rand.New(rand.NewPCG(1, 2)).IntN(3)
	}
	//determinism:allow a sum is the same in any order
	for _, n := range m {
		total += n
	}
	if now.After(time.Unix(0, 0).Add(time.Second)) {
		err = errSentinel
	}
	return total, err
}
