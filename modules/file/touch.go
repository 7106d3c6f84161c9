package file

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Times holds the arguments that date a path.
type Times struct {
	Accessed *Moment `salt:"atime" doc:"The time of the last access, in seconds since 1970; by default mtime."`
	Modified *Moment `salt:"mtime" doc:"The time of the last change, in seconds since 1970; by default now."`
}

// Moment is seconds since 1970.
type Moment int64

func (m *Moment) DecodeArg(given value.Value) error {
	if err := args.Decode((*int64)(m), given); err != nil {
		return errors.New("atime and mtime must be integers, which count the seconds since 1970")
	}
	return nil
}

// Touch dates a path that is no link, and creates an empty file if nothing is there.
func (t Times) Touch(ctx context.Context, h host.Host, path host.Path) error {
	attrs := host.Attrs{ModTime: time.Now()}
	if t.Modified != nil {
		attrs.ModTime = time.Unix(int64(*t.Modified), 0)
	}
	info, err := host.OrAbsent(h.Lstat(path))
	if err == nil && info.Kind == host.Absent {
		err = h.PutFile(path, host.Bytes{}, attrs)
	} else if err == nil {
		err = h.SetAttrs(path, attrs)
	}
	if err != nil || t.Accessed == nil || int64(*t.Accessed) == attrs.ModTime.Unix() {
		return err
	}
	// A host gives both times the same value.
	host.KeepNothing(ctx, h)
	_, err = tool.Run(ctx, h, tool.Command("touch", "-ach", "-d", fmt.Sprintf("@%d", *t.Accessed), "--", string(path)))
	return err
}

type touchCall struct {
	Path Name `salt:"name,required" doc:"The path."`
	Times
}

func (c *touchCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	path, err := c.Path.Resolve(h)
	if err != nil {
		return nil, err
	}
	return value.Bool(true), c.Touch(ctx, h, path)
}
