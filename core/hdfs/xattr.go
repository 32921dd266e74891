package hdfs

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// ParseXattrValue reads a value as Hadoop's shell and WebHDFS take it: in double quotes, in hex after 0x, in base64 after 0s, or bare.
func ParseXattrValue(text string) (value []byte, err error) {
	switch prefix := strings.ToLower(text[:min(len(text), 2)]); {
	case len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"':
		return []byte(text[1 : len(text)-1]), nil
	case prefix == "0x":
		value, err = hex.DecodeString(text[2:])
	case prefix == "0s":
		//determinism:allow an encoding is only read
		value, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(text[2:], "="))
	default:
		return []byte(text), nil
	}
	if err != nil {
		return nil, status.Invalid.Errorf("the value is not what its %s says: %v", text[:2], err)
	}
	return value, nil
}

// FormatXattrValue prints a value in the encoding text, hex or base64.
func FormatXattrValue(value []byte, encoding string) (string, error) {
	switch strings.ToLower(encoding) {
	case "", "text":
		return `"` + string(value) + `"`, nil
	case "hex":
		return "0x" + hex.EncodeToString(value), nil
	case "base64":
		//determinism:allow an encoding is only read
		return "0s" + base64.StdEncoding.EncodeToString(value), nil
	}
	return "", status.Invalid.Errorf("Invalid/unsupported encoding option specified: %.40s", encoding)
}
