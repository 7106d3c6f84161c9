package git

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// Config holds the arguments that choose a configuration file.
type Config struct {
	Repo   host.Path `salt:"cwd|repo" doc:"The repository whose own settings are meant."`
	Global bool      `salt:"global|is_global" doc:"Use the user's settings instead."`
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

// Place returns the repository, or the user's file.
func (c Config) Place(view host.View) (host.Path, error) {
	if !c.Global {
		return c.Repo, nil
	}
	if file, _ := host.Variable(view.Environ(), "GIT_CONFIG_GLOBAL"); file != "" {
		return host.Path("/").Join(file), nil
	}
	home, _ := host.Variable(view.Environ(), "HOME")
	if c.User != "" {
		account, err := view.User(c.User)
		if err != nil {
			return "", err
		}
		home = account.Home
	}
	return host.Path("/").Join(home).Join(".gitconfig"), nil
}

// file returns the file of the settings at a place.
func (c Config) file(view host.View, place host.Path) host.Path {
	switch {
	case c.Global:
		return place
	case IsRepository(view, place, true):
		return place.Join("config")
	}
	return place.Join(".git/config")
}

const settingKind = "git setting"

func SettingShape() record.Shape { return record.Kind[[]string]{Name: settingKind}.Shape() }

// settings are named by their keys, as git lists them.
func (c Config) settings(view host.View) (record.Kind[[]string], error) {
	place, err := c.Place(view)
	return record.Kind[[]string]{Name: settingKind, Place: string(place), List: c.list}, err
}

// list asks for the whole file, which also keeps a key that holds a password out of git's arguments.
func (c Config) list(ctx context.Context, env *minion.Env) (map[string][]string, error) {
	foreseen, err := Repositories().Find(ctx, env, string(c.Repo))
	if err != nil {
		return nil, err
	}
	if !c.Global && foreseen != nil && foreseen.New {
		return foreseen.settings(), nil
	}
	g, words := c.command("--null", "--get-regexp", ".")
	listing, _, err := g.Find(ctx, env.View(), words...)
	settings := map[string][]string{}
	for _, entry := range records(listing) {
		key, text, _ := strings.Cut(entry, "\n")
		settings[key] = append(settings[key], text)
	}
	return settings, err
}

// All maps each key to its values.
func (c Config) All(ctx context.Context, env *minion.Env) (map[string][]string, error) {
	settings, err := c.settings(env.View())
	if err != nil {
		return nil, err
	}
	return settings.All(ctx, env)
}

// Get returns a key's values.
func (c Config) Get(ctx context.Context, env *minion.Env, key Key) ([]string, error) {
	settings, err := c.settings(env.View())
	if err != nil {
		return nil, err
	}
	values, err := settings.Find(ctx, env, key.canonical())
	if values == nil {
		return nil, err
	}
	return *values, nil
}

// Set replaces a key's values.
func (c Config) Set(ctx context.Context, env *minion.Env, h host.Host, key Key, values []string) error {
	var commands [][]string
	action := "--replace-all"
	for _, text := range values {
		commands = append(commands, []string{action, "--", string(key), text})
		action = "--add"
	}
	return c.change(ctx, env.On(h), h, key, values, commands)
}

// Unset removes some of a key's values.
func (c Config) Unset(ctx context.Context, env *minion.Env, h host.Host, key Key, unwanted []string) error {
	old, err := c.Get(ctx, env.On(h), key)
	if err != nil {
		return err
	}
	kept := slices.DeleteFunc(slices.Clone(old), func(text string) bool { return slices.Contains(unwanted, text) })
	words := []string{"--unset-all", "--", string(key)}
	if len(kept) > 0 {
		var literals []string
		for _, text := range unwanted {
			literals = append(literals, regexp.QuoteMeta(text))
		}
		words = append(words, "^("+strings.Join(literals, "|")+")$")
	}
	return c.change(ctx, env.On(h), h, key, kept, [][]string{words})
}

// change leaves a key with these values, by the commands unless they would show a secret.
func (c Config) change(ctx context.Context, env *minion.Env, h host.Host, key Key, values []string, commands [][]string) error {
	settings, err := c.settings(h)
	if err != nil {
		return err
	}
	old, err := c.Get(ctx, env, key)
	if err != nil {
		return err
	}
	wanted := map[string]*[]string{key.canonical(): nil}
	if len(values) > 0 {
		wanted[key.canonical()] = &values
	}
	unseen := edit{key: key, replaces: old != nil, secretKey: holdsSecret(env, string(key)), values: values}
	private := unseen.secretKey || key.HoldsSecret() || holdsSecret(env, strings.Join(slices.Concat(old, values), "\n"))
	host.KeepPaths(ctx, h, c.file(h, host.Path(settings.Place)))
	return settings.Become(ctx, h, wanted, func(ctx context.Context, h host.Host) error {
		if private {
			return unseen.run(ctx, h, c)
		}
		for _, command := range commands {
			g, words := c.command(command...)
			if _, err := g.Run(ctx, h, words...); err != nil {
				return err
			}
		}
		return nil
	})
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
