package client

import (
	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/consensus"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
)

// idleRounds is how many rounds of moves in a row may get nowhere before the balancer gives up.
const idleRounds = 5

// Balance has blocks moved until every DataNode is within a threshold of its fair share, which is in
// millionths of its capacity. It returns the bytes that are left to move if it can get no further.
// Each namespace's blocks are evened out in turn. Blocks.
func Balance(e *env.Env, nameNodes []*consensus.Client, settings *config.Settings, threshold int64, watch func(*hdfs.BalanceProgress)) (left int64, _ error) {
	for _, nameNode := range nameNodes {
		more, err := balance(e, nameNode, settings, threshold, watch)
		if left += more; err != nil {
			return left, err
		}
	}
	return left, nil
}

// balance watches a round of moves for as long as the cluster takes to give up on a node. Blocks.
func balance(e *env.Env, nameNode *consensus.Client, settings *config.Settings, threshold int64, watch func(*hdfs.BalanceProgress)) (left int64, err error) {
	best, moving, since := int64(-1), int64(0), e.Now()
	for idle := 0; idle < idleRounds; {
		progress, err := hdfs.Balance.Call(nameNode, &hdfs.BalanceRequest{Threshold: threshold})
		if left = progress.Left; err != nil || progress.Stuck || left == 0 && progress.Moving == 0 {
			return left, err
		}
		if watch != nil {
			watch(progress)
		}
		switch {
		case best < 0 || left < best:
			best, idle, since = left, 0, e.Now()
		case progress.Moving > moving || e.Since(since) > settings.DeadAfter:
			idle, since = idle+1, e.Now()
		}
		if moving = progress.Moving; moving > 0 {
			if err := e.Sleep(settings.Heartbeat); err != nil {
				return left, err
			}
		}
	}
	return left, nil
}
