package real

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	specs "github.com/opencontainers/runtime-spec/specs-go"

	"github.com/howdah/howdah/core/env"
)

const (
	// insideWork is the working directory of a command inside an image.
	insideWork    = "/work"
	secondCgroups = "/sys/fs/cgroup/unified"
)

// inImage makes a bundle for crun. The root is read-only, and the command has no capabilities. It shares the host's network.
func (c *command) inImage(spec env.CommandSpec, dir string) (program exec.Cmd, err error) {
	if runtime.GOOS != "linux" {
		return program, errors.New("images need Linux, and this worker runs on " + runtime.GOOS)
	}
	crun, err := exec.LookPath("crun")
	if err != nil {
		return program, fmt.Errorf("to run a command inside an image, a worker needs crun: %w", err)
	} else if !fs.ValidPath(spec.Image) {
		return program, fs.ErrInvalid
	}
	root, variables, err := openImage(filepath.Join(dir, spec.Image))
	if err != nil {
		return program, fmt.Errorf("the image: %w", err)
	}
	bundle := specs.Spec{
		Version: "1.0.2", Root: &specs.Root{Path: root, Readonly: true},
		Process: &specs.Process{
			Args: slices.Clone(spec.Args), Cwd: insideWork, NoNewPrivileges: true, Capabilities: &specs.LinuxCapabilities{},
			Env: lastOfEach(slices.Concat([]string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}, variables, spec.Env, []string{"TMPDIR=/tmp"})),
		},
		Mounts: []specs.Mount{
			{Destination: "/proc", Type: "proc", Source: "proc"},
			{Destination: "/dev", Type: "tmpfs", Source: "tmpfs", Options: []string{"nosuid", "mode=755"}},
			{Destination: "/dev/shm", Type: "tmpfs", Source: "shm", Options: []string{"nosuid", "nodev", "mode=1777"}},
		},
		Linux: &specs.Linux{
			Namespaces:    []specs.LinuxNamespace{{Type: specs.PIDNamespace}, {Type: specs.MountNamespace}, {Type: specs.IPCNamespace}},
			ReadonlyPaths: []string{"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"},
		},
	}
	bind := func(from, to, mode string) {
		bundle.Mounts = append(bundle.Mounts, specs.Mount{Destination: to, Type: "bind", Source: from, Options: []string{"bind", mode}})
	}
	for _, name := range []string{insideWork, "/tmp"} {
		err = errors.Join(err, os.Mkdir(c.work+name, 0o700))
		bind(c.work+name, name, "rw")
	}
	for _, name := range []string{"/etc/resolv.conf", "/etc/hosts"} {
		if _, err := os.Stat(name); err == nil {
			bind(name, name, "ro")
		}
	}
	for _, link := range spec.Links {
		target, failure := targetOf(dir, link)
		if err = errors.Join(err, failure); link.Name == spec.Args[0] {
			bundle.Process.Args[0] = "./" + link.Name
		}
		bind(target, insideWork+"/"+link.Name, "ro")
	}
	// Crun refuses a host that has controllers in both kinds of cgroup, even if it is to make none. So it is shown only one kind.
	controllers, _ := os.ReadFile(secondCgroups + "/cgroup.controllers")
	var through string
	switch {
	case len(controllers) > 1 && os.Geteuid() == 0:
		through = `exec unshare --mount sh -c 'umount "$0" && exec "$@"' "$0" "$@"`
	case len(controllers) > 1: // other users cannot unmount it
		through = `exec unshare --map-root-user --mount sh -c 'mount -t tmpfs none "$0" && exec "$@"' "$0" "$@"`
	case os.Geteuid() != 0:
		bundle.Linux.Namespaces = append(bundle.Linux.Namespaces, specs.LinuxNamespace{Type: specs.UserNamespace})
		bundle.Linux.UIDMappings = []specs.LinuxIDMapping{{HostID: uint32(os.Geteuid()), Size: 1}}
		bundle.Linux.GIDMappings = []specs.LinuxIDMapping{{HostID: uint32(os.Getegid()), Size: 1}}
	}
	text, failure := json.Marshal(bundle)
	program = exec.Cmd{Path: crun, Args: []string{"crun", "--root", c.work + "/state", "--cgroup-manager=disabled", "run", "--no-new-keyring", "--bundle", c.work, "howdah"}}
	if through != "" {
		program.Path, program.Args = "/bin/sh", append([]string{"sh", "-c", through, secondCgroups}, program.Args...)
	}
	return program, errors.Join(err, failure, os.WriteFile(filepath.Join(c.work, "config.json"), text, 0o600))
}

// lastOfEach keeps, of variables with one name, the last.
func lastOfEach(variables []string) (kept []string) {
	for _, variable := range variables {
		name, _, _ := strings.Cut(variable, "=")
		kept = append(slices.DeleteFunc(kept, func(old string) bool { return strings.HasPrefix(old, name+"=") }), variable)
	}
	return kept
}
