package jobclient

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/howdah/howdah/core/mapreduce/task"
	"github.com/howdah/howdah/core/mapreduce/wire"
)

const (
	// Sampling reads sampleBytes at each of a number of places, which grows with the reducers.
	sampleBytes              = 16 << 10
	leastSamples, maxSamples = 32, 1024
	// rowBytes is what a row counts for, in a job that reads nothing.
	rowBytes = 100
	// keptBytes bounds the keys that are kept from all places together, and longestKey each.
	keptBytes, longestKey = 64 << 20, 64 << 10
	// boundaryBytes bounds the boundaries, which travel with every task.
	boundaryBytes = 16 << 20
)

// sampler maps pieces of the input at the client.
type sampler struct {
	context *task.Context
	code    *task.Code
	buffer  []byte
	keys    [][]byte
}

// boundaries maps evenly spaced pieces of the input, and returns keys that cut what comes out into equal parts. Blocks.
func boundaries(c *task.Context, code *task.Code, splits []*wire.Split, partitions int) ([][]byte, error) {
	var (
		pieces      []*wire.Split
		total, next int64 // next is the next place, from the start of a piece
	)
	length := func(piece *wire.Split) int64 { return cmp.Or(piece.Length, piece.Records*rowBytes) }
	for _, split := range splits {
		pieces = append(pieces, split.Pieces()...)
	}
	for _, piece := range pieces {
		total += length(piece)
	}
	s, places := &sampler{context: c, code: code}, int64(min(max(4*partitions, leastSamples), maxSamples))
	stride := max(total/places, sampleBytes)
	for _, piece := range pieces {
		for ; next < length(piece); next += stride {
			part, shares := &wire.Split{Path: piece.Path, File: piece.File, Input: piece.Input, Offset: piece.Offset + next, Length: sampleBytes}, int64(1)
			switch {
			case piece.Path == "":
				part = &wire.Split{Offset: piece.Offset + next/rowBytes, Records: min(sampleBytes, length(piece)-next) / rowBytes}
			case piece.Whole || piece.Records > 0: // it may be compressed, so all its share comes from its start
				shares = (piece.Length - next + stride - 1) / stride
				part, next = piece.CloneVT(), next+(shares-1)*stride
				part.More = nil
			default:
				part.Length = c.Source(nil).Glimpse(piece, sampleBytes)
			}
			if err := s.sample(part, shares*sampleBytes, shares*keptBytes/places); err != nil {
				return nil, err
			}
		}
		next -= length(piece)
	}
	return s.cut(partitions), nil
}

func (s *sampler) sample(piece *wire.Split, read, keep int64) error {
	records := s.context.Source(&s.buffer).Open(piece)
	records.StopAfter(read)
	err := s.code.Map(s.context, records, func(key, _ []byte) error {
		if key = s.code.Order.GroupOf(key); len(key) <= longestKey && keep > 0 {
			s.keys, keep = append(s.keys, bytes.Clone(key)), keep-int64(len(key))-24
		}
		return nil
	})
	return cmp.Or(records.Close(), s.context.Err(), err)
}

func (s *sampler) cut(partitions int) (boundaries [][]byte) {
	slices.SortFunc(s.keys, s.code.Order.Comparison())
	for i, size := 1, 0; i < partitions && len(s.keys) > 0 && size < boundaryBytes; i++ {
		at := i * len(s.keys) / partitions
		boundary := s.keys[at]
		// What follows the first byte that tells it from its neighbours makes no difference.
		if at > 0 && at+1 < len(s.keys) && s.code.Order.Compare == nil {
			boundary = boundary[:min(len(boundary), 1+max(shared(boundary, s.keys[at-1]), shared(boundary, s.keys[at+1])))]
		}
		boundaries, size = append(boundaries, boundary), size+len(boundary)
	}
	slices.SortFunc(boundaries, s.code.Order.Comparison()) // the first and the last key are never shortened
	return boundaries
}

func shared(a, b []byte) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
