package streaming

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/howdah/howdah/core/mapreduce/shuffle"
	"github.com/howdah/howdah/core/mapreduce/sortkey"
)

// keySpec is a range of a key, as in sort's -k. Fields and characters count from 1, and an end of 0 is as far as can be.
type keySpec struct {
	field, char, endField, endChar int
	numeric, reverse               bool
}

// keyFields picks parts of keys, to order or to partition them by.
type keyFields struct {
	specs     []keySpec
	separator []byte
}

const specSyntax = `^-k(\d{1,9})(?:\.(\d{1,9}))?([nr]*)(?:,(\d{1,9})(?:\.(\d{1,9}))?([nr]*))?$`

func (r *reader) keyFields(key, options string) keyFields {
	k := keyFields{separator: []byte(r.separator("mapreduce.map.output.key.field.separator"))}
	all, syntax := keySpec{field: 1, char: 1}, regexp.MustCompile(specSyntax)
	number := func(digits string, usual int) int {
		if n, err := strconv.Atoi(digits); err == nil {
			return n
		}
		return usual
	}
	words := strings.Fields(strings.ReplaceAll(strings.Join(strings.Fields(options), " "), "-k ", "-k"))
	for _, word := range words {
		switch m := syntax.FindStringSubmatch(word); {
		case m != nil && number(m[1], 0) > 0 && number(m[2], 1) > 0:
			flags := m[3] + m[6]
			k.specs = append(k.specs, keySpec{number(m[1], 1), number(m[2], 1), number(m[4], 0), number(m[5], 0), strings.Contains(flags, "n"), strings.Contains(flags, "r")})
		case slices.Contains([]string{"-n", "-r", "-nr", "-rn"}, word):
			all.numeric, all.reverse = all.numeric || strings.Contains(word, "n"), all.reverse || strings.Contains(word, "r")
		default:
			r.refuse("%s: %q is not -n, -r or of the form -kFIELD[.CHAR][nr][,FIELD[.CHAR][nr]]", key, word)
		}
	}
	for i := range k.specs {
		if s := &k.specs[i]; !s.numeric && !s.reverse {
			s.numeric, s.reverse = all.numeric, all.reverse
		}
	}
	if len(k.specs) == 0 && len(words) > 0 {
		k.specs = []keySpec{all}
	}
	return k
}

// start returns where a field begins, or -1 if the key has too few.
func (k keyFields) start(key []byte, field int) (at int) {
	for ; field > 1; field-- {
		i := bytes.Index(key[at:], k.separator)
		if i < 0 {
			return -1
		}
		at += i + len(k.separator)
	}
	return at
}

func (k keyFields) pick(key []byte, s keySpec) (part []byte, found bool) {
	start, end := k.start(key, s.field), len(key)
	if start < 0 || start+s.char > len(key) {
		return nil, false
	}
	if last := k.start(key, s.endField); s.endField > 0 && last >= 0 {
		if s.endChar > 0 {
			end = min(last+s.endChar, end)
		} else if i := bytes.Index(key[last:], k.separator); i >= 0 {
			end = last + i
		}
	}
	start += s.char - 1
	return key[start:max(start, end)], true
}

// appendOrder adds bytes that sort as KeyFieldBasedComparator sorts the key.
func (k keyFields) appendOrder(b, key []byte) []byte {
	for _, s := range k.specs {
		start := len(b)
		switch part, found := k.pick(key, s); {
		case !found:
			b = append(b, missing)
		case s.numeric:
			b = appendNumber(b, part)
		default:
			b = sortkey.Seal(append(append(b, positive), part...), start+1)
		}
		if s.reverse {
			sortkey.Invert(b[start:])
		}
	}
	return b
}

// What a part's bytes begin with.
const (
	missing byte = iota + 1
	negative
	zero
	positive
)

// appendNumber reads a sign, digits, a point and digits, as far as they go. Anything else counts as zero.
func appendNumber(b, text []byte) []byte {
	const digits = "0123456789"
	text, minus := bytes.CutPrefix(text, []byte("-"))
	text = bytes.TrimLeft(text, "0")
	rest := bytes.TrimLeft(text, digits)
	whole, fraction := text[:len(text)-len(rest)], []byte(nil)
	if rest, point := bytes.CutPrefix(rest, []byte(".")); point {
		fraction = bytes.TrimRight(rest[:len(rest)-len(bytes.TrimLeft(rest, digits))], "0")
	}
	if len(whole)+len(fraction) == 0 {
		return append(b, zero)
	}
	start := len(b)
	if b = append(b, positive, byte(min(len(whole)+1, 255))); len(whole)+1 >= 255 {
		b = binary.BigEndian.AppendUint32(b, uint32(len(whole)))
	}
	if b = append(append(append(b, whole...), fraction...), '.'); minus { // which is less than any digit
		b[start] = negative
		sortkey.Invert(b[start+1:])
	}
	return b
}

// partition is KeyFieldBasedPartitioner, which sees the key as a Java string.
func (k keyFields) partition(key []byte, partitions int) int {
	if !utf8.Valid(key) {
		key, _ = unicode.UTF8.NewDecoder().Bytes(key) // it replaces, and never fails
	}
	var hash int32
	if len(k.specs) == 0 {
		for _, unit := range utf16.Encode(bytes.Runes(key)) {
			hash = 31*hash + int32(unit)
		}
	}
	for _, s := range k.specs {
		part, _ := k.pick(key, s)
		hash = shuffle.Hash(hash, part)
	}
	return shuffle.Share(hash, partitions)
}
