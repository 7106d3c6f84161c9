package archive

import (
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"gosalt/internal/host"
)

// maxBufferedZip limits a zip file that cannot be read at random: in a preview, one inside another archive.
const maxBufferedZip = 128 << 20

// zipFile reads content at random, and opens it again if it has been closed.
type zipFile struct {
	content host.Content
	mutex   sync.Mutex
	file    io.Closer
	reader  io.ReaderAt
}

func (z *zipFile) ReadAt(buffer []byte, offset int64) (int, error) {
	z.mutex.Lock()
	defer z.mutex.Unlock()
	if z.reader == nil {
		if err := z.open(); err != nil {
			return 0, err
		}
	}
	return z.reader.ReadAt(buffer, offset)
}

func (z *zipFile) open() error {
	file, err := z.content.Open()
	if err != nil {
		return err
	}
	if reader, ok := file.(io.ReaderAt); ok {
		z.file, z.reader = file, reader
		return nil
	}
	defer file.Close()
	if z.content.Size() > maxBufferedZip {
		return host.ErrDeferred
	}
	data, err := io.ReadAll(file)
	if err == nil {
		z.reader = bytes.NewReader(data)
	}
	return err
}

func (z *zipFile) Close() error {
	z.mutex.Lock()
	defer z.mutex.Unlock()
	file := z.file
	z.file, z.reader = nil, nil
	if file == nil {
		return nil
	}
	return file.Close()
}

func (z *zipFile) members() ([]*zip.File, error) {
	const bzip2Method = 12
	reader, err := zip.NewReader(z, z.content.Size())
	if err != nil {
		return nil, damaged(err)
	}
	reader.RegisterDecompressor(bzip2Method, func(packed io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(packed)) })
	return reader.File, nil
}

func scanZip(ctx context.Context, content host.Content, password string, list *listing) (io.Closer, error) {
	file := &zipFile{content: content}
	members, err := file.members()
	if err != nil {
		return file, err
	}
	for _, stored := range members {
		member, err := zipMember(zipContent{stored, password})
		if err == nil {
			err = list.add(member)
		}
		if err != nil {
			return file, err
		}
	}
	for _, member := range list.all {
		if member.Content != nil && !list.options.namesOnly {
			if err := readThrough(ctx, member.Content); err != nil {
				return file, fmt.Errorf("cannot read the member %q: %w", member.Name, err)
			}
		}
	}
	return file, nil
}

func zipMember(content zipContent) (*Member, error) {
	member := &Member{Name: content.Name, modTime: content.Modified}
	if unixMode := content.ExternalAttrs >> 16; unixMode != 0 {
		member.mode = new(host.Mode(unixMode & 0o7777))
	}
	switch kind := content.Mode().Type(); {
	case kind.IsDir() || strings.HasSuffix(content.Name, "/"):
		member.Kind = host.Dir
	case kind != fs.ModeSymlink: // zip calls what it read from a pipe a pipe
		member.Kind, member.Content = host.File, content
	case content.UncompressedSize64 > MaxNameLength:
		return nil, fmt.Errorf("the link %q is longer than the limit of %d bytes", content.Name, MaxNameLength)
	default:
		target, err := host.ReadAll(content)
		member.Kind, member.target = host.Symlink, string(target)
		return member, err
	}
	return member, nil
}

// readThrough makes a zip reader compare its checksum.
func readThrough(ctx context.Context, content host.Content) error {
	reader, err := content.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	_, err = io.Copy(io.Discard, interruptible{ctx, reader})
	return err
}

type zipContent struct {
	*zip.File
	password string
}

func (c zipContent) Size() int64 { return int64(c.UncompressedSize64) }

func (c zipContent) Open() (io.ReadCloser, error) {
	if isEncrypted(c.File) {
		return openEncrypted(c.File, c.password)
	}
	return c.File.Open()
}
