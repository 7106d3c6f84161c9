package reclass

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// files maps a path without ".yml" to its text.
type files map[string]string

func (f files) fs(t require.TestingT) afero.Fs {
	fsys := afero.NewMemMapFs()
	for name, text := range f {
		require.NoError(t, afero.WriteFile(fsys, name+".yml", []byte(text), 0o644))
	}
	return fsys
}

func testSettings() Settings {
	settings := DefaultSettings()
	settings.InventoryBaseURI, settings.OptionalFolders = ".", true
	return settings
}

func (f files) open(t require.TestingT, settings Settings) *Inventory {
	inv, err := Open(f.fs(t), settings)
	require.NoError(t, err)
	return inv
}

func mapping(t *testing.T, text string) *value.Dict {
	t.Helper()
	data, err := ReadMapping(&diag.Source{Name: "given", Text: text})
	require.NoError(t, err)
	return data
}

func lookup(t *testing.T, inv *Inventory, name string, options NodeOptions, key string) string {
	t.Helper()
	node, err := inv.Node(name, options)
	require.NoError(t, err)
	return value.Text(value.Lookup(node.Pillar(), key, ":"))
}

func TestNodeOptions(t *testing.T) {
	inv := files{
		"classes/app": `
exports: {port: '${_param:port}'}
parameters:
  _param: {port: 80}
  url: ${_reclass_:name:short}:$<_param:port>
  list: [class]
  ports: $[ exports:port ]`,
		"nodes/n1": "{classes: [app], parameters: {list: [node]}}",
	}.open(t, testSettings())
	port := mapping(t, "_param: {port: 81}")
	for _, test := range []struct {
		name      string
		options   NodeOptions
		key, want string
	}{
		{"n1", NodeOptions{Overrides: port}, "url", "n1:81"},
		{"n1", NodeOptions{Overrides: port}, "ports", "{'n1': 81}"},
		{"n1", NodeOptions{}, "ports", "{'n1': 80}"},
		{"n1", NodeOptions{Overrides: mapping(t, "~list: ['${url}']")}, "list", "['n1:80']"},
		{"n1", NodeOptions{Input: mapping(t, "list: [input]")}, "list", "['input', 'class', 'node']"},
		{"n1", NodeOptions{Environment: "prod"}, "_reclass_:environment", "prod"},
		{"n1", NodeOptions{Environment: "prod"}, "__reclass__:environment", "prod"},
		{"any.host", NodeOptions{From: "n1"}, "url", "any:80"},
		{"new", NodeOptions{Data: mapping(t, "classes: [app]")}, "ports", "{'n1': 80, 'new': 80}"},
	} {
		assert.Equal(t, test.want, lookup(t, inv, test.name, test.options, test.key))
	}
	wider := inv.WithNodes(map[string]*value.Dict{"a": mapping(t, "exports: {port: 1}"), "n1": nil})
	assert.Equal(t, "{'a': 1, 'n1': 80}", lookup(t, wider, "n1", NodeOptions{}, "ports"))
	assert.Equal(t, []string{"n1"}, inv.Names())
}

func TestClassLookup(t *testing.T) {
	settings := testSettings()
	settings.Mounts = []Mount{{Prefix: "service.ntp", Dir: "meta"}}
	inv := files{
		"meta/init":                   "parameters: {l: [init]}",
		"meta/client":                 "{classes: [.support], parameters: {l: [client]}}",
		"meta/support":                "parameters: {l: [mounted]}",
		"classes/service/ntp/support": "parameters: {l: [own]}",
		"classes/app/init":            "classes: [.defaults, .again, '.${flavour}']",
		"classes/app/defaults":        "parameters: {flavour: hot}",
		"classes/app/again":           "parameters: {flavour: mild}",
		"classes/app/mild":            "parameters: {l: [mild]}",
		"nodes/n1":                    "classes: [service.ntp, service.ntp.client, app]",
	}.open(t, settings)
	assert.Equal(t, "['init', 'own', 'client', 'mild']", lookup(t, inv, "n1", NodeOptions{}, "l"))
}

func TestLinkToAFolderAbove(t *testing.T) {
	settings := testSettings()
	settings.InventoryBaseURI = t.TempDir()
	nodes := filepath.Join(settings.InventoryBaseURI, "nodes")
	require.NoError(t, os.MkdirAll(nodes+"/sub", 0o755))
	require.NoError(t, os.WriteFile(nodes+"/n1.yml", nil, 0o644))
	require.NoError(t, os.Symlink("..", nodes+"/sub/up"))
	require.NoError(t, os.Symlink("gone", nodes+"/n2.yml"))
	inv, err := Open(afero.NewOsFs(), settings)
	require.NoError(t, err)
	assert.Equal(t, []string{"n1", "n2"}, inv.Names())
	_, err = inv.Node("n2", NodeOptions{})
	assert.ErrorContains(t, err, "n2.yml: this is neither a regular file")
}

func TestPositionsAreTheWinners(t *testing.T) {
	node, err := files{
		"classes/a": "parameters:\n  kept: 1\n  changed: 1\n  list: [a]\n  copy: ${kept}",
		"nodes/n1":  "classes: [a]\nparameters:\n  list: [b]\n  changed: ${kept}",
	}.open(t, testSettings()).Node("n1", NodeOptions{})
	require.NoError(t, err)
	for key, want := range map[string]string{"kept": "classes/a.yml:2", "changed": "nodes/n1.yml:4", "copy": "classes/a.yml:5"} {
		assert.Equal(t, want, node.Parameters.Entry(value.Str(key)).Pos.String())
	}
	assert.Equal(t, "[classes/a.yml:4 nodes/n1.yml:3]", fmt.Sprint(node.Parameters.Field("list").(*value.List).Places))
}

func TestAllFaultsOfAllNodes(t *testing.T) {
	model := files{
		"classes/common": "parameters:\n  _param:\n    pause_image: x",
		"classes/prod":   "classes: [common]\nparameters:\n  image: ${_param:pause_imge}\n  again: ${image}",
		"nodes/good":     "classes: [common]",
		"nodes/loop":     "parameters:\n  b: ${a}\n  a: x${b}",
		"nodes/typo":     "classes: [comon]",
		"nodes/typo2":    "classes: [comon]",
	}
	for i := range 5 {
		model[fmt.Sprint("nodes/ctl", i)] = "classes: [prod]"
	}
	inv := model.open(t, testSettings())
	nodes, err := inv.Nodes(t.Context(), inv.Names(), NodeOptions{})
	assert.Nil(t, nodes[0])
	assert.Equal(t, "good", nodes[5].Name)
	assert.EqualError(t, err, `classes/prod.yml:3: cannot resolve ${_param:pause_imge} in image
    3 |   image: ${_param:pause_imge}
    did you mean pause_image (classes/common.yml:3)?
    affects 5 nodes: ctl0, ctl1, ctl2 and 2 more
nodes/loop.yml:3: a refers to itself
    3 |   a: x${b}
    a (nodes/loop.yml:3) needs x${b}
    b (nodes/loop.yml:2) needs ${a}
    affects 1 node: loop
nodes/typo.yml:1: cannot find the class comon
    1 | classes: [comon]
    did you mean common (classes/common.yml)?
    affects 1 node: typo
nodes/typo2.yml:1: cannot find the class comon
    1 | classes: [comon]
    did you mean common (classes/common.yml)?
    affects 1 node: typo2`)
}

func TestWarnings(t *testing.T) {
	settings := testSettings()
	require.NoError(t, settings.Apply(mapping(t, "ignore_class_notfound: yes")))
	node, err := files{
		"classes/a": "parameters: {a: '${gone}'}",
		"nodes/n1":  "{classes: [a, b], parameters: {a: 1}}",
	}.open(t, settings).Node("n1", NodeOptions{})
	require.NoError(t, err)
	assert.ErrorContains(t, node.Warnings(), "the class b is not found")
	assert.ErrorContains(t, node.Warnings(), "classes/a.yml:1: cannot resolve ${gone} in a, which a later value replaces")
}

// chain returns a node whose key k0 is last, and whose key kN is link filled in with N-1, highest first.
func chain(count int, link, last string) string {
	var text strings.Builder
	text.WriteString("parameters:\n")
	for i := count; i > 0; i-- {
		fmt.Fprintf(&text, "  k%d: %s\n", i, strings.ReplaceAll(link, "@", fmt.Sprintf("${k%d}", i-1)))
	}
	return text.String() + "  k0: " + last
}

func TestBadInput(t *testing.T) {
	deep := files{"nodes/n1": "classes: [c0]"}
	for i := range MaxIncludeDepth + 1 {
		deep[fmt.Sprint("classes/c", i)] = fmt.Sprintf("classes: [c%d]", i+1)
	}
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"doubling text":    {files{"nodes/n1": chain(60, "'@@'", "x")}, "limit of 64 MiB"},
		"doubling lists":   {files{"nodes/n1": chain(60, "['@', '@']", "x")}, "limit of 64 MiB"},
		"doubling merges":  {files{"classes/a": chain(60, "'@'", "[x]"), "nodes/n1": "classes: [a]\n" + chain(60, "'@'", "[x]")}, "limit of 64 MiB"},
		"doubling faults":  {files{"classes/a": chain(18, "'@'", "[]"), "nodes/n1": "classes: [a]\n" + chain(18, "'@'", "['${gone}']")}, "limit of 1000 faults"},
		"many classes":     {files{"nodes/n1": "classes:" + strings.Repeat("\n- a", MaxNames+1)}, "limit of 5000 names"},
		"doubling quotes":  {files{"nodes/n1": chain(60, "['x@', '@']", "x")}, "limit of 64 MiB"},
		"many references":  {files{"nodes/n1": "parameters:\n  a: x" + strings.Repeat("${b}", MaxReferences+1)}, "limit of 200000 references"},
		"long chain":       {files{"nodes/n1": chain(MaxReferenceDepth, "'@'", "x")}, "limit of 5000 steps"},
		"deep result":      {files{"nodes/n1": chain(600, "['@']", "x")}, "limit of 500 levels"},
		"deep includes":    {deep, "limit of 500 levels"},
		"inside itself":    {files{"nodes/n1": "parameters: {a: {b: '${a}'}}"}, "a:b refers to itself"},
		"class cycle":      {files{"classes/a": "classes: [b]", "classes/b": "classes: [a]", "nodes/n1": "classes: [a]"}, "a includes b (classes/a.yml:1)"},
		"query of a query": {files{"nodes/n1": "{exports: {a: '${q}'}, parameters: {q: '$[ exports:a ]'}}"}, "cannot depend on the query in q"},
		"a list":           {files{"nodes/n1": "[a]"}, "nodes/n1.yml:1: the file must hold a mapping"},
		"one class":        {files{"nodes/n1": "classes: a"}, "classes must be a list"},
		"empty item":       {files{"nodes/n1": "classes:\n-"}, "nodes/n1.yml:2: classes must hold names"},
		"parameter list":   {files{"nodes/n1": "parameters: [a]"}, "parameters must be a mapping"},
		"no such node":     {files{"nodes/n11": ""}, "did you mean n11?"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := test.files.open(t, testSettings()).Node("n1", NodeOptions{})
			assert.ErrorContains(t, err, test.want)
		})
	}
}

func TestBadSettings(t *testing.T) {
	for text, want := range map[string]string{
		"storage_type: yaml_git":    `"yaml_git" is not supported`,
		"delimiter: ''":             "cannot be empty",
		"nodes_uri: {repo: x}":      "given:1: the setting nodes_uri must be text",
		"reference_sentinels: [a]":  "list of two strings",
		"class_mappings: ['/(/ a']": "cannot read the class mapping",
	} {
		settings := testSettings()
		err := settings.Apply(mapping(t, text))
		if err == nil {
			_, err = Open(afero.NewMemMapFs(), settings)
		}
		assert.ErrorContains(t, err, want)
	}
}

func TestTrace(t *testing.T) {
	trace, err := files{
		"classes/base": "parameters:\n  app:\n    image: ${old}\n  old: 0\n  tier: a\n  images: {a: x}",
		"classes/role": "classes: [base]\nparameters:\n  app: ${extra}\n  extra: {}",
		"nodes/n1":     "classes: [role]\nparameters:\n  app:\n    ~image: ${images:${tier}}",
	}.open(t, testSettings()).Trace("n1", NodeOptions{})
	require.NoError(t, err)
	explained, err := trace.Explain("app:image")
	require.NoError(t, err)
	assert.Equal(t, "{x nodes/n1.yml:4 ["+
		"{base classes/base.yml:3 app:image ${old} false false} "+
		"{role classes/role.yml:3 app ${extra} false false} "+
		"{ nodes/n1.yml:4 app:image ${images:${tier}} true false}] "+
		"[{nodes/n1.yml:4 tier} {nodes/n1.yml:4 images:a}]}", fmt.Sprint(*explained))
	assert.Equal(t, "[{role nodes/n1.yml:1} {base classes/role.yml:1}]", fmt.Sprint(trace.IncludePath("base")))

	references, err := trace.References()
	require.NoError(t, err)
	assert.Len(t, references, 4)
	_, err = trace.Explain("app:imge")
	assert.ErrorContains(t, err, "did you mean image (nodes/n1.yml:4)?")
}
