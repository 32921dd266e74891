package probe

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestAllListsEveryProbe(t *testing.T) {
	source, err := os.ReadFile("probe.go")
	if err != nil {
		t.Fatal(err)
	}
	var declared []string
	for _, match := range regexp.MustCompile(`= "(.*)"`).FindAllStringSubmatch(string(source), -1) {
		declared = append(declared, match[1])
	}
	if !slices.Equal(declared, All()) {
		t.Errorf("declared:\n%v\nlisted:\n%v", declared, All())
	}
}
