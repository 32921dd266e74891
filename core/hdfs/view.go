package hdfs

// NamespaceView is a NameNode's replicated state, for checks and dumps.
type NamespaceView struct {
	Files       []FileView
	Directories []DirectoryView
	// Blocks is how many blocks the NameNode knows. Loose ones are in no file: they wait to be freed,
	// or to take the place of one that was truncated.
	Blocks, Loose int
	// Leaving has the DataNodes that are not in service.
	Leaving  map[string]Service
	SafeMode bool
}

// FileView is one file.
type FileView struct {
	Path              string
	Length, BlockSize int64
	// Replication is that of the blocks which are not groups.
	Replication int
	Open        bool
	Blocks      []BlockView
	// Kept says that it is outside the tree: one block of a file in a snapshot, with the length that is used
	// of it, or a deleted file that has yet to be closed.
	Kept bool
}

// DirectoryView is one directory, with the totals that the NameNode keeps of all that is under it.
type DirectoryView struct {
	Path                              string
	Directories, Files, Length, Space int64
}

// BlockView is one block or group. While it is under construction, its length is what it had before.
type BlockView struct {
	ID     BlockID
	Stamp  uint64
	Length int64
	// Cut is how many bytes at its end were truncated, and are still in its replicas.
	Cut int64
	// Heir is the shorter block that is then being made.
	Heir     BlockID
	Building bool
	// Writers are the nodes that may hold bytes of it which were promised, while it is under construction.
	Writers []string
}
