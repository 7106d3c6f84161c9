package render_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"gosalt/engine/node"
	"gosalt/internal/minion/render"
	"gosalt/internal/value"
)

func TestPipelines(t *testing.T) {
	others := files{"part": "{{ pillar.app.port|add:1 }}", "broken": "\n{% nope %}", "cycle": `{% include "cycle" %}`}
	for _, test := range []struct{ text, want, fault string }{
		{text: "", want: "{}"},
		{text: "#!json\n", want: "{}"},
		{text: "#!jinja\n{{ 1 }}", want: `'#!jinja\n1'`},
		{text: "#!yaml\r\na: '{{ 1 }}'\r\n", want: "{'a': '{{ 1 }}'}"},
		{text: "\ufeff#!json_jinja\n[{{ 1 }}]", want: "[1]"},
		{text: "#!pongo2|yaml\n[{{ 7/2 }}, {{ pillar.app.hosts|join:\"-\" }}, {{ grains.id }}, {{ sls }}]", want: "[3, 'a-b', 'web01', 'init']"},
		{text: "#!pongo2|yaml\n[{{ salt(\"pillar.get\", \"x\", 5) }}, {% include \"part\" %}]", want: "[5, 8081]"},
		{text: "#!pongo2|yaml\n{% include \"broken\" %}", fault: "broken:2: Tag 'nope' not found"},
		{text: "#!pongo2|yaml\n{% include \"absent\" %}", fault: "salt://absent not found"},
		{text: "#!pongo2|yaml\n{% include \"cycle\" %}", fault: "more than the limit"},
		{text: "#!pongo2|yaml\n{% ssi \"part\" %}", fault: "init.sls:2: Usage of tag 'ssi' is not allowed"},
		{text: "#!pongo2|yaml\n{% gs_do %}", fault: "is not allowed"},
		{text: "#!pongo2|yaml\n{{ 1/0 }}", fault: "divide by zero"},
		{text: "{{ ['192.0.2.1'|dns_check(80), '2001:db8::1'|dns_check(80, ipv6=true)] }}", want: "['192.0.2.1', '[2001:db8::1]']"},
		{text: "{{ 'db.example'|dns_check(80) }}", fault: "the address of db.example: only a real run can tell"},
		{text: "#!pongo2|yaml\n{% for a in \"\"|center:999 %}{% for b in \"\"|center:999 %}{% endfor %}{% endfor %}", fault: "init.sls:2: the template takes more than"},
		{text: "#!pongo2|yaml\n{% macro a() %}{{ a() }}{% endmacro %}{{ a() }}", fault: "init.sls:2: macros call each other deeper"},
		{text: "#!pongo2|yaml\n{% macro a() -%} x {%- endmacro %}{% for c in \"%}\" -%} {{ a() }}{% endfor %}", want: "'xx'"},
		{text: "#!pongo2|yaml\na{% verbatim %}{% for a in b %}{% endverbatim %}{{ \"{% for a in b %}\" }}", want: "'a{% for a in b %}{% for a in b %}'"},
		{text: "x{{ ('a'|safe).replace('a', '<') }}{{ ('a'|safe).title() is escaped }}", want: "'x&lt;True'"},
		{text: "#!mako|yaml", fault: "init.sls:1: the renderer 'mako' is not supported"},
		{text: "#!jinja|ymal", fault: "there is no renderer named 'ymal'"},
		{text: "#!yaml|jinja\na: 1", fault: "the renderer 'jinja' needs text"},
		{text: "#!jinja -x|yaml", fault: "the renderer 'jinja' has no option '-x'"},
	} {
		t.Run(test.text, func(t *testing.T) {
			others["init.sls"] = test.text
			data, err := renderSLS(t, others, nil)
			if test.fault != "" {
				require.ErrorContains(t, err, test.fault)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, test.want, value.Repr(data))
		})
	}
}

func TestAddedStageGetsItsOptionsAndData(t *testing.T) {
	wrap := func(_ context.Context, job render.Job, input render.Product) (render.Product, error) {
		return render.Product{Data: value.NewDict().With(job.Options, input.Data)}, nil
	}
	renderer := &render.Renderer{Stages: map[string]render.Stage{"wrap": wrap}}
	env := newNode(t, newProject(t, files{"a.sls": "#!yaml | wrap key\n[1]"}, smallPillar, nil), "web01").Env
	data, err := renderer.Data(t.Context(), env, templateAt(t, env, "a.sls", ""))
	require.NoError(t, err)
	assert.Equal(t, "{'key': [1]}", value.Repr(data))
}

func TestWrongJinjaOptionsAreRefused(t *testing.T) {
	settings := map[string]any{"jinja_env": map[string]string{"block_start_string": ""}}
	env := newProject(t, files{"t": ""}, "", settings).Node(t.Context(), "web01", newMachine(t), node.Options{}).Env
	_, err := env.Renderer.Text(t.Context(), env, templateAt(t, env, "t", "jinja"))
	require.ErrorContains(t, err, "the setting jinja_env is wrong: a start or end string is empty")
}

// Salt 3006 fails on each of these.
func TestWhatOnlyOlderSaltOrTheManualAllows(t *testing.T) {
	for text, want := range map[string]string{
		"{{ {}.get('mode', 0600) }} {{ 09 }}":                                   "600 9",
		"{% for k, v in pillar.app.iteritems() %}{{ k }} {% endfor %}":          "port hosts ",
		"{{ pillar.has_key('app') }} {{ pillar.app.keys()[0] }}":                "True port",
		"{% from './lib/a' import b with context %}{{ b }}":                     "beside a",
		"{% set d = {1: 2} %}{% for k in d %}{{ d.pop(k) }}{% endfor %}{{ d }}": "2{}",
	} {
		got, err := renderMain(t, files{"main.jinja": text, "lib/a": "{% import_text './b' as b %}", "lib/b": "beside a"})
		require.NoError(t, err, text)
		assert.Equal(t, want, got.Text, text)
	}
}

func TestFiltersReadTheNode(t *testing.T) {
	target := newNode(t, newProject(t, files{"main.jinja": `{{ '/d'|list_files }} {{ '/d/text'|file_hashsum('md5') }}
{%- for name in ['/d/empty', '/d/text', '/d/sub/binary'] %} {{ [name|is_empty, name|is_text_file, name|is_bin_file] }}{% endfor %}
{{- ' ' ~ 'binary'|which }}`, "files.sls": `
{% for name, text in [('empty', ''), ('text', 'abc'), ('sub/binary', 'a\0')] %}
/d/{{ name }}: {file.managed: [contents: {{ text|json }}, contents_newline: false, makedirs: true]}
{% endfor %}
/d/sub/up: {file.symlink: [target: /d]}`}, smallPillar, nil), "web01")
	callState(t, target, "state.apply", "files")
	_, err := target.Host().Stat("/d/sub/up/text")
	require.NoError(t, err)

	got, err := target.Env.Renderer.Text(t.Context(), target.Env, templateAt(t, target.Env, "main.jinja", "jinja"))
	require.NoError(t, err)
	assert.Equal(t, "['/d', '/d/empty', '/d/sub', '/d/sub/binary', '/d/sub/up', '/d/text'] 900150983cd24fb0d6963f7d28e17f72"+
		" [True, True, False] [False, True, False] [False, False, True] None", got.Text)
}

// Each node changes what it has imported, so anything shared by mistake shows, and is a race.
func TestManyNodesRenderAtOnce(t *testing.T) {
	project := newProject(t, files{
		"defaults.yaml": "names: [first]",
		"map.jinja":     "{% import_yaml 'defaults.yaml' as app %}{% do app.names.append(grains.id) %}{% set all = [] %}",
		"base.jinja":    "{% block names %}{% endblock %}",
		"main.jinja": `{% extends 'base.jinja' %}{% from 'map.jinja' import app, all %}
{% block names %}{% for name in app.names %}{% do all.append(name) %}{% endfor %}{{ all|join(' ') }}{% endblock %}`,
		"stock": "{{ grains.id }}",
	}, smallPillar, nil)
	var group errgroup.Group
	for i := range 1000 {
		id := fmt.Sprint("node", i)
		env := newNode(t, project, id).Env
		main, stock := templateAt(t, env, "main.jinja", "jinja"), templateAt(t, env, "stock", "pongo2")
		group.Go(func() error {
			first, err := env.Renderer.Text(t.Context(), env, main)
			if err != nil {
				return err
			}
			second, err := env.Renderer.Text(t.Context(), env, stock)
			if err == nil {
				assert.Equal(t, "first "+id+" "+id, first.Text+" "+second.Text)
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
}

const smallTemplate = `# Managed file
id = {{ grains.id }}
{% if pillar.app.get('port') %}port = {{ pillar.app.port }}{% endif %}
{% for name in pillar.app.hosts %}host{{ loop.index }} = {{ name|upper }}
{% endfor %}`

// BenchmarkSmallTemplates renders 500 templates, which are one cached file or are each parsed anew.
func BenchmarkSmallTemplates(b *testing.B) {
	env := newNode(b, newProject(b, files{"t": smallTemplate}, smallPillar, nil), "web01").Env
	cached := templateAt(b, env, "t", "jinja")
	for name, path := range map[string]string{"cached": cached.Path, "parsed": ""} {
		template := cached
		template.Path = path
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for range 500 {
					if _, err := env.Renderer.Text(b.Context(), env, template); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
