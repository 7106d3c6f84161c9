package repo

import (
	"context"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type List struct {
	_ args.Unsupported `salt:"basedir|root"`
	_ args.Inert       `salt:"strict_config"`
}

func (List) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	manager, err := h.PackageManager()
	if err != nil {
		return nil, err
	}
	edits, repos := newEdits(env.On(h)), value.NewDict()
	if manager.IsRPM() {
		files, err := edits.openAll(reposDir(manager), ".repo")
		for _, file := range files {
			for _, repo := range parseSections(file.text)[1:] {
				repos.With(repo.id, repo.dict(file.path, manager))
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

type Get struct {
	Named
	Dist string `salt:"dist" doc:"The Ubuntu release of a PPA, if it is not the machine's."`
}

func (g Get) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	manager, err := h.PackageManager()
	if err != nil {
		return nil, err
	}
	edits := newEdits(env.On(h))
	if manager.IsRPM() {
		file, sections, i, err := edits.findRepo(g.Name)
		if file == nil {
			return value.NewDict(), err
		}
		return sections[i].dict(file.path, manager), nil
	}
	archive, err := g.archive(env, g.Dist)
	if err != nil {
		return nil, err
	}
	if archive != nil {
		known, err := edits.sourcesOfPPA(*archive)
		if len(known) == 0 {
			return value.NewDict(), err
		}
		return known[0].dict(), nil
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

func (s *section) dict(file host.Path, manager host.PackageManager) *value.Dict {
	settings := value.NewDict()
	for _, entry := range s.entries {
		name := settingOf(entry)
		switch text := s.get(name); {
		case name == "":
		case manager == host.Zypper && (text == "0" || text == "1") && name != "priority":
			settings.With(name, value.Bool(text == "1"))
		default:
			settings.With(name, value.Str(text))
		}
	}
	if manager == host.Zypper {
		settings.With("alias", value.Str(s.id))
	}
	return settings.With("file", value.Str(file))
}
