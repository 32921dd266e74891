package gateway

import (
	"errors"
	"math"
	"path"

	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/real/gateway/internal/wire"
)

const modeBits = 0o1777

// modes returns a mode, and what the client's umask has taken from it.
func modes(masked, unmasked *wire.Mode) (left, taken uint32) {
	return masked.GetBits() & modeBits, unmasked.GetBits() &^ masked.GetBits() & modeBits
}

// whether is the answer of a call that says false, and throws nothing, for some kinds of failure.
func whether(err error, quiet ...status.Code) (*wire.Truth, error) {
	for _, code := range quiet {
		if errors.Is(err, code) {
			return &wire.Truth{Result: new(false)}, nil
		}
	}
	return &wire.Truth{Result: new(true)}, err
}

// making rewords the failure to make something at a path.
func making(name string, err error) error {
	switch {
	case errors.Is(err, status.NotFound):
		return &exception{fileNotFound, "Parent directory doesn't exist: " + path.Dir(name)}
	case errors.Is(err, status.IsDirectory):
		return status.Exists.Errorf("%s already exists as a directory", name)
	}
	return err
}

func (s *session) mkdirs(r *wire.MkdirsRequest) (*wire.Truth, error) {
	request := &hdfs.MkdirRequest{Path: s.fs.Abs(r.GetSrc()), Parents: r.GetParents()}
	request.Mode, request.Masked = modes(r.Masked, r.Unmasked)
	_, err := hdfs.Mkdir.Call(s.fs.NameNode(r.GetSrc()), request)
	if errors.Is(err, status.Exists) && !request.Parents {
		if there, _ := s.fs.Status(request.Path); there.Directory { // if that cannot be told, the error stands
			err = nil
		}
	}
	return whether(making(request.Path, err))
}

func (s *session) move(r *wire.RenameRequest, into bool) error {
	err := absolute(r.GetDst())
	if err == nil {
		_, err = hdfs.Rename.Call(s.fs.NameNode(r.GetSrc()), &hdfs.RenameRequest{From: s.fs.Abs(r.GetSrc()), To: s.fs.Abs(r.GetDst()), Overwrite: !into && r.GetOverwrite(), Into: into})
	}
	return err
}

func (s *session) rename(r *wire.RenameRequest) (*wire.Truth, error) {
	return whether(s.move(r, true), status.NotFound, status.Exists, status.NotDirectory, status.Invalid)
}

func (s *session) rename2(r *wire.RenameRequest) (*wire.Empty, error) {
	switch err := s.move(r, false); status.Of(err) {
	case status.NotFound:
		return nil, &exception{fileNotFound, "rename source " + r.GetSrc() + " or destination parent " + path.Dir(r.GetDst()) + " does not exist"}
	case status.Exists:
		return nil, status.Exists.Errorf("rename destination %s already exists", r.GetDst())
	case status.NotEmpty, status.IsDirectory, status.Invalid:
		return nil, &exception{ioException, "cannot rename " + r.GetSrc() + " to " + r.GetDst() + ": " + err.Error()}
	default:
		return done(err)
	}
}

func (s *session) delete(r *wire.DeleteRequest) (*wire.Truth, error) {
	_, err := hdfs.Delete.Call(s.fs.NameNode(r.GetSrc()), &hdfs.DeleteRequest{Path: s.fs.Abs(r.GetSrc()), Recursive: r.GetRecursive()})
	return whether(err, status.NotFound, status.NotDirectory, status.Invalid)
}

func (s *session) truncate(r *wire.NumberRequest) (*wire.Truth, error) {
	return whether(s.fs.Truncate(r.GetSrc(), r.GetValue()))
}

func (s *session) concat(r *wire.ConcatRequest) (*wire.Empty, error) {
	if err := absolute(r.Sources...); err != nil {
		return nil, err
	}
	return done(s.fs.Concat(r.GetSrc(), r.Sources...))
}

// recoverLease does not wait: the client asks until it hears that the file is closed.
func (s *session) recoverLease(r *wire.Path) (*wire.Truth, error) {
	f, err := hdfs.RecoverLease.Call(s.fs.NameNode(r.GetSrc()), &hdfs.LeaseRequest{Path: s.fs.Abs(r.GetSrc())})
	return &wire.Truth{Result: new(!f.Open)}, err
}

func (s *session) change(src string, r *hdfs.AttributesRequest) error {
	r.Path = s.fs.Abs(src)
	_, err := hdfs.SetAttributes.Call(s.fs.NameNode(src), r)
	return err
}

func (s *session) setPermission(r *wire.ModeRequest) (*wire.Empty, error) {
	return done(s.change(r.GetSrc(), &hdfs.AttributesRequest{Mode: new(r.Mode.GetBits() & modeBits)}))
}

func (s *session) setOwner(r *wire.NamesRequest) (*wire.Empty, error) {
	return done(s.change(r.GetSrc(), &hdfs.AttributesRequest{Owner: r.GetFirst(), Group: r.GetSecond()}))
}

// The numbers that leave a time, and a quota, as it is.
const (
	sameTime  = -1
	sameQuota = math.MaxInt64
)

func unless(value *int64, same int64) *int64 {
	if value != nil && *value == same {
		return nil
	}
	return value
}

func (s *session) setTimes(r *wire.PairRequest) (*wire.Empty, error) {
	return done(s.change(r.GetSrc(), &hdfs.AttributesRequest{ModifiedMillis: unless(r.First, sameTime), AccessedMillis: unless(r.Second, sameTime)}))
}

func (s *session) setQuota(r *wire.PairRequest) (*wire.Empty, error) {
	if r.StorageType != nil {
		return nil, status.Unsupported.Errorf("Howdah has no types of storage")
	}
	return done(s.change(r.GetSrc(), &hdfs.AttributesRequest{NameQuota: unless(r.First, sameQuota), SpaceQuota: unless(r.Second, sameQuota)}))
}

func (s *session) setReplication(r *wire.NumberRequest) (*wire.Truth, error) {
	return whether(s.change(r.GetSrc(), &hdfs.AttributesRequest{Replication: new(uint32(min(uint64(r.GetValue()), math.MaxUint32)))}), status.NotFound, status.IsDirectory)
}
