package file

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type listBackupsCall struct {
	Path  Name `salt:"path,required" doc:"The file."`
	Limit *int `salt:"limit" doc:"List only this many."`
}

type backup struct {
	host.Info
	made time.Time
}

func (l listBackupsCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	path, err := l.Path.On(h)
	if err != nil {
		return nil, err
	}
	dir := env.Config.CacheDir().Join("file_backup" + string(path.Dir()))
	members, err := h.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var backups []backup
	for _, member := range members {
		stamp, isOwn := strings.CutPrefix(member.Name, path.Base()+"_")
		made, err := time.Parse("Mon.Jan.02.15:04:05.000000.2006", strings.ReplaceAll(stamp, "_", "."))
		if isOwn && err == nil {
			backups = append(backups, backup{member, made})
		}
	}
	slices.SortFunc(backups, func(a, b backup) int { return b.made.Compare(a.made) })
	listed := value.NewDict()
	for i, found := range backups {
		if l.Limit != nil && i >= *l.Limit {
			break
		}
		when := value.Str(found.made.Format("Mon Jan 02 2006 15:04:05.000000"))
		listed.Set(value.Int(i), value.NewDict().With("Backup Time", when).With("Size", value.Int(found.Size)).
			With("Location", value.Str(dir.Join(found.Name))))
	}
	return listed, nil
}
