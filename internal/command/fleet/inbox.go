package fleet

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/value"
)

// maxInbox bounds all that a node pushes in one run.
const maxInbox = 1 << 30

// inbox takes the files of one node's cp.push. A file appears whole, and only its user can read it.
type inbox struct {
	dir string
	// refusal is why the node may push nothing.
	refusal error
	partial *os.File
	size    int
	files   []string
}

func (f *Fleet) inboxFor(name string, request Request) *inbox {
	if !strings.HasPrefix(request.Function, "cp.push") && !value.Truth(f.project.Config.Opts.Field("file_recv")) {
		return &inbox{refusal: errors.New("states may push files only with the setting file_recv")}
	}
	dir, err := f.nodeDir(name)
	return &inbox{dir: filepath.Join(dir, "files"), refusal: err}
}

// nodeDir returns where the controller keeps what a node has told it.
func (f *Fleet) nodeDir(name string) (string, error) {
	dir, err := f.project.UserDir()
	return filepath.Join(dir, "nodes", "@"+url.PathEscape(name)), err
}

func (i *inbox) take(part *wire.Push) error {
	if i.refusal != nil {
		return i.refusal
	}
	i.size += len(part.Content)
	if i.size > maxInbox {
		return fmt.Errorf("the node pushes more than the limit of %d MiB", maxInbox>>20)
	}
	if part.First {
		if err := i.begin(); err != nil {
			return err
		}
	}
	if _, err := i.partial.Write(part.Content); err != nil || !part.Last {
		return err
	}
	defer i.close()
	// Cleaning it as an absolute path takes out every "..".
	target := filepath.Join(i.dir, filepath.Clean("/"+part.Path))
	if err := errors.Join(i.partial.Sync(), os.MkdirAll(filepath.Dir(target), 0o700)); err != nil {
		return err
	}
	if err := os.Rename(i.partial.Name(), target); err != nil {
		return err
	}
	i.files = append(i.files, target)
	return nil
}

func (i *inbox) begin() (err error) {
	i.close()
	if err := os.MkdirAll(i.dir, 0o700); err != nil {
		return err
	}
	i.partial, err = os.CreateTemp(filepath.Dir(i.dir), "partial-")
	return err
}

func (i *inbox) close() {
	if i.partial != nil {
		i.partial.Close()
		_ = os.Remove(i.partial.Name()) // it is gone once it has its name
		i.partial = nil
	}
}

// summary is "" if nothing has come.
func (i *inbox) summary() string {
	switch len(i.files) {
	case 0:
		return ""
	case 1:
		return "saved " + i.files[0]
	}
	return fmt.Sprintf("saved %s below %s", phrase.Count(len(i.files), "file"), i.dir)
}
