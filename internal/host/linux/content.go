package linux

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"gosalt/internal/host"
)

// smallContent is the most that is kept in memory.
const smallContent = 64 << 10

// heldFile is content behind an open descriptor, which outlives the file's name. The collector closes it.
type heldFile struct {
	file *os.File
	size int64
}

func (h heldFile) Size() int64 { return h.size }

func (h heldFile) Open() (io.ReadCloser, error) {
	return section{io.NewSectionReader(h.file, 0, h.size)}, nil
}

type section struct{ *io.SectionReader }

func (section) Close() error { return nil }

// spool reads a stream into memory or, if it is large, into a file without a name, preferably in dir.
func spool(stream io.Reader, dir host.Path) (host.Content, error) {
	start, err := io.ReadAll(io.LimitReader(stream, smallContent+1))
	if err != nil || len(start) <= smallContent {
		return host.Bytes(start), err
	}
	file, err := namelessFile(dir)
	if err != nil {
		return nil, err
	}
	// A stream without an end must not fill the disk for everyone else.
	room := freeSpace(file) / 10 * 9
	size, err := io.Copy(file, io.LimitReader(io.MultiReader(bytes.NewReader(start), stream), room))
	if err == nil && size == room {
		err = lasting{fmt.Errorf("there is too little free space for %s", file.Name())}
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return heldFile{file: file, size: size}, nil
}

func copyContent(to io.Writer, content host.Content) error {
	reader, err := content.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	_, err = io.Copy(to, reader)
	return err
}
