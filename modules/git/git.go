// Package git runs the git program, for its execution functions and its states.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/value"
)

// Word is a revision, name or address. It cannot be taken for an option.
type Word string

func (w *Word) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if strings.HasPrefix(text, "-") || strings.ContainsAny(text, "\x00\r\n") {
		return errors.New("it cannot start with a dash or hold a line break")
	}
	*w = Word(text)
	return err
}

// Account holds the arguments that say whom git runs as.
type Account struct {
	User string `salt:"user" doc:"The user to run git as."`

	_ args.Inert `salt:"password|output_encoding"`
}

// In returns git for a folder.
func (a Account) In(dir host.Path) Git { return Git{Dir: dir, User: a.User} }

// Git is the program, set up for one folder.
type Git struct {
	Dir  host.Path
	User string
	// Options come before the subcommand, and Env is added to the environment.
	Options, Env []string

	confined, mergeStderr bool
	stdin                 []string
}

// At returns git for another folder, where it takes no repository further up for a damaged one.
func (g Git) At(dir host.Path) Git {
	g.Dir = dir
	g.confined = dir != ""
	return g
}

// With adds a variable.
func (g Git) With(pair string) Git {
	g.Env = append(slices.Clip(g.Env), pair)
	return g
}

// git itself waits for ever on a server that has fallen silent. These limits lie far above real use.
const (
	askLimit = 10 * time.Minute
	runLimit = 4 * time.Hour
)

func (g Git) command(limit time.Duration, words []string) host.Command {
	if g.confined {
		g = g.With("GIT_CEILING_DIRECTORIES=" + string(g.Dir.Dir()))
	}
	return host.Command{
		Argv: slices.Concat([]string{"git"}, g.Options, words), Dir: cmp.Or(g.Dir, "/"), User: g.User, Timeout: limit,
		Stdin: strings.Join(g.stdin, ""), MergeStderr: g.mergeStderr,
		Env: append([]string{
			"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=:", "GIT_SEQUENCE_EDITOR=:",
			"GIT_OPTIONAL_LOCKS=0", // so that even git status writes nothing
		}, g.Env...),
		Unset: []string{
			// With a display, git and ssh would ask for a password in a window.
			"DISPLAY", "WAYLAND_DISPLAY",
			// When a hook starts gosalt, these would lead git to the hook's repository in place of Dir's. See githooks(5).
			"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
			"GIT_CONFIG", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
		},
	}
}

// explain names the subcommand in an error, and takes credentials out of it.
func explain(err error, subcommand string, limit time.Duration) error {
	if errors.Is(err, host.ErrTimeout) {
		return fmt.Errorf("git %s did not end within %s: %w", subcommand, limit, err)
	}
	failure, ok := errors.AsType[tool.Failure](err)
	if !ok {
		return err
	}
	failure.Program += " " + subcommand
	failure.Stdout = Redact(failure.Stdout)
	failure.Stderr = Redact(failure.Stderr)
	return failure
}

// Run runs a subcommand that changes something, and returns what it printed.
func (g Git) Run(ctx context.Context, h host.Host, words ...string) (string, error) {
	output, err := tool.Run(ctx, h, g.command(runLimit, words))
	return output, explain(err, words[0], runLimit)
}

// Ask runs a subcommand that changes nothing.
func (g Git) Ask(ctx context.Context, view host.View, words ...string) (string, error) {
	output, err := tool.Ask(ctx, view, g.command(askLimit, words))
	return output, explain(err, words[0], askLimit)
}

// Find is Ask for the subcommands that say "no" or "none" by exit status 1.
func (g Git) Find(ctx context.Context, view host.View, words ...string) (output string, found bool, err error) {
	output, err = g.Ask(ctx, view, words...)
	if failure, ok := errors.AsType[tool.Failure](err); ok && failure.Status == 1 && failure.Stderr == "" {
		return "", false, nil
	}
	return output, err == nil, err
}

// Initial holds the arguments that shape a new repository.
type Initial struct {
	Template       string `salt:"template" doc:"A directory whose files the new repository starts with."`
	SeparateGitDir string `salt:"separate_git_dir" doc:"Where to keep the repository, apart from its working tree."`
	Shared         string `salt:"shared" doc:"Who else may write to it, as git init --shared takes it."`
}

// Words returns the subcommand that creates the repository, without its path.
func (i Initial) Words(bare bool) []string {
	words := []string{"init"}
	if bare {
		words = append(words, "--bare")
	}
	for _, option := range [...][2]string{{"--template=", i.Template}, {"--separate-git-dir=", i.SeparateGitDir}, {"--shared=", strings.ToLower(i.Shared)}} {
		if option[1] != "" {
			words = append(words, option[0]+option[1])
		}
	}
	return words
}
