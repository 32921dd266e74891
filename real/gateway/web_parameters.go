package gateway

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/howdah/howdah/real/gateway/internal/wire"
)

// parameters are a request's, by their names in lower case. They keep the first error in taking one.
type parameters struct {
	values url.Values
	err    error
}

func invalidParameter(name, format string, args ...any) error {
	return &exception{badParameter, fmt.Sprintf("Invalid value for webhdfs parameter %q: ", name) + fmt.Sprintf(format, args...)}
}

func parseParameters(query string) (*parameters, error) {
	given, err := url.ParseQuery(strings.ReplaceAll(query, ";", "%3B"))
	if err != nil {
		return nil, &exception{badParameter, "the query is malformed: " + err.Error()}
	}
	p := &parameters{values: url.Values{}}
	for name, values := range given {
		p.values[strings.ToLower(name)] = append(p.values[strings.ToLower(name)], values...)
	}
	return p, nil
}

func (p *parameters) text(name string) string { return p.values.Get(name) }

func (p *parameters) refuse(name, what string) {
	p.err = cmp.Or(p.err, invalidParameter(name, "%.100q is not %s", p.text(name), what))
}

func (p *parameters) required(name string) string {
	if p.text(name) == "" {
		p.err = cmp.Or(p.err, invalidParameter(name, "it is missing"))
	}
	return p.text(name)
}

// given is false also for the word by which Java's client leaves a number out.
func (p *parameters) given(name string) bool { return p.text(name) != "" && p.text(name) != "null" }

func (p *parameters) truth(name string, usual bool) bool {
	if text := strings.ToLower(p.text(name)); text == "true" || text == "false" {
		return text == "true"
	} else if p.given(name) {
		p.refuse(name, "true or false")
	}
	return usual
}

func (p *parameters) number(name string, usual, least int64) int64 {
	if !p.given(name) {
		return usual
	}
	n, err := strconv.ParseInt(p.text(name), 10, 64)
	if err != nil || n < least {
		p.refuse(name, fmt.Sprint("a whole number of at least ", least))
		return usual
	}
	return n
}

func (p *parameters) mode(name string, usual uint32) *wire.Mode {
	if p.given(name) {
		bits, err := strconv.ParseUint(p.text(name), 8, 32)
		if usual = uint32(bits); err != nil || bits > modeBits {
			p.refuse(name, "a mode from 0 to 1777")
		}
	}
	return &wire.Mode{Bits: &usual}
}

// flag reports whether a list of words has one.
func (p *parameters) flag(name, word string) bool {
	for other := range strings.SplitSeq(p.text(name), ",") {
		if strings.EqualFold(strings.TrimSpace(other), word) {
			return true
		}
	}
	return false
}
