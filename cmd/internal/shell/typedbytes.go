package shell

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce/input"
	"github.com/howdah/howdah/core/mapreduce/meter"
	"github.com/howdah/howdah/core/mapreduce/output"
	"github.com/howdah/howdah/core/mapreduce/seqfile"
	"github.com/howdah/howdah/core/mapreduce/streaming"
	"github.com/howdah/howdah/core/mapreduce/wire"
	"github.com/howdah/howdah/core/mapreduce/writable"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/connect"
)

// convertTyped is Streaming's dumptb and loadtb.
func convertTyped(ctx context.Context, to connect.Options, args []string, streams Streams) error {
	if len(args) != 2 {
		return fmt.Errorf("%s takes one path", args[0])
	}
	return connect.Run(ctx, to, func(client *connect.Client) error {
		at, err := locate(client, args[1], client.FileSystem())
		if err != nil {
			return err
		}
		m := &meter.Meter{Env: client.Env, Rate: client.Settings.TaskRate}
		if args[0] == "loadtb" {
			return loadTyped(client, m, at, client.Domain.Reader(streams.In))
		}
		files, err := input.Files(at.system, []string{at.path}, false)
		out := bufio.NewWriterSize(streams.Out, bufferBytes)
		for i := 0; i < len(files) && err == nil; i++ {
			err = dumpTyped(m, at.system, files[i].Info, out)
		}
		return cmp.Or(err, out.Flush())
	})
}

func loadTyped(client *connect.Client, m *meter.Meter, at location, from io.Reader) error {
	if _, err := at.system.Stat(at.path); err == nil {
		return fs.Error("create", at.path, status.Exists)
	}
	file, err := at.system.Create(at.path, fs.CreateOptions{Staged: true})
	if err != nil {
		return err
	}
	to := output.New(m, file, output.Format{KeyClass: writable.TypedBytes, ValueClass: writable.TypedBytes}, client.Settings, bufferBytes)
	defer to.Abort()
	if err := streaming.ReadTyped(from, maxPrintedRecord, func(key, value []byte) error {
		to.Pair(key, value)
		return to.Err()
	}); err != nil {
		return err
	}
	return to.Close()
}

// dumpTyped takes a file for text unless it begins as a SequenceFile does.
func dumpTyped(m *meter.Meter, system fs.FileSystem, info fs.Info, out *bufio.Writer) error {
	file, err := system.Open(info.Path)
	if err != nil {
		return err
	}
	magic, err := io.ReadAll(io.LimitReader(file, int64(len(seqfile.Magic))))
	source := &input.Source{Meter: m, System: system, Limit: maxPrintedRecord, Buffer: new([]byte)}
	if err = errors.Join(err, file.Close()); string(magic) == seqfile.Magic {
		source.Formats = input.Formats{{Kind: input.Sequence}}
	}
	r := source.Open(&wire.Split{Path: info.Path, File: info.ID, Length: info.Size, Whole: true})
	for err == nil && r.Next() {
		class, key := r.KeyClass, r.Key
		if class == "" {
			class, key = writable.Long, binary.BigEndian.AppendUint64(nil, uint64(r.Offset))
		}
		_, err = out.Write(r.LineClass.AppendTyped(class.AppendTyped(out.AvailableBuffer(), key), r.Line))
	}
	return cmp.Or(r.Close(), err)
}
