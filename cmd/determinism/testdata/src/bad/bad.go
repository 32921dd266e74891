package bad

import (
	"context"
	_ "crypto/rand"  // want "package crypto/rand"
	_ "hash/maphash" // want "package hash/maphash"
	"maps"
	"math/rand/v2"
	_ "net"         // want "package net"
	_ "os/exec"     // want "package os/exec"
	_ "sync/atomic" // want "package sync/atomic"
	"time"
)

var (
	count  int
	table  = map[string]int{}
	shared = rand.New(rand.NewPCG(1, 2))
)

func concurrency(c chan int) { // want "a channel"
	go func() {}() // want "a goroutine"
	c <- 1         // want "a channel"
	<-c            // want "a channel"
	select {}      // want "a channel"
}

func outside() {
	_ = time.Now                                        // want "time.Now"
	_, _ = context.WithTimeout(context.Background(), 1) // want "context.WithTimeout"
	_ = rand.IntN(3)                                    // want "global randomness"
	_ = time.Unix(0, 0).Local()                         // want "Local"
}

func state() *int {
	count++             // want "package variable count"
	table["a"] = 1      // want "package variable table"
	delete(table, "a")  // want "package variable table"
	_ = shared.Uint64() // want "package variable shared"
	return &count       // want "package variable count"
}

func order[M ~map[string]int](m M) {
	for range m { // want "a map's own order"
	}
	for range maps.Keys(m) { // want "a map's own order"
	}
	//determinism:allow
	for range table { // want "a map's own order"
	}
}
