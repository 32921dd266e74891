package shell

func dfs() Tool {
	const copying = "-f -p -l -d -t=N -q=N"
	return Tool{
		Name: "dfs", Short: "Work with files, as hdfs dfs does", failure: exitFailed,
		about:   "Hadoop's file-system shell, on the cluster that HOWDAH_CLUSTER names or else on local files.\nPaths may be patterns. A relative path on a cluster begins at /user/NAME.",
		Example: "  howdah dfs -put book.txt /\n  howdah dfs -cat '/counts/part-*'",
		commands: []command{
			{"-appendToFile", "-n", "<localsrc> ... <dst>", 2, many, "Add local files, or - for standard input, to a file; -n begins a new block", (*shell).appendToFile},
			{"-cat", "-ignoreCrc", "<src> ...", 1, many, "Print files", (*shell).cat},
			{"-checksum", "-v", "<src> ...", 1, many, "Print Hadoop's checksum of files", (*shell).checksum},
			{"-chgrp", "-R", "<group> <path> ...", 2, many, "Change the group", (*shell).chgrp},
			{"-chmod", "-R", "<mode> <path> ...", 2, many, "Change permissions, as in 750 or u+x,go-w", (*shell).chmod},
			{"-chown", "-R", "[<owner>][:[<group>]] <path> ...", 2, many, "Change the owner and the group", (*shell).chown},
			{"-concat", "", "<target> <src> <src> ...", 3, many, "Move files onto the end of another in their directory", (*shell).concat},
			{"-count", "-q -h -v -u -x", "<path> ...", 0, many, "Count directories, files and bytes; -q adds the quotas, and -u has only those", (*shell).count},
			{"-cp", "-f -p[topax] -d -t=N -q=N", "<src> ... <dst>", 2, many, "Copy files; -p keeps times, owners and permissions, and with its letters also ACLs and attributes", (*shell).cp},
			{"-createSnapshot", "", "<dir> [<name>]", 1, 2, "Take a snapshot, which is then under <dir>/.snapshot", (*shell).createSnapshot},
			{"-deleteSnapshot", "", "<dir> <name>", 2, 2, "Delete a snapshot", (*shell).deleteSnapshot},
			{"-df", "-h", "[<path> ...]", 0, many, "Show a file system's size and free space", (*shell).df},
			{"-du", "-s -h -v -x", "[<path> ...]", 0, many, "Show sizes, without and with replicas", (*shell).du},
			{"-dus", "-h -v -x", "[<path> ...]", 0, many, "The old name of -du -s", formerly("du", "-s", (*shell).du)},
			{"-expunge", "-immediate", "", 0, 0, "Delete what is old in the trash, or all of it", (*shell).expunge},
			{"-find", "", "<path> ... <expression> ...", 0, many, "Walk trees with -name, -iname, -print, -print0 and -and", (*shell).find},
			{"-get -copyToLocal", "-f -p -crc -ignoreCrc -t=N -q=N", "<src> ... <localdst>", 1, many, "Copy files out, N at a time", (*shell).get},
			{"-getfacl", "-R", "<path>", 1, 1, "Print ACLs", (*shell).getfacl},
			{"-getfattr", "-R -n=NAME -d -e=text|hex|base64", "<path>", 1, 1, "Print an extended attribute, or with -d all", (*shell).getfattr},
			{"-getmerge", "-nl -skip-empty-file", "<src> ... <localdst>", 2, many, "Join files, and those in directories, into a local one", (*shell).getmerge},
			{"-head", "", "<file>", 1, 1, "Print the first 1024 bytes", (*shell).head},
			{"-ls", "-C -d -h -q -R -t -S -r -u -e", "[<path> ...]", 0, many, "List files", (*shell).ls},
			{"-lsr", "-C -d -h -q -t -S -r -u -e", "[<path> ...]", 0, many, "The old name of -ls -R", formerly("ls", "-R", (*shell).ls)},
			{"-mkdir", "-p", "<path> ...", 1, many, "Make directories", (*shell).mkdir},
			{"-moveFromLocal", "-f -p -l -d", "<localsrc> ... <dst>", 1, many, "Copy local files in, and delete them", (*shell).moveFromLocal},
			{"-mv", "", "<src> ... <dst>", 2, many, "Move files, never over others", (*shell).mv},
			{"-put -copyFromLocal", copying, "<localsrc> ... <dst>", 1, many, "Copy local files in, N at a time; - is standard input", (*shell).put},
			{"-renameSnapshot", "", "<dir> <old> <new>", 3, 3, "Rename a snapshot", (*shell).renameSnapshot},
			{"-rm", "-f -r -R -skipTrash -safely", "<src> ...", 1, many, "Delete files, or move them to the trash if it is on", (*shell).rm},
			{"-rmdir", "--ignore-fail-on-non-empty", "<dir> ...", 1, many, "Delete empty directories", (*shell).rmdir},
			{"-rmr", "-f -skipTrash -safely", "<src> ...", 1, many, "The old name of -rm -r", formerly("-rm", "-r", (*shell).rm)},
			{"-setfacl", "-R -b -k -m -x --set", "[<entries>] <path>", 1, 2, "Remove an ACL (-b) or its defaults (-k); add (-m), remove (-x) or set entries such as user:ann:r-x", (*shell).setfacl},
			{"-setfattr", "-n=NAME -v=VALUE -x=NAME", "<path>", 1, 1, "Set an extended attribute such as user.origin, or with -x remove one", (*shell).setfattr},
			{"-setrep", "-R -w", "<rep> <path> ...", 2, many, "Set the replication of files and trees; -w waits for it", (*shell).setrep},
			{"-stat", "", "[<format>] <path> ...", 1, many, "Print %a %A %b %F %g %n %o %r %u %x %X %y or %Y of files", (*shell).stat},
			{"-tail", "-f -s=MILLISECONDS", "<file>", 1, 1, "Print the last 1024 bytes; -f goes on as the file grows", (*shell).tail},
			{"-test", "-d -e -f -s -w -r -z", "<path>", 1, 1, "Exit with 0 if it is a directory, exists, is a file, has bytes, can be written or read, or is empty", (*shell).test},
			{"-text", "-ignoreCrc", "<src> ...", 1, many, "Print files, decoding compressed ones, SequenceFiles and Avro", (*shell).text},
			{"-touch", "-a -m -t=yyyyMMdd:HHmmss -c", "<path> ...", 1, many, "Set times, and unless -c make what is missing", (*shell).touch},
			{"-touchz", "", "<path> ...", 1, many, "Make empty files", (*shell).touchz},
			{"-truncate", "-w", "<length> <path> ...", 2, many, "Shorten files", (*shell).truncate},
		},
	}
}

// formerly is a command that is now another with a flag.
func formerly(name, flag string, run func(*shell, []string)) func(*shell, []string) {
	return func(s *shell, operands []string) {
		s.warn("%s: DEPRECATED: Please use '%s %s' instead.", s.name, name, flag)
		s.flags[flag] = ""
		run(s, operands)
	}
}
