package git

import (
	"context"
	"errors"
	"slices"
	"strings"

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

// Get returns a key's values.
func (c Config) Get(ctx context.Context, view host.View, key Word) ([]string, error) {
	return c.find(ctx, view, "--get-all", "--", string(key))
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
func (c Config) Set(ctx context.Context, h host.Host, key Word, values []string) error {
	action := "--replace-all"
	for _, text := range values {
		if err := c.change(ctx, h, action, "--", string(key), text); err != nil {
			return err
		}
		action = "--add"
	}
	return nil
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

type keyed struct {
	Key Word `salt:"key,required" doc:"The key, such as user.name."`
}

type configGet struct {
	keyed
	Config
	All bool `salt:"all" doc:"Return a list of all values, and not just the last."`
	Lenient
}

func (c *configGet) Validate() error { return c.Check() }

func (c *configGet) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	values, err := c.Get(ctx, h, c.Key)
	switch {
	case values == nil:
		return value.None, err
	case c.All:
		return value.Strings(values), nil
	}
	return value.Str(values[len(values)-1]), nil
}

type configSet struct {
	keyed
	Setting
	Config
	Add bool `salt:"add" doc:"Keep the values that the key has."`
	Lenient
}

func (c *configSet) Validate() error { return c.Check() }

func (c *configSet) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	values, err := c.Values()
	if err == nil && c.Add {
		var kept []string
		kept, err = c.Get(ctx, h, c.Key)
		values = slices.Concat(kept, values)
	}
	if err != nil {
		return nil, err
	}
	return value.Strings(values), c.Set(ctx, h, c.Key, values)
}

type configUnset struct {
	keyed
	Pattern string `salt:"value_regex" doc:"Remove only values that match this."`
	Config
	All bool `salt:"all" doc:"Allow more than one value to be removed."`
	Lenient
}

func (c *configUnset) Validate() error { return c.Check() }

func (c *configUnset) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(true), c.Unset(ctx, h, string(c.Key), c.Pattern, c.All)
}
