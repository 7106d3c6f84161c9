package cp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/source/fileroots"
)

// File is a source that has been found, and perhaps not yet downloaded.
type File struct {
	// URL is as written, so it may hold a password. Print the File instead.
	URL string
	// Digest is what the content must hash to. It is zero if none was asked for.
	Digest host.Digest
	// Exactly one of InRoots, Local and Remote is set.
	InRoots *fileroots.File
	Local   host.Path
	Remote  bool

	env           *minion.Env
	skipTLSVerify bool
	// signed holds the arguments of a source that must have a signature.
	signed  *Source
	content host.Content
}

// Locate finds one URL or path, without a digest. A remote one is taken to exist.
func Locate(env *minion.Env, location string) (file *File, err error) {
	file = &File{URL: location, env: env}
	if saltenv, relative, ok := fileroots.ParseURL(location, env.Saltenv); ok {
		file.InRoots, err = env.Files.Find(saltenv, relative)
		return file, err
	}
	if IsRemote(location) {
		file.Remote = true
		return file, nil
	}
	local := strings.TrimPrefix(location, "file://")
	if scheme, _, ok := strings.Cut(local, "://"); ok && !path.IsAbs(local) {
		return nil, fmt.Errorf("a source that starts %s:// is %w", scheme, args.ErrUnsupported)
	}
	if file.Local, err = host.ParsePath(local); err != nil {
		return nil, fmt.Errorf("the source %w, nor a salt://, file://, http:// or https:// URL", err)
	}
	_, err = env.View().Stat(file.Local)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	// A real node has the project on its disk.
	if env.View().RunMode().IsOffline() {
		if own := env.OwnFile(string(file.Local)); own != nil {
			return &File{URL: location, InRoots: own, env: env}, nil
		}
	}
	return file, host.Missing("Local file source %s does not exist", local)
}

// Fetch returns what one URL or path holds, unverified.
func Fetch(ctx context.Context, env *minion.Env, location string) (host.Content, error) {
	file, err := Locate(env, location)
	if err != nil {
		return nil, err
	}
	return file.Content(ctx)
}

// IsRemote reports whether a source is a download.
func IsRemote(location string) bool {
	return strings.HasPrefix(location, "http://") || strings.HasPrefix(location, "https://")
}

// Redact returns a URL without its password and query, either of which may be secret.
func Redact(location string) string {
	if strings.HasPrefix(location, "salt://") {
		return location
	}
	return host.PublicURL(location)
}

// String returns the URL, fit for a message.
func (f *File) String() string { return Redact(f.URL) }

// Base returns the source's file name.
func (f *File) Base() string { return baseName(f.URL) }

func baseName(location string) string {
	if IsRemote(location) {
		location, _, _ = strings.Cut(location, "#")
	}
	if !path.IsAbs(location) {
		location, _, _ = strings.Cut(location, "?")
	}
	return path.Base(location)
}

// Content returns the source's bytes, checked against Digest. It downloads at most once.
func (f *File) Content(ctx context.Context) (content host.Content, err error) {
	switch {
	case f.content != nil:
		return f.content, nil
	case f.Remote:
		content, err = f.env.View().Download(ctx, host.Download{URL: f.URL, Digest: f.Digest, SkipTLSVerify: f.skipTLSVerify})
	case f.InRoots != nil:
		content = f.InRoots
	default:
		content, err = f.env.View().Content(f.Local)
	}
	if err == nil && !f.Remote {
		err = f.verify(content)
	}
	if err == nil && f.signed != nil {
		err = f.signed.verifyWhole(ctx, f, content)
	}
	if err != nil {
		return nil, err
	}
	f.content = content
	return content, nil
}

func (f *File) verify(content host.Content) error {
	if f.Digest == (host.Digest{}) {
		return nil
	}
	actual, err := host.DigestOf(content, f.Digest.Algorithm)
	if err == nil && actual != f.Digest {
		return fmt.Errorf("the %s checksum that source_hash gives for %s (%s) does not match actual checksum (%s)",
			actual.Algorithm, f, f.Digest.Hex, actual.Hex)
	}
	return err
}

// Sum identifies the content: by Digest if there is one, which needs no download, or else by its SHA-256.
func (f *File) Sum(ctx context.Context) (host.Digest, error) {
	if f.Digest != (host.Digest{}) {
		return f.Digest, nil
	}
	content, err := f.Content(ctx)
	if err != nil {
		return host.Digest{}, err
	}
	return host.DigestOf(content, "sha256")
}

// Mode returns the source's own permissions, or nil for a download.
func (f *File) Mode() (*host.Mode, error) {
	switch {
	case f.Remote:
		return nil, nil
	case f.InRoots != nil:
		return new(ModeOf(f.InRoots.Info.Mode())), nil
	}
	info, err := f.env.View().Stat(f.Local)
	return &info.Mode, err
}

// ModeOf returns the permission bits of a file in the roots.
func ModeOf(mode fs.FileMode) host.Mode {
	bits := host.Mode(mode.Perm())
	for i, flag := range []fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if mode&flag != 0 {
			bits |= 0o1000 << i
		}
	}
	return bits
}
