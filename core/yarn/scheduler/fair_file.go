package scheduler

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/core/config"
)

// element is any part of fair-scheduler.xml.
type element struct {
	XMLName  xml.Name
	Name     string    `xml:"name,attr"`
	Type     string    `xml:"type,attr"`
	Create   string    `xml:"create,attr"`
	Queue    string    `xml:"queue,attr"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) tag() string { return strings.ToLower(e.XMLName.Local) }

func (e element) isQueue() bool { return e.tag() == "queue" || e.tag() == "pool" }

// Parse implements Policy. It reads fair-scheduler.xml, in YARN's form or in the one with pools.
func (Fair) Parse(file []byte) (*Layout, error) {
	var top element
	if len(file) > 0 {
		if err := config.DecodeXML(file, &top); err != nil {
			return nil, err
		} else if top.tag() != "allocations" {
			return nil, fmt.Errorf("the fair scheduler reads <allocations>, and this is <%s>", top.XMLName.Local)
		}
	}
	l := newLayout(ByMemory)
	l.Rules = []Rule{{Create: true}, {Queue: DefaultQueue, Create: true}}
	var queues []element
	for _, e := range top.Children {
		if e.isQueue() {
			queues = append(queues, e)
		} else if err := l.readGeneral(e); err != nil {
			return nil, fmt.Errorf("<%s>: %w", e.XMLName.Local, err)
		}
	}
	root := l.Queues[Root]
	root.Order, root.PreemptAfter = l.Template.Order, l.Template.PreemptAfter
	if root.Order == ByArrival {
		root.Order = ByMemory
	}
	if len(queues) != 1 || strings.TrimSpace(queues[0].Name) != Root {
		queues = []element{{Children: queues}}
	}
	if err := l.readQueue(Root, root, queues[0]); err != nil {
		return nil, err
	}
	if path := Root + "." + DefaultQueue; l.Queues[path] == nil {
		l.Queues[path] = new(l.Template)
	}
	return l, nil
}

// fairDefaults maps a tag that sets a default to the one that it is the default of.
func fairDefaults() map[string]string {
	return map[string]string{
		"queuemaxappsdefault": "maxrunningapps", "poolmaxjobsdefault": "maxrunningapps", "queuemaxresourcesdefault": "maxresources",
		"queuemaxamsharedefault": "maxamshare", "defaultqueueschedulingpolicy": "schedulingpolicy", "defaultpoolschedulingmode": "schedulingpolicy",
		"defaultminsharepreemptiontimeout": "minsharepreemptiontimeout", "defaultfairsharepreemptiontimeout": "fairsharepreemptiontimeout",
		"fairsharepreemptiontimeout": "fairsharepreemptiontimeout",
	}
}

func (l *Layout) readGeneral(e element) (err error) {
	switch tag := e.tag(); {
	case fairDefaults()[tag] != "":
		return l.readProperty("", &l.Template, fairDefaults()[tag], e)
	case tag == "usermaxappsdefault" || tag == "usermaxjobsdefault":
		l.DefaultUserApps, err = parseCount(e.Text)
	case tag == "user":
		for _, limit := range e.Children {
			if limit.tag() != "maxrunningapps" && limit.tag() != "maxrunningjobs" {
				l.ignore("user "+e.Name, limit)
			} else if l.UserApps[strings.TrimSpace(e.Name)], err = parseCount(limit.Text); err != nil {
				return err
			}
		}
	case tag == "queueplacementpolicy":
		return l.readRules(e.Children)
	default:
		l.ignore("the file", e)
	}
	return err
}

func (l *Layout) ignore(where string, e element) {
	l.Ignored = append(l.Ignored, fmt.Sprintf("<%s> in %s", e.XMLName.Local, where))
}

func (l *Layout) readRules(rules []element) error {
	l.Rules = nil
	for _, e := range rules {
		rule := Rule{Create: !strings.EqualFold(e.Create, "false")}
		switch strings.ToLower(e.Name) {
		case "specified":
		case "user":
			rule.Queue = "%user"
		case "default":
			rule.Queue = cmp.Or(e.Queue, DefaultQueue)
		case "reject":
			return nil
		default:
			return fmt.Errorf("the rule %q is not supported; specified, user, default and reject are", e.Name)
		}
		l.Rules = append(l.Rules, rule)
	}
	return nil
}

func (l *Layout) readQueue(path string, q *Queue, e element) error {
	q.Parent = q.Parent || strings.EqualFold(e.Type, "parent") || slices.ContainsFunc(e.Children, element.isQueue)
	l.Queues[path] = q
	for _, child := range e.Children {
		if child.isQueue() {
			continue
		} else if err := l.readProperty(path, q, child.tag(), child); err != nil {
			return fmt.Errorf("<%s> of %s: %w", child.XMLName.Local, path, err)
		}
	}
	for _, child := range e.Children {
		if !child.isQueue() {
			continue
		}
		below, err := pathOf(path + "." + strings.TrimSpace(child.Name))
		if err != nil {
			return err
		} else if l.Queues[below] != nil || parentOf(below) != path {
			return fmt.Errorf("%s has two queues named %q, or the name has a dot", path, child.Name)
		}
		own := l.Template
		own.PreemptAfter, own.Protected = q.PreemptAfter, q.Protected
		if err := l.readQueue(below, &own, child); err != nil {
			return err
		}
	}
	return nil
}

func (l *Layout) readProperty(path string, q *Queue, tag string, e element) (err error) {
	switch tag {
	case "weight":
		q.Weight, err = parseNumber(e.Text, 0, 1e9)
	case "minresources":
		q.Least, err = parseAmount(e.Text, Resources{})
	case "maxresources":
		q.Most, err = parseAmount(e.Text, Unbounded())
	case "minmaps":
		q.LeastMaps, err = parseCount(e.Text)
	case "minreduces":
		q.LeastReduces, err = parseCount(e.Text)
	case "maxrunningapps", "maxrunningjobs":
		q.MaxApps, err = parseCount(e.Text)
	case "maxamshare":
		if q.MasterShare, err = parseNumber(e.Text, -1, 1); q.MasterShare < 0 {
			q.MasterShare = 1
		}
	case "schedulingpolicy", "schedulingmode":
		q.Order, err = parseOrder(e.Text)
	case "aclsubmitapps":
		q.Submitters = l.submitters(path, e.Text)
	case "minsharepreemptiontimeout", "fairsharepreemptiontimeout":
		var seconds int
		seconds, err = parseCount(e.Text)
		q.PreemptAfter = time.Duration(seconds) * time.Second
	case "allowpreemptionfrom":
		q.Protected = q.Protected || strings.EqualFold(strings.TrimSpace(e.Text), "false")
	default:
		l.ignore(path, e)
	}
	return err
}

var errAmount = errors.New(`it is not like "1024 mb, 2 vcores", "vcores=2, memory-mb=1024", "50%" or "50% memory, 25% cpu"`)

// parseAmount gives a resource that is not named the value that it has in rest.
func parseAmount(text string, rest Resources) (Amount, error) {
	a := Amount{Fixed: rest}
	for part := range strings.SplitSeq(strings.ToLower(strings.Trim(strings.TrimSpace(text), "[]")), ",") {
		name, value, named := strings.Cut(part, "=")
		if !named {
			name = strings.TrimLeft(part, "0123456789.% \t\r\n")
			value = strings.TrimSuffix(part, name)
		}
		value, percent := strings.CutSuffix(strings.TrimSpace(value), "%")
		n, err := parseNumber(value, 0, 1e12)
		if err != nil || percent && n > 100 {
			return a, errAmount
		}
		fixed, share := int64(n), 0.0
		if percent {
			fixed, share = 0, n/100
		}
		switch name = strings.TrimSpace(name); {
		case name == "" && percent:
			a = Part(share)
		case name == "mb" || name == "memory" || name == "memory-mb":
			a.Fixed.Memory, a.Memory = fixed<<20, share
		case name == "vcores" || name == "cpu":
			a.Fixed.Cores, a.Cores = fixed, share
		case name == "yarn.io/gpu":
			a.Fixed.GPUs, a.GPUs = fixed, share
		default:
			return a, errAmount
		}
	}
	return a, nil
}
