package application

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// RunName is that of the built-in application which runs one command in many containers, and fails if one of them does.
const RunName = "run"

// runArgs comes before the variables and the command, which JSON would not keep byte for byte.
type runArgs struct {
	Count, Variables int
	Like             Container
}

// RunArgs returns its arguments. Each container is like the given one, and has HOWDAH_INDEX, from 0, and HOWDAH_CONTAINERS.
func RunArgs(count int, like Container) []string {
	rest := slices.Concat(like.Env, like.Command)
	variables := len(like.Env)
	like.Env, like.Command = nil, nil
	head, _ := json.Marshal(runArgs{count, variables, like}) // which cannot fail for these types
	return append([]string{string(head)}, rest...)
}

func runCommands(m *Master) error {
	var args runArgs
	if len(m.Args) == 0 || json.Unmarshal([]byte(m.Args[0]), &args) != nil || args.Variables < 0 || args.Variables+1 >= len(m.Args) {
		return errors.New("its arguments are not from RunArgs, or have no command")
	}
	var containers []Container
	for i := range args.Count {
		c := args.Like
		c.Name, c.Command = strconv.Itoa(i), m.Args[1+args.Variables:]
		c.Env = slices.Concat(m.Args[1:1+args.Variables], []string{"HOWDAH_INDEX=" + c.Name, fmt.Sprint("HOWDAH_CONTAINERS=", args.Count)})
		containers = append(containers, c)
	}
	err := m.Start(containers...)
	for err == nil {
		var r Result
		if r, err = m.Next(); r.Failure != "" {
			return fmt.Errorf("container %s (%s on %s) failed: %s", r.Name, r.ID, r.Node, r.Failure)
		}
	}
	if errors.Is(err, ErrNoMore) {
		return nil
	}
	return err
}
