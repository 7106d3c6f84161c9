// Package tree carries a project's file roots to a node: a listing, and the content of each file that the
// node reads. The node keeps both by their digests.
package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"path"
	"time"

	"gosalt/internal/command/fleet/wire"
)

// listing is the file roots without their content.
type listing struct {
	Roots      []root
	ModuleDirs []string
	// Entries are by absolute path, and include the roots' own folders.
	Entries map[string]entry
}

type root struct{ Env, Dir, Label string }

// entry describes a file or folder, or what a link leads to.
type entry struct {
	wire.Blob
	Mode fs.FileMode `json:"m"`
	// Target is set on a link.
	Target string `json:"t,omitempty"`
}

func blobOf(data []byte) wire.Blob {
	sum := sha256.Sum256(data)
	return wire.Blob{Digest: hex.EncodeToString(sum[:]), Size: int64(len(data))}
}

// info has no time, so that a new checkout of the same files is the same listing.
type info struct {
	path  string
	entry entry
}

func (i info) Name() string       { return path.Base(i.path) }
func (i info) Size() int64        { return i.entry.Size }
func (i info) Mode() fs.FileMode  { return i.entry.Mode }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) IsDir() bool        { return i.entry.Mode.IsDir() }
func (i info) Sys() any           { return nil }
