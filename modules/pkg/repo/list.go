package repo

import (
	"context"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type List struct{}

func (List) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	manager, err := h.PackageManager()
	if err != nil {
		return nil, err
	}
	edits, repos := newEdits(env.On(h)), value.NewDict()
	if manager == host.DNF {
		files, err := edits.openAll(reposDir, ".repo")
		for _, file := range files {
			for _, repo := range parseSections(file.text)[1:] {
				repos.With(repo.id, repo.dict(file.path))
			}
		}
		return repos, err
	}
	files, err := edits.sourceFiles()
	for _, found := range sourcesOf(files) {
		if repos.Field(found.uri) == nil {
			repos.With(found.uri, value.NewList())
		}
		repos.Field(found.uri).(*value.List).Append(found.dict())
	}
	return repos, err
}

type Get struct{ Named }

func (g Get) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	manager, err := h.PackageManager()
	if err != nil {
		return nil, err
	}
	edits := newEdits(env.On(h))
	if manager == host.DNF {
		file, sections, i, err := edits.findRepo(g.Name)
		if file == nil {
			return value.NewDict(), err
		}
		return sections[i].dict(file.path), nil
	}
	wanted, err := g.source()
	if err != nil {
		return nil, err
	}
	files, err := edits.sourceFiles()
	for _, found := range sourcesOf(files) {
		if found.overlaps(wanted) {
			return found.dict(), nil
		}
	}
	return value.NewDict(), err
}

func (l located) dict() *value.Dict {
	architectures := strings.Fields(strings.ReplaceAll(l.option("arch"), ",", " "))
	return value.NewDict().With("file", value.Str(l.file.path)).With("comps", value.Strings(l.components)).
		With("disabled", value.Bool(l.disabled)).With("dist", value.Str(l.suite)).With("type", value.Str(l.kind)).
		With("uri", value.Str(l.uri)).With("line", value.Str(l.String())).
		With("architectures", value.Strings(architectures)).With("signedby", value.Str(l.option("signed-by")))
}

func (s *section) dict(file host.Path) *value.Dict {
	settings := value.NewDict()
	for _, entry := range s.entries {
		if name := settingOf(entry); name != "" {
			settings.With(name, value.Str(s.get(name)))
		}
	}
	return settings.With("file", value.Str(file))
}
