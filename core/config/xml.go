package config

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DecodeXML reads a document in whatever encoding its BOM or its declaration names.
func DecodeXML[T any](file []byte, into *T) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(label string, from io.Reader) (io.Reader, error) {
		if !bytes.Equal(text, file) { // the BOM has settled it
			return from, nil
		}
		return charset.NewReaderLabel(label, from)
	}
	return decoder.Decode(into)
}

// ParseXML returns the properties of a file in Hadoop's form, as key=value.
func ParseXML(file []byte) (assignments []string, err error) {
	var configuration struct {
		XMLName    xml.Name `xml:"configuration"`
		Properties []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
			Key   string `xml:"name,attr"`
			Text  string `xml:"value,attr"`
		} `xml:"property"`
		Includes []struct{} `xml:"include"`
	}
	if err := DecodeXML(file, &configuration); err != nil {
		return nil, fmt.Errorf("it is not a <configuration> of <property> elements: %w", err)
	} else if len(configuration.Includes) > 0 {
		return nil, errors.New("it includes another file, which is not supported; give each file its own -conf")
	}
	for _, p := range configuration.Properties {
		assignments = append(assignments, strings.TrimSpace(p.Name+p.Key)+"="+p.Value+p.Text)
	}
	return assignments, nil
}
