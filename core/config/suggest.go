package config

import (
	"fmt"
	"strings"
)

// Suggest returns "; did you mean X?" for the known name nearest to a wrong one, or "" if none is near.
func Suggest(wrong string, known []string) string {
	best, fewest := "", len(wrong)/4+2
	for _, name := range known {
		if len(wrong) > 2*len(name) {
			continue
		}
		if n := edits(strings.ToLower(wrong), strings.ToLower(name)); n < fewest {
			best, fewest = name, n
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %s?", best)
}

// edits returns the Levenshtein distance.
func edits(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
