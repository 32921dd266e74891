package gateway

import (
	"errors"
	iofs "io/fs"
	"net/http"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// exception is an error as Hadoop's clients know it.
type exception struct{ class, message string }

func (e *exception) Error() string { return e.message }

// Classes that more than one file here names.
const (
	hadoop          = "org.apache.hadoop."
	ioException     = "java.io.IOException"
	fileNotFound    = "java.io.FileNotFoundException"
	illegalArgument = hadoop + "HadoopIllegalArgumentException"
	unsupported     = "java.lang.UnsupportedOperationException"
	accessControl   = hadoop + "security.AccessControlException"
	invalidPath     = hadoop + "fs.InvalidPathException"
)

// throw turns the failure of a call about a path into an exception. Clients match both its class and its words.
func throw(err error, src string) *exception {
	if thrown, ok := errors.AsType[*exception](err); ok {
		return thrown
	}
	if inner, ok := errors.AsType[*iofs.PathError](err); ok {
		err = inner.Err
	}
	class, text := ioException, err.Error()
	if src != "" && text == status.Of(err).Error() {
		text = src + ": " + text
	}
	switch status.Of(err) {
	case status.NotFound:
		class, text = fileNotFound, "File does not exist: "+src
	case status.Exists:
		if class = hadoop + "fs.FileAlreadyExistsException"; !strings.Contains(text, "already exists") {
			text = src + " already exists"
		}
	case status.IsDirectory:
		class, text = fileNotFound, "Path is not a file: "+src
	case status.NotDirectory:
		class = hadoop + "fs.ParentNotDirectoryException"
	case status.NotEmpty:
		class, text = hadoop+"fs.PathIsNotEmptyDirectoryException", "`"+src+" is non empty': Directory is not empty"
	case status.Denied:
		class = accessControl
	case status.Busy:
		class = hadoop + "hdfs.protocol.AlreadyBeingCreatedException"
	case status.LeaseLost:
		class = hadoop + "hdfs.server.namenode.LeaseExpiredException"
	case status.SafeMode:
		class = hadoop + "hdfs.server.namenode.SafeModeException"
	case status.Quota:
		if class = hadoop + "hdfs.protocol.DSQuotaExceededException"; strings.HasPrefix(text, "The NameSpace") {
			class = hadoop + "hdfs.protocol.NSQuotaExceededException"
		}
	case status.Snapshot:
		class = hadoop + "hdfs.protocol.SnapshotException"
	case status.ReadOnly:
		class, text = hadoop+"hdfs.protocol.SnapshotAccessControlException", err.Error()
	case status.Unsupported:
		class = unsupported
	case status.Invalid:
		if class = illegalArgument; strings.HasPrefix(text, "Invalid ACL") {
			class = hadoop + "hdfs.protocol.AclException"
		}
	}
	return &exception{class, text}
}

// httpStatus is WebHDFS's code for an exception.
func (e *exception) httpStatus() int {
	switch e.class {
	case fileNotFound:
		return http.StatusNotFound
	case illegalArgument, unsupported, invalidPath, badParameter:
		return http.StatusBadRequest
	}
	return http.StatusForbidden
}
