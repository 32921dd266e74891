package shell

import (
	"errors"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
)

// onCluster refuses any other path, for what only a cluster has.
func (s *shell) onCluster(m match) error {
	if !s.clustered(m.location) {
		return fs.Error(s.name, m.Path, status.Unsupported)
	}
	return nil
}

// printEach prints something of each match, and with -R of all that is under it.
func (s *shell) printEach(operands []string, show func(match) error) {
	s.walk(operands, visitor{deep: s.has("-R"), report: func(m match) {
		if s.check(s.onCluster(m)) {
			s.check(show(m))
		}
	}})
}

func (s *shell) getfacl(operands []string) {
	s.printEach(operands, func(m match) error {
		acl, err := s.HDFS.ACL(m.Path)
		if err != nil {
			return err
		}
		if s.printf("# file: %s\n# owner: %s\n# group: %s\n", m.shown(), m.Owner, m.Group); octal(m.Mode)&stickyBit != 0 {
			s.printf("# flags: --%s\n", fs.ModeString(m.Mode)[9:])
		}
		for _, e := range acl.Entries {
			s.printf("%s", e.Text())
			i := slices.IndexFunc(acl.Entries, func(mask *hdfs.AclEntry) bool { return mask.Kind == hdfs.AclEntry_MASK && mask.Default == e.Default })
			if i >= 0 && (e.Name != "" || e.Kind == hdfs.AclEntry_GROUP) && e.Access&^acl.Entries[i].Access != 0 {
				s.printf("\t#effective:%s", hdfs.AccessText(e.Access&acl.Entries[i].Access))
			}
			s.printf("\n")
		}
		s.printf("\n")
		return nil
	})
}

func (s *shell) setfacl(operands []string) {
	var changes []hdfs.AclRequest_Change
	for flag, change := range map[string]hdfs.AclRequest_Change{
		"-m": hdfs.AclRequest_MODIFY, "-x": hdfs.AclRequest_REMOVE, "--set": hdfs.AclRequest_SET, "-k": hdfs.AclRequest_REMOVE_DEFAULT, "-b": hdfs.AclRequest_REMOVE_ALL,
	} {
		if s.has(flag) {
			changes = append(changes, change)
		}
	}
	if len(changes) != 1 || (changes[0] < hdfs.AclRequest_REMOVE_DEFAULT) != (len(operands) == 2) {
		s.misuse("it takes -b or -k and a path, or -m, -x or --set with entries and a path")
		return
	}
	entries, err := hdfs.ParseACL(strings.Join(operands[:len(operands)-1], ""), changes[0])
	if err != nil {
		s.misuse("%v", err)
	} else if len(operands) == 2 && len(entries) == 0 {
		s.misuse("Missing <acl_spec> entry")
	}
	s.walk(operands[len(operands)-1:], visitor{deep: s.has("-R"), change: func(m match) error {
		own := entries
		if s.has("-R") && !m.IsDir() {
			own = slices.DeleteFunc(slices.Clone(entries), (*hdfs.AclEntry).GetDefault)
		}
		if err := s.onCluster(m); err != nil {
			return err
		}
		return s.HDFS.ChangeACL(m.Path, changes[0], own)
	}})
}

func (s *shell) getfattr(operands []string) {
	if _, err := hdfs.FormatXattrValue(nil, s.flags["-e"]); err != nil {
		s.misuse("%v", err)
	} else if !s.has("-n") && !s.has("-d") {
		s.misuse("Must specify '-n name' or '-d' option.")
	}
	s.printEach(operands, func(m match) error {
		s.printf("# file: %s\n", m.shown())
		xattrs, err := s.HDFS.Xattrs(m.Path, s.repeated["-n"]...)
		for _, x := range xattrs {
			if value, _ := hdfs.FormatXattrValue(x.Value, s.flags["-e"]); len(x.Value) > 0 { // the encoding was checked
				s.printf("%s=%s\n", x.Name, value)
			} else {
				s.printf("%s\n", x.Name)
			}
		}
		return err
	})
}

func (s *shell) setfattr(operands []string) {
	value, err := hdfs.ParseXattrValue(s.flags["-v"])
	if err != nil {
		s.misuse("%v", err)
	} else if s.has("-n") == s.has("-x") {
		s.misuse("Must specify one of '-n name' and '-x name'.")
	}
	s.eachOnCluster(operands, func(m match) error {
		if s.has("-x") {
			return s.HDFS.ChangeXattr(m.Path, client.RemoveXattr, s.flags["-x"], nil)
		}
		return s.HDFS.ChangeXattr(m.Path, client.SetXattr, s.flags["-n"], value)
	})
}

func (s *shell) eachOnCluster(operands []string, do func(match) error) {
	s.each(operands, func(m match) error {
		if err := s.onCluster(m); err != nil {
			return err
		}
		return do(m)
	})
}

// copyExtras gives a copy its source's extended attributes for -px, and its ACL for -pa.
func (s *shell) copyExtras(t fs.Transfer) (err error) {
	letters := s.flags["-p"]
	if !s.clustered(location{system: t.From}) || !strings.ContainsAny(letters, "ax") {
		return nil
	} else if !s.clustered(location{system: t.To}) {
		return fs.Error("cp", t.Target, status.Unsupported)
	}
	if strings.Contains(letters, "x") {
		var xattrs []*hdfs.Xattr
		xattrs, err = s.HDFS.Xattrs(t.Source.Path)
		for _, x := range xattrs {
			err = errors.Join(err, s.HDFS.ChangeXattr(t.Target, client.SetXattr, x.Name, x.Value))
		}
	}
	if err != nil || !strings.Contains(letters, "a") {
		return err
	}
	acl, err := s.HDFS.ACL(t.Source.Path)
	if err != nil {
		return err
	}
	return s.HDFS.ChangeACL(t.Target, hdfs.AclRequest_SET, acl.Entries)
}
