package diff

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/engine/project"
	"gosalt/engine/report"
	"gosalt/engine/sim"
	"gosalt/internal/value"
)

// slot is a line of a file. Its first choice is the usual one, and a file whose lines are all empty is missing.
type slot struct {
	file    string
	choices []string
}

func slots() []slot {
	all := []slot{
		{"gosalt.yml", []string{"id: x", "simulate: {grains: {zone: b}}"}},
		{"classes/base.yml", []string{"applications: [base]", "# a comment\napplications: [base]"}},
		{"classes/base.yml", []string{"parameters:\n  _param:"}},
		{"classes/base.yml", []string{"    port: 80", "    port: 81", "    port: 80.0", "    port: '80'"}},
		{"classes/base.yml", []string{"    spare: 1", "    spare: 2", "    other: 1", "    spare: ${base:motd}"}},
		{"classes/base.yml", []string{"    db_password: Zx81kkqLw0pp", "    db_password: Qm44hhsTv9aa"}},
		{"classes/base.yml", []string{"  base:\n    level: 1", "  base:\n    level: 2"}},
		{"classes/base.yml", []string{"    motd: hi", "    motd: ho", "    motd: hi # gosalt:ignore unread-key", "    motd: hi\n    colour: red"}},
		{"classes/base.yml", []string{"    limits: {a: 1, b: 2}", "    limits: {b: 2, a: 1}", "    limits: {a: 1}", "    limits: [{a: 1}]"}},
		{"classes/web.yml", []string{"classes: [base]\napplications: [web]\nparameters:\n  web:\n    port: ${_param:port}"}},
		{"classes/web.yml", []string{"    timeout: 5", "    timeuot: 5", "    timeout: 6", "    timeout: ${_param:none}"}},
		{"classes/db.yml", []string{"classes: [base]\napplications: [db]\nparameters:\n  db:\n    password: ${_param:db_password}"}},
		{"classes/db.yml", []string{"    size: 1", "    size: 2", "    size: 010"}},
		{"classes/idle.yml", []string{"parameters: {a: 1}", "parameters: {a: 2}", ""}},
		{"pillar/top.sls", []string{"", "base: {'db*': [extra]}", "base: {'*2': [extra]}"}},
		{"pillar/extra.sls", []string{"extra: 1", "extra: 2", "extra: {{ nothing }}"}},
		{"formulas/base/init.sls", []string{
			"level{{ pillar.base.level }}: test.nop", "level{{ pillar.base.level }}{{ pillar._param.get('other') }}: test.nop",
			"{% for key in pillar.base.limits %}\n'{{ key }}': test.nop\n{% endfor %}",
		}},
		{"formulas/base/init.sls", []string{
			"{% if pillar.get('noisy') %}\nnoise: cmd.run\n{% endif %}", "{% if pillar.get('noisy') %}\n{{ pillar.base.motd }}: test.nop\n{% endif %}",
		}},
		{"formulas/base/init.sls", []string{"{% if pillar.get('broken') %}\n/etc/b: {file.managed: [source: salt://base/b]}\n{% endif %}"}},
		{"formulas/base/b", []string{"", "b"}},
		{"formulas/web/map.jinja", []string{
			"{% set web = salt['grains.filter_by']({'default': {'timeout': 1}}, merge=pillar.web) %}",
			"{% set web = salt['grains.filter_by']({'default': {'timeout': 2}}, merge=pillar.web) %}",
		}},
		{"formulas/web/init.sls", []string{"include: [web.parts.*]", "include: [web.parts.a]", "include: [web.parts.b]"}},
		{"formulas/web/init.sls", []string{"/etc/web: {file.managed: [source: salt://web/conf, template: jinja]}"}},
		{"formulas/web/parts/a.sls", []string{"a: test.nop", "a: cmd.run", "{{ nothing }}"}},
		{"formulas/web/parts/b.sls", []string{"", "b: test.nop"}},
		{"formulas/web/conf", []string{"{% from 'web/map.jinja' import web %}{{ web.port }} {{ web.timeout }}"}},
		{"formulas/web/conf", []string{"{% include 'web/local' ignore missing %}", "{{ pillar.base.get('colour') }}"}},
		{"formulas/web/local", []string{"", "local", "{{ pillar.base.motd }}"}},
		{"formulas/db/init.sls", []string{"/etc/db: {file.managed: [contents_pillar: 'db:password', mode: 600]}"}},
		{"formulas/db/init.sls", []string{"/srv/db: {file.recurse: [source: salt://db/tree]}", "size{{ pillar.db.size }}{{ pillar.get('extra') }}: test.nop"}},
		{"formulas/db/tree/one", []string{"1", "2"}},
		{"formulas/db/tree/two", []string{"", "2"}},
		{"formulas/notes/unused.sls", []string{"x: test.nop", "# motd timeuot colour\nx: test.nop", ""}},
		{"formulas/roll.sls", []string{
			"", "all: {salt.state: [tgt: '*', highstate: true]}", "some: {salt.state: [tgt: 'noisy:True', tgt_type: pillar, sls: web]}",
		}},
	}
	for _, node := range []string{"db1", "db2", "web1", "web2", "web3", "web4"} {
		usual := "classes: [" + node[:len(node)-1] + "]\nparameters: "
		all = append(all, slot{"nodes/" + node + ".yml", []string{
			usual + "{}", usual + "{noisy: true}", usual + "{broken: true}", usual + "{_param: {port: 8}}", usual + "{base: {levl: 3}}",
			usual + "{_param: {x: '${base:motd}'}}", "classes: [web, db, idle]", "classes: [absent]", "",
		}})
	}
	return all
}

func openVersion(t require.TestingT, dir string, chosen map[int]int) *project.Project {
	texts := map[string]string{}
	for i, line := range slots() {
		texts[line.file] += line.choices[chosen[i]] + "\n"
	}
	fsys := afero.NewMemMapFs()
	for name, text := range texts {
		if strings.TrimSpace(text) != "" {
			require.NoError(t, afero.WriteFile(fsys, path.Join(dir, name), []byte(text), 0o644))
		}
	}
	site, err := project.Open(project.Layout{Fs: fsys, Dir: dir, Offline: true, Options: project.Options{TellCiphers: true}})
	require.NoError(t, err)
	return site
}

func edit(t *rapid.T, chosen map[int]int, most int) map[int]int {
	all := slots()
	edited := map[int]int{}
	maps.Copy(edited, chosen)
	for range rapid.IntRange(1, most).Draw(t, "edits") {
		// The nodes are last, and get half of the edits.
		at := len(all) - 1 - rapid.IntRange(0, 5).Draw(t, "node")
		if rapid.Bool().Draw(t, "shared") {
			at = int(rapid.Uint32().Draw(t, "slot")*2654435761>>8) % len(all)
		}
		edited[at] = int(rapid.Uint32().Draw(t, "choice")*2654435761>>8) % len(all[at].choices)
	}
	return edited
}

// answer is all of a report but what it says of the nodes that rest.
func answer(t require.TestingT, found *Report, rests func(node string) bool) string {
	data := value.NewDict().With("groups", listOf(found.Groups, (*Group).data)).With("errors", sim.FaultData(found.Faults))
	data.With("unreached", value.Strings(found.Unreached))
	text, err := report.JSON(data)
	require.NoError(t, err)
	for _, single := range found.Check.Unfolded() {
		text += fmt.Sprintln(single, slices.DeleteFunc(slices.Clone(single.Nodes), rests))
	}
	var gaps []string
	for _, gap := range found.Gaps {
		for _, node := range slices.DeleteFunc(slices.Clone(gap.Nodes), rests) {
			gaps = append(gaps, fmt.Sprintln(node, gap.Subject, gap.Reason))
		}
	}
	slices.Sort(gaps)
	return text + strings.Join(gaps, "")
}

func TestSkippingChangesNoAnswer(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		old := edit(r, nil, 10)
		updated := edit(r, old, 2)
		dirs := rapid.SampledFrom([][2]string{{"/site", "/site"}, {"old", "new"}}).Draw(r, "folders")
		open := func() [2]Side {
			return [2]Side{{"old", openVersion(r, dirs[0], old)}, {"new", openVersion(r, dirs[1], updated)}}
		}
		sides := open()
		change := sim.Compare(sides[0].Project, sides[1].Project)
		with, err := Compare(t.Context(), open(), Scope{})
		require.NoError(r, err)
		without, err := Compare(t.Context(), open(), Scope{All: true})
		require.NoError(r, err)
		require.Equal(r, answer(r, without, change.Misses), answer(r, with, change.Misses))
	})
}

func TestAnEditCostsOnlyWhatItReaches(t *testing.T) {
	for name, test := range map[string]struct {
		choice       string
		rest, oneRun string
	}{
		"a node":           {"classes: [db]\nparameters: {_param: {port: 8}}", "db1 web1 web2 web3 web4", "db2"},
		"a role's class":   {"    size: 2", "web1 web2 web3 web4", "db1 db2"},
		"a shared class":   {"    port: 81", "", "db1 db2"},
		"a formula's file": {"local", "", "db1 db2"},
		"the settings":     {"simulate: {grains: {zone: b}}", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			edited := map[int]int{}
			for i, line := range slots() {
				if choice := slices.Index(line.choices, test.choice); choice >= 0 {
					edited = map[int]int{i: choice}
				}
			}
			site := openVersion(t, "/site", edited)
			change := sim.Compare(openVersion(t, "/site", nil), site)
			var rest, oneRun []string
			for _, node := range site.Names() {
				watch := change.Watch(node)
				run := sim.StartRenderingOf(t.Context(), site, sim.Subject{Node: node, Watch: watch})
				run.Compile(t.Context(), nil)
				run.Apply(t.Context())
				if change.Misses(node) {
					rest = append(rest, node)
				} else if !watch.Touched() {
					oneRun = append(oneRun, node)
				}
			}
			assert.Equal(t, test.rest, strings.Join(rest, " "))
			assert.Equal(t, test.oneRun, strings.Join(oneRun, " "))
		})
	}
}
