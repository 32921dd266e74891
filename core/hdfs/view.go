package hdfs

// NamespaceView is a NameNode's files, for checks and dumps.
type NamespaceView struct {
	Files []FileView
	// Blocks is how many blocks the NameNode knows, whether or not a file has them.
	Blocks int
}

// FileView is one file.
type FileView struct {
	Path        string
	Length      int64
	Replication int
	Open        bool
	Blocks      []BlockView
}

// BlockView is one block. Its length means nothing while it is under construction.
type BlockView struct {
	ID       BlockID
	Stamp    uint64
	Length   int64
	Building bool
}
