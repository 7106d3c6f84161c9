package zypper

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// A pattern is a package that provides "pattern() = NAME". zypper's own list of patterns is made from those.
const patternCapability = "pattern()"

func capability(name string) string {
	if pattern, ok := strings.CutPrefix(name, host.PatternPrefix); ok {
		return patternCapability + " = " + pattern
	}
	return name
}

// addPatterns lists each installed pattern with the version of its package, which also comes to provide it.
func (t Tool) addPatterns(ctx context.Context, db *host.PackageDB) error {
	if db.Provider(patternCapability) == "" {
		return nil
	}
	const format = `--queryformat=[%{=NAME} %{PROVIDENAME} %{PROVIDEVERSION}\n]`
	listing, err := t.run.Ask(ctx, tool.Command("rpm", "--query", format, "--whatprovides", patternCapability))
	if err != nil {
		return err
	}
	for line := range strings.Lines(listing) {
		words := strings.Fields(line)
		if len(words) != 3 || words[1] != patternCapability {
			continue
		}
		name := host.PatternPrefix + words[2]
		if provider, ok := db.Installed[words[0]]; ok {
			provider.Provides += ", " + name
			db.Installed[words[0]] = provider
			db.Installed[name] = host.Package{Versions: provider.Versions}
		}
	}
	return nil
}

// asPackage replaces a pattern with its package.
func (t Tool) asPackage(
	ctx context.Context, target host.PackageTarget, db *host.PackageDB, from host.Repositories,
) (host.PackageTarget, error) {
	if !strings.HasPrefix(target.Name, host.PatternPrefix) {
		return target, nil
	}
	if provider := db.Provider(target.Name); provider != "" {
		target.Name = provider
		return target, nil
	}
	among, err := t.choose(ctx, from)
	if err != nil {
		return target, err
	}
	providers, err := t.search(ctx, among, "--provides", capability(target.Name))
	if err != nil {
		return target, err
	}
	at := slices.IndexFunc(providers, func(one solvable) bool {
		return target.Version == "" || one.Edition == target.Version
	})
	if at < 0 {
		return target, fmt.Errorf("no repository has the %s", strings.Replace(target.Name, ":", " ", 1))
	}
	target.Name = providers[at].fullName()
	return target, nil
}
