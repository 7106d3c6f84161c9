package selinux

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

// Relabelling brings files' labels in line with the rules.
type Relabelling struct {
	Path      host.Path `salt:"name,required" doc:"The file or directory."`
	Recursive bool      `salt:"recursive" doc:"Include all that is below it."`
}

func (r Relabelling) command(options ...string) host.Command {
	if r.Recursive {
		options = append(options, "-R")
	}
	return command(append(append([]string{"restorecon", "-v"}, options...), string(r.Path))...)
}

// Pending maps the files whose type is wrong to their old and new labels. It answers host.ErrDeferred where
// restorecon cannot see the rule or the file that a simulation has made.
func (r Relabelling) Pending(ctx context.Context, view host.View) (*value.Dict, error) {
	if r.hasForeseenRule(view) {
		return nil, host.ErrDeferred
	}
	listing, err := tool.Ask(ctx, view, r.command("-n"))
	if !view.RunMode().IsReal() && tool.Said(err, "No such file") {
		return nil, host.ErrDeferred
	}
	return parseRelabelled(listing), err
}

func (r Relabelling) hasForeseenRule(view host.View) bool {
	for _, name := range view.Recalled(FileRules().Name, "") {
		pattern, _, _ := strings.Cut(name, " ")
		rule, err := regexp.Compile("^(?:" + pattern + ")$")
		if err != nil || rule.MatchString(string(r.Path)) || r.Recursive && strings.HasPrefix(pattern, string(r.Path)) {
			return true
		}
	}
	return false
}

// Make relabels all parts, and returns what changed.
func (r Relabelling) Make(ctx context.Context, h host.Host) (*value.Dict, error) {
	listing, err := tool.Run(ctx, host.Foreseeing(h), r.command("-F"))
	return parseRelabelled(listing), err
}

// parseRelabelled reads lines of "Would relabel PATH from OLD to NEW", which start "Relabeled" once that is done.
func parseRelabelled(listing string) *value.Dict {
	changes := value.NewDict()
	for line := range strings.Lines(listing) {
		start := strings.IndexByte(line, '/')
		end := strings.LastIndex(line, " from ")
		if start < 0 || end < start {
			continue
		}
		from, to, _ := strings.Cut(strings.TrimSpace(line[end+len(" from "):]), " to ")
		old := ParseLabel(from)
		wanted := ParseLabel(to)
		changes.With(line[start:end], modules.OldAndNew(old.unlike(wanted), wanted.unlike(old)))
	}
	return changes
}

type isAppliedCall struct{ Relabelling }

func (c isAppliedCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	listing, err := tool.Ask(ctx, h, c.command("-n"))
	if err != nil && !errors.Is(err, tool.ErrGuessed) {
		return nil, err
	}
	return value.Str(listing), nil
}

type applyCall struct{ Relabelling }

func (c applyCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	changes, err := c.Make(ctx, h)
	if err != nil {
		return nil, err
	}
	return value.NewDict().With("retcode", value.Int(0)).With("changes", changes), nil
}
