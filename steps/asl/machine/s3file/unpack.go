// Package s3file decodes the files that a Distributed Map's ItemReader takes,
// the way Step Functions does. Bytes go in and values come out; which object to
// read, and what a failure does to the execution, is the interpreter's job.
package s3file

import (
	"compress/gzip"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"cliplan/lang/limit"
)

// maxWindow is the most memory that the zstd command lets a file ask for.
const maxWindow = 128 << 20

// Unpack returns content without its gzip or Zstandard compression, if it has any.
func Unpack(content string) (string, error) {
	switch {
	case strings.HasPrefix(content, "\x1f\x8b"):
		r, err := gzip.NewReader(strings.NewReader(content))
		if err != nil {
			return "", err
		}
		return readAll(r)
	case strings.HasPrefix(content, "\x28\xb5\x2f\xfd"):
		r, err := zstd.NewReader(strings.NewReader(content), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return "", err
		}
		defer r.Close()
		return readAll(r)
	}
	return content, nil
}

func readAll(r io.Reader) (string, error) {
	var content strings.Builder
	if _, err := io.Copy(&content, io.LimitReader(r, limit.Data.Max+1)); err != nil {
		return "", err
	}
	return content.String(), limit.Data.Check("an unpacked S3 object", content.Len())
}
