package examples

import (
	"fmt"
	"strings"
	"testing"
)

func TestAConditionReadsNumbersAsSpreadsheetsWriteThem(t *testing.T) {
	for _, trial := range []struct {
		field           string
		separator       rune
		condition, want string
	}{
		{"12,5", ';', "x>12.4", "true"}, {"12,5", ';', "x>12.5", "false"}, {"-0,125", ';', "x<-0.12", "true"},
		{"1.200,5", ';', "x>=1200.5", "true"}, {"1,200.5", ',', "x>1200.5", "false"}, {"1\u00a0200", ';', "x>1199", "true"},
		{"1,234,567", ',', "x>1e6", "true"}, {"1.234.567", ';', "x>1e6", "true"}, {"1.200", ',', "x>10", "false"}, {"0.125", ';', "x>10", "false"},
		{"1,200", ',', "x>1", "true"}, {"1,200", ',', "x>10", "may mean 1200 or 1.2"}, {"1.200", ';', "x>10", "may mean 1.2 or 1200"},
		{"1,2,3", ';', "x>1", "cannot be compared"}, {"", ';', "x<1", "false"}, {"b", ',', "x>a", "true"},
	} {
		c, err := parseCondition(trial.condition)
		if err != nil {
			t.Fatal(err)
		}
		holds, err := c.holds(trial.field, trial.separator)
		got := fmt.Sprint(holds)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, trial.want) {
			t.Errorf("%+v gives %s", trial, got)
		}
	}
}
