package mapreduce

import (
	"github.com/howdah/howdah/core/mapreduce/input"
	"github.com/howdah/howdah/core/mapreduce/writable"
)

// Format says how files are cut into records. The zero value is Lines. In every format but
// SequenceFiles, a file whose suffix is a codec's is decompressed.
type Format struct{ format input.Format }

// Lines ends a record at each LF, CRLF and lone CR, unless textinputformat.record.delimiter is set.
func Lines() Format { return Format{} }

// Delimited ends a record at each delimiter.
func Delimited(delimiter string) Format { return Format{input.Format{Delimiter: delimiter}} }

// KeyValues cuts each line at its first separator, into Key and Line. A line without one is all Key.
func KeyValues(separator string) Format {
	return Format{input.Format{Kind: input.KeyValue, Separator: separator}}
}

// NLines gives each map so many lines.
func NLines(n int) Format { return Format{input.Format{Kind: input.NLine, Count: n}} }

// Between yields the text from each begin through the next end, such as "<page>" and "</page>".
func Between(begin, end string) Format {
	return Format{input.Format{Kind: input.Marked, Begin: begin, Delimiter: end}}
}

// FixedLength yields so many bytes at a time.
func FixedLength(bytes int) Format { return Format{input.Format{Kind: input.Fixed, Count: bytes}} }

// WholeFiles yields each file's text as one record's Contents.
func WholeFiles() Format { return Format{input.Format{Kind: input.Whole}} }

// SequenceFiles yields each record's key as Key and its value as Line: the contents of a Text or a
// BytesWritable, a number or a truth as text, and any other class as it is serialized.
func SequenceFiles() Format { return Format{input.Format{Kind: input.Sequence}} }

// Apart returns the format with no two files sharing a map. Otherwise small ones do.
func (f Format) Apart() Format {
	f.format.Apart = true
	return f
}

// Class is the full name of a Java class that a SequenceFile holds.
type Class = writable.Class

// The classes that a job can write from text. For any other, it gives the serialized bytes.
const (
	Text            = writable.Text
	BytesWritable   = writable.Bytes
	NullWritable    = writable.Null
	BooleanWritable = writable.Boolean
	IntWritable     = writable.Int
	LongWritable    = writable.Long
	FloatWritable   = writable.Float
	DoubleWritable  = writable.Double
)

// Classes are those of a SequenceFile's keys and values.
type Classes struct{ Key, Value Class }
