package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/howdah/howdah/core/env"
)

const (
	s3Key, s3Secret, s3Token = private + "key", private + "secret", private + "token"
	// s3Page is the most keys or uploads in a reply, and s3LargestCopy the most that one request copies.
	s3Page        = 1000
	s3LargestCopy = 5 << 30
)

func s3Secrets() (env.Secrets, error) {
	value, _ := credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}).GetWithContext(nil) // it gives an empty one
	if value.AccessKeyID == "" || value.SecretAccessKey == "" {
		return nil, errors.New("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or put them in ~/.aws/credentials")
	}
	return env.Secrets{
		s3Key: value.AccessKeyID, s3Secret: value.SecretAccessKey, s3Token: value.SessionToken,
		"endpoint": cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"),
		"region":   cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	}, nil
}

func classifyS3(err error) *failure {
	response, ok := errors.AsType[minio.ErrorResponse](err)
	if !ok {
		return nil
	} else if response.Code == minio.NoSuchBucket {
		return &failure{fs.ErrInvalid, "there is no such bucket"}
	}
	return &failure{kindOf(response.StatusCode), response.Code + ": " + response.Message}
}

// s3 implements env.Bucket. The library repeats a request that fails for a passing reason.
type s3 struct {
	caller
	core   *minio.Core
	bucket string
}

func newS3(c caller, bucket string) (env.Bucket, error) {
	endpoint, err := url.Parse(c.secrets["endpoint"])
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("AWS_ENDPOINT_URL is not a URL such as https://host:9000")
	}
	core, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: credentials.NewStaticV4(c.secrets[s3Key], c.secrets[s3Secret], c.secrets[s3Token]), Secure: endpoint.Scheme == "https", Region: c.secrets["region"],
	})
	return &s3{c, core, bucket}, err
}

func s3Object(o minio.ObjectInfo) env.Object {
	return env.Object{Key: o.Key, Directory: strings.HasSuffix(o.Key, "/"), Size: o.Size, Modified: o.LastModified, Version: strings.Trim(o.ETag, `"`)}
}

func (s *s3) Stat(key string) (found env.Object, err error) {
	err = s.call(func(ctx context.Context) error {
		o, err := s.core.StatObject(ctx, s.bucket, key, minio.StatObjectOptions{})
		found = s3Object(o)
		found.Directory = o.Size == 0 && strings.HasSuffix(o.ContentType, "directory")
		return err
	})
	return found, err
}

func (s *s3) Get(of env.Object, from, to int64) (io.ReadCloser, error) {
	var (
		stream  io.ReadCloser
		options minio.GetObjectOptions
	)
	err := s.call(func(ctx context.Context) (err error) {
		if err = errors.Join(options.SetRange(from, to-1), options.SetMatchETag(of.Version)); err == nil {
			stream, _, _, err = s.core.GetObject(ctx, s.bucket, of.Key, options)
		}
		return err
	})
	return body{s.caller, stream}, changed(err)
}

func (s *s3) List(prefix string, deep bool, limit int) (found []env.Object, err error) {
	err = s.call(func(ctx context.Context) error {
		for o := range s.core.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: deep, MaxKeys: min(limit, s3Page)}) {
			if o.Err != nil {
				return o.Err
			} else if found = append(found, s3Object(o)); len(found) == limit {
				break
			}
		}
		return ctx.Err() // which would otherwise pass for the end
	})
	return found, err
}

// contentMD5 has the server verify what it gets.
func contentMD5(data []byte) string {
	sum := md5.Sum(data)
	return base64.StdEncoding.EncodeToString(sum[:])
}

func putOptions(overwrite bool) (options minio.PutObjectOptions) {
	if options.DisableContentSha256 = true; !overwrite {
		options.SetMatchETagExcept("*")
	}
	return options
}

func (s *s3) Put(key string, data []byte, overwrite bool) error {
	return s.call(func(ctx context.Context) error {
		options := putOptions(overwrite)
		if strings.HasSuffix(key, "/") {
			options.ContentType = "application/x-directory"
		}
		_, err := s.core.PutObject(ctx, s.bucket, key, bytes.NewReader(data), int64(len(data)), contentMD5(data), "", options)
		return err
	})
}

func (s *s3) Copy(from env.Object, to string) error {
	return changed(s.call(func(ctx context.Context) (err error) {
		source, target := minio.CopySrcOptions{Bucket: s.bucket, Object: from.Key, MatchETag: from.Version}, minio.CopyDestOptions{Bucket: s.bucket, Object: to}
		if from.Size <= s3LargestCopy {
			_, err = s.core.Client.CopyObject(ctx, target, source)
		} else {
			_, err = s.core.ComposeObject(ctx, target, source)
		}
		return err
	}))
}

func (s *s3) Delete(key string) error {
	return s.call(func(ctx context.Context) error {
		return s.core.RemoveObject(ctx, s.bucket, key, minio.RemoveObjectOptions{})
	})
}

func (s *s3) Begin(key string) (upload string, err error) {
	err = s.call(func(ctx context.Context) (err error) {
		upload, err = s.core.NewMultipartUpload(ctx, s.bucket, key, minio.PutObjectOptions{})
		return err
	})
	return upload, err
}

func (s *s3) PutPart(key, upload string, number int, data []byte) (receipt string, err error) {
	err = s.call(func(ctx context.Context) error {
		part, err := s.core.PutObjectPart(ctx, s.bucket, key, upload, number, bytes.NewReader(data), int64(len(data)),
			minio.PutObjectPartOptions{Md5Base64: contentMD5(data), DisableContentSha256: true})
		receipt = part.ETag
		return err
	})
	return receipt, err
}

func (s *s3) Finish(key, upload string, receipts []string, overwrite bool) error {
	parts := make([]minio.CompletePart, len(receipts))
	for i, receipt := range receipts {
		parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: receipt}
	}
	return s.call(func(ctx context.Context) error {
		_, err := s.core.CompleteMultipartUpload(ctx, s.bucket, key, upload, parts, putOptions(overwrite))
		return err
	})
}

func (s *s3) Cancel(key, upload string) error {
	if err := s.call(func(ctx context.Context) error { return s.core.AbortMultipartUpload(ctx, s.bucket, key, upload) }); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s *s3) CancelAll(prefix string) error {
	for page := (minio.ListMultipartUploadsResult{IsTruncated: true}); page.IsTruncated; {
		err := s.call(func(ctx context.Context) (err error) {
			page, err = s.core.ListMultipartUploads(ctx, s.bucket, prefix, page.NextKeyMarker, page.NextUploadIDMarker, "", s3Page)
			return err
		})
		for i := 0; i < len(page.Uploads) && err == nil; i++ {
			err = s.Cancel(page.Uploads[i].Key, page.Uploads[i].UploadID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
