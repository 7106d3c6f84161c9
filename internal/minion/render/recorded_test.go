package render_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/engine/node"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

const casesDir = "../../../testdata/render/cases"

// recordedNode is node.json, and recordedCase is a member of any other file. See the README beside them.
type recordedNode struct {
	ID             string
	Config         map[string]json.RawMessage
	Grains, Pillar json.RawMessage
}

type recordedCase struct {
	ID, SLS, Mention string
	Files            files
	Args, Config     map[string]json.RawMessage
	Expect           struct {
		Text       *string
		Data       json.RawMessage
		ErrorLines *[]int `json:"error_lines"`
	}
}

func readJSON[T any](t testing.TB, path string) (decoded T) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &decoded))
	return decoded
}

func TestRecordedFromSalt(t *testing.T) {
	machine := readJSON[recordedNode](t, filepath.Join(casesDir, "node.json"))
	groups, err := filepath.Glob(filepath.Join(casesDir, "*.json"))
	require.NoError(t, err)
	for _, path := range groups {
		group := strings.TrimSuffix(filepath.Base(path), ".json")
		if group == "node" {
			continue
		}
		for _, recorded := range readJSON[[]recordedCase](t, path) {
			t.Run(group+"/"+recorded.ID, func(t *testing.T) { recorded.check(t, machine) })
		}
	}
}

func (c recordedCase) check(t *testing.T, machine recordedNode) {
	render, want := c.manageFile, ""
	if _, isFile := c.Files["main.jinja"]; !isFile {
		render = c.showSLS
	}
	got, failure := render(t, c.node(t, machine))
	switch {
	case c.Expect.ErrorLines != nil:
		c.checkFailure(t, failure)
		return
	case c.Expect.Text != nil:
		want = *c.Expect.Text
	default:
		data, err := pyjson.Load(&diag.Source{Text: string(c.Expect.Data)})
		require.NoError(t, err)
		want = canonical(t, data)
	}
	require.Empty(t, failure)
	assert.Equal(t, want, got)
}

func (c recordedCase) output() host.Path { return host.Path("/tmp").Join(c.ID) }

func (c recordedCase) node(t *testing.T, machine recordedNode) *node.Node {
	settings := map[string]any{"id": machine.ID, "grains": machine.Grains}
	for _, layer := range []map[string]json.RawMessage{machine.Config, c.Config} {
		for name, setting := range layer {
			settings[name] = setting
		}
	}
	arguments := []map[string]any{{"name": c.output()}, {"source": "salt://" + c.ID + "/main.jinja"}, {"template": "jinja"}}
	for _, name := range slices.Sorted(maps.Keys(c.Args)) {
		arguments = append(arguments, map[string]any{name: c.Args[name]})
	}
	state, err := json.MarshalIndent(map[string]any{c.ID: map[string]any{"file.managed": arguments}}, "", " ")
	require.NoError(t, err)
	tree := files{"batch.sls": string(state)}
	for name, content := range c.Files {
		tree[c.ID+"/"+name] = content
	}
	return newNode(t, newProject(t, tree, string(machine.Pillar), settings), machine.ID)
}

// callState returns the answer of a state function by ID, or else its errors.
func callState(t *testing.T, target *node.Node, function, sls string) (*value.Dict, string) {
	answer, err := target.Env.Call(t.Context(), target.Host(), function, value.Positional(value.Str(sls)))
	require.NoError(t, err)
	if faults, failed := answer.(*value.List); failed {
		return nil, strings.Join(value.Texts(faults.Items), "\n")
	}
	return answer.(*value.Dict), ""
}

func (c recordedCase) manageFile(t *testing.T, target *node.Node) (text, failure string) {
	results, failure := callState(t, target, "state.apply", "batch")
	require.Empty(t, failure)
	result := results.Entries()[0].Value.(*value.Dict)
	written, err := host.ReadFile(target.Host(), c.output())
	if !value.Truth(result.Field("result")) {
		require.ErrorIs(t, err, os.ErrNotExist)
		return "", value.Text(result.Field("comment"))
	}
	require.NoError(t, err)
	return string(written), ""
}

func (c recordedCase) showSLS(t *testing.T, target *node.Node) (text, failure string) {
	states, failure := callState(t, target, "state.show_sls", strings.TrimSuffix(c.ID+"."+c.SLS, "."))
	isOrder := func(argument value.Value) bool { return value.Lookup(argument, "order", ":") != nil }
	for _, state := range states.All() {
		state := state.(*value.Dict)
		state.Delete(value.Str("__sls__"))
		state.Delete(value.Str("__env__"))
		for _, arguments := range state.All() {
			arguments := arguments.(*value.List)
			arguments.Items = slices.DeleteFunc(arguments.Items, isOrder)
		}
	}
	if failure != "" {
		return "", failure
	}
	return canonical(t, states), ""
}

// canonical returns data as JSON with text for keys, sorted, in which 1, 1.0 and true all differ.
func canonical(t *testing.T, data value.Value) string {
	text, err := pyjson.Append(nil, data, pyjson.Options{})
	require.NoError(t, err)
	data, err = pyjson.Load(&diag.Source{Text: string(text)})
	require.NoError(t, err)
	text, err = pyjson.Append(nil, data, pyjson.Options{SortKeys: true})
	require.NoError(t, err)
	return string(text)
}

func (c recordedCase) checkFailure(t *testing.T, failure string) {
	require.NotEmpty(t, failure, "it must fail")
	assert.Contains(t, failure, c.Mention)
	if len(*c.Expect.ErrorLines) == 0 {
		return
	}
	named := map[int]bool{}
	for _, match := range regexp.MustCompile(`(?:\bline |\.(?:jinja|sls|yaml|json|txt):)(\d+)`).FindAllStringSubmatch(failure, -1) {
		line, _ := strconv.Atoi(match[1])
		named[line] = true
	}
	assert.LessOrEqual(t, len(named), 3, failure)
	assert.True(t, slices.ContainsFunc(*c.Expect.ErrorLines, func(line int) bool { return named[line] }),
		"one of the lines %v must be named in\n%s", *c.Expect.ErrorLines, failure)
}
