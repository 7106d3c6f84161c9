package file

import (
	"cmp"
	"fmt"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cp"
)

// CopyFile copies a regular file with its mode, time and, where the caller is root, its owner.
func CopyFile(h host.Host, from, to host.Path) error {
	info, err := h.Stat(from)
	if err != nil {
		return err
	}
	content, err := h.Content(from)
	if err != nil {
		return err
	}
	attrs := AttrsOf(h, info)
	attrs.CopyOf = from
	return h.PutFile(to, content, attrs)
}

// AttrsOf returns the attributes that make a copy like its original. Only root can give a file away.
func AttrsOf(view host.ProcessView, info host.Info) host.Attrs {
	attrs := host.Attrs{Mode: &info.Mode, ModTime: info.ModTime}
	if uid, _ := view.Self(); uid == 0 {
		attrs.UID = &info.UID
		attrs.GID = &info.GID
	}
	return attrs
}

// Backup keeps a dated copy of a file below the cache's file_backup, if mode, or else the setting
// backup_mode, is "minion" or "both".
func Backup(env *minion.Env, h host.Host, path host.Path, mode string) error {
	mode = cmp.Or(mode, value.Text(env.Config.Opts.Field("backup_mode")))
	if mode != "minion" && mode != "both" {
		return nil
	}
	now := time.Now()
	stamped := env.Config.CacheDir().Join(fmt.Sprintf("file_backup%s_%s_%06d_%d", path, now.Format("Mon_Jan_02_15:04:05"), now.Nanosecond()/1000, now.Year()))
	if err := cp.MakeCacheDir(env, h, stamped.Dir()); err != nil {
		return err
	}
	return CopyFile(h, path, stamped)
}
