package posix

import (
	"errors"
	"io/fs"
	"syscall"

	"gosalt/internal/host"
)

// Refusals that the system has no word for.
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrSpecial    = errors.New("a device, pipe or socket is in the way")
	ErrSwapped    = errors.New("it was replaced meanwhile")
	ErrRoot       = errors.New("it is the root directory")
)

// Error returns "cannot VERB PATH: cause", or nil without a cause.
func Error(verb string, path host.Path, cause error) error {
	if cause == nil {
		return nil
	}
	return &fs.PathError{Op: "cannot " + verb, Path: string(path), Err: cause}
}

// ReadError is Error for a reader, to whom a path beneath a file does not exist.
func ReadError(path host.Path, cause error) error {
	if errors.Is(cause, syscall.ENOTDIR) {
		cause = host.Missing("%v", cause)
	}
	return Error("read", path, cause)
}

// NotReplaceable returns why a write may not take the place of old, if it may not.
func NotReplaceable(old host.Info) error {
	switch old.Kind {
	case host.Dir:
		return syscall.EISDIR
	case host.Special:
		return ErrSpecial
	}
	return nil
}

// NotRegular returns why info has no content, if it has none.
func NotRegular(info host.Info) error {
	switch info.Kind {
	case host.File:
		return nil
	case host.Dir:
		return syscall.EISDIR
	}
	return ErrNotRegular
}
