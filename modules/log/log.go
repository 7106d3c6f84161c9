// Package log is the execution functions that write to gosalt's log.
package log

import (
	"context"
	"log/slog"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	at := func(level slog.Level, name, doc string) modules.Definition {
		return modules.Definition{Name: name, Doc: doc, New: func() modules.Function { return &Write{level: level} }}
	}
	return []modules.Definition{
		at(slog.LevelDebug, "log.debug", "Logs a message for debugging."),
		at(slog.LevelInfo, "log.info", "Logs a message for information."),
		at(slog.LevelWarn, "log.warning", "Logs a warning."),
		at(slog.LevelError, "log.error", "Logs an error; the run goes on."),
		at(slog.LevelError, "log.exception", "The same as log.error."),
		at(slog.LevelError+4, "log.critical", "Logs a grave error; the run goes on."),
	}
}

// Write is each function of the family.
type Write struct {
	Message value.Value `salt:"message,required" doc:"What to log."`

	level slog.Level
}

func (w *Write) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	if env.Log.Enabled(ctx, w.level) {
		env.Log.Log(ctx, w.level, value.Text(w.Message))
	}
	return value.Bool(true), nil
}
