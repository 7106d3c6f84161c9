package archive

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"

	"gosalt/internal/host"
)

// maxPadding is how far past the last member a compressor's checksum is looked for.
const maxPadding = 16 << 20

// tarFile serves the members of a tar file. It keeps its place between them, so reading all in
// order takes one pass.
type tarFile struct {
	content host.Content
	mutex   sync.Mutex
	idle    *tarCursor
}

// tarCursor is one pass over a tar file.
type tarCursor struct {
	*tar.Reader
	file  io.Closer
	plain io.Reader
	// passed counts the headers that have been read.
	passed int
}

func (t *tarFile) newCursor() (*tarCursor, error) {
	file, err := t.content.Open()
	if err != nil {
		return nil, err
	}
	plain, err := decompress(file)
	if err != nil {
		file.Close()
		return nil, damaged(err)
	}
	return &tarCursor{Reader: tar.NewReader(plain), file: file, plain: plain}, nil
}

// swap keeps a cursor for the next reader, and returns the one that was kept.
func (t *tarFile) swap(cursor *tarCursor) *tarCursor {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	cursor, t.idle = t.idle, cursor
	return cursor
}

func (t *tarFile) Close() error { return t.swap(nil).close() }

func (c *tarCursor) close() error {
	if c == nil {
		return nil
	}
	return c.file.Close()
}

func damaged(cause error) error { return fmt.Errorf("it is damaged, or of another format: %w", cause) }

func scanTar(ctx context.Context, content host.Content, list *listing) (io.Closer, error) {
	file := &tarFile{content: content}
	cursor, err := file.newCursor()
	if err != nil {
		return file, err
	}
	defer cursor.file.Close()
	plain := interruptible{ctx, cursor.plain}
	for reader, index := tar.NewReader(plain), 0; ; index++ {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return file, damaged(err)
		}
		if err := addTarMember(list, header, tarContent{file, index, header.Name, header.Size}); err != nil {
			return file, err
		}
	}
	// Like gzip, forgive bytes after a stream whose checksum was right.
	if _, err := io.Copy(io.Discard, io.LimitReader(plain, maxPadding)); err != nil && !errors.Is(err, gzip.ErrHeader) {
		return file, damaged(err)
	}
	return file, nil
}

func addTarMember(list *listing, header *tar.Header, content host.Content) error {
	member := &Member{
		Name: header.Name, mode: new(host.Mode(header.Mode & 0o7777)), modTime: header.ModTime,
		owner: &owner{user: header.Uname, group: header.Gname, uid: header.Uid, gid: header.Gid},
	}
	switch header.Typeflag {
	case tar.TypeXGlobalHeader:
		return nil
	case tar.TypeLink:
		return list.addHardlink(header.Name, header.Linkname)
	case tar.TypeDir:
		member.Kind = host.Dir
	case tar.TypeSymlink:
		member.Kind, member.target = host.Symlink, header.Linkname
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		member.Kind, member.Content = host.File, content
	default:
		member.Kind = host.Special
	}
	return list.add(member)
}

// tarContent is the content of the member with the header at index.
type tarContent struct {
	file  *tarFile
	index int
	name  string
	size  int64
}

func (c tarContent) Size() int64 { return c.size }

func (c tarContent) Open() (reader io.ReadCloser, err error) {
	cursor := c.file.swap(nil)
	if cursor == nil || cursor.passed > c.index {
		_ = cursor.close() // it was only read
		if cursor, err = c.file.newCursor(); err != nil {
			return nil, err
		}
	}
	var header *tar.Header
	for ; err == nil && cursor.passed <= c.index; cursor.passed++ {
		header, err = cursor.Next()
	}
	if err != nil || header.Name != c.name || header.Size != c.size {
		return nil, errors.Join(errors.New("the archive has changed since it was checked"), err, cursor.close())
	}
	return tarReader{cursor.Reader, sync.OnceValue(func() error { return c.file.swap(cursor).close() })}, nil
}

type tarReader struct {
	io.Reader
	release func() error
}

func (r tarReader) Close() error { return r.release() }
