package shell

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/howdah/howdah/core/codec"
	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/mapreduce/seqfile"
)

// maxPrintedRecord bounds a SequenceFile's record.
const maxPrintedRecord = 1 << 30

func (s *shell) text(operands []string) {
	s.each(operands, func(m match) error {
		return m.read(func(file fs.Reader) error {
			out := bufio.NewWriterSize(s, bufferBytes)
			err := decode(m.Path, bufio.NewReaderSize(file, bufferBytes), out)
			return fs.Error("read", m.Path, cmp.Or(out.Flush(), err))
		})
	})
}

// decode goes by the first bytes or else by the name, as Hadoop does.
func decode(name string, file *bufio.Reader, out *bufio.Writer) error {
	var text io.Reader = file
	head, err := file.Peek(4)
	if bytes.HasPrefix(head, []byte{0x1f, 0x8b}) {
		name = ".gz"
	}
	switch decompress := codec.ForFile(name); {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case string(head) == seqfile.Magic:
		return printRecords(file, out)
	case string(head) == "Obj\x01":
		return printAvro(file, out)
	case decompress != nil && len(head) > 0:
		if text, err = decompress.Reader(file); err != nil {
			return err
		}
	}
	_, err = io.Copy(out, text)
	return err
}

func printRecords(file io.Reader, out *bufio.Writer) error {
	r, err := seqfile.NewReader(file, maxPrintedRecord)
	for err == nil {
		var key, value []byte
		if key, value, err = r.Next(); errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = printRecord(r, key, value, out)
		}
	}
	return err
}

func printRecord(r *seqfile.Reader, key, value []byte, out *bufio.Writer) error {
	line, keyErr := r.KeyClass.AppendText(out.AvailableBuffer(), key)
	line, err := r.ValueClass.AppendText(append(line, '\t'), value)
	if err = cmp.Or(keyErr, err); err == nil {
		_, err = out.Write(append(line, '\n'))
	}
	return err
}

func printAvro(file io.Reader, out *bufio.Writer) error {
	r, err := ocf.NewReader(file, ocf.WithDecodeOpts(avro.TaggedUnions()))
	if err != nil {
		return err
	}
	defer r.Close()
	for line := []byte{}; err == nil; {
		var record any // the file's own schema gives its type
		if err = r.Decode(&record); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			line, err = r.Schema().AppendEncodeJSON(line[:0], record, avro.TaggedUnions())
		}
		if err == nil {
			_, err = out.Write(append(line, '\n'))
		}
	}
	return err
}
