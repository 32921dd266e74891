package scheduler

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/config"
	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/status"
)

const capacityPrefix = "yarn.scheduler.capacity."

// capacityFile holds the properties that have yet to be read, by their keys in lower case, and the first error.
type capacityFile struct {
	*Layout
	unread map[string]string
	err    error
}

// Parse implements Policy. It reads capacity-scheduler.xml.
func (Capacity) Parse(file []byte) (*Layout, error) {
	assignments := []string{capacityPrefix + "root.queues=default", capacityPrefix + "root.default.capacity=100"}
	f := &capacityFile{Layout: newLayout(ByArrival), unread: map[string]string{}}
	if len(file) > 0 {
		if assignments, f.err = config.ParseXML(file); f.err != nil {
			return nil, f.err
		}
	}
	for _, assignment := range assignments {
		key, value, _ := strings.Cut(assignment, "=")
		f.unread[strings.ToLower(key)] = value
	}
	f.Template.MasterShare = f.number("maximum-am-resource-percent", 0.1, 0, 1)
	f.Template.MaxApps = int(f.number("max-parallel-apps", unlimited, 0, math.MaxInt32))
	f.Template.UserShare = f.number("minimum-user-limit-percent", 100, 0, 100) / 100
	f.DefaultUserApps = int(f.number("user.max-parallel-apps", unlimited, 0, math.MaxInt32))
	factor, root := f.number("user-limit-factor", 1, -1, 1e6), f.Queues[Root]
	root.Least, root.Most = Part(1), Part(1)
	f.take("root.capacity")
	if f.readQueue(Root, root, factor); len(f.Queues) == 1 {
		f.fail("root.queues", "it names no queue")
	}
	f.readMappings()
	for _, key := range env.SortedKeys(f.unread) {
		rest, ok := strings.CutPrefix(key, capacityPrefix+"user.")
		if user, limits := strings.CutSuffix(rest, ".max-parallel-apps"); ok && limits {
			f.UserApps[user] = int(f.number("user."+rest, 0, 0, math.MaxInt32))
		} else if strings.TrimSpace(f.unread[key]) != "" {
			f.Ignored = append(f.Ignored, key)
		}
	}
	return f.Layout, f.err
}

func (f *capacityFile) take(key string) (string, bool) {
	key = strings.ToLower(capacityPrefix + key)
	value, given := f.unread[key]
	delete(f.unread, key)
	return value, given
}

func (f *capacityFile) text(key string) string {
	value, _ := f.take(key)
	return strings.TrimSpace(value)
}

func (f *capacityFile) fail(key, format string, args ...any) {
	f.err = cmp.Or(f.err, fmt.Errorf("%s%s: %s", capacityPrefix, key, fmt.Sprintf(format, args...)))
}

func (f *capacityFile) number(key string, usual, least, most float64) float64 {
	text := f.text(key)
	if text == "" {
		return usual
	}
	n, err := parseNumber(text, least, most)
	if err != nil {
		f.fail(key, "%v", err)
	}
	return n
}

func (f *capacityFile) readQueue(path string, q *Queue, userFactor float64) {
	f.Queues[path] = q
	if list, given := f.take(path + ".acl_submit_applications"); given {
		q.Submitters = f.submitters(path, list)
	}
	switch state := strings.ToUpper(f.text(path + ".state")); state {
	case "", "RUNNING", "STOPPED":
		q.Stopped = state == "STOPPED"
	default:
		f.fail(path+".state", "%q is not RUNNING or STOPPED", state)
	}
	var err error
	if q.Order, err = parseOrder(cmp.Or(f.text(path+".ordering-policy"), string(ByArrival))); err != nil && !q.Parent {
		f.fail(path+".ordering-policy", "%v", err)
	}
	q.Priority = int(f.number(path+".priority", 0, -1e6, 1e6))
	q.MaxApps = int(f.number(path+".max-parallel-apps", float64(q.MaxApps), 0, math.MaxInt32))
	q.MasterShare = f.number(path+".maximum-am-resource-percent", q.MasterShare, 0, 1)
	q.UserShare = f.number(path+".minimum-user-limit-percent", 100*q.UserShare, 0, 100) / 100
	if q.UserFactor = f.number(path+".user-limit-factor", userFactor, -1, 1e6); q.Least == (Amount{}) {
		q.UserFactor = 0 // no multiple of nothing would do
	}
	if q.Parent {
		f.readChildren(path, q, userFactor)
	}
}

func (f *capacityFile) readChildren(path string, q *Queue, userFactor float64) {
	names := strings.Fields(strings.ReplaceAll(f.text(path+".queues"), ",", " "))
	parts, total, weighted := make([]float64, len(names)), 0.0, 0
	for i, name := range names {
		key := path + "." + name + ".capacity"
		text, weight := strings.CutSuffix(f.text(key), "w")
		var err error
		if parts[i], err = parseNumber(text, 0, 1e6); err != nil {
			f.fail(key, "%q is not a percentage, or a weight such as 2w", text)
		}
		if total += parts[i]; weight {
			weighted++
		}
	}
	if weighted != 0 && weighted != len(names) {
		f.fail(path+".queues", "some have weights, and some percentages")
	} else if weighted == 0 && len(names) > 0 && math.Abs(total-100) > 0.05 && (total != 0 || q.Least != Amount{}) {
		f.fail(path+".queues", "their capacities add up to %v, not 100", total)
	}
	for i, name := range names {
		below, err := pathOf(path + "." + name)
		if err != nil || f.Queues[below] != nil || parentOf(below) != path {
			f.fail(path+".queues", "%q cannot be the name of a queue here", name)
			return
		}
		own, most := f.Template, f.number(below+".maximum-capacity", 100, -1, 100)
		if most < 0 {
			most = 100
		} else if weighted == 0 && most < parts[i] {
			f.fail(below+".maximum-capacity", "%v is less than its capacity", most)
		}
		own.Least, own.Most = Part(q.Least.Memory*parts[i]/cmp.Or(total, 1)), Part(q.Most.Memory*most/100)
		own.Parent = strings.TrimSpace(f.unread[strings.ToLower(capacityPrefix+below+".queues")]) != ""
		f.readQueue(below, &own, userFactor)
	}
}

func (f *capacityFile) readMappings() {
	for mapping := range strings.FieldsSeq(strings.ReplaceAll(f.text("queue-mappings"), ",", " ")) {
		fields := strings.Split(mapping, ":")
		if len(fields) != 3 || fields[0] != "u" || fields[2] == "" || strings.Contains(fields[2], "_group") {
			f.fail("queue-mappings", "%q is not u:USER:QUEUE; groups are not supported", mapping)
			return
		}
		f.Rules = append(f.Rules, Rule{User: strings.TrimPrefix(fields[1], "%user"), Queue: fields[2]})
	}
	at := 0
	if strings.EqualFold(f.text("queue-mappings-override.enable"), "true") {
		at = len(f.Rules)
	}
	f.Rules = append(slices.Insert(f.Rules, at, Rule{Final: true}), Rule{Queue: DefaultQueue})
}

func (l *Layout) findLeaf(name string) (string, error) {
	path, err := pathOf(name)
	if err != nil || l.Queues[path] != nil {
		return path, err
	}
	matches := slices.DeleteFunc(env.SortedKeys(l.Queues), func(path string) bool { return !strings.HasSuffix(path, "."+name) })
	if len(matches) > 1 {
		return "", status.Invalid.Errorf("%q could be %s", name, strings.Join(matches, " or "))
	}
	return append(matches, path)[0], nil
}
