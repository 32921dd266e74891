package examples

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"iter"
	"math/bits"
	"strconv"
	"strings"

	"github.com/howdah/howdah/core/mapreduce"
	"github.com/howdah/howdah/core/status"
)

// The sort benchmark's records begin with their key.
const teraBytes, teraKeyBytes = 100, 10

// wide is a number of 128 bits, whose arithmetic wraps.
type wide struct{ High, Low uint64 }

func (a wide) plus(b wide) wide {
	low, carry := bits.Add64(a.Low, b.Low, 0)
	return wide{a.High + b.High + carry, low}
}

func (a wide) times(b wide) wide {
	high, low := bits.Mul64(a.Low, b.Low)
	return wide{high + a.High*b.Low + a.Low*b.High, low}
}

// leap takes the benchmark's linear congruential generator on by some steps.
func leap(x wide, steps int64) wide {
	factor, term := wide{0x2360ed051fc65da4, 0x4385df649fccf645}, wide{0x4a696d4772617952, 0x4950202020202001}
	for ; ; factor, term = factor.times(factor), factor.times(term).plus(term) {
		if steps&1 == 1 {
			x = factor.times(x).plus(term)
		}
		if steps >>= 1; steps == 0 {
			return x
		}
	}
}

// TeraGen makes the input of terasort. Its parameters are the rows, with k, m, b or t for thousands and so on, and the maps.
func TeraGen(runner mapreduce.Runner, r mapreduce.Request) (ran mapreduce.Status, err error) {
	rows := strings.NewReplacer("k", "000", "m", "000000", "b", "000000000", "t", "000000000000").Replace(strings.ToLower(r.Params[0]))
	if r.Rows, err = strconv.ParseInt(rows, 10, 56); err != nil || r.Rows < 1 {
		return ran, status.Invalid.Errorf("%q is not a number of rows, such as 1000 or 10m", r.Params[0])
	}
	if len(r.Params) > 1 {
		if r.Maps, err = strconv.Atoi(r.Params[1]); err != nil || r.Maps < 1 {
			return ran, status.Invalid.Errorf("%q is not a number of maps", r.Params[1])
		}
	}
	return runner.Run(r)
}

func teraGen() mapreduce.Job[struct{}, struct{}] {
	const digits = "0123456789ABCDEF"
	var (
		random    wide
		next, sum int64 // the row that follows random's
		record    []byte
	)
	return mapreduce.Job[struct{}, struct{}]{
		MapOnly: true,
		Setup: func(*mapreduce.Task) error {
			random, next, sum = wide{}, 0, 0
			return nil
		},
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[struct{}, struct{}]) error {
			random, next = leap(random, in.Offset+1-next), in.Offset+1
			record = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64(record[:0], random.High), uint16(random.Low>>48))
			record = append(record, "\x00\x110000000000000000"...)
			for shift := 60; shift >= 0; shift -= 4 {
				record = append(record, digits[in.Offset>>shift&15])
			}
			record = append(record, "\x88\x99\xaa\xbb"...)
			for shift := 44; shift >= 0; shift -= 4 {
				record = binary.BigEndian.AppendUint32(record, uint32(digits[random.Low>>shift&15])*0x01010101)
			}
			record = append(record, "\xcc\xdd\xee\xff"...)
			sum += int64(crc32.ChecksumIEEE(record))
			_, err := out.Part().Write(record)
			return err
		},
		EndMap: func(out *mapreduce.Emitter[struct{}, struct{}]) error {
			out.Count("teragen", "CHECKSUM", sum)
			return nil
		},
	}
}

func teraFormat() []mapreduce.Format { return []mapreduce.Format{mapreduce.FixedLength(teraBytes)} }

func teraSort() mapreduce.Job[[]byte, []byte] {
	return mapreduce.Job[[]byte, []byte]{
		Key: mapreduce.Bytes(), Value: mapreduce.Bytes(), Formats: teraFormat(), Ordered: true,
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[[]byte, []byte]) error {
			out.Emit(in.Line[:teraKeyBytes], in.Line[teraKeyBytes:])
			return nil
		},
		Reduce: func(key []byte, rests iter.Seq[[]byte], out *mapreduce.Output) (err error) {
			for rest := range rests {
				_, _ = out.Write(key) // the next write has its error too
				_, err = out.Write(rest)
			}
			return err
		},
	}
}

// TeraValidate writes the checksum of terasort's output, and a line for each stretch that is out of order. It fails if there is one.
func TeraValidate(runner mapreduce.Runner, r mapreduce.Request) (mapreduce.Status, error) {
	r.Reducers = 1
	ran, err := runner.Run(r)
	if wrong := ran.Counters.Own["teravalidate"]["misordered"]; err == nil && wrong > 0 {
		err = fmt.Errorf("%d records are out of order; %s says where", wrong, r.Output)
	}
	return ran, err
}

// stretch sums up the records that one map read of one file.
type stretch struct {
	First, Last [teraKeyBytes]byte
	Sum         wide
	// So many were less than the one before, the first of them at this offset.
	Misordered, At int64
}

// place is a file and an offset.
type place = mapreduce.Pair[string, int64]

func teraValidate() mapreduce.Job[place, stretch] {
	var (
		at place
		s  stretch // of the map, or all that the reduce has seen
	)
	endStretch := func(out *mapreduce.Emitter[place, stretch]) {
		if at.First != "" {
			out.Emit(at, s)
		}
	}
	return mapreduce.Job[place, stretch]{
		Key: mapreduce.PairOf(mapreduce.String(), mapreduce.Int64()), Value: mapreduce.Struct[stretch](), Formats: teraFormat(),
		Setup: func(*mapreduce.Task) error {
			at, s = place{}, stretch{}
			return nil
		},
		Map: func(in mapreduce.Record, out *mapreduce.Emitter[place, stretch]) error {
			key := [teraKeyBytes]byte(in.Line)
			if in.File != at.First || in.Offset <= at.Second {
				endStretch(out)
				at, s = place{First: in.File, Second: in.Offset}, stretch{First: key}
			} else if bytes.Compare(key[:], s.Last[:]) < 0 {
				s.Misordered, s.At = s.Misordered+1, cmp.Or(s.At, in.Offset)
			}
			s.Last, s.Sum = key, s.Sum.plus(wide{Low: uint64(crc32.ChecksumIEEE(in.Line))})
			return nil
		},
		EndMap: func(out *mapreduce.Emitter[place, stretch]) error {
			endStretch(out)
			return nil
		},
		Reduce: func(at place, stretches iter.Seq[stretch], out *mapreduce.Output) error {
			for next := range stretches {
				if bytes.Compare(next.First[:], s.Last[:]) < 0 {
					next.Misordered, next.At = next.Misordered+1, at.Second
				}
				if s.Last, s.Sum = next.Last, s.Sum.plus(next.Sum); next.Misordered > 0 {
					out.Count("teravalidate", "misordered", next.Misordered)
					out.Line([]byte("error"), fmt.Appendf(nil, "misorder in %s at byte %d", at.First, next.At))
				}
			}
			return nil
		},
		EndReduce: func(out *mapreduce.Output) error {
			out.Line([]byte("checksum"), []byte(cmp.Or(strings.TrimLeft(fmt.Sprintf("%x%016x", s.Sum.High, s.Sum.Low), "0"), "0")))
			return nil
		},
	}
}
