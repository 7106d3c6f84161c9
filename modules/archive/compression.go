package archive

import (
	"bufio"
	"compress/bzip2"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// maxWindow is the most history that zstd may ask for, as for its own command.
const maxWindow = 128 << 20

// decompress tells the compression of a tar file by its first bytes.
func decompress(file io.Reader) (io.Reader, error) {
	const magicOffset = 257
	buffered := bufio.NewReaderSize(file, 64<<10)
	peeked, _ := buffered.Peek(magicOffset + len("ustar")) // a fault shows again at the first read
	switch start := string(peeked); {
	case len(start) > magicOffset && start[magicOffset:] == "ustar":
	case strings.HasPrefix(start, "\x1f\x8b"):
		return gzip.NewReader(buffered)
	case strings.HasPrefix(start, "BZh"):
		return bzip2.NewReader(buffered), nil
	case strings.HasPrefix(start, "\xfd7zXZ\x00"):
		return xz.NewReader(buffered)
	case strings.HasPrefix(start, "\x5d\x00\x00"):
		return lzma.NewReader(buffered)
	case strings.HasPrefix(start, "\x28\xb5\x2f\xfd"), strings.HasPrefix(start, "\x50\x2a\x4d\x18"):
		// With one decoder no goroutine starts, so there is nothing to close.
		return zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}
	return buffered, nil
}
