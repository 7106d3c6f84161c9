package jinja_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/jinja/filters"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// world has Jinja's own filters and the given variables. The only template that it loads is "self".
type world struct {
	self      *jinja.Template
	variables *value.Dict
}

func (world) Filter(name string) expr.Filter   { return filters.Filter(name) }
func (world) Test(name string) expr.Test       { return filters.Test(name) }
func (w world) Global(name string) value.Value { return w.variables.Field(name) }
func (world) FilterNames() []string            { return filters.FilterNames() }
func (world) TestNames() []string              { return filters.TestNames() }
func (world) GlobalNames() []string            { return nil }
func (world) Importing() func()                { return func() {} }

func (w world) Load(name string, _ *diag.Source) (*jinja.Template, *value.Dict, error) {
	if name != "self" {
		return nil, nil, jinja.ErrNotFound
	}
	return w.self, nil, nil
}

func render(ctx context.Context, text string, syntax jinja.Syntax, variables *value.Dict) (*diag.Source, error) {
	template, err := jinja.Parse(&diag.Source{Name: "t", Text: text}, syntax)
	if err != nil {
		return nil, err
	}
	around := world{template, variables}
	loadYAML := func(text *diag.Source) (value.Value, error) { return pyyaml.Load(text, pyyaml.Salt) }
	return template.Render(ctx, jinja.Env{Library: around, Loader: around, LoadYAML: loadYAML})
}

// runaways maps a name to a template that would not end, and to part of its error.
func runaways() map[string][2]string {
	const doubled = "{% set ns = namespace(v=['x']) %}{% for i in range(99) %}{% set ns.v = [ns.v, ns.v] %}{% endfor %}"
	const endless = "{% for i in range(99999) %}{% for j in range(99999) %}"
	const end = "{% endfor %}{% endfor %}"
	return map[string][2]string{
		"nested loops":    {endless + end, "loop passes"},
		"growing list":    {"{% set l = [1] %}{% for i in l %}{% do l.append(i) %}{% endfor %}", "loop passes"},
		"filtered loop":   {"{% set l = [1] %}{% for i in l if l.append(i) %}{% endfor %}", "loop passes"},
		"broken loops":    {endless + "{% break %}" + end, "loop passes"},
		"searched list":   {"{% set l = range(99999)|list %}{% for i in l if -1 in l %}{% endfor %}", "loop passes"},
		"branching macro": {"{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}{{ m(99) }}", "loop passes"},
		"output":          {endless + strings.Repeat("line\n", 99) + end, "32 MiB"},
		"doubled text":    {"{% set ns = namespace(v='x') %}{% for i in range(99) %}{% set ns.v = ns.v ~ ns.v %}{% endfor %}", "32 MiB"},
		"kept texts":      {"{% set l = [] %}" + endless + "{% do l.append('x' * 999999) %}" + end, "limit"},
		"kept dicts":      {"{% set l = [] %}" + endless + "{% do l.append({'a': [i], 'b': [j]}) %}" + end, "limit"},
		"doubled list":    {"{% set l = [1] %}{% for i in range(99) %}{% do l.extend(l) %}{% endfor %}", "limit"},
		"printed data":    {doubled + "{{ ns.v }}", "data is larger"},
		"dumped data":     {doubled + "{{ ns.v|pprint }}", "data is larger"},
		"recursive macro": {"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "300 levels"},
		"default value":   {"{% macro m(a=m()) %}{% endmacro %}{{ m() }}", "300 levels"},
		"recursive loop":  {"{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}", "300 levels"},
		"recursive block": {"{% block a %}{{ self.a() }}{% endblock %}", "300 levels"},
		"include cycle":   {"{% include 'self' %}", "300 levels"},
		"import cycle":    {"{% import 'self' as m %}", "300 levels"},
		"extends cycle":   {"{% extends 'self' %}", "300 levels"},
		"brackets":        {"{{ " + strings.Repeat("[", 9999) + strings.Repeat("]", 9999) + " }}", "500 levels"},
		"operators":       {"{{ 1" + strings.Repeat("+1", 9999) + " }}", "500 levels"},
		"signs":           {"{{ " + strings.Repeat("-", 9999) + "1 }}", "500 levels"},
		"blocks":          {strings.Repeat("{% if 1 %}", 9999), "500 levels"},
		"tags":            {strings.Repeat("{{a}}", 2_000_000), "tags, names and operators"},
		"comments":        {strings.Repeat("a{##}", 3_000_000), "tags, names and operators"},
		"one tag":         {"{{" + strings.Repeat("1,", 4_000_000) + "}}", "tags, names and operators"},
		"digits":          {"{{ " + strings.Repeat("9", 99999) + " }}", "4300 digits"},
	}
}

func TestRunawaysAreRefused(t *testing.T) {
	for name, test := range runaways() {
		t.Run(name, func(t *testing.T) {
			_, err := render(t.Context(), test[0], jinja.DefaultSyntax(), nil)
			require.ErrorContains(t, err, test[1])
			assert.Regexp(t, `^t:\d+: `, err.Error())
		})
	}
}

func TestCancellationEndsALoop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stop := &value.Func{Run: func(value.Args) (value.Value, error) {
		cancel()
		return value.None, nil
	}}
	_, err := render(ctx, "{% for i in range(9999) %}{{ stop() }}{% endfor %}", jinja.DefaultSyntax(), value.NewDict().With("stop", stop))
	require.ErrorIs(t, err, context.Canceled)
}

func TestRawKeepsAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("{}%#-+ \n\x01aé"))).Draw(t, "text") + "."
		got, err := render(t.Context(), "{% raw %}"+text+"{% endraw %}", jinja.DefaultSyntax(), nil)
		require.NoError(t, err)
		assert.Equal(t, text, got.Text)
	})
}

// Each line of these templates prints its own number, so the output says what its origins must be.
func TestEachLineKnowsItsOrigin(t *testing.T) {
	wrappers := [][2]string{
		{"{% for i in 'ab' %}", "{% endfor %}"},
		{"{% if true -%}", "{%- endif %}"},
		{"{% filter indent(2) %}", "{% endfilter %}"},
		{"{% macro m() %}", "{% endmacro %}{{ m() }}"},
		{"{% macro c() %}{{ caller() }}{% endmacro %}{% call c() %}", "{% endcall %}"},
	}
	rapid.Check(t, func(t *rapid.T) {
		var lines, open []string
		for _, choice := range rapid.SliceOfN(rapid.IntRange(0, len(wrappers)), 0, 12).Draw(t, "steps") {
			if choice < len(wrappers) {
				lines, open = append(lines, wrappers[choice][0]), append([]string{wrappers[choice][1]}, open...)
			} else if len(open) > 0 {
				lines, open = append(lines, open[0]), open[1:]
			}
			lines = append(lines, fmt.Sprint(len(lines)+1))
		}
		got, err := render(t.Context(), strings.Join(append(lines, open...), "\n"), jinja.DefaultSyntax(), nil)
		require.NoError(t, err)
		for i, line := range strings.Split(got.Text, "\n") {
			if number := strings.TrimSpace(line); number != "" {
				assert.Equal(t, "t:"+number, got.At(i+1).String())
			}
		}
	})
}

func requirePlaced(t *testing.T, err error) {
	for _, fault := range diag.Split(err) {
		require.True(t, fault.Pos.Known(), fault.Error())
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		"a {#- c -#} {% raw -%} {{ {%- endraw %}\n# if 1\n  b ## c\n# endif",
		"{% for a, (b, c) in [[1, 'xy']] if a recursive %}{{ loop.cycle(b, c) }}{% continue %}{% else %}{{ 1 }}{% endfor %}",
		"{% macro m(a, b=2) %}{{ caller(varargs) }}{{ kwargs }}{% endmacro %}{% call(x) m(1, *[2, 3], **{'k': 4}) %}{{ x }}{% endcall %}",
		"{% set ns = namespace(a=1) %}{% set ns.a | upper %}x{% endset %}{% with b = ns.a %}{% filter trim %}{{ b }}{% endfilter %}{% endwith %}",
		"{% if not x is defined %}{% set x = 1 %}{% extends 'self' %}{% elif 0 %}{% endif %}{% block a scoped %}{{ super is defined }}{% endblock a %}",
		"{% load_yaml as d %}a: [1]{% endload %}{% do d.a.pop() %}{% include ['a'] ignore missing %}{% autoescape 1 %}{{ d }}{% endautoescape %}",
		"{% if x is undefined %}{% set x = 1 %}{% from 'self' import x as y with context %}{% import_text 'self' as t with context %}{% endif %}",
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, options bool) {
		syntax := jinja.DefaultSyntax()
		if options {
			syntax.TrimBlocks, syntax.LstripBlocks, syntax.LineStatement, syntax.LineComment = true, true, "#", "##"
		}
		_, err := render(t.Context(), text, syntax, nil)
		requirePlaced(t, err)
	})
}

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{
		`-1.5e3 ** 2 // 0x_f % 3 ~ 'a\x41é\7' "b"`,
		"d.l[1:][::-1][0] if 1 < 2 not in d.l else {(1, 2): none}[1, 2]",
		"d.l|map('string')|select('ne', '1')|join(',')|e is not in range(1, 9, 2)",
		"'%s' % d.get('x', y|default(0600)) or cycler(1).next() and joiner()() + lipsum(1)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		data := value.NewDict().With("l", value.NewList(value.Int(1), value.Str("a")))
		_, err := render(t.Context(), "{{ "+text+" }}", jinja.DefaultSyntax(), value.NewDict().With("d", data))
		requirePlaced(t, err)
	})
}
