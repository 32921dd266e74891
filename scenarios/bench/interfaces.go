package main

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// serving runs one of Howdah's commands in the background, and hands on the first lines that it prints.
func serving(howdah []string, lines int, args []string, use func(printed []string) error) error {
	command := exec.Command("env", append(howdah, args...)...)
	output, err := command.StdoutPipe()
	if err = errors.Join(err, command.Start()); err != nil {
		return err
	}
	var printed []string
	for scanner := bufio.NewScanner(output); len(printed) < lines && scanner.Scan(); {
		printed = append(printed, scanner.Text())
	}
	if err = errors.New(args[0] + " did not start"); len(printed) == lines {
		err = use(printed)
	}
	return errors.Join(err, command.Process.Signal(syscall.SIGTERM), command.Wait())
}

// withInterfaces starts a cluster, a gateway, the pages and if it can a mount, and hands on the variables that name them.
func (b *bench) withInterfaces(dir string, use func(variables []string) error) error {
	return b.withCluster("cluster", nil, func(howdah []string) error {
		return serving(howdah, 2, []string{"gateway", "--hdfs", ":0", "--webhdfs", ":0"}, func(urls []string) error {
			variables := []string{howdah[0], "FS=howdah dfs", "WEB=" + strings.Replace(urls[1], "webhdfs", "http", 1) + "/webhdfs/v1"}
			if b.peer != "" {
				variables = append(variables, "JAVA="+b.peer+" dfs -fs "+urls[0])
			}
			return serving(howdah, 1, []string{"web"}, func(said []string) error {
				variables = append(variables, "PAGES="+said[0][strings.LastIndexByte(said[0], ' ')+1:])
				mount := filepath.Join(dir, "mount")
				if _, err := exec.LookPath("fusermount3"); errors.Join(err, syscall.Access("/dev/fuse", 6), os.Mkdir(mount, 0o777)) != nil {
					return use(variables)
				}
				return serving(howdah, 1, []string{"mount", mount}, func([]string) error { return use(append(variables, "MOUNT="+mount)) })
			})
		})
	})
}
