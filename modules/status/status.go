// Package status is the execution function that tells the time.
package status

import (
	"context"
	"time"

	"github.com/itchyny/timefmt-go"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{modules.Define[Time]("status.time", "Returns the local time as text.")}
}

type Time struct {
	Format string `salt:"format" default:"%A, %d. %B %Y %I:%M%p" doc:"The layout, as strftime takes it."`
}

func (t *Time) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return value.Str(timefmt.Format(time.Now(), t.Format)), nil
}
