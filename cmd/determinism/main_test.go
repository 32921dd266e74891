package main

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"
)

func TestReportsWhatDoesNotReplayAndNothingElse(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), analyzer, "bad", "good")
}
