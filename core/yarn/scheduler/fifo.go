package scheduler

import "errors"

// FIFO serves applications by priority, and within one in the order in which they came. It has one queue.
type FIFO struct{}

// Parse implements Policy.
func (FIFO) Parse(file []byte) (*Layout, error) {
	if len(file) > 0 {
		return nil, errors.New("the FIFO scheduler has no queues; set yarn.resourcemanager.scheduler.class to fair or capacity")
	}
	layout := newLayout(ByArrival)
	layout.Queues[Root+"."+DefaultQueue] = new(layout.Template)
	return layout, nil
}

// Route implements Policy.
func (FIFO) Route(*Layout, string, string) (string, error) { return Root + "." + DefaultQueue, nil }

// Rank implements Policy.
func (FIFO) Rank(g *Group, _ Kind, first Rank, _ Resources) Rank {
	if g.Level != AppLevel {
		return first
	}
	return inTurn(g)
}

func inTurn(app *Group) Rank { return Rank{0, -float64(app.Priority), float64(app.Arrival)} }

// Limit implements Policy.
func (FIFO) Limit(*Group, Resources) Resources { return Unbounded() }
