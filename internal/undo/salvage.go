package undo

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"gosalt/internal/host"
)

const salvageSuffix = ".tar"

// salvage saves the old contents that have not come back, before their log goes. It returns "" if there are none.
func (r *restorer) salvage(ctx context.Context, path host.Path) (host.Path, error) {
	files := r.unrestored(ctx)
	if len(files) == 0 {
		return "", nil
	}
	archive, err := os.OpenFile(string(path), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	if err := errors.Join(writeTar(archive, files), archive.Sync(), archive.Close()); err != nil {
		return "", errors.Join(err, os.Remove(string(path)))
	}
	return path, nil
}

func (r *restorer) unrestored(ctx context.Context) (files []*file) {
	restored := map[*entry]bool{}
	for _, step := range r.steps {
		restored[step.entry] = step.isRestored()
	}
	looker := &looker{View: r, effects: -2}
	for _, touched := range r.entries {
		kept, isFile := touched.subject.(*file)
		if !isFile || !kept.Kept || restored[touched] || contentOf(touched.after) == kept.Content || r.journal.Holds(kept.path()) {
			continue
		}
		if now, _ := kept.look(ctx, looker); contentOf(now) != kept.Content {
			files = append(files, kept)
		}
	}
	return files
}

func writeTar(to io.Writer, files []*file) error {
	writer := tar.NewWriter(to)
	for _, kept := range files {
		content, err := host.ReadAll(kept.content)
		if err != nil {
			return err
		}
		header := &tar.Header{
			Name: strings.TrimPrefix(string(kept.Path), "/"), Size: int64(len(content)),
			Mode: int64(kept.Mode), Uid: kept.UID, Gid: kept.GID, ModTime: kept.ModTime,
		}
		if err := writer.WriteHeader(header); err != nil {
			return err
		}
		if _, err := writer.Write(content); err != nil {
			return err
		}
	}
	return writer.Close()
}
