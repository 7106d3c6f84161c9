package heat

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

const header = "heat_template_version: wallaby\n"

// loadText loads top.yaml, whose text starts on line 2, beside other files given as name and text.
func loadText(top string, others ...string) *Stack {
	options := Options{Fs: afero.NewMemMapFs(), Template: "top.yaml"}
	others = append(others, "top.yaml", header+top)
	for i := 0; i < len(others); i += 2 {
		_ = afero.WriteFile(options.Fs, others[i], []byte(others[i+1]), 0o644)
		if strings.HasPrefix(others[i], "env") {
			options.Environments = append(options.Environments, others[i])
		}
	}
	return Load(options)
}

func summaries(stack *Stack) []string {
	var lines []string
	for _, found := range stack.Report().Findings {
		lines = append(lines, fmt.Sprintf("%s:%d %s", found.File, found.Line, found.Code))
	}
	return lines
}

func output(expression string) string { return "outputs:\n  o:\n    value: " + expression + "\n" }

// Each servers.json equals what Heat 19 gives, apart from MIME boundaries and the values that only a cloud has.
func TestServersAreHeats(t *testing.T) {
	for folder, environments := range map[string][]string{"cluster": {"env/lab.yaml"}, "functions": nil, "registry": {"env/types.yaml"}} {
		t.Run(folder, func(t *testing.T) {
			t.Chdir("../../../testdata/heat/" + folder)
			stack := Load(Options{Fs: afero.NewOsFs(), Template: "top.yaml", Environments: environments, ShowSecrets: true})
			require.Empty(t, stack.Obstacles().Findings)
			want, err := os.ReadFile("servers.json")
			require.NoError(t, err)
			got, err := pyjson.Append(nil, stack.Servers(), pyjson.Options{})
			require.NoError(t, err)
			assert.JSONEq(t, string(want), string(got))
		})
	}
}

func TestFindings(t *testing.T) {
	const (
		nested = header + "parameters: {n: {type: number, constraints: [{range: {max: 3}}]}}\noutputs: {o: {value: {get_param: n}}}\n"
		call   = "resources:\n  a:\n    type: n.yaml\n    properties:\n"
	)
	for name, test := range map[string]struct{ top, env, want string }{
		"a missing template":      {top: "resources:\n  a: {type: gone.yaml}", want: "top.yaml:3 missing-file"},
		"a missing script":        {top: output("{get_file: gone.sh}"), want: "top.yaml:4 missing-file"},
		"a missing mapped file":   {top: "resources: {a: {type: A::B}}", env: "resource_registry:\n  A::B: gone.yaml", want: "env.yaml:2 missing-file"},
		"an unmapped type":        {top: "resources: {a: {type: A::B}}", want: "top.yaml:2 unknown-resource-type"},
		"types mapped in a ring":  {top: "resources: {a: {type: A::B}}", env: "resource_registry: {A::B: A::C, A::C: A::B}", want: "env.yaml:1 unknown-resource-type"},
		"a misspelt type":         {top: "resources: {a: {type: OS::Nova::Sever}}", want: "top.yaml:2 unknown-resource-type"},
		"a misspelt property":     {top: "resources:\n  a:\n    type: OS::Nova::Server\n    properties: {flavor: f, imgae: i}", want: "top.yaml:5 unknown-property"},
		"no flavor":               {top: "resources: {a: {type: OS::Nova::Server}}", want: "top.yaml:2 missing-property"},
		"a property too many":     {top: call + "      n: 1\n      m: 1", want: "top.yaml:7 unknown-property"},
		"a wrong type":            {top: call + "      n: many", want: "top.yaml:6 wrong-type"},
		"a nested constraint":     {top: call + "      n: 4", want: "top.yaml:6 unmet-constraint"},
		"a shared default":        {top: call, env: "parameter_defaults: {n: 1}"},
		"an unknown output":       {top: call + "      n: 1\n" + output("{get_attr: [a, p]}"), want: "top.yaml:9 unknown-output"},
		"an unknown setting":      {env: "parameters:\n  x: 1", want: "env.yaml:2 unknown-parameter"},
		"no value":                {top: "parameters: {x: {type: string}}\n" + output("{get_param: x}"), want: "top.yaml:2 missing-parameter"},
		"an unused parameter":     {top: "parameters: {x: {type: string, default: a}}", want: "top.yaml:2 unused-parameter"},
		"a silenced warning":      {top: "parameters: {x: {type: string, default: a}} # gosalt:ignore unused-parameter"},
		"an error stays":          {top: output("{get_param: x} # gosalt:ignore unknown-parameter"), want: "top.yaml:4 unknown-parameter"},
		"part of a pattern":       {top: "parameters: {x: {type: string, default: ab, constraints: [{allowed_pattern: a|ab}]}}\n" + output("{get_param: x}"), want: "top.yaml:2 unmet-constraint"},
		"an unknown dependency":   {top: "resources:\n  a:\n    type: OS::Heat::None\n    depends_on:\n    - b", want: "top.yaml:6 unknown-resource"},
		"a cycle":                 {top: "resources:\n  a: {type: OS::Heat::None, depends_on: b}\n  b: {type: OS::Heat::None, depends_on: a}", want: "top.yaml:4 dependency-cycle"},
		"a cycle of conditions":   {top: "conditions:\n  a: {not: a}", want: "top.yaml:3 dependency-cycle"},
		"an unknown condition":    {top: output("{if: [c, 1, 2]}"), want: "top.yaml:4 unknown-condition"},
		"a resource that is off":  {top: "resources: {a: {type: OS::Heat::None, condition: false}}\n" + output("{get_resource: a}"), want: "top.yaml:5 unknown-resource"},
		"a name in the other arm": {top: output("{if: [true, 1, {get_param: x}]}"), want: "top.yaml:4 unknown-parameter"},
		"a value in that arm":     {top: output("{if: [true, 1, {str_split: [',', a, 5]}]}")},
		"an index too high":       {top: output("{str_split: [',', a, 5]}"), want: "top.yaml:4 invalid-function"},
		"a strict replacement":    {top: output("{str_replace_vstrict: {template: a, params: {a: ''}}}"), want: "top.yaml:4 invalid-function"},
		"a removed function":      {top: output("{Fn::Select: [0, [a]]}"), want: "top.yaml:4 invalid-template"},
		"yaql":                    {top: output("{yaql: {expression: $.data, data: 1}}"), want: "top.yaml:4 not-evaluated"},
		"a URL":                   {top: output("{get_file: 'https://example.org/a'}"), want: "top.yaml:4 not-evaluated"},
		"merge strategies":        {env: "parameter_merge_strategies: {default: merge}", want: "env.yaml:1 invalid-template"},
		"two replacements in a row": {top: output("[{str_replace: {template: {get_file: s}, params: {A: 1, B: 2}}},\n" +
			"      {str_replace: {params: {B: 2}, template: {str_replace: {template: {get_file: s}, params: {A: 1}}}}}]")},
		"a key that a longer one hides": {top: output("{str_replace: {template: ab, params: {ab: 1, a: 2}}}"), want: "top.yaml:4 unused-replacement"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, test.want, strings.Join(summaries(loadText(test.top, "env.yaml", test.env, "n.yaml", nested, "s", "A B")), "; "))
		})
	}
}

func TestAFunctionOfALaterVersionIsData(t *testing.T) {
	stack := loadText("resources: {a: {type: old.yaml}}", "old.yaml", "heat_template_version: 2015-04-30\n"+output("{str_split: [a, b]}"))
	assert.Equal(t, []string{"old.yaml:4 function-too-new"}, summaries(stack))
}

func TestLimits(t *testing.T) {
	group := func(count int, member string) string {
		return fmt.Sprintf("{type: OS::Heat::ResourceGroup, properties: {count: %d, resource_def: %s}}", count, member)
	}
	chain := func(length int, first, next string) string {
		text := "resources:\n"
		for i := length; i > 0; i-- {
			text += fmt.Sprintf("  r%d: {type: OS::Heat::Value, properties: {value: %s}}\n", i, strings.ReplaceAll(next, "@", fmt.Sprintf("{get_attr: [r%d, value]}", i-1)))
		}
		return text + "  r0: {type: OS::Heat::Value, properties: {value: " + first + "}}\n"
	}
	list := "[" + strings.Repeat("a,", 99) + "a]"
	for want, top := range map[string]string{
		"20 levels":       "resources: {a: {type: top.yaml}, b: {type: top.yaml}}",
		"10000 members":   "resources: {a: " + group(1e9, "{type: OS::Heat::None}") + "}",
		"50000 resources": "resources: {a: " + group(1e4, group(1e4, "{type: OS::Heat::None}")) + "}",
		"100000 items":    output("{repeat: {template: A, for_each: {A: &l " + list + ", B: *l, C: *l, D: *l}}}"),
		"1000000 values":  chain(40, "a", "[@, @]"),
		"8 MiB":           chain(40, "aa", "{str_replace: {template: @, params: {a: @}}}"),
		"1000 steps":      chain(1001, "a", "@"),
	} {
		t.Run(want, func(t *testing.T) {
			found := loadText(top).Obstacles().Findings
			require.Len(t, found, 1)
			assert.Equal(t, limitExceeded, found[0].Code)
			assert.Contains(t, found[0].Message, "limit of "+want)
			assert.Positive(t, found[0].Line)
		})
	}
}

// The reference is the rule as Heat documents it: split at the longest key, and go on within the pieces.
func TestReplaceKeysTakesTheLongestFirst(t *testing.T) {
	var reference func(text string, keys []string) string
	reference = func(text string, keys []string) string {
		if len(keys) == 0 {
			return text
		}
		parts := strings.Split(text, keys[0])
		for i := range parts {
			parts[i] = reference(parts[i], keys[1:])
		}
		return strings.Join(parts, "("+keys[0]+")")
	}
	rapid.Check(t, func(t *rapid.T) {
		text, params := rapid.StringMatching(`[ab]{0,20}`).Draw(t, "text"), value.NewDict()
		keys := []string{rapid.StringMatching(`[ab]{3}`).Draw(t, "long"), rapid.StringMatching(`[ab]{2}`).Draw(t, "short"), "a"}
		for _, key := range rapid.Permutation(keys).Draw(t, "order") {
			params.With(key, value.Str("("+key+")"))
		}
		got, _, err := replaceKeys(value.Str(text), params, wallaby)
		require.NoError(t, err)
		assert.Equal(t, reference(text, keys), value.Text(got))
	})
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	model := Model{Files: []File{{Path: "classes/a/init.yml"}, {Path: "nodes/" + strings.Repeat("n", 300) + ".yml"}}}
	require.Error(t, model.Write(afero.NewOsFs(), dir+"/new"))
	assert.NoDirExists(t, dir+"/new")
}

func functionsStack(t testing.TB) map[string]string {
	files := map[string]string{}
	for _, name := range []string{"top.yaml", "member.yaml", "old.yaml"} {
		data, err := os.ReadFile("../../../testdata/heat/functions/" + name)
		require.NoError(t, err)
		files[name] = string(data)
	}
	return files
}

func FuzzLoad(f *testing.F) {
	seeds := functionsStack(f)
	f.Add(strings.TrimPrefix(seeds["top.yaml"], header), seeds["old.yaml"], "parameters: {flag: no}\nresource_registry: {OS::Neutron::*: OS::Heat::None}")
	f.Fuzz(func(t *testing.T, top, old, env string) {
		exercise(t, loadText(top, "member.yaml", seeds["member.yaml"], "old.yaml", old, "env.yaml", env))
	})
}

// exercise does all that the commands do with a stack.
func exercise(t require.TestingT, stack *Stack) {
	for _, found := range stack.Report().Findings {
		require.NotEmpty(t, found.File, found.Message)
	}
	if stack.Obstacles().Failed() {
		return
	}
	_ = stack.WriteServers(io.Discard)
	_, _ = stack.Model(ImportOptions{WriteSecrets: true})
	for name := range stack.root.bindings {
		_, err := stack.Explain(name)
		require.NoError(t, err)
	}
}

// Byte-wise fuzzing seldom keeps YAML whole, so this puts values of the wrong shape into a template.
func TestNoShapeOfAValuePanics(t *testing.T) {
	read := func(text string) value.Value {
		data, err := pyyaml.Load(&diag.Source{Text: text}, pyyaml.Salt)
		require.NoError(t, err)
		return data
	}
	files := value.NewDict()
	for name, text := range functionsStack(t) {
		files.With(name, read(text))
	}
	shapes := read(`[null, "", -1, [], {}, [[]], {get_attr: [port, x]}, {if: [false, 1]}]`).(*value.List).Items
	rapid.Check(t, func(t *rapid.T) {
		changed := value.DeepCopy(files)
		places := placesIn(changed.Field(rapid.SampledFrom([]string{"top.yaml", "member.yaml", "old.yaml"}).Draw(t, "file")))
		*places[rapid.IntRange(0, len(places)-1).Draw(t, "place")] = rapid.SampledFrom(shapes).Draw(t, "shape")
		options := Options{Fs: afero.NewMemMapFs(), Template: "top.yaml"}
		for name, data := range changed.All() {
			text, err := pyjson.Append(nil, data, pyjson.Options{})
			require.NoError(t, err)
			require.NoError(t, afero.WriteFile(options.Fs, value.Text(name), text, 0o644))
		}
		exercise(t, Load(options))
	})
}

func placesIn(v value.Value) (places []*value.Value) {
	switch v := v.(type) {
	case *value.Dict:
		for i, entry := range v.Entries() {
			places = append(append(places, &v.Entries()[i].Value), placesIn(entry.Value)...)
		}
	case *value.List:
		for i, item := range v.Items {
			places = append(append(places, &v.Items[i]), placesIn(item)...)
		}
	}
	return places
}
