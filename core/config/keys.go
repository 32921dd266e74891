package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/env"
)

// Key is one setting, bound to a field of some Settings.
type Key struct {
	Name    string
	Default string
	Value   Value
	Meaning string
}

// Value is a field that can be set from text and printed.
type Value interface {
	Set(text string) error
	String() string
}

// ErrUnknownKey is wrapped by the error for a key that is not in the table.
var ErrUnknownKey = errors.New("unknown setting")

// Default returns the default settings.
func Default() *Settings {
	s := &Settings{}
	for _, key := range s.Keys() {
		if err := key.Value.Set(key.Default); err != nil {
			panic(fmt.Sprintf("the default of %s: %v", key.Name, err))
		}
	}
	return s
}

// Set changes one setting. The key's letter case does not matter.
func (s *Settings) Set(name, text string) error { return set(s.Keys(), name, text) }

func set(keys []Key, name, text string) error {
	i := slices.IndexFunc(keys, func(key Key) bool { return strings.EqualFold(key.Name, strings.TrimSpace(name)) })
	if i < 0 {
		return fmt.Errorf("%w %q%s", ErrUnknownKey, name, suggest(keys, strings.ToLower(name)))
	}
	if _, exact := keys[i].Value.(verbatim); !exact {
		text = strings.TrimSpace(text)
	}
	if err := keys[i].Value.Set(text); err != nil {
		return fmt.Errorf("%s: %w", keys[i].Name, err)
	}
	return nil
}

// suggest looks for a key that mentions the last word of a wrong name, or else is spelled nearly like it.
func suggest(keys []Key, name string) string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Name
	}
	if hint := Suggest(name, names); hint != "" {
		return hint
	}
	lastWord := name[strings.LastIndex(name, ".")+1:]
	for _, key := range keys {
		if len(lastWord) > 3 && strings.Contains(strings.ToLower(key.Name+" "+key.Meaning), lastWord) {
			return Suggest(key.Name, names)
		}
	}
	return ""
}

// Apply sets each key=value in turn.
func (s *Settings) Apply(assignments ...string) error {
	keys := s.Keys()
	for _, assignment := range assignments {
		name, text, ok := strings.Cut(assignment, "=")
		if !ok {
			return fmt.Errorf("%q is not of the form key=value", assignment)
		}
		if err := set(keys, name, text); err != nil {
			return err
		}
	}
	return nil
}

// Changes returns the assignments that turn the defaults into s.
func (s *Settings) Changes() []string {
	var changes []string
	defaults := Default().Keys()
	for i, key := range s.Keys() {
		if text := key.Value.String(); text != defaults[i].Value.String() {
			changes = append(changes, key.Name+"="+text)
		}
	}
	return changes
}

// Validate refuses settings that cannot work together.
func (s *Settings) Validate() error {
	switch {
	case s.PacketSize%env.ChunkBytes != 0:
		return fmt.Errorf("dfs.client-write-packet-size: %d is not a multiple of %d", s.PacketSize, env.ChunkBytes)
	case s.StaleAfter < 2*s.Heartbeat:
		return fmt.Errorf("dfs.namenode.stale.datanode.interval (%v) must be at least twice dfs.heartbeat.interval (%v)", s.StaleAfter, s.Heartbeat)
	case s.DeadAfter < s.StaleAfter:
		return fmt.Errorf("dfs.namenode.dead.datanode.interval (%v) must be at least dfs.namenode.stale.datanode.interval (%v)", s.DeadAfter, s.StaleAfter)
	case s.NodeExpiry < 2*s.NodeHeartbeat:
		return fmt.Errorf("yarn.nm.liveness-monitor.expiry-interval-ms (%v) must be at least twice yarn.resourcemanager.nodemanagers.heartbeat-interval-ms (%v)", s.NodeExpiry, s.NodeHeartbeat)
	}
	return nil
}
