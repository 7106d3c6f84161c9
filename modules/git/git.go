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
}

// Confined keeps git from taking a repository above Dir for a damaged one in it.
func (g Git) Confined() Git {
	g.Env = append(slices.Clip(g.Env), "GIT_CEILING_DIRECTORIES="+string(g.Dir.Dir()))
	return g
}

// Failure is an exit status other than zero.
type Failure struct {
	Subcommand, Output string
	Status             int
}

func (f Failure) Error() string {
	return fmt.Sprintf("git %s failed: %s", f.Subcommand, cmp.Or(f.Output, fmt.Sprint("exit status ", f.Status)))
}

type starter func(context.Context, host.Command) (host.Result, error)

// git itself waits for ever on a server that has fallen silent. These limits lie far above real use.
const (
	askLimit = 10 * time.Minute
	runLimit = 4 * time.Hour
)

func (g Git) start(ctx context.Context, start starter, limit time.Duration, words []string) (host.Result, error) {
	result, err := start(ctx, host.Command{
		Argv: slices.Concat([]string{"git"}, g.Options, words), Dir: cmp.Or(g.Dir, "/"), User: g.User, Timeout: limit,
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
	})
	switch {
	case result.Guessed:
		err = host.ErrDeferred
	case errors.Is(err, host.ErrTimeout):
		err = fmt.Errorf("git %s did not end within %s: %w", words[0], limit, err)
	case err == nil && result.Status != 0:
		err = Failure{words[0], Redact(strings.TrimSpace(cmp.Or(result.Stderr, result.Stdout))), result.Status}
	}
	result.Stdout = strings.TrimRight(result.Stdout, "\n")
	return result, err
}

// Run runs a subcommand that changes something, and returns what it printed.
func (g Git) Run(ctx context.Context, h host.Host, words ...string) (string, error) {
	result, err := g.start(ctx, h.Run, runLimit, words)
	return result.Stdout, err
}

// Ask runs a subcommand that changes nothing.
func (g Git) Ask(ctx context.Context, view host.View, words ...string) (string, error) {
	result, err := g.start(ctx, view.Probe, askLimit, words)
	return result.Stdout, err
}

// Find is Ask for the subcommands that say "no" or "none" by exit status 1.
func (g Git) Find(ctx context.Context, view host.View, words ...string) (output string, found bool, err error) {
	output, err = g.Ask(ctx, view, words...)
	if failure, ok := errors.AsType[Failure](err); ok && failure.Status == 1 && failure.Output == "" {
		return "", false, nil
	}
	return output, err == nil, err
}

// IsRepository reports whether dir is the top of a repository of the given kind.
func IsRepository(view host.FileView, dir host.Path, bare bool) bool {
	has := func(name string) bool {
		_, err := view.Stat(dir.Join(name))
		return err == nil
	}
	if bare {
		return has("HEAD") && has("objects")
	}
	return has(".git")
}

// Initial holds the arguments that shape a new repository.
type Initial struct {
	Template       string `salt:"template" doc:"A folder whose files the new repository starts with."`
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
