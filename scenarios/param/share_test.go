package param

import "testing"

func TestSharesMayHaveDecimals(t *testing.T) {
	for text, want := range map[string]int64{"0%": 0, "30": 300_000, "0.5%": 5000, "12,5 %": 125_000, "010%": 100_000, "1000%": 10_000_000} {
		if err, got := Share(1000)(text), (Values{"x": text}).ShareOf("x", 1_000_000); err != nil || got != want {
			t.Errorf("%s of a million is %d: %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-1%", "1,000%", "1000.1%", "1e2", "half"} {
		if Share(1000)(text) == nil {
			t.Errorf("%q is taken", text)
		}
	}
}
