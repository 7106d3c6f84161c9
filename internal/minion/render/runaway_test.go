package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func TestRunawayTemplatesAreRefused(t *testing.T) {
	const (
		stock  = "#!pongo2|yaml\n{% set a = 'xxxxxxxx' %}"
		large  = stock + "{% set a = a|center:1000000 %}"
		slowly = "{% for i in range(100000) %}{{ ('a' * 18 ~ '!')"
	)
	for name, test := range map[string]struct{ text, fault string }{
		"padding":         {stock + "{{ a|ljust:9000000000 }}", "longer than the limit"},
		"decimals":        {stock + "{{ 1.5|floatformat:'-900000000' }}", "longer than the limit"},
		"separator":       {large + "{{ a|join:a }}", "longer than the limit"},
		"filter tag":      {stock + "{% filter center:9000000000 %}a{% endfilter %}", "longer than the limit"},
		"doubling filter": {stock + strings.Repeat("{% set a = a|add:a %}", 45), "limit"},
		"doubling sum":    {stock + strings.Repeat("{% set a = (a) + (a) %}", 45), "limit"},
		"doubling macro":  {stock + "{% macro m(a) %}{{ m(a + a) }}{% endmacro %}{{ m(a) }}", "limit"},
		"collected":       {large + "{% filter lower %}{% for c in a %}{% firstof a %}{% endfor %}{% endfilter %}", "limit"},
		"lorem":           {stock + "{% spaceless %}{% lorem 9000000000 %}{% endspaceless %}", "limit"},
		"brackets":        {stock + "{{ " + strings.Repeat("(", 3_000_000), "init.sls:2: the template has more names"},
		"blocks":          {stock + strings.Repeat("{% if a %}", 100_000), "nested deeper"},
		"open tag":        {stock + "{{ a\n}}", "{{ is not closed"},
		"own names":       {stock + "{% set gosalt_meter = 1 %}", "reserved"},
		"serialised":      {"{{ salt.slsutil.serialize('json', ['x' * 1000000] * 100000) }}", "larger than the limit"},
		"regex filter":    {slowly + " | regex_search('(a+)+(?=b)$') }}{% endfor %}", "backtrack"},
		"regex test":      {slowly + " is match('(a+)+(?=b)$') }}{% endfor %}", "backtrack"},
		"regex function":  {"{% for i in range(100000) %}{{ salt.match.pcre('(a+)+(?=b)$', 'a' * 18) }}{% endfor %}", "backtrack"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := renderSLS(t, files{"init.sls": test.text}, nil)
			require.ErrorContains(t, err, test.fault)
		})
	}
}

func TestMeteringLeavesPongo2AsItIs(t *testing.T) {
	for text, want := range map[string]string{
		`{{ (1 + 2) * (3 + 4) }} {{ -1 + 2.5|floatformat:1|float }} {{ not (1 > 2) }} {{ true || false }}`:   "21 1.500000 True True",
		`{{ "<"|safe }}{{ ("<"|safe) }}{{ "<" + "a"|upper }} {{ pillar.app.hosts[0] + pillar.app.hosts.1 }}`: "<<&lt;A ab",
		`{% macro m(a=1 + 2, b) %}<{{ a }}{% endmacro %}{{ m()|safe }} {{ m(1 + 1)|length }}`:                "<3 2",
		`{% for c in "a" + "b" reversed %}{% cycle "1" "2" as n silent %}{{ n }}{{ c }}{% endfor %}`:         "1b2a",
		`{% with a=1 + 1 b="x"|center:3 %}{{ a }}{{ b }}{% endwith %}{% firstof nothing "z" %}`:              "2 x z",
		`{% filter upper|ljust:3 %}a{% endfilter %}{% if (1 + 1) == 2 %}y{% endif %}{# {{ #}{`:               "A  y{",
	} {
		data, err := renderSLS(t, files{"init.sls": "#!pongo2\n" + text}, nil)
		require.NoError(t, err, text)
		assert.Equal(t, want, strings.TrimPrefix(strings.TrimSpace(value.Text(data)), "#!pongo2\n"), text)
	}
}
