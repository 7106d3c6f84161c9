package lsp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/engine/project"
	"gosalt/internal/command/diff"
)

func TestRename(t *testing.T) {
	e := editSite(t, "-- classes/unused.yml --\n\ufeffparameters: {_param: {~port: '${_param:port::1} \\${_param:port}', port_2: {port: 2}}}\n")
	edit, err := e.rename(e.at(siteConf, "_param.po‸rt"), "web_port")
	require.NoError(t, err)
	e.apply(edit)
	for name, want := range map[string]string{
		webClass:             "    web_port: 80\n",
		"nodes/db1.yml":      "    web_port: 5432\n",
		"classes/unused.yml": `{~web_port: '${_param:web_port::1} \${_param:port}', port_2: {port: 2}}`,
		siteConf:             "port {{ pillar._param.web_port }} {{ salt['pillar.get']('_param:web_port') }};",
		"tests/web.test.yml": "port:\n  node: web1\n  set: {_param: {web_port: 1}}\n  expect:\n    pillar: {'_param:web_port': 1}\n",
	} {
		assert.Contains(t, e.content(name), want)
	}
	assert.Contains(t, e.hover(e.at(webClass, "${_param:web_p‸ort}")), "_param:web_port: 8080")
}

func TestRenameFollowsDerivedNodes(t *testing.T) {
	e := editSite(t, `-- nodes/cfg.yml --
parameters:
  reclass:
    storage:
      node:
        one: {name: web9, domain: lab, classes: [prod], params: {port: 9}}
`)
	edit, err := e.rename(e.at(webClass, "p‸ort: 80"), "web_port")
	require.NoError(t, err)
	e.apply(edit)
	assert.Contains(t, e.content("nodes/cfg.yml"), "params: {web_port: 9}")
}

func TestRenameIsRefused(t *testing.T) {
	const class, template = "-- classes/other.yml --\n", "-- formulas/other/a.conf --\n"
	for _, c := range []struct{ more, name, want string }{
		{"", "title", "has title already"},
		{"", "a b", "use letters"},
		{"", "items", "no name of a method"},
		{"", "yes", "it would change"},
		{class + "parameters: {a: '${_param:p${_param:b}}'}\n", "n", "classes/other.yml:1 computes the name _param:p*"},
		{class + "parameters: {a: '${${b}:port}'}\n", "n", "computes the name *:port"},
		{class + "parameters: {a: '${_param}'}\n", "n", "as a whole"},
		{class + "parameters: {a: '${_param:n::1}'}\n", "n", "has n already"},
		{class + "parameters: {_param: {port: 1}\n", "n", "does not parse"},
		{class + "parameters: {_param: {port: 1}}\nsops: {}\n", "n", "sops"},
		{template + "{{ pillar._param[a] }}\n", "n", "a.conf:1 computes the name _param:*"},
		{template + "{{ salt['pillar.get']('_param:' ~ a) }}\n", "n", "computes"},
		{template + "{{ salt['pillar.get']('_param:%s' % a) }}\n", "n", "computes"},
		{template + "{% set all = pillar.get('_param', {}) %}\n", "n", "as a whole"},
		{template + "{% set all = pillar %}{{ all._param[a] }}\n", "n", "as a whole"},
		{"-- formulas/other.sls --\n/a: {file.managed: [contents_pillar: '_param:port']}\n", "n", "in contents_pillar"},
		{"-- formulas/_modules/a.py --\nx = __pillar__['_param']['port']\n", "n", "a.py:1 may read it"},
		{"-- formulas/_modules/a.py --\nx = __pillar__['_param'][name]\n", "n", "a.py:1"},
		{"-- formulas/base/init.sls --\n/etc/base/all: {file.serialize: [dataset: {{ pillar | json }}, makedirs: true]}\n", "n", "it would change the"},
	} {
		e := editSite(t, c.more)
		_, err := e.rename(e.at(webClass, "p‸ort: 80"), c.name)
		assert.ErrorContains(t, err, c.want, c.more)
	}
	e := editSite(t, class+"parameters: {a: '${_param:${b}_address}'}\n")
	_, err := e.rename(e.at(webClass, "p‸ort: 80"), "n")
	assert.NoError(t, err, "the computed name cannot be this one")
	assert.ErrorContains(t, e.call("textDocument/prepareRename", e.at(webClass, "lis‸ten"), nil), "only a parameter")
}

// randomSite writes parameters in all the ways that can be followed, among names that look like them. With isUnsure,
// it may add one that cannot. Its nodes are too many for a rename to render, and each takes a branch of its own.
func randomSite(t *rapid.T, names []string, isUnsure bool) string {
	pick := func(forms ...string) string {
		return strings.ReplaceAll(rapid.SampledFrom(forms).Draw(t, "form"), "N", rapid.SampledFrom(names).Draw(t, "name"))
	}
	var site strings.Builder
	site.WriteString("-- classes/base.yml --\napplications: [app]\nparameters:\n  _param:\n    which: " + names[0] + "\n")
	for i, name := range names {
		fmt.Fprintf(&site, "    %s: v%d\n", name, i)
	}
	site.WriteString("  app:\n")
	for i := range 4 {
		fmt.Fprintf(&site, "    k%d: %s\n", i, pick("${_param:N}", "'😀${_param:N}é${_param:N}'", `\${_param:N}`, "${_param:N::none}", "$<_param:N>",
			"{N: _param N}", "|\n      N\n      ${_param:N}", "['${app:absent::${_param:N}}']"))
	}
	for i := range fewNodes + 3 {
		fmt.Fprintf(&site, "-- nodes/n%02d.yml --\nclasses: [base]\n", i)
		if i >= fewNodes {
			site.WriteString(pick("parameters: {_param: {N: own}}\n", "parameters:\n  _param:\n    '~N': own # N\n", "parameters: {N: own}\n"))
		}
	}
	reads := []string{"pillar._param.N", "pillar['_param'][\"N\"]", "pillar.get('_param', {}).get('N', 'é')", "salt['pillar.get']('_param:N')",
		"salt.pillar.get('_param').N", "salt['config.get']('_param:N')", "pillar.get('N')", "'N'", "'N' in ['_param', 'a']"}
	if isUnsure {
		reads = append(reads, "pillar._param[pillar._param.which]", "pillar._param | json", "salt['pillar.get']('_param:' ~ pillar._param.which)",
			"salt['pillar.item']('_param:N') | json", "salt['pillar.get'](key='_param:N')", "all['_param'] | json", "all._param.N",
			"salt['pillar.item']('_param') | json")
	}
	site.WriteString("-- formulas/app/init.sls --\n/a:\n  file.managed:\n    - source: salt://app/a\n    - template: jinja\n")
	site.WriteString(pick("/{{ pillar._param.N }}: file.directory\n", "/b:\n  file.managed:\n    - contents: {{ pillar._param.N }}\n"))
	site.WriteString("-- formulas/app/a --\n{% set all = pillar %}{{ pillar.app | json }}\n")
	for i := range 3 {
		fmt.Fprintf(&site, "{%% if grains.id == 'n%d' %%}ü {{ %s }}{%% endif %%}\n", fewNodes+i, pick(reads...))
	}
	if rapid.Bool().Draw(t, "CRLF") {
		return strings.ReplaceAll(strings.ReplaceAll(site.String(), "\n", "\r\n"), "--\r\n", "--\n")
	}
	return site.String()
}

func TestRenameChangesNoStateOrFile(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		names := []string{"port", "port_2", "my_port", "k0"}
		isUnsure := rapid.Bool().Draw(t, "unsure")
		site, old := randomSite(t, names, isUnsure), rapid.SampledFrom(names).Draw(t, "old")
		var sides [2]diff.Side
		for i, name := range []string{"old", "new"} {
			sides[i].Name = filepath.Join(dir, name)
			writeFiles(t, sides[i].Name, site)
		}
		e := startEditor(t, sides[1].Name)
		defer e.quit()
		edit, err := e.rename(e.at("classes/base.yml", "    ‸"+old+": v"), "renamed")
		if err != nil {
			require.True(t, isUnsure, "%v", err)
			return
		}
		for uri, edits := range edit.Changes {
			require.NoError(t, os.WriteFile(pathOf(uri), []byte(edited(e.content(e.nameOf(uri)), edits)), 0o644))
		}
		for i := range sides {
			sides[i].Project, err = project.Open(project.Layout{Fs: afero.NewOsFs(), Dir: sides[i].Name, Offline: true})
			require.NoError(t, err)
		}
		report, err := diff.Compare(context.Background(), sides, diff.Scope{})
		require.NoError(t, err)
		require.True(t, report.Complete() && !report.Failed(), "%v", report.Verdict())
		require.Equal(t, len(report.Nodes), report.Affected, "each node has the parameter under its new name")
		for _, group := range report.Groups {
			for _, item := range group.Items {
				require.Equal(t, diff.Pillar, item.Kind, "%s of %s", item.Subject, e.content("formulas/app/a"))
				require.Contains(t, []string{"_param:" + old, "_param:renamed"}, item.Subject)
			}
		}
	})
}
