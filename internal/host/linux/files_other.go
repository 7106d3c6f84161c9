//go:build !linux

package linux

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync/atomic"

	"gosalt/internal/host"
)

var errNotLinux = errors.New("this needs Linux; the offline commands work here")

// files refuses everything, so that the offline commands build for other systems.
type files struct{}

func newFiles(*atomic.Uint64) *files           { return &files{} }
func freeSpace(*os.File) int64                 { return 0 }
func namelessFile(host.Path) (*os.File, error) { return nil, errNotLinux }

func (*files) Lstat(host.Path) (host.Info, error)                { return host.Info{}, errNotLinux }
func (*files) Stat(host.Path) (host.Info, error)                 { return host.Info{}, errNotLinux }
func (*files) Resolve(host.Path) (host.Path, error)              { return "", errNotLinux }
func (*files) ReadDir(host.Path) ([]host.Info, error)            { return nil, errNotLinux }
func (*files) Content(host.Path) (host.Content, error)           { return nil, errNotLinux }
func (*files) Umask() host.Mode                                  { return 0o022 }
func (*files) PutFile(host.Path, host.Content, host.Attrs) error { return errNotLinux }
func (*files) PutDir(host.Path, host.Attrs) error                { return errNotLinux }
func (*files) PutSymlink(host.Path, string, host.Attrs) error    { return errNotLinux }
func (*files) PutHardlink(_, _ host.Path) error                  { return errNotLinux }
func (*files) SetAttrs(host.Path, host.Attrs) error              { return errNotLinux }
func (*files) Remove(host.Path) error                            { return errNotLinux }
func (*files) Rename(_, _ host.Path) error                       { return errNotLinux }
func (*files) Flush() error                                      { return nil }
func (*files) Lock(context.Context, host.Path) (func(), error)   { return nil, errNotLinux }

func (*files) Xattr(host.Path, host.Xattr) ([]byte, error) { return nil, errNotLinux }

func (*files) SetXattr(host.Path, host.FileID, host.Xattr, []byte) error { return errNotLinux }

func (*files) start(child *exec.Cmd) error { return child.Start() }

func (*files) noteStarting() {}

func (*files) noteCommand(int) (ended func()) { return func() {} }
