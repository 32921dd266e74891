package store

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/howdah/howdah/core/env"
)

const (
	azureConnection = private + "connection"
	// azurePage is the most blobs in a reply.
	azurePage = 5000
	// folderMark is the metadata by which Hadoop and Azure's own tools know an empty blob for a directory. Its name has no slash at the end.
	folderMark = "hdi_isfolder"
)

// azureSecrets takes an authority such as container@account.blob.core.windows.net.
func azureSecrets(authority string) (env.Secrets, error) {
	_, host, named := strings.Cut(authority, "@")
	account, _, _ := strings.Cut(host, ".")
	connection, key, token := os.Getenv("AZURE_STORAGE_CONNECTION_STRING"), os.Getenv("AZURE_STORAGE_KEY"), strings.TrimPrefix(os.Getenv("AZURE_STORAGE_SAS_TOKEN"), "?")
	switch lower := strings.ToLower(connection + ";"); {
	case !named:
		return nil, errors.New("its URI is wasb://CONTAINER@ACCOUNT.blob.core.windows.net/PATH")
	case strings.Contains(lower, "accountname="+account+";") || strings.Contains(lower, "://"+host):
	case key != "":
		connection = fmt.Sprintf("BlobEndpoint=https://%s;AccountName=%s;AccountKey=%s", host, account, key)
	case token != "":
		connection = fmt.Sprintf("BlobEndpoint=https://%s;SharedAccessSignature=%s", host, token)
	default:
		return nil, fmt.Errorf("set AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN, or AZURE_STORAGE_CONNECTION_STRING to one for the account %s", account)
	}
	return env.Secrets{azureConnection: connection}, nil
}

func classifyAzure(err error) *failure {
	response, ok := errors.AsType[*azcore.ResponseError](err)
	switch {
	case !ok:
		return nil
	case bloberror.HasCode(err, bloberror.ContainerNotFound):
		return &failure{fs.ErrInvalid, "there is no such container"}
	case bloberror.HasCode(err, bloberror.BlobAlreadyExists):
		return &failure{fs.ErrExist, response.ErrorCode}
	}
	return &failure{kindOf(response.StatusCode), fmt.Sprint(response.ErrorCode, " (", response.StatusCode, ")")}
}

// azure implements env.Bucket. An upload is blocks that have not been committed. The service drops those when
// the blob gets others, or after a week, so there is nothing to cancel.
type azure struct {
	caller
	container *container.Client
}

func newAzure(c caller, authority string) (env.Bucket, error) {
	name, _, _ := strings.Cut(authority, "@")
	client, err := container.NewClientFromConnectionString(c.secrets[azureConnection], name, nil)
	if err != nil { // which may quote it
		return nil, errors.New("Azure's connection string or key is malformed") //nolint:staticcheck // a name
	}
	return &azure{c, client}, nil
}

func (a *azure) blob(key string) *blockblob.Client {
	return a.container.NewBlockBlobClient(strings.TrimSuffix(key, "/"))
}

func value[T any](pointer *T) (zero T) {
	if pointer != nil {
		return *pointer
	}
	return zero
}

func azureObject(name string, size *int64, modified *time.Time, tag *azcore.ETag, metadata map[string]*string) env.Object {
	o := env.Object{Key: name, Size: value(size), Modified: value(modified), Version: strings.Trim(string(value(tag)), `"`)}
	for key, text := range metadata {
		if strings.EqualFold(key, folderMark) && value(text) == "true" {
			o.Key += "/"
		}
	}
	o.Directory = strings.HasSuffix(o.Key, "/")
	return o
}

func (a *azure) Stat(key string) (found env.Object, err error) {
	err = a.call(func(ctx context.Context) error {
		p, err := a.blob(key).GetProperties(ctx, nil)
		found = azureObject(key, p.ContentLength, p.LastModified, p.ETag, p.Metadata)
		return err
	})
	return found, err
}

func (a *azure) Get(of env.Object, from, to int64) (io.ReadCloser, error) {
	var reply blob.DownloadStreamResponse
	err := a.call(func(ctx context.Context) (err error) {
		reply, err = a.blob(of.Key).DownloadStream(ctx, &blob.DownloadStreamOptions{
			Range:            blob.HTTPRange{Offset: from, Count: to - from},
			AccessConditions: &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfMatch: new(azcore.ETag(`"` + of.Version + `"`))}},
		})
		return err
	})
	return body{a.caller, reply.Body}, changed(err)
}

// List goes on while there is a marker, since a page may be short or empty without being the last.
func (a *azure) List(prefix string, deep bool, limit int) (found []env.Object, err error) {
	delimiter := "/"
	if deep {
		delimiter = ""
	}
	pager := a.container.NewListBlobsHierarchyPager(delimiter, &container.ListBlobsHierarchyOptions{
		Prefix: &prefix, MaxResults: new(int32(min(limit, azurePage))), Include: container.ListBlobsInclude{Metadata: true},
	})
	err = a.call(func(ctx context.Context) error {
		for pager.More() && len(found) < limit {
			page, err := pager.NextPage(ctx)
			if err != nil {
				return err
			}
			for _, b := range value(page.Segment).BlobItems {
				p := value(b.Properties)
				found = append(found, azureObject(value(b.Name), p.ContentLength, p.LastModified, p.ETag, b.Metadata))
			}
			for _, dir := range value(page.Segment).BlobPrefixes {
				found = append(found, env.Object{Key: value(dir.Name), Directory: true})
			}
		}
		return nil
	})
	return found, err
}

func onlyIf(overwrite bool) *blob.AccessConditions {
	if overwrite {
		return nil
	}
	return &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)}}
}

func verified(data []byte) blob.TransferValidationType {
	sum := md5.Sum(data)
	return blob.TransferValidationTypeMD5(sum[:])
}

func (a *azure) Put(key string, data []byte, overwrite bool) error {
	return a.call(func(ctx context.Context) error {
		options := &blockblob.UploadOptions{AccessConditions: onlyIf(overwrite), TransactionalValidation: verified(data)}
		if strings.HasSuffix(key, "/") {
			options.Metadata = map[string]*string{folderMark: new("true")}
		}
		_, err := a.blob(key).Upload(ctx, streaming.NopCloser(bytes.NewReader(data)), options)
		return err
	})
}

func (a *azure) Copy(from env.Object, to string) error {
	return a.call(func(ctx context.Context) error {
		begun, err := a.blob(to).StartCopyFromURL(ctx, a.blob(from.Key).URL(), nil)
		state := value(begun.CopyStatus)
		for err == nil && state == blob.CopyStatusTypePending {
			time.Sleep(200 * time.Millisecond)
			var now blob.GetPropertiesResponse
			now, err = a.blob(to).GetProperties(ctx, nil)
			state = value(now.CopyStatus)
		}
		if err == nil && state != blob.CopyStatusTypeSuccess {
			err = &failure{fs.ErrInvalid, fmt.Sprintf("the copy of %s has %s", from.Key, state)}
		}
		return err
	})
}

func (a *azure) Delete(key string) error {
	if err := a.call(func(ctx context.Context) error {
		_, err := a.blob(key).Delete(ctx, nil)
		return err
	}); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (a *azure) Begin(string) (string, error) { return rand.Text(), nil }

// PutPart gives a blob's blocks names of one length, as they must have.
func (a *azure) PutPart(key, upload string, number int, data []byte) (string, error) {
	if len(data) == 0 { // which no block may be
		return "", nil
	}
	id := base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%s-%05d", upload, number))
	return id, a.call(func(ctx context.Context) error {
		_, err := a.blob(key).StageBlock(ctx, id, streaming.NopCloser(bytes.NewReader(data)), &blockblob.StageBlockOptions{TransactionalValidation: verified(data)})
		return err
	})
}

func (a *azure) Finish(key, _ string, receipts []string, overwrite bool) error {
	return a.call(func(ctx context.Context) error {
		blocks := slices.DeleteFunc(slices.Clone(receipts), func(id string) bool { return id == "" })
		_, err := a.blob(key).CommitBlockList(ctx, blocks, &blockblob.CommitBlockListOptions{AccessConditions: onlyIf(overwrite)})
		return err
	})
}

func (a *azure) Cancel(string, string) error { return nil }
func (a *azure) CancelAll(string) error      { return nil }
