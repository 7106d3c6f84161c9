package sim

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/engine/project"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

func mapLines() []string {
	return []string{
		"{% set m = salt['grains.filter_by']({'Debian': {'l': [0], 'd': {}}}, merge=salt['pillar.get']('app')) %}",
		"{% set m = pillar.app %}", "{% set m = {'l': pillar.app.l, 'd': {}} %}", "{% set m = {'l': [], 'd': pillar.app.d} %}",
		"{% import_yaml 'app/defaults.yaml' as m %}", "{% import_yaml './defaults.yaml' as m %}", "{% from 'app/inner.jinja' import m %}{% set m = m %}",
		"{% set n = m %}", "{% set n = {'l': m.l, 'd': m.d} %}", "{% do m.d.update({'self': m.l}) %}", "{% set n = {'l': [(m.l, 1)], 'd': {}} %}",
		"{% do m.l.append(1) %}", "{% do m.d.update({'k': 1}) %}", "{% do pillar.update({'top': 1}) %}",
		"{% set s = pillar.get('top') %}", "{% set s = pillar|length %}", "{% set s = grains.get('zone') %}", "{% set s = opts.get('mine') %}",
		"{% set s = salt['config.get']('app:d:k') %}", "{% set s = given|default(0) %}", "{% set s = tpldir %}", "{% set s = extra|default(0) %}",
		"{% set s = salt['file.file_exists']('/etc/made') %}", "{% set s = salt['cmd.run']('ask') %}", "{% set s = '/etc/made'|is_text_file %}",
		"{% set s = pillar.app.l|length %}", "printed",
	}
}

func importerLines() []string {
	return []string{
		"", "", "", "{% do m.l.append(2) %}", "{% do m.d.update({'k': 2}) %}", "{% do n.l.append(3) %}", "{% do n.d.clear() %}",
		"{% do pillar.app.l.append(4) %}", "{% do pillar.app.d.update({'k': 5}) %}", "{% do pillar.update({'top': 6}) %}",
		"{% do pillar.update({'app': {'l': [0], 'd': {}}}) %}", "{% do pillar.app.l.reverse() %}", "{% do grains.update({'zone': 7}) %}",
		"{% do opts.update({'mine': 8}) %}", "{% do salt['file.write']('/etc/made', 'x') %}", "{% import_yaml './defaults.yaml' as again %}{{ again }}",
	}
}

// pick draws evenly, where rapid would favour the first.
func pick(t *rapid.T, lines []string) string {
	return lines[int(rapid.Uint32().Draw(t, "line")*2654435761>>8)%len(lines)]
}

// renderAll returns what the importers print, one after the other on one node.
func renderAll(t *testing.T, mapText string, importers []string) string {
	fsys := afero.NewMemMapFs()
	for name, text := range map[string]string{
		"nodes/a.yml": "parameters: {app: {l: [1, 2], d: {k: 0}}}", "formulas/app/map.jinja": mapText,
		"formulas/app/defaults.yaml": "l: [{{ pillar.app.l|length }}]\nd: {}", "formulas/app/inner.jinja": "{% set m = {'l': [], 'd': {}} %}",
	} {
		require.NoError(t, afero.WriteFile(fsys, "/site/"+name, []byte(text), 0o644))
	}
	site, err := project.Open(project.Layout{Fs: fsys, Dir: "/site", Offline: true})
	require.NoError(t, err)
	run, err := Start(t.Context(), site, Subject{Node: "a"})
	require.NoError(t, err)
	var printed strings.Builder
	for i, importer := range importers {
		name := fmt.Sprintf("app/%d.sls", i)
		require.NoError(t, afero.WriteFile(fsys, "/site/formulas/"+name, []byte(importer), 0o644))
		file, err := site.Files.Find("base", name)
		require.NoError(t, err)
		template, err := minion.TemplateOf(file)
		require.NoError(t, err)
		template.SLS = "app"
		template.Pipeline = "jinja"
		template.Variables = value.NewDict().With("extra", value.Int(i/4))
		text, err := run.Env.Renderer.Data(t.Context(), run.Env, template)
		fmt.Fprintln(&printed, text, err, len(run.Guesses()))
	}
	return printed.String()
}

// An import that defines a macro is evaluated each time, and so shows what the answer must be.
func TestReusingAnImportChangesNoAnswer(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		mapText := "{% set m = {'l': [], 'd': {}} %}{% set n = {'l': [], 'd': {}} %}{% set s = 0 %}" + pick(r, mapLines()[:7])
		for range rapid.IntRange(1, 3).Draw(r, "lines") {
			mapText += pick(r, mapLines())
		}
		context := rapid.SampledFrom([]string{"", " with context"}).Draw(r, "context")
		importers := make([]string, 12)
		for i := range importers {
			importers[i] = fmt.Sprintf("{%% set given = %d %%}{%% from 'app/map.jinja' import m, n, s%s %%}%s{{ [m, n, s, pillar.app] }}",
				i/5, context, pick(r, importerLines()))
		}
		require.Equal(r, renderAll(t, mapText+"{% macro other() %}{% endmacro %}", importers), renderAll(t, mapText, importers))
	})
}
