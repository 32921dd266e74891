package main

import (
	"path/filepath"
	"testing"

	"github.com/howdah/howdah/scenarios"
	"github.com/howdah/howdah/scenarios/simtest"
)

func TestEveryPatchStillApplies(t *testing.T) {
	patches, err := filepath.Glob("*.patch")
	if err != nil || len(patches) < 10 {
		t.Fatalf("%d patches, %v", len(patches), err)
	}
	for _, patch := range patches {
		if err := plant("../..", t.TempDir(), folder+"/"+patch); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryScenarioPassesWithoutItsBug(t *testing.T) {
	files, err := filepath.Glob("*.yaml")
	if err != nil || len(files) < 19 {
		t.Fatalf("%d scenarios, %v", len(files), err)
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			simtest.Seeds(t, simtest.Load(t, file, scenarios.Extensions{}), scenarios.Extensions{}, 10)
		})
	}
}
