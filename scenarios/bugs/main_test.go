package main

import (
	"path/filepath"
	"testing"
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
