// Package archive reads tar and zip archives, and extracts them through a host.
//
// An archive is read twice. The first pass checks every name and checksum and keeps only the list of
// members, so that a bad archive fails before anything is written. The second streams their content.
package archive

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Limits on an archive.
const (
	MaxMembers    = 500_000
	MaxNameLength = 4096
	// MaxNameBytes is for all names and link targets together, and MaxContent for all members' sizes.
	MaxNameBytes = 32 << 20
	MaxContent   = 256 << 30
)

// Format is the kind of an archive. How a tar file is compressed is read from its first bytes.
type Format string

const (
	Tar Format = "tar"
	Zip Format = "zip"
)

func (f *Format) DecodeArg(given value.Value) error {
	switch *f = Format(strings.ToLower(value.Text(given))); {
	case !value.Truth(given):
		*f = ""
	case *f == "rar":
		return fmt.Errorf("the format rar is %w", args.ErrUnsupported)
	case *f != Tar && *f != Zip:
		return fmt.Errorf("unknown format %q; use tar or zip", *f)
	}
	return nil
}

// OrGuess returns f if it is set, and otherwise the format that a file's name suggests.
func (f Format) OrGuess(name string) (Format, error) {
	if f != "" {
		return f, nil
	}
	lower := strings.ToLower(name)
	for ending := range strings.FieldsSeq(".tar .tar.gz .tgz .tar.bz2 .tbz2 .tbz .tar.xz .txz .tar.zst .tzst .tar.lzma .tlz") {
		if strings.HasSuffix(lower, ending) {
			return Tar, nil
		}
	}
	if ending := lower[max(len(lower)-4, 0):]; ending == ".zip" || ending == ".rar" {
		err := f.DecodeArg(value.Str(ending[1:]))
		return f, err
	}
	return "", fmt.Errorf("cannot guess the format of %s from its name; set archive_format to tar or zip", name)
}

// Entry is a path that an archive fills, clean and relative to the destination. "." is the destination.
type Entry struct {
	Path string
	Kind host.Kind
}

// Member is an entry with all that it takes to extract it.
type Member struct {
	Entry
	// Name is as the archive has it.
	Name string
	// Content is set for a file, and can be opened even once the Archive is closed.
	Content host.Content

	// mode and owner are nil if the archive has none.
	mode    *host.Mode
	owner   *owner
	modTime time.Time
	// target is where a symbolic link points. twin is the member that a hard link repeats.
	target string
	twin   *Member
}

type owner struct {
	user, group string
	uid, gid    int
}

// Archive is an archive that has been checked.
type Archive struct {
	// Members are those that the options select, in order, with each path once.
	Members []*Member

	options Options
	source  io.Closer
}

// Open reads an archive to its end. It fails if the archive is damaged, or if a member would land
// outside the destination.
func Open(ctx context.Context, content host.Content, format Format, options Options) (*Archive, error) {
	archive, list := &Archive{options: options}, newListing(options)
	var err error
	if format == Zip {
		archive.source, err = scanZip(ctx, content, options.Password, list)
	} else {
		archive.source, err = scanTar(ctx, content, list)
	}
	if err == nil {
		archive.Members, err = list.finish()
	}
	if err != nil {
		archive.Close()
		return nil, err
	}
	return archive, nil
}

// Close lets go of the archive's file, until a member is next read.
func (a *Archive) Close() { _ = a.source.Close() } // it was only read

// Entries returns the path and kind of each member.
func (a *Archive) Entries() []Entry {
	entries := make([]Entry, len(a.Members))
	for i, member := range a.Members {
		entries[i] = member.Entry
	}
	return entries
}

// Names returns the name of each member, or of the first limit members if limit is above 0.
func (a *Archive) Names(limit Trim) *value.List {
	names := value.NewList()
	for i, member := range a.Members {
		if limit > 0 && i == int(limit) {
			break
		}
		names.Append(value.Str(member.Name))
	}
	return names
}

// Trim is the most names to report, or 0 for all. True stands for 100.
type Trim int

func (t *Trim) DecodeArg(given value.Value) error {
	on, ok := given.(value.Bool)
	if !ok {
		return args.Decode((*int)(t), given)
	}
	if on {
		*t = 100
	}
	return nil
}

// interruptible makes a long read end with its context.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(buffer []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(buffer)
}
