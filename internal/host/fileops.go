package host

import (
	"bytes"
	"errors"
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
		if link, _ := h.Lstat(dir); link.Kind == Symlink && info.Kind == Absent {
			return Missing("cannot create a directory in %s: it is a link to %s, which does not exist", dir, link.Target)
		}
	}
	return err
}

// CheckLinks fails if path leads through another user's link. A state calls it before it hands the path
// to a program, which would follow any link.
func CheckLinks(view FileView, path Path) error {
	if _, err := view.Resolve(path); errors.Is(err, ErrForeignLink) {
		return err
	}
	return nil
}
