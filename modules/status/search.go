package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// Search chooses among the processes other than gosalt's own.
type Search struct {
	Pattern string `salt:"pattern,required" doc:"A part of the process's name. gosalt itself is never a match."`
	User    string `salt:"user" doc:"Only this user's processes."`
	Full    bool   `salt:"full" doc:"Match the whole command line."`
	Regexp  bool   `salt:"pattern_is_regex" doc:"The pattern is a regular expression."`
}

// Narrows refuses a search for everything, as a variable that is not set would make it.
func (s Search) Narrows() error {
	if strings.TrimSpace(s.Pattern) == "" && s.User == "" {
		return errors.New("an empty pattern would signal every process; give one, or a user")
	}
	return nil
}

func (s Search) Find(view host.View) (PIDs, error) {
	return find(view, s.Pattern, s.Regexp, func(p *process, user string) (string, bool) {
		text := p.name
		if s.Full {
			text = p.commandLine()
		}
		return text, s.User == "" || s.User == user
	})
}

// find returns the eligible processes whose text matches.
func find(view host.View, wanted string, isRegexp bool, describe func(*process, string) (string, bool)) (PIDs, error) {
	if !isRegexp {
		wanted = pattern.Escape(wanted)
	}
	expression, err := pattern.Compile(wanted, 0)
	if err != nil {
		return nil, err
	}
	all, err := listProcesses(view)
	if err != nil {
		return nil, err
	}
	own := ownPIDs(view)
	users := owners{}
	var found PIDs
	for _, p := range all {
		text, eligible := describe(p, users.of(view, p))
		if !eligible || p.isZombie() || slices.Contains(own, p.pid) {
			continue
		}
		match, err := expression.Search(text)
		if err != nil {
			return nil, err
		}
		if match != nil {
			found = append(found, p.pid)
		}
	}
	return found, nil
}

type pgrepCall struct{ Search }

func (c pgrepCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	found, err := c.Find(h)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return value.None, nil
	}
	return found.List(), nil
}

type pidCall struct {
	Pattern string `salt:"sig,required" doc:"A regular expression for the user, a space and the command line."`
}

func (c pidCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	found, err := find(h, c.Pattern, true, func(p *process, user string) (string, bool) {
		return user + " " + p.shown(), true
	})
	if err != nil {
		return nil, err
	}
	return value.Str(strings.Join(found.texts(), "\n")), nil
}

type psauxCall struct {
	Pattern string `salt:"name,required" doc:"A regular expression."`
}

func (c psauxCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	expression, err := pattern.Compile(c.Pattern, 0)
	if err != nil {
		return nil, err
	}
	table, err := tool.Ask(ctx, h, tool.Command("ps", "auxww"))
	if err != nil {
		return nil, err
	}
	own := ownPIDs(h).texts()
	var lines []string
	for line := range strings.SplitSeq(table, "\n") {
		match, err := expression.Search(line)
		if err != nil {
			return nil, err
		}
		if words := strings.Fields(line); match != nil && len(words) > 1 && !slices.Contains(own, words[1]) {
			lines = append(lines, line)
		}
	}
	count := fmt.Sprintf("%d occurrence(s).", len(lines))
	return value.NewList(value.Str(c.Pattern), value.Strings(lines), value.Str(count)), nil
}
