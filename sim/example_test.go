package sim_test

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/sim"
)

// tickets is a server that hands out numbers, and must never hand out one twice. It keeps the
// count as the size of a file. A careless one syncs the file, but not the directory that names it.
func tickets(careful bool) func(*env.Env) error {
	return func(e *env.Env) error {
		file, err := e.Disk.Open("count")
		if errors.Is(err, fs.ErrNotExist) {
			file, err = e.Disk.Create("count")
		}
		if err == nil && careful {
			err = e.Disk.SyncDir(".")
		}
		if err != nil {
			return err
		}
		listener, err := e.Network.Listen("tickets")
		for err == nil {
			var client env.Stream
			if client, err = listener.Accept(); err == nil {
				err = issue(file, client)
			}
		}
		return err
	}
}

func issue(count env.File, client env.Stream) error {
	defer client.Close()
	ticket, err := count.Size()
	if err == nil {
		err = errors.Join(count.WritePayload(env.Bytes([]byte{1}), ticket), count.Sync())
	}
	if err == nil {
		_ = client.Send(env.Frame{Label: fmt.Sprint(ticket)}, time.Second) // a client that has gone loses its ticket
	}
	return err
}

// collect takes tickets while the server loses power, and fails if it is given one twice.
func collect(seed uint64, careful bool) error {
	world := sim.New(sim.Options{Seed: seed})
	defer world.Close()
	server := world.AddNode(sim.NodeSpec{Name: "server", Boot: func(host env.Host) { host.Daemon("tickets", tickets(careful)) }})
	world.AddNode(sim.NodeSpec{Name: "client"}).Daemon("collect", func(e *env.Env) error {
		for seen := map[string]bool{}; e.Sleep(time.Second) == nil; {
			stream, err := e.Network.Dial(server.Peer(), "tickets", env.Control, time.Second)
			if err != nil {
				continue
			}
			if ticket, err := stream.Recv(time.Second); err == nil {
				if seen[ticket.Label] {
					return fmt.Errorf("ticket %s came twice", ticket.Label)
				}
				seen[ticket.Label] = true
			}
			stream.Close()
		}
		return nil
	})
	world.After(world.Dice("fault", "power").Between(2*time.Second, time.Minute), func() {
		server.PowerOff()
		world.After(5*time.Second, server.Start)
	})
	return world.RunFor(2 * time.Minute)
}

// The simulator can test any protocol that is written against package env.
func Example() {
	for _, careful := range []bool{false, true} {
		var err error
		for seed := uint64(0); seed < 100 && err == nil; seed++ {
			err = collect(seed, careful)
		}
		fmt.Printf("careful %t: %v\n", careful, err)
	}
	// Output:
	// careful false: client/collect: ticket 0 came twice
	// careful true: <nil>
}
