package explain

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"gosalt/engine/project"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/value"
)

// model maps the path of a file to its lines.
type model map[string][]string

func (m model) explain(t *rapid.T, key string) (*Answer, error) {
	fsys := afero.NewMemMapFs()
	for name, lines := range m {
		require.NoError(t, afero.WriteFile(fsys, name, []byte(strings.Join(lines, "\n")), 0o644))
	}
	project, err := project.Open(project.Layout{Fs: fsys, Dir: "p"})
	require.NoError(t, err)
	return Explain(context.Background(), project, Question{Node: "n", Key: key, OriginOnly: true})
}

// drawFile writes one scalar to a line. Keys refer only to earlier ones, so that there is no cycle.
func drawFile(t *rapid.T, name string, classes []string, complete bool) []string {
	listed := classes
	if !complete && len(classes) > 0 {
		listed = append([]string{"c0"}, rapid.SliceOfN(rapid.SampledFrom(classes), 0, 3).Draw(t, "classes")...)
	}
	lines := []string{"classes: [" + strings.Join(listed, ", ") + "]", "parameters:"}
	prefix := func() string {
		if complete {
			return ""
		}
		return rapid.SampledFrom([]string{"", "", "", "", "~", "="}).Draw(t, "prefix")
	}
	scalar := func(earlier int) string {
		forms := []string{fmt.Sprint(name, len(lines)), "same", "null"}
		for i := range earlier {
			forms = append(forms, fmt.Sprintf("${s%d}", i), fmt.Sprintf("x${s%d}", i))
		}
		return rapid.SampledFrom(forms).Draw(t, "scalar")
	}
	defines := func() bool { return complete || rapid.Bool().Draw(t, "defines") }
	for i := range 3 {
		if defines() {
			lines = append(lines, fmt.Sprintf("  %ss%d: %s", prefix(), i, scalar(i)))
		}
	}
	for i := range 3 {
		switch head := fmt.Sprintf("  %sm%d:", prefix(), i); {
		case !defines():
		case i > 0 && rapid.Bool().Draw(t, "refers"):
			lines = append(lines, fmt.Sprintf("%s ${m%d}", head, rapid.IntRange(0, i-1).Draw(t, "target")))
		default:
			lines = append(lines, head)
			lines = append(lines, "    "+prefix()+rapid.SampledFrom([]string{"a", "b"}).Draw(t, "member")+": "+scalar(3))
		}
	}
	return lines
}

func TestEditingTheWinnerChangesTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := model{"p/reclass-config.yml": {"strict_constant_parameters: false"}}
		var classes []string
		for i := range rapid.IntRange(1, 5).Draw(t, "count") {
			name := fmt.Sprint("c", i)
			files["p/classes/"+name+".yml"], classes = drawFile(t, name, classes, i == 0), append(classes, name)
		}
		files["p/nodes/n.yml"] = drawFile(t, "n", classes, false)
		explained := 0
		for _, key := range []string{"s0", "s1", "s2", "m0:a", "m0:b", "m1:a", "m1:b", "m2:a", "m2:b"} {
			answer, err := files.explain(t, key)
			if err != nil {
				require.ErrorContains(t, err, "the pillar has no key")
				continue
			}
			explained++
			winners := slices.DeleteFunc(slices.Clone(answer.Definitions), func(d Definition) bool { return d.Role != Wins })
			require.Len(t, winners, 1, answer.Text())
			require.Equal(t, answer.Winner, winners[0].Pos)

			edited, file := maps.Clone(files), answer.Winner.Source.Name
			edited[file] = slices.Clone(files[file])
			written, _, _ := strings.Cut(files[file][answer.Winner.Line-1], ":")
			edited[file][answer.Winner.Line-1] = written + ": edited"
			after, err := edited.explain(t, key)
			require.NoError(t, err)
			require.Equal(t, value.Str("edited"), after.Value, "%s\n%v", answer.Text(), files)
		}
		require.GreaterOrEqual(t, explained, 3)
	})
}
