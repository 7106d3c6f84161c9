package git

import (
	"context"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type currentBranch struct {
	located
	Account
	Lenient
}

func (c *currentBranch) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return text(c.In(c.Cwd).Ask(ctx, h, "rev-parse", "--abbrev-ref", "HEAD"))
}

type revised struct {
	located
	Rev Word `salt:"rev" default:"HEAD" doc:"The revision."`
}

type describe struct {
	revised
	Account
	Lenient
}

func (c *describe) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return text(c.In(c.Cwd).Ask(ctx, h, "describe", "--always", string(c.Rev)))
}

type revision struct {
	revised
	Short bool `salt:"short" doc:"Abbreviate it."`
	Account
	Lenient
}

func (c *revision) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	option := "--verify"
	if c.Short {
		option = "--short"
	}
	return text(c.In(c.Cwd).Ask(ctx, h, "rev-parse", option, string(c.Rev)))
}

type revParse struct {
	located
	Rev Word `salt:"rev" doc:"The revision, unless the options need none."`
	invocation
}

func (c *revParse) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return text(c.git(c.Cwd).Ask(ctx, h, c.words("rev-parse", false, c.Rev)...))
}

type lsRemote struct {
	Cwd    host.Path `salt:"cwd" doc:"A repository that knows the remote's name."`
	Remote Word      `salt:"remote" default:"origin" doc:"The remote's name or URL."`
	Ref    Word      `salt:"ref" doc:"List only the references that match this."`
	invocation
	Access
}

func (c *lsRemote) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	g, address, err := c.reach(env, c.git(c.Cwd), c.Remote)
	if err != nil {
		return nil, err
	}
	output, err := g.Ask(ctx, h, c.words("ls-remote", false, "--", address, c.Ref)...)
	refs := value.NewDict()
	for line := range strings.Lines(output) {
		object, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		refs.With(name, value.Str(object))
	}
	return refs, err
}

type version struct {
	Parts bool `salt:"versioninfo" doc:"Return a list of its parts."`
}

func (c *version) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	output, err := Git{}.Ask(ctx, h, "--version")
	number, _, _ := strings.Cut(strings.TrimPrefix(output, "git version "), " ")
	if !c.Parts {
		return value.Str(number), err
	}
	parts := value.NewList()
	for part := range strings.SplitSeq(number, ".") {
		item := value.Value(value.Str(part))
		if whole, err := strconv.Atoi(part); err == nil {
			item = value.Int(whole)
		}
		parts.Items = append(parts.Items, item)
	}
	return parts, err
}
