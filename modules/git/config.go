package git

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Config holds the arguments that choose a configuration file.
type Config struct {
	Repo   host.Path `salt:"cwd|repo" doc:"The repository whose own settings are meant."`
	Global bool      `salt:"global" doc:"Use the user's settings instead."`
	Account
}

// Check returns an error unless a file is chosen.
func (c Config) Check() error {
	if !c.Global && c.Repo == "" {
		return errors.New("a repository is needed, unless global is set")
	}
	return nil
}

func (c Config) command(words ...string) (Git, []string) {
	if c.Global {
		return c.In(""), append([]string{"config", "--global"}, words...)
	}
	return c.In(c.Repo), append([]string{"config", "--local"}, words...)
}

func (c Config) find(ctx context.Context, view host.View, words ...string) ([]string, error) {
	g, words := c.command(append([]string{"--null"}, words...)...)
	output, found, err := g.Find(ctx, view, words...)
	if !found {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00"), nil
}

func (c Config) change(ctx context.Context, h host.Host, words ...string) error {
	g, words := c.command(words...)
	_, err := g.Run(ctx, h, words...)
	return err
}

// lastListing is the configuration file that was read last. States that follow each other share it, until
// something happens.
type lastListing struct {
	sync.Mutex
	of     listed
	values map[string][]string
}

type listed struct {
	config  Config
	environ string
	at      minion.Moment
}

// Get returns a key's values. It lists the whole file, which also keeps a key that holds a password out of git's arguments.
func (c Config) Get(ctx context.Context, env *minion.Env, key Key) ([]string, error) {
	last := minion.Remember[lastListing](env)
	last.Lock()
	defer last.Unlock()
	if wanted := (listed{c, strings.Join(env.View().Environ(), "\x00"), env.Now()}); last.of != wanted {
		values, err := c.Matching(ctx, env.View(), ".", "")
		if err != nil {
			return nil, err
		}
		wanted.at = env.Now()
		last.of, last.values = wanted, values
	}
	return last.values[key.canonical()], nil
}

// Matching maps the keys that match to their values that do. Both patterns are git's regular expressions.
func (c Config) Matching(ctx context.Context, view host.View, keys, values string) (map[string][]string, error) {
	entries, err := c.find(ctx, view, withOptional([]string{"--get-regexp", "--", keys}, values)...)
	matches := map[string][]string{}
	for _, entry := range entries {
		key, text, _ := strings.Cut(entry, "\n")
		matches[key] = append(matches[key], text)
	}
	return matches, err
}

// Set replaces a key's values.
func (c Config) Set(ctx context.Context, env *minion.Env, h host.Host, key Key, values []string) error {
	if all := string(key) + "\n" + strings.Join(values, "\n"); key.HoldsSecret() || env.Keyring.Secrets.Text(all) != all {
		return c.setUnseen(ctx, env, h, key, values)
	}
	action := "--replace-all"
	for _, text := range values {
		if err := c.change(ctx, h, action, "--", string(key), text); err != nil {
			return err
		}
		action = "--add"
	}
	return nil
}

// replacingEditor removes a key, if it is given one, and adds text. Both come in the environment, which unlike
// arguments other users cannot read. It edits as git does: in a copy whose name locks the file, and which then takes its place.
// After a comment git leaves an emptied section's header, which is then used again.
// It prints "edited" for success, since git config ignores an editor's exit status.
const replacingEditor = `f() {
	file=$(readlink -f "$1") && lock=$file.lock && (umask 077; set -C; true >"$lock") || exit
	trap 'rm -f "$lock"; exit 1' HUP INT TERM
	{ [ ! -e "$file" ] || cp -p "$file" "$lock"; } &&
		{ [ -z "$GOSALT_GIT_KEY" ] || git config --file "$lock" --unset-all -- "$GOSALT_GIT_KEY"; } &&
		{ [ -z "$(tail -c 1 "$lock")" ] || echo; last=$(tail -n 1 "$lock"); printf %s "${GOSALT_GIT_TEXT#"$last
"}"; } >>"$lock" &&
		trap - HUP INT TERM && mv -f "$lock" "$file" || { rm -f "$lock"; exit 1; }
	echo edited
}; f`

// setUnseen is Set for a secret. git config takes a value only as an argument, but it lets an editor write the file.
func (c Config) setUnseen(ctx context.Context, env *minion.Env, h host.Host, key Key, values []string) error {
	if slices.ContainsFunc(values, func(text string) bool { return strings.Contains(text, "\x00") }) {
		return errors.New("a value cannot hold a NUL")
	}
	old, err := c.Get(ctx, env, key)
	if err != nil {
		return err
	}
	var replaced Key
	if old != nil {
		replaced = key
	}
	g, words := c.command("--edit")
	g.Env = []string{"GIT_EDITOR=" + replacingEditor, "GOSALT_GIT_KEY=" + string(replaced), "GOSALT_GIT_TEXT=" + key.paragraph(values)}
	result, err := g.start(ctx, h.Run, runLimit, words)
	if err == nil && !strings.HasSuffix(result.Stdout, "edited") {
		// git's complaint quotes the editor, and so does the shell's.
		return Failure{"config", Redact(strings.TrimSpace(strings.ReplaceAll(result.Stderr, replacingEditor, "sh"))), 1}
	}
	return err
}

// Unset removes the one value of a key that matches a pattern, or all that do.
func (c Config) Unset(ctx context.Context, h host.Host, key, values string, all bool) error {
	action := "--unset"
	if all {
		action = "--unset-all"
	}
	return c.change(ctx, h, withOptional([]string{action, "--", key}, values)...)
}

func withOptional[S ~string](words []string, optional S) []string {
	if optional == "" {
		return words
	}
	return append(words, string(optional))
}

// Setting holds the arguments that give a key's values.
type Setting struct {
	Value    *string     `salt:"value" doc:"The key's one value."`
	Multivar value.Value `salt:"multivar" doc:"Its values instead, as a list or with commas between them."`
}

// Values returns at least one.
func (s Setting) Values() ([]string, error) {
	several, isList := s.Multivar.(*value.List)
	switch {
	case (s.Value == nil) == value.IsNone(s.Multivar) || isList && len(several.Items) == 0:
		return nil, errors.New("exactly one of value and multivar is needed")
	case s.Value != nil:
		return []string{*s.Value}, nil
	case isList:
		return value.Texts(several.Items), nil
	}
	return strings.Split(value.Text(s.Multivar), ","), nil
}
