package zypper

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

const listsDir host.Path = "/var/cache/zypp/solv"

const defaultPriority = 99

type repository struct {
	Alias    string `xml:"alias,attr"`
	Name     string `xml:"name,attr"`
	Priority int    `xml:"priority,attr"`
	Enabled  bool   `xml:"enabled,attr"`
}

// choice is the repositories that a command works with.
type choice struct {
	repos []repository
	// narrowed says that they are not simply the enabled ones.
	narrowed bool
}

func named(from host.Repositories) []string {
	return strings.FieldsFunc(from.From, func(r rune) bool { return r == ',' })
}

// choose leaves out of a preview the repositories without lists, which zypper would fetch despite --no-refresh.
func (t Tool) choose(ctx context.Context, from host.Repositories) (choice, error) {
	answer, err := t.ask(ctx, "repos")
	if err != nil && !tool.Exited(err, noRepos) {
		return choice{}, err
	}
	var chosen choice
	only := named(from)
	for _, repo := range answer.Repos {
		wanted := repo.Enabled && len(only) == 0 || slices.Contains(only, repo.Alias) || slices.Contains(only, repo.Name)
		if wanted && (!from.ReadOnly || !t.fetched(repo.Alias).IsZero()) {
			chosen.repos = append(chosen.repos, repo)
		}
		chosen.narrowed = chosen.narrowed || repo.Enabled != slices.Contains(chosen.repos, repo)
	}
	for _, alias := range only {
		if !slices.ContainsFunc(answer.Repos, func(repo repository) bool { return repo.is(alias) }) {
			return choice{}, host.Missing("zypper has no repository %s", alias)
		}
	}
	return chosen, nil
}

func (r repository) is(label string) bool { return r.Alias == label || r.Name == label }

// around returns a command and its options, with those that make the choice.
func (c choice) around(words ...string) []string {
	switch {
	case !c.narrowed:
		return words
	case len(c.repos) == 0:
		return append([]string{"--disable-repositories"}, words...)
	}
	for _, repo := range c.repos {
		words = append(words, "--repo", repo.Alias)
	}
	return words
}

// priority is lower for a repository that zypper prefers. It is false for what is only installed.
func (c choice) priority(label string) (int, bool) {
	at := slices.IndexFunc(c.repos, func(repo repository) bool { return repo.is(label) })
	if at < 0 {
		return 0, false
	}
	return cmp.Or(c.repos[at].Priority, defaultPriority), true
}

func (t Tool) fetched(alias string) time.Time {
	info, _ := t.run.Stat(listsDir.Join(strings.ReplaceAll(alias, "/", "_")).Join("solv"))
	return info.ModTime
}

// ListsTime returns when any repository's list was last built, or zero.
func (t Tool) ListsTime() (latest time.Time) {
	members, _ := t.run.ReadDir(listsDir)
	for _, member := range members {
		if fetched := t.fetched(member.Name); member.Name != "@System" && fetched.After(latest) {
			latest = fetched
		}
	}
	return latest
}

// Sources names what configures repositories.
func (Tool) Sources() []host.Path {
	return []host.Path{"/etc/zypp/repos.d", "/etc/zypp/services.d", "/etc/zypp/vars.d", "/etc/zypp/zypp.conf"}
}

// Refresh fetches the repositories' metadata.
func (t Tool) Refresh(ctx context.Context, from host.Repositories) (string, error) {
	arguments := []string{"refresh"}
	if from.ImportKeys {
		arguments = []string{"--gpg-auto-import-keys", "refresh"}
	}
	for _, alias := range named(from) {
		arguments = append(arguments, "--repo", alias)
	}
	account, err := t.run.Do(ctx, command(arguments...))
	if err != nil && !tool.Exited(err, noRepos) {
		return "", err
	}
	return account, nil
}
