package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
	"gosalt/modules/file"
)

// maxPacked limits a new archive, which is built in memory so that it appears whole or not at all.
const maxPacked = 256 << 20

type pack struct {
	ZipFile host.Path    `salt:"zip_file,required" doc:"The archive to write."`
	Sources cmd.Keywords `salt:"sources,required" doc:"The paths to pack, which may be globs. A link inside a directory is stored as a link."`
	Cwd     host.Path    `salt:"cwd" doc:"The directory that relative sources, and the members' names, start from."`

	_ args.Unsupported `salt:"template|runas"`
	_ args.Inert       `salt:"zip64"`
}

func (p pack) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	target, err := h.Resolve(p.ZipFile)
	if err != nil {
		return nil, err
	}
	members, err := p.members(h)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	mayGoOn := func() error {
		if packed.Len() > maxPacked {
			return fmt.Errorf("the archive outgrows the limit of %d MiB; archive.cmd_zip has none", maxPacked>>20)
		}
		return ctx.Err()
	}
	names := value.NewList()
	for _, member := range members {
		name := p.nameOf(member.Path)
		if name == "" || member.Path == target || member.Kind == host.Special {
			continue
		}
		if err := addMember(h, writer, name, member, mayGoOn); err != nil {
			return nil, fmt.Errorf("%s: %w", member.Path, err)
		}
		names.Append(value.Str(name))
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	if err := h.PutFile(target, host.Bytes(packed.Bytes()), host.Attrs{}); err != nil {
		return nil, err
	}
	return names, nil
}

func (p pack) nameOf(member host.Path) string {
	return strings.TrimPrefix(strings.TrimPrefix(string(member), string(p.Cwd)), "/")
}

func (p pack) members(view host.View) ([]file.Member, error) {
	var members []file.Member
	for _, source := range p.Sources {
		if path.IsAbs(source) != (p.Cwd == "") || p.Cwd != "" && !p.Cwd.Holds(p.Cwd.Join(source)) {
			return nil, fmt.Errorf("the source %s must be absolute or, with cwd, a relative path below it", source)
		}
		tops, err := file.Name(path.Join(string(p.Cwd), source)).Glob(view)
		if err != nil {
			return nil, err
		}
		if len(tops) == 0 {
			return nil, host.Missing("the source %s does not exist", source)
		}
		for _, top := range tops {
			info, err := view.Stat(top)
			if err != nil {
				return nil, err
			}
			members = append(members, file.Member{Path: top, Info: info})
			if info.Kind != host.Dir {
				continue
			}
			err = file.Walk(view, top, func(member file.Member) error {
				members = append(members, member)
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return members, nil
}

func addMember(view host.View, writer *zip.Writer, name string, member file.Member, mayGoOn func() error) (err error) {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: member.ModTime}
	mode := fs.FileMode(member.Mode).Perm()
	content := host.Content(host.Bytes(member.Target))
	switch member.Kind {
	case host.Dir:
		header.Name += "/"
		mode |= fs.ModeDir
	case host.Symlink:
		mode |= fs.ModeSymlink
	default:
		content, err = view.Content(member.Path)
	}
	if err != nil {
		return err
	}
	header.SetMode(mode)
	entry, err := writer.CreateHeader(header)
	if err != nil {
		return err
	}
	reader, err := content.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		_, err := io.CopyN(entry, reader, 1<<20)
		if errors.Is(err, io.EOF) {
			return mayGoOn()
		}
		if err := cmp.Or(err, mayGoOn()); err != nil {
			return err
		}
	}
}
