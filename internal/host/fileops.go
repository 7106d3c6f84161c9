package host

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
)

// ReadAll returns the bytes of content. Do not change them.
func ReadAll(content Content) ([]byte, error) {
	if data, ok := content.(Bytes); ok {
		return data, nil
	}
	reader, err := content.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	buffer := bytes.NewBuffer(make([]byte, 0, content.Size()+bytes.MinRead))
	_, err = buffer.ReadFrom(reader)
	return buffer.Bytes(), err
}

// ReadFile returns the bytes of a file.
func ReadFile(view FileView, path Path) ([]byte, error) {
	content, err := view.Content(path)
	if err != nil {
		return nil, err
	}
	return ReadAll(content)
}

// OrAbsent wraps Stat or Lstat, turning "does not exist" into an Info of kind Absent.
func OrAbsent(info Info, err error) (Info, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return Info{}, nil
	}
	return info, err
}

// MakeDirs creates a folder and its missing parents, each with attrs.
func MakeDirs(h Host, dir Path, attrs Attrs) error {
	info, err := OrAbsent(h.Stat(dir))
	if err != nil || info.Kind == Dir {
		return err
	}
	if err := MakeDirs(h, dir.Dir(), attrs); err != nil {
		return err
	}
	err = h.PutDir(dir, attrs)
	if errors.Is(err, fs.ErrExist) {
		// A parallel state may have made it meanwhile.
		if info, _ := h.Stat(dir); info.Kind == Dir {
			return nil
		}
	}
	return err
}

// SameContent compares without holding either side in memory.
func SameContent(a, b Content) (bool, error) {
	if a.Size() != b.Size() {
		return false, nil
	}
	if first, ok := a.(Bytes); ok {
		if second, ok := b.(Bytes); ok {
			return bytes.Equal(first, second), nil
		}
	}
	first, err := a.Open()
	if err != nil {
		return false, err
	}
	defer first.Close()
	second, err := b.Open()
	if err != nil {
		return false, err
	}
	defer second.Close()
	return sameBytes(first, second, a.Size())
}

func sameBytes(a, b io.Reader, size int64) (bool, error) {
	block := min(size, 64<<10)
	first, second := make([]byte, block), make([]byte, block)
	for ; size > 0; size -= block {
		block = min(size, block)
		_, errA := io.ReadFull(a, first[:block])
		_, errB := io.ReadFull(b, second[:block])
		if err := cmp.Or(errA, errB); err != nil || !bytes.Equal(first[:block], second[:block]) {
			return false, err
		}
	}
	return true, nil
}

// CheckLinks fails if path leads through another user's link. A state calls it before it hands the path
// to a program, which would follow any link.
func CheckLinks(view FileView, path Path) error {
	if _, err := view.Resolve(path); errors.Is(err, ErrForeignLink) {
		return err
	}
	return nil
}
