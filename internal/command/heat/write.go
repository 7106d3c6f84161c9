package heat

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/diag"
)

// Write adds the model to a project, which need not exist. It overwrites nothing, and leaves nothing if it fails.
func (m *Model) Write(fsys afero.Fs, dir string) error {
	if err := m.checkFree(fsys, dir); err != nil {
		return err
	}
	w := writer{fsys: fsys}
	for _, file := range m.Files {
		if err := w.create(filepath.Join(dir, file.Path), file); err != nil {
			for _, path := range slices.Backward(w.created) {
				err = errors.Join(err, fsys.Remove(path))
			}
			return err
		}
	}
	return nil
}

// checkFree also finds a node or class of the same name in a file of another name, which reclass would refuse.
func (m *Model) checkFree(fsys afero.Fs, dir string) error {
	taken := map[string]string{}
	for _, folder := range []string{"classes", "nodes"} {
		// The slash follows a folder that is a link.
		err := afero.Walk(fsys, filepath.Join(dir, folder)+"/", func(path string, info fs.FileInfo, err error) error {
			if relative, _ := filepath.Rel(dir, path); err == nil && !info.IsDir() {
				taken[inventoryName(relative)] = path
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	var faults diag.List
	for _, file := range m.Files {
		if path := taken[inventoryName(file.Path)]; path != "" {
			faults.Addf(diag.Pos{}, "%s exists already, so nothing was written", path)
		}
	}
	return faults.Err()
}

// inventoryName is the same for all the files that would define one node or class.
func inventoryName(path string) string {
	if extension := filepath.Ext(path); extension == ".yml" || extension == ".yaml" {
		path = strings.TrimSuffix(path, extension)
	}
	if strings.HasPrefix(path, "nodes/") {
		return "nodes/" + filepath.Base(path)
	}
	return strings.TrimSuffix(path, "/init")
}

type writer struct {
	fsys    afero.Fs
	created []string
}

func (w *writer) makeFolder(path string) error {
	if _, err := w.fsys.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := w.makeFolder(filepath.Dir(path))
	if err == nil {
		err = w.fsys.Mkdir(path, 0o777)
	}
	if err == nil {
		w.created = append(w.created, path)
	}
	return err
}

func (w *writer) create(path string, file File) error {
	if err := w.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if file.Private {
		mode = 0o600
	}
	out, err := w.fsys.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	w.created = append(w.created, path)
	_, err = out.WriteString(file.Text)
	return errors.Join(err, out.Close())
}
