package git

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cmd"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[checkout]("git.checkout", "Switches a working tree to a branch or revision."),
		modules.Define[clone]("git.clone", "Copies a repository."),
		modules.Define[configGet]("git.config_get", "Returns a setting."),
		modules.Define[configSet]("git.config_set", "Changes a setting, and returns its values."),
		modules.Define[configUnset]("git.config_unset", "Removes a setting."),
		modules.Define[currentBranch]("git.current_branch", "Returns the branch that is checked out, or HEAD."),
		modules.Define[describe]("git.describe", "Names a revision after the nearest annotated tag."),
		modules.Define[fetch]("git.fetch", "Fetches from a remote, and returns the branches and tags that are new or have moved."),
		modules.Define[initialize]("git.init", "Creates an empty repository."),
		modules.Define[lsRemote]("git.ls_remote", "Maps the references of a remote repository to their objects."),
		modules.Define[merge]("git.merge", "Merges a revision into the current branch."),
		modules.Define[pull]("git.pull", "Fetches and merges the current branch's upstream."),
		modules.Define[rebase]("git.rebase", "Replays the current branch on a revision."),
		modules.Define[reset]("git.reset", "Runs git reset with the given options."),
		modules.Define[revParse]("git.rev_parse", "Runs git rev-parse."),
		modules.Define[revision]("git.revision", "Returns the object name of a revision."),
		modules.Define[version]("git.version", "Returns git's version."),
	}
}

// Options are words for git: a list, or text that is split as a shell would.
type Options []string

func (o *Options) DecodeArg(given value.Value) (err error) {
	if text, ok := given.(value.Str); ok {
		*o, err = shellwords.Split(string(text))
		return err
	}
	return args.Decode((*[]string)(o), given)
}

type located struct {
	Cwd host.Path `salt:"cwd,required" doc:"The repository's directory."`
}

// Lenient takes an argument that only quiets Salt's log.
type Lenient struct {
	_ args.Inert `salt:"ignore_retcode"`
}

// invocation holds the arguments of a function that passes options on.
type invocation struct {
	Opts    Options `salt:"opts" doc:"Further options of the subcommand."`
	GitOpts Options `salt:"git_opts" doc:"Options of git itself, which go before the subcommand."`
	Account
	Lenient
}

func (i invocation) git(dir host.Path) Git {
	return Git{Dir: dir, User: i.User, Options: i.GitOpts}
}

func (i invocation) words(subcommand string, force bool, operands ...Word) []string {
	words := append([]string{subcommand}, i.Opts...)
	if force {
		words = append(words, "--force")
	}
	for _, operand := range operands {
		words = withOptional(words, operand)
	}
	return words
}

// runWith runs a subcommand that may reach a remote, and returns what it printed.
func (i invocation) runWith(ctx context.Context, h host.Host, dir host.Path, identity Identity, words []string) (value.Value, error) {
	g, err := identity.equip(i.git(dir))
	if err != nil {
		return nil, err
	}
	return text(g.Run(ctx, h, words...))
}

func text(output string, err error) (value.Value, error) { return value.Str(Redact(output)), err }

type checkout struct {
	located
	Rev   Word `salt:"rev" doc:"The branch or revision."`
	Force bool `salt:"force" doc:"Discard changes that are in the way."`
	invocation
}

func (c *checkout) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	words := c.words("checkout", c.Force, c.Rev)
	// Without this, a rev that names a file would discard that file's changes.
	if c.Rev != "" && !slices.Contains(c.Opts, "--") {
		words = append(words, "--")
	}
	g := c.git(c.Cwd)
	g.mergeStderr = true
	return text(g.Run(ctx, h, words...))
}

type clone struct {
	located
	URL  Word   `salt:"url|repository,required" doc:"The repository to copy."`
	Name string `salt:"name" doc:"A directory below cwd to copy it to, in place of cwd itself."`
	invocation
	Access
}

func (c *clone) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	g, address, err := c.Open(c.git(""), c.URL)
	if err != nil {
		return nil, err
	}
	g, word := g.Conceal(env, address)
	config := Config{Repo: c.Cwd.Join(c.Name), Account: c.Account}
	if _, err := g.Run(ctx, h, c.words("clone", false, "--", Word(word), Word(config.Repo))...); err != nil {
		return nil, err
	}
	if word == address {
		return value.Bool(true), nil
	}
	// opts may have given the remote any name.
	settings, err := config.All(ctx, env.On(h))
	for key, values := range settings {
		if err == nil && values[0] == word {
			err = config.Set(ctx, env, h, Key(key), []string{address})
		}
	}
	return value.Bool(true), err
}

type initialize struct {
	located
	Bare bool `salt:"bare" doc:"Give it no working tree."`
	Initial
	invocation
}

func (c *initialize) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return text(c.git("").Run(ctx, h, slices.Concat(c.Words(c.Bare), c.Opts, []string{string(c.Cwd)})...))
}

type fetch struct {
	located
	Remote   Word         `salt:"remote" doc:"The remote's name; by default the current branch's."`
	Force    bool         `salt:"force" doc:"Also take what is not a fast-forward."`
	Refspecs cmd.Keywords `salt:"refspecs" doc:"What to fetch, in place of the remote's own setting."`
	invocation
	Identity
}

func (c *fetch) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	g := c.git(c.Cwd)
	before, err := g.LocalRefs(ctx, h)
	if err != nil {
		return nil, err
	}
	if c.Remote == "" && c.Refspecs != nil {
		c.Remote = "origin"
	}
	g, remote, err := Access{Identity: c.Identity}.reach(env, g, c.Remote)
	if err != nil {
		return nil, err
	}
	if _, err := g.Run(ctx, h, append(c.words("fetch", c.Force, "--", remote), c.Refspecs...)...); err != nil {
		return nil, err
	}
	after, err := g.LocalRefs(ctx, h)
	return fetched(before, after), err
}

func fetched(before, after Refs) *value.Dict {
	report := value.NewDict()
	for _, kind := range [...]struct{ name, prefix string }{{"branches", "refs/remotes/"}, {"tags", "refs/tags/"}} {
		added, moved := value.NewList(), value.NewDict()
		for _, name := range after.Below(kind.prefix) {
			old, now := before[kind.prefix+name], after[kind.prefix+name]
			if kind.name == "branches" {
				_, name, _ = strings.Cut(name, "/")
			}
			switch {
			case old == now || name == "HEAD":
			case old == "":
				added.Items = append(added.Items, value.Str(name))
			default:
				moved.With(name, modules.OldAndNew(value.Str(Short(old)), value.Str(Short(now))))
			}
		}
		if len(added.Items) > 0 {
			report.With("new "+kind.name, added)
		}
		if moved.Len() > 0 {
			report.With("updated "+kind.name, moved)
		}
	}
	return report
}

// Short abbreviates an object's name.
func Short(object string) string { return object[:min(7, len(object))] }

type merge struct {
	located
	Rev Word `salt:"rev" doc:"The revision; by default the branch's upstream."`
	invocation
	Identity
}

func (c *merge) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.runWith(ctx, h, c.Cwd, c.Identity, c.words("merge", false, c.Rev))
}

type pull struct {
	located
	invocation
	Identity
}

func (c *pull) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.runWith(ctx, h, c.Cwd, c.Identity, c.words("pull", false))
}

type reset struct{ pull }

func (c *reset) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.runWith(ctx, h, c.Cwd, c.Identity, c.words("reset", false))
}

type rebase struct {
	located
	Rev Word `salt:"rev" default:"master" doc:"The new base."`
	invocation
}

func (c *rebase) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if slices.Contains(c.Opts, "-i") || slices.Contains(c.Opts, "--interactive") {
		return nil, errors.New("a rebase cannot be interactive")
	}
	return text(c.git(c.Cwd).Run(ctx, h, c.words("rebase", false, c.Rev)...))
}
