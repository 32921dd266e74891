package sim

import (
	"bytes"
	"slices"

	"github.com/howdah/howdah/core/env"
)

type garble struct {
	label  string
	dice   *Dice
	struck func()
}

// Garble flips a bit in the body of the next frame of that label that the node sends, unless cancel
// is called first. It stands for bad memory in the sender, which no checksum of the network's can see.
func (n *Node) Garble(label string, dice *Dice, struck func()) (cancel func()) {
	g := &garble{label, dice, struck}
	n.garbles = append(n.garbles, g)
	return func() { n.garbles = slices.DeleteFunc(n.garbles, func(other *garble) bool { return other == g }) }
}

func (n *Node) garble(frame env.Frame) env.Frame {
	i := slices.IndexFunc(n.garbles, func(g *garble) bool { return g.label == frame.Label })
	if i < 0 || len(frame.Body) == 0 || frame.Body[0].Len() == 0 {
		return frame
	}
	g, damaged := n.garbles[i], bytes.Clone(frame.Body[0].Bytes())
	n.garbles = slices.Delete(n.garbles, i, i+1)
	damaged[g.dice.IntN(len(damaged))] ^= 1 << g.dice.IntN(8)
	frame.Body = append([]env.Payload{env.Bytes(damaged)}, frame.Body[1:]...)
	n.world.record(Faulted, n, "garble", 0)
	g.struck()
	return frame
}
