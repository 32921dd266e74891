package datanode

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/howdah/howdah/core/env"
	"github.com/howdah/howdah/core/hdfs"
)

// versionFile names the format of a disk's folder, and the pools that its blocks belong to.
const (
	versionFile   = "VERSION"
	versionPrefix = "howdah datanode 1\npool "
)

// poolNames has the name of each pool that is known. It keeps one cluster's NameNodes from judging another's blocks.
type poolNames [hdfs.MaxPools]string

func (n poolNames) version() string {
	text := versionPrefix + strings.TrimRight(strings.Join(n[:], ","), ",") + "\n"
	return fmt.Sprintf("%scrc %08x\n", text, env.CRC([]byte(text)))
}

// readVersion returns the pools that a disk belongs to, or none for a new one. Blocks.
func (v *volume) readVersion() (names poolNames, err error) {
	name := path.Join(v.name, versionFile)
	text, err := env.ReadFile(v.env.Disk, name)
	if errors.Is(err, fs.ErrNotExist) && v.names == names {
		return names, nil
	} else if err != nil {
		return names, err
	}
	rest, known := strings.CutPrefix(string(text), versionPrefix)
	list, _, _ := strings.Cut(rest, "\n")
	if copy(names[:], strings.Split(list, ",")); !known || string(text) != names.version() {
		return names, refusal{fmt.Errorf("%s is damaged, or in a format newer than this program reads", name)}
	}
	return names, nil
}

// recognise takes a disk's pools for the node's, unless it has others.
func (d *DataNode) recognise(v *volume, names poolNames) error {
	for pool, name := range names {
		if known := d.names[pool]; known == "" {
			d.names[pool] = name
		} else if name != "" && name != known {
			return refusal{fmt.Errorf("%s holds the blocks of pool %s, but this node's pool is %s", v.name, name, known)}
		}
	}
	v.names = names
	return nil
}

// label writes each pool's name on a disk, before any of its blocks is. Blocks.
func (d *DataNode) label(v *volume) error {
	names := d.names
	if v.names == names {
		return nil
	}
	d.env.Log.Info("takes a disk into use", "disk", v.name, "pools", strings.Trim(strings.Join(names[:], " "), " "))
	err := v.wrote(env.ReplaceFile(d.env.Disk, path.Join(v.name, versionFile), []byte(names.version())))
	if err == nil {
		v.names = names
	}
	d.joined.Notify()
	return err
}
