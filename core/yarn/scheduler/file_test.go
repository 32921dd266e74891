package scheduler

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const pools = `<?xml version="1.0"?>
<!-- A comment -->
<allocations>
  <queue name="root">
    <aclSubmitApps> </aclSubmitApps>
    <queue name="etl">
      <aclSubmitApps>u,v staff</aclSubmitApps>
      <minResources>10000 mb,2vcores</minResources>
      <maxResources>50.0% memory, 25% cpu</maxResources>
      <queue name="daily"><maxResources>vcores=4, memory-mb=2048</maxResources><weight> 2.5 </weight></queue>
    </queue>
    <queue name="default"><aclSubmitApps>*</aclSubmitApps><reservation/></queue>
  </queue>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/>
    <rule name="default"/>
  </queuePlacementPolicy>
</allocations>
`

func TestAFairFileIsReadHoweverItWasSaved(t *testing.T) {
	want, err := Fair{}.Parse([]byte(pools))
	if err != nil {
		t.Fatal(err)
	}
	cluster, etl, daily := Resources{100 * gib, 40, 2}, want.Queue("root.etl"), want.Queue("root.etl.daily")
	got := fmt.Sprint(etl.Least.Of(cluster), etl.Most.Of(cluster).Min(cluster), daily.Most.Of(cluster).Min(cluster), daily.Weight, want.Ignored)
	if got != "<memory:10000MiB, vCores:2> <memory:50GiB, vCores:10, GPUs:2> <memory:2GiB, vCores:4, GPUs:2> 2.5 [the groups that may submit to root.etl (staff) <reservation> in root.default]" {
		t.Error(got)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(pools, "?>", ` encoding="UTF-16"?>`, 1))
	for _, text := range []string{"\ufeff" + strings.ReplaceAll(pools, "\n", "\r\n"), wide, strings.ReplaceAll(strings.ReplaceAll(pools, "weight", "Weight"), " mb", " MB")} {
		if got, err := (Fair{}).Parse([]byte(text)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%v %s", err, cmp.Diff(want, got))
		}
	}
}

func TestApplicationsAreRouted(t *testing.T) {
	queues := properties("root.queues=a,b,default", "root.a.capacity=40", "root.b.capacity=60", "root.default.capacity=0", "root.default.state=STOPPED",
		"root.a.queues=x,y", "root.a.x.capacity=1w", "root.a.y.capacity=3w", "root.b.queues=x", "root.b.x.capacity=100", "queue-mappings=u:v:y")
	for _, c := range []struct {
		policy                  Policy
		file, user, asked, want string
	}{
		{Fair{}, "", "u", "new.pool", "root.new.pool"},
		{Fair{}, "", "u", "a b", `"root.a b" cannot be the name`},
		{Fair{}, pools, "u", "etl.daily", "root.etl.daily"},
		{Fair{}, pools, "w", "etl.daily", "user w cannot submit"},
		{Fair{}, pools, "u", "etl", "root.etl is not a leaf"},
		{Fair{}, pools, "w", "unknown", "root.default"},
		{Capacity{}, "", "u", "default", "root.default"},
		{Capacity{}, queues, "u", "y", "root.a.y"},
		{Capacity{}, queues, "u", "x", `"x" could be root.a.x or root.b.x`},
		{Capacity{}, queues, "v", "default", "root.a.y"},
		{Capacity{}, queues, "u", "default", "queue root.default is stopped"},
		{Capacity{}, queues, "u", "z", "no queue takes"},
	} {
		layout, err := c.policy.Parse([]byte(c.file))
		if err != nil {
			t.Fatal(err)
		}
		got, err := c.policy.Route(layout, c.user, c.asked)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%T, %s for %s: %s", c.policy, c.asked, c.user, got)
		}
	}
}

func TestAWrongFileIsRefusedWithTheCause(t *testing.T) {
	for _, c := range []struct {
		policy     Policy
		file, want string
	}{
		{FIFO{}, pools, "has no queues"},
		{Fair{}, properties(), "reads <allocations>"},
		{Capacity{}, pools, "not a <configuration>"},
		{Fair{}, "<allocations><pool name='a'><weight>1,5</weight></pool></allocations>", `<weight> of root.a: "1,5" is not a number`},
		{Fair{}, "<allocations><pool name='a'><maxResources>4 gb</maxResources></pool></allocations>", "1024 mb"},
		{Fair{}, "<allocations><pool name='a'/><pool name='a'/></allocations>", "two queues"},
		{Fair{}, "<allocations>" + strings.Repeat("<queue name='a'>", 20) + strings.Repeat("</queue>", 20) + "</allocations>", "16 parts"},
		{Capacity{}, properties("root.queues=a,b", "root.a.capacity=50", "root.b.capacity=40"), "add up to 90"},
		{Capacity{}, properties("root.queues=a"), "root.a.capacity"},
		{Capacity{}, properties("root.queues=a", "root.a.capacity=100", "queue-mappings=g:staff:a"), "groups are not supported"},
	} {
		if _, err := c.policy.Parse([]byte(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v", c.file, err)
		}
	}
}
