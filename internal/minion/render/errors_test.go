package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

func TestErrorMessages(t *testing.T) {
	for name, test := range map[string]struct {
		tree files
		want string
	}{
		"a path, its nearest spelling and the chain of imports": {
			files{
				"main.jinja":  "{% from 'map.jinja' import port %}",
				"map.jinja":   "\n{% import 'ports.jinja' as port %}",
				"ports.jinja": "\n\n{% set next = pillar.app.prot + 1 %}",
			}, `
ports.jinja:3: pillar.app.prot is undefined: pillar.app has no key 'prot'
    3 | {% set next = pillar.app.prot + 1 %}
    did you mean port (/srv/pillar/data.sls:2)?
    imported from map.jinja:2, imported from main.jinja`,
		},
		"a computed key": {files{"main.jinja": "{% set key = 'x' %}{% set found = pillar.app[key] %}\n{{ found }}"}, `
main.jinja:2: pillar.app[key] is undefined: pillar.app has no key 'x'
    2 | {{ found }}`},
		"a variable in a macro": {files{"main.jinja": "{% macro m(colour) %}\n{{ color }}{% endmacro %}\n{{ m(1) }}"}, `
main.jinja:2: Jinja variable 'color' is undefined
    2 | {{ color }}{% endmacro %}
    did you mean colour?
    called from main.jinja:3`},
		"a later line of a tag": {files{"main.jinja": "{% set a = [\n1 // 0] %}"}, `
main.jinja:2: division by zero
    2 | 1 // 0] %}
    in the tag that starts on line 1`},
		"a function": {files{"main.jinja": "{{ salt.pillar.gte('a') }}"}, `
main.jinja:1: salt.pillar.gte is undefined: there is no function 'pillar.gte'
    1 | {{ salt.pillar.gte('a') }}`},
		"a name that a file does not export": {files{"main.jinja": "{% from 'map.jinja' import sever %}{{ sever.a }}", "map.jinja": "{% set server = 1 %}"}, `
main.jinja:1: map.jinja does not export 'sever'
    1 | {% from 'map.jinja' import sever %}{{ sever.a }}
    did you mean server?`},
		"a filter": {files{"main.jinja": "{{ 1|defalt(2) }}"}, `
main.jinja:1: there is no filter named 'defalt'
    1 | {{ 1|defalt(2) }}
    did you mean default?`},
		"the wrong end": {files{"main.jinja": "{% for a in [] %}\n{% endif %}"}, `
main.jinja:2: unexpected 'endif': the 'for' on line 1 needs its 'endfor' first
    2 | {% endif %}`},
		"a tag that is not closed": {files{"main.jinja": "{{ a\nb: 1\nc && d"}, `
main.jinja:2: expected the end of the tag, but found 'b'
    2 | b: 1`},
		"break in a macro in a loop": {files{"main.jinja": "{% for a in [] %}{% macro m() %}\n{% break %}\n{% endmacro %}{% endfor %}"}, `
main.jinja:2: 'break' is outside a loop
    2 | {% break %}`},
		"a command with a hole": {files{"main.jinja": "{{ salt.cmd.run(command) }}"}, `
main.jinja:1: Jinja variable 'command' is undefined
    1 | {{ salt.cmd.run(command) }}`},
		"an import above the roots": {files{"main.jinja": "{% include '../pillar/data.sls' ignore missing %}"}, `
main.jinja:1: salt://../pillar/data.sls leads outside the file roots
    1 | {% include '../pillar/data.sls' ignore missing %}`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := renderMain(t, test.tree)
			require.Error(t, err)
			assert.Equal(t, test.want[1:], strings.ReplaceAll(err.Error(), "/srv/salt/", ""))
		})
	}
}

// renderSLS renders init.sls of the tree to data.
func renderSLS(t *testing.T, tree files, settings map[string]any) (value.Value, error) {
	t.Helper()
	env := newNode(t, newProject(t, tree, smallPillar, settings), "web01").Env
	template := templateAt(t, env, "init.sls", "")
	template.SLS = "init"
	return env.Renderer.Data(t.Context(), env, template)
}

func TestYAMLErrorsNameTheTemplateLine(t *testing.T) {
	const bad = "bad: *nowhere"
	for name, test := range map[string]struct {
		tree files
		want string
	}{
		"after a loop":   {files{"init.sls": "{% for n in range(9) %}\nk{{ n }}: 1\n{% endfor %}\n" + bad}, "init.sls:4"},
		"after trimming": {files{"init.sls": "a: 1\n  {% if true -%}\n\n{#\n#}\n" + bad + "{% endif %}"}, "init.sls:6"},
		"in an include":  {files{"init.sls": "a: 1\n{% include 'p' %}", "p": "\n\n" + bad}, "p:3"},
		"in a macro": {
			files{"init.sls": "{% from 'p' import m %}a:\n{{ m()|indent(2) }}", "p": "{% macro m() %}\nb: 1\n" + bad + "\n{% endmacro %}"}, "p:3",
		},
		"in a printed value": {files{"init.sls": `{% set text = 'a: 1\n` + bad + "' %}\n\n{{ text }}\n\n"}, "init.sls:3"},
		"in a filter block":  {files{"init.sls": "a:\n{% filter indent(2) %}\nb: 1\n" + bad + "{% endfilter %}"}, "init.sls:4"},
		"in load_yaml":       {files{"init.sls": "\n{% load_yaml as d %}\na: 1\n" + bad + "\n{% endload %}"}, "init.sls:4"},
		"in import_yaml":     {files{"init.sls": "{% import_yaml 'p' as d %}", "p": "{% if true -%}\n" + bad + "{% endif %}"}, "p:2"},
		"through two passes": {files{"init.sls": "#!jinja|jinja|yaml\n{# \n #}{{ '{# \\n\\n\\n #}' }}\n" + bad}, "init.sls:4"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := renderSLS(t, test.tree, nil)
			require.Error(t, err)
			assert.Equal(t, "/srv/salt/"+test.want, diag.Split(err)[0].Pos.String())
		})
	}
}
