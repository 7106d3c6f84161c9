package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"gosalt/engine/report"
)

const (
	levelWarning = slog.LevelWarn
	levelQuiet   = slog.LevelError + 100
)

// parseLogLevel reads the names that salt-call takes.
func parseLogLevel(name string) (slog.Level, error) {
	switch name {
	case "all", "garbage", "trace", "debug", "profile":
		return slog.LevelDebug, nil
	case "info":
		return slog.LevelInfo, nil
	case "warning", "warn":
		return levelWarning, nil
	case "error":
		return slog.LevelError, nil
	case "critical":
		return slog.LevelError + 1, nil
	case "quiet":
		return levelQuiet, nil
	}
	return 0, fmt.Errorf("unknown log level %q; use debug, info, warning, error, critical or quiet", name)
}

// logHandler prints what templates and functions log, a message to a line.
type logHandler struct {
	out io.Writer
	// level is the least that is printed, and a message is called no worse than ceiling.
	level, ceiling slog.Level
}

func newLogger(out io.Writer, level slog.Level) *slog.Logger {
	return slog.New(logHandler{out, level, levelQuiet})
}

// newWarningLogger prints a logged error, after which the run goes on, as a warning.
func newWarningLogger(out io.Writer) *slog.Logger {
	return slog.New(logHandler{out, levelWarning, levelWarning})
}

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }
func (h logHandler) WithAttrs([]slog.Attr) slog.Handler               { return h }
func (h logHandler) WithGroup(string) slog.Handler                    { return h }

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	name := strings.Replace(min(record.Level, h.ceiling).String(), "WARN", "WARNING", 1)
	line := fmt.Sprintf("[%-8s] %s\n", name, report.Printable(record.Message))
	if terminalWidth(h.out) > 0 {
		line = report.EraseProgress + line
	}
	_, err := io.WriteString(h.out, line)
	return err
}
