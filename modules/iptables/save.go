package iptables

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
	"gosalt/modules/file"
)

// Saved is a file from which a boot restores a family's rules. Without a Path it is the system's usual one.
type Saved struct {
	Family Family
	Path   host.Path
}

func (s Saved) path(env *minion.Env) (host.Path, error) {
	if s.Path != "" {
		return s.Path, nil
	}
	system := value.Text(value.OrNone(env.Grains.Field("os_family")))
	switch system {
	case "Debian":
		return host.Path("/etc/iptables/rules." + strings.TrimPrefix(string(s.Family), "ip")), nil
	case "RedHat":
		return host.Path("/etc/sysconfig/" + s.Family.program()), nil
	case "Arch":
		return host.Path("/etc/iptables/" + s.Family.program() + ".rules"), nil
	}
	return "", fmt.Errorf("the %s family has no usual file for saved rules; name one", system)
}

func (s Saved) read(env *minion.Env) (file.Document, error) {
	path, err := s.path(env)
	if err != nil {
		return file.Document{}, err
	}
	return file.ReadDocument(env.View(), file.Name(path), true)
}

// text leaves out the lines that the setting iptables.save_filters matches, such as Docker's.
func (s Saved) text(ctx context.Context, env *minion.Env) (string, error) {
	chains, err := Chains(s.Family).All(ctx, env)
	if err != nil {
		return "", err
	}
	if err := s.Family.checkListed(ctx, env, ""); err != nil {
		return "", err
	}
	setting, err := env.Query(ctx, "config.option", value.Positional(value.Str("iptables.save_filters")))
	if err != nil {
		return "", err
	}
	lines := renderChains(chains)
	if value.Truth(setting) {
		if lines, err = withoutMatches(lines, setting); err != nil {
			return "", fmt.Errorf("iptables.save_filters: %w", err)
		}
	}
	return strings.Join(append(lines, ""), "\n"), nil
}

func withoutMatches(lines []string, setting value.Value) (_ []string, err error) {
	var filters []string
	if err := args.Decode(&filters, setting); err != nil {
		return nil, err
	}
	for _, filter := range filters {
		expression, err := pattern.Compile(filter, 0)
		if err != nil {
			return nil, err
		}
		var kept []string
		for _, line := range lines {
			match, err := expression.Search(line)
			if err != nil {
				return nil, err
			}
			if match == nil {
				kept = append(kept, line)
			}
		}
		lines = kept
	}
	return lines, nil
}

type isCurrent bool

// IsCurrent reports whether the file holds the rules in force, whatever its counters and comments say.
func (s Saved) IsCurrent(ctx context.Context, env *minion.Env) (bool, error) {
	current, err := minion.LookAt(env, string(s.Family)+string(s.Path), func(host.View) (isCurrent, error) {
		document, err := s.read(env)
		if err != nil {
			return false, err
		}
		text, err := s.text(ctx, env)
		return isCurrent(document.Exists() && slices.Equal(essence(document.Text), essence(text))), err
	})
	return bool(current), err
}

func essence(text string) []string {
	chains := parseChains(text)
	maps.DeleteFunc(chains, func(_ string, chain Chain) bool { return chain.Policy == "ACCEPT" && chain.Rules == nil })
	return renderChains(chains)
}

// Write returns the file's path.
func (s Saved) Write(ctx context.Context, env *minion.Env, h host.Host) (host.Path, error) {
	document, err := s.read(env.On(h))
	if err != nil {
		return "", err
	}
	text, err := s.text(ctx, env.On(h))
	if err != nil {
		return "", err
	}
	if err := host.MakeDirs(h, document.Path.Dir(), host.Attrs{}); err != nil {
		return "", err
	}
	return document.Path, document.Save(h, text, "", host.Attrs{})
}
