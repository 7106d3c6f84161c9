package service

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
)

const (
	journalLines   = 10
	journalColumns = 300
	journalWait    = 5 * time.Second
)

type noJournalKey struct{}

// WithoutJournals is for a run whose comments are to be Salt's.
func WithoutJournals(ctx context.Context) context.Context {
	return context.WithValue(ctx, noJournalKey{}, true)
}

// WithJournal adds the unit's last lines to a failure. If they cannot be read, it stays as it is.
func WithJournal(ctx context.Context, env *minion.Env, unit host.UnitName, failure error) error {
	if ctx.Value(noJournalKey{}) != nil || !env.View().RunMode().IsReal() {
		return failure
	}
	// journald may not have written what the service said as it died.
	_, _ = tool.Ask(ctx, env.View(), journalctl("--sync"))
	text, err := tool.Ask(ctx, env.View(), journalctl("--boot", "--quiet", "--output=cat",
		"--lines="+strconv.Itoa(journalLines), "--unit="+string(unit)))
	text = strings.TrimSpace(text)
	if err != nil || text == "" {
		return failure
	}
	if !env.ShowSecrets {
		// A secret that is cut short would no longer be known.
		text = env.Keyring.Secrets.Document(text)
	}
	lines := strings.Split(text, "\n")
	lines = lines[max(len(lines)-journalLines, 0):]
	for i, line := range lines {
		if utf8.RuneCountInString(line) > journalColumns {
			lines[i] = fmt.Sprintf("%.*s…", journalColumns, line)
		}
	}
	return fmt.Errorf("%w\nIts journal ends with:\n  %s", failure, strings.Join(lines, "\n  "))
}

func journalctl(arguments ...string) host.Command {
	command := tool.Command(append([]string{"journalctl", "--no-pager"}, arguments...)...)
	command.Timeout = journalWait
	return command
}
