package shell

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/howdah/howdah/core/fs"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/hdfs/client"
	"github.com/howdah/howdah/core/status"
)

// lostAndFound takes what -move saves.
const lostAndFound = "/lost+found"

func fsck() Tool {
	return Tool{
		Name: "fsck", Short: "Check that files have their blocks, as hdfs fsck does", failure: exitUsage, needsCluster: true,
		about:   "Reports on the blocks of a tree, as the NameNode knows them. It exits with 1 if a block has no good replica.",
		Example: "  howdah fsck / -files -blocks -locations",
		commands: []command{{
			"", "-files -blocks -locations -racks -openforwrite -list-corruptfileblocks -move -delete", "[<path>]", 0, 1,
			"-move copies what is left of damaged files to " + lostAndFound + ", and -delete deletes those files", (*shell).fsck,
		}},
	}
}

// audit is one run of fsck.
type audit struct {
	*shell
	directories, open, damagedFiles int64
	replicated, coded               tally
}

// tally adds up the files and the blocks of one kind. A group's shards count as its replicas.
type tally struct {
	size, files                      int64
	blocks, bytes, replicas          int64
	over, under, missing, corrupt    int64
	missingReplicas, corruptReplicas int64
}

func (s *shell) fsck(operands []string) {
	at, err := locate(s.Client, append(operands, "/")[0], s.usual)
	if !s.check(err) {
		return
	} else if at.system == s.Local {
		s.check(fs.Error("fsck", at.path, status.Unsupported))
		return
	}
	top, a := s.HDFS.Abs(at.path), &audit{shell: s}
	report, err := s.HDFS.Report()
	if err == nil && report.Starting && (s.has("-move") || s.has("-delete")) {
		err = status.Retry.Errorf("some DataNodes have yet to report, so blocks may only seem to be missing")
	}
	var info fs.Info
	if err == nil {
		info, err = s.HDFS.Stat(top)
	}
	if errors.Is(err, status.NotFound) {
		s.printf("Path '%s' does not exist\n", top)
		return
	}
	if err == nil {
		err = a.visit(info, nil, nil)
	}
	if s.check(err) {
		a.conclude(top, len(report.Live))
	}
}

// visit is given a file's first blocks, if they are at hand.
func (a *audit) visit(info fs.Info, blocks []*hdfs.LocatedBlock, first *hdfs.Listing) (err error) {
	if info.IsDir() {
		return a.visitDirectory(info.Path, first)
	}
	if info.Open {
		if a.open++; !a.has("-openforwrite") {
			return nil
		}
	}
	if n := len(blocks); info.Size > 0 && (n == 0 || blocks[n-1].Offset+blocks[n-1].Block.Length < info.Size) {
		blocks, err = a.HDFS.Blocks(info.Path)
	}
	if err != nil {
		return err
	}
	return a.judge(info, blocks)
}

// visitDirectory is given the first page of the listing, if that is known.
func (a *audit) visitDirectory(dir string, page *hdfs.Listing) (err error) {
	if a.directories++; a.has("-files") {
		a.printf("%s <dir>\n", dir)
	}
	for request := (&hdfs.ListRequest{Path: dir, Locations: true}); ; page = nil {
		if page == nil {
			if page, err = a.HDFS.Page(request); err != nil {
				return fs.Error("list", dir, err)
			}
		}
		for i, first := range ahead(a.shell, len(page.Entries), func(i int) bool { return page.Entries[i].Directory }, func(i int) (*hdfs.Listing, int) {
			if first, err := a.HDFS.Page(&hdfs.ListRequest{Path: path.Join(dir, page.Entries[i].Name), Locations: true}); err == nil {
				return first, first.SizeVT() + len(first.Entries)*entryBytes
			}
			return nil, 0
		}) {
			entry := page.Entries[i]
			request.After = entry.Name
			if err := a.visit(client.Info(path.Join(dir, entry.Name), entry), page.Located[i].Blocks, first); err != nil && !errors.Is(err, status.NotFound) {
				return err
			}
		}
		if !page.More {
			return nil
		}
	}
}

func lost(b *hdfs.LocatedBlock) bool { return b.Lost() }

func (a *audit) judge(file fs.Info, blocks []*hdfs.LocatedBlock) error {
	kind, layout := &a.replicated, fmt.Sprint("replicated: replication=", file.Replication)
	if file.Coding != "" {
		kind, layout = &a.coded, "erasure-coded: policy="+file.Coding
	}
	kind.files, kind.size = kind.files+1, kind.size+file.Size
	var remarks []string
	for _, b := range blocks {
		if remark := a.count(file, b); remark != "" {
			remarks = append(remarks, remark)
		}
	}
	switch open := map[bool]string{true: "OPENFORWRITE: "}[file.Open]; {
	case a.has("-list-corruptfileblocks"):
	case a.has("-files") || file.Open:
		a.printf("%s %d bytes, %s, %d block(s), %s %s\n", file.Path, file.Size, layout, len(blocks), open, map[bool]string{true: "OK"}[len(remarks) == 0])
		fallthrough
	default:
		for _, remark := range remarks {
			a.printf("%s: %s\n", file.Path, remark)
		}
	}
	if a.has("-files") && a.has("-blocks") {
		a.printBlocks(blocks)
	}
	if !slices.ContainsFunc(blocks, lost) {
		return nil
	}
	a.damagedFiles++
	return a.salvage(file, blocks)
}

// count adds a block to the totals, and returns what is wrong with it.
func (a *audit) count(file fs.Info, b *hdfs.LocatedBlock) string {
	t, id, want, good := &a.replicated, b.Block.BlockID(), int64(file.Replication), int64(b.Good)
	if coding, _ := hdfs.ParseCoding(file.Coding); id.Coded() { // a file without one has no such name
		t, want = &a.coded, int64(b.Stored())
	} else if coding != 0 {
		want = int64(coding.Replicas())
	}
	t.blocks, t.bytes, t.replicas, t.corruptReplicas = t.blocks+1, t.bytes+b.Block.Length, t.replicas+good, t.corruptReplicas+int64(b.Corrupt)
	if lost(b) && a.has("-list-corruptfileblocks") {
		a.printf("%v\t%s\n", id, file.Path)
	}
	switch {
	case lost(b) && b.Corrupt > 0:
		t.corrupt++
		return fmt.Sprintf("CORRUPT block %v", id)
	case lost(b):
		t.missing++
		return fmt.Sprintf("MISSING %v of %d B.", id, b.Block.Length)
	case good < want:
		t.under, t.missingReplicas = t.under+1, t.missingReplicas+want-good
		return fmt.Sprintf(" Under replicated %v_%d. Target Replicas is %d but found %d live replica(s).", id, b.Block.Stamp, want, good)
	case good > want:
		t.over++
	}
	return ""
}

func (a *audit) printBlocks(blocks []*hdfs.LocatedBlock) {
	for i, b := range blocks {
		var places []string
		for _, part := range b.Parts() {
			label := map[bool]string{true: part.Block.BlockID().String() + ":"}[part != b]
			for _, host := range part.Hosts {
				if a.has("-racks") {
					places = append(places, label+host.Rack+"/"+host.Name)
				} else if a.has("-locations") {
					places = append(places, fmt.Sprintf("%s%s (%s)", label, host.Address, host.Name))
				}
			}
		}
		if a.printf("%d. %v_%d len=%d Live_repl=%d", i, b.Block.BlockID(), b.Block.Stamp, b.Block.Length, b.Good); lost(b) {
			a.printf(" MISSING!")
		}
		if len(places) > 0 {
			a.printf("  [%s]", strings.Join(places, ", "))
		}
		a.printf("\n")
	}
	a.printf("\n")
}

// salvage saves each run of good blocks as a file, if asked to, and only then deletes the damaged one.
func (a *audit) salvage(file fs.Info, blocks []*hdfs.LocatedBlock) error {
	for chain := 0; a.has("-move") && len(blocks) > 0; {
		n := slices.IndexFunc(append(slices.Clip(blocks), &hdfs.LocatedBlock{}), lost)
		if n > 0 {
			from, to := blocks[0].Offset, blocks[n-1].Offset+blocks[n-1].Block.Length
			if err := a.saveChain(file, chain, from, to); err != nil {
				return err
			}
			chain++
		}
		blocks = blocks[min(n+1, len(blocks)):]
	}
	if a.has("-delete") {
		_, err := hdfs.Delete.Call(a.HDFS.NameNode(file.Path), &hdfs.DeleteRequest{Path: file.Path, OnlyId: file.ID})
		return fs.Error("remove", file.Path, err)
	}
	return nil
}

func (a *audit) saveChain(file fs.Info, chain int, from, to int64) error {
	if err := a.HDFS.MakeDirectory(lostAndFound+file.Path, 0o700, true); err != nil {
		return err
	}
	return location{system: a.HDFS, path: file.Path}.read(func(r fs.Reader) error {
		return fs.Put(io.NewSectionReader(r, from, to-from), a.HDFS, fmt.Sprint(lostAndFound, file.Path, "/", chain), fs.CreateOptions{Overwrite: true, Staged: true, Mode: 0o600})
	})
}

func (a *audit) conclude(top string, nodes int) {
	verdict := "HEALTHY"
	if a.damagedFiles > 0 {
		verdict, a.code = "CORRUPT", exitFailed
	}
	if a.has("-list-corruptfileblocks") {
		a.printf("The filesystem under path '%s' has %d CORRUPT files\n", top, a.damagedFiles)
		return
	}
	a.printf("\nStatus: %s\n Number of data-nodes:\t%d\n Total dirs:\t\t\t%d\n", verdict, nodes, a.directories)
	if a.printReplicated(a.replicated); a.coded != (tally{}) {
		a.printCoded(a.coded)
	}
	a.printf("\nThe filesystem under path '%s' is %s\n", top, verdict)
}

func (t tally) share(n int64) string { return fmt.Sprintf("%d (%.1f %%)", n, percent(n, t.blocks)) }

func (a *audit) printReplicated(t tally) {
	if a.printf("\nReplicated Blocks:\n Total size:\t%d B\n Total files:\t%d", t.size, t.files); a.open > 0 {
		a.printf(" (Files currently being written: %d)", a.open)
	}
	a.printf("\n Total blocks (validated):\t%d (avg. block size %d B)\n", t.blocks, t.bytes/max(t.blocks, 1))
	a.printf(" Minimally replicated blocks:\t%s\n", t.share(t.blocks-t.missing-t.corrupt))
	a.printf(" Over-replicated blocks:\t%s\n Under-replicated blocks:\t%s\n", t.share(t.over), t.share(t.under))
	a.printf(" Default replication factor:\t%d\n Average block replication:\t%.1f\n", a.Settings.Replication, percent(t.replicas, t.blocks)/100)
	a.printf(" Missing blocks:\t\t%d\n Corrupt blocks:\t\t%d\n", t.missing, t.corrupt)
	a.printf(" Missing replicas:\t\t%d\n Corrupt replicas:\t\t%d\n", t.missingReplicas, t.corruptReplicas)
}

func (a *audit) printCoded(t tally) {
	a.printf("\nErasure Coded Block Groups:\n Total size:\t%d B\n Total files:\t%d\n", t.size, t.files)
	a.printf(" Total block groups (validated):\t%d (avg. block group size %d B)\n", t.blocks, t.bytes/max(t.blocks, 1))
	a.printf(" Minimally erasure-coded block groups:\t%s\n Under-erasure-coded block groups:\t%s\n", t.share(t.blocks-t.missing-t.corrupt), t.share(t.under))
	a.printf(" Average block group size:\t%.1f\n", percent(t.replicas, t.blocks)/100)
	a.printf(" Missing block groups:\t\t%d\n Corrupt block groups:\t\t%d\n", t.missing, t.corrupt)
	a.printf(" Missing internal blocks:\t%d\n Corrupt internal blocks:\t%d\n", t.missingReplicas, t.corruptReplicas)
}
