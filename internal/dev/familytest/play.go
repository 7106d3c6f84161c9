package familytest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/engine"
	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/engine/sim/profile"
	"gosalt/internal/dev/nodetest"
	"gosalt/internal/host"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// stage is a scenario on its way through the steps.
type stage struct {
	*testing.T
	project *project.Project
	machine host.Host
	tape    *tape
	offline *node.Node
}

func (s *scenario) play(t *testing.T, machine host.Host, recorded *tape) {
	require.NotEmpty(t, s.steps, "the scenario has no .want or .calls")
	on := &stage{T: t, project: s.open(t), machine: machine, tape: recorded}
	var err error
	on.offline, err = on.project.Simulate(t.Context(), nodetest.Name, profile.Profile{OS: s.system}, node.Options{})
	require.NoError(t, err)
	require.NoError(t, s.give(on.offline.Host()))
	require.NoError(t, recorded.Start.put(on.offline.Host()))
	for i, step := range s.steps {
		recorded.begin(fmt.Sprint(i+1, " ", step.name))
		if step.calls != "" {
			on.call(step.calls)
		} else {
			on.converge(step)
		}
	}
}

func (s *stage) node() *node.Node {
	return s.project.Node(s.Context(), nodetest.Name, s.machine, node.Options{})
}

func (s *stage) apply(target *node.Node, sls string) []*engine.Result {
	defer target.Close()
	job, err := target.Job(s.Context(), []string{sls})
	require.NoError(s, err, sls)
	outcome := target.Run(s.Context(), job, node.SomeStates, nil)
	require.NoError(s, outcome.Err, sls)
	return outcome.Results
}

// expectation is a line of a .want section: ID: VERDICT [MARK...] [| TEXT...].
type expectation struct {
	id, verdict  string
	marks, texts []string
}

func readExpectations(text string) (all []expectation) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		parts := strings.Split(strings.TrimSpace(line), " | ")
		id, rest, _ := strings.Cut(parts[0], ": ")
		words := append(strings.Fields(rest), "")
		all = append(all, expectation{id: id, verdict: words[0], marks: words[1:], texts: parts[1:]})
	}
	return all
}

func (s *stage) converge(step step) {
	previewing := s.node()
	previewing.Preview()
	effects := s.tape.effects
	preview := s.apply(previewing, step.name)
	require.Equal(s, effects, s.tape.effects, "the preview of %s acted", step.name)
	first := s.apply(s.node(), step.name)
	second := s.apply(s.node(), step.name)
	s.offline = s.offline.Again(s.Context())
	offline := s.apply(s.offline, step.name)

	wanted := readExpectations(step.want)
	require.Len(s, first, len(wanted), "%s.want has a line for each state", step.name)
	for i, want := range wanted {
		label := step.name + ": " + want.id
		assert.Equal(s, want.id+": "+want.verdict, first[i].Chunk.ID+": "+verdict(first[i]), "%s\n%s", label, account(first[i]))
		for _, text := range want.texts {
			assert.Contains(s, account(first[i]), text, label)
		}
		if !slices.Contains(want.marks, "unforeseen") && assert.Less(s, i, len(preview), label) {
			assert.Equal(s, verdict(first[i]), verdict(preview[i]), "the preview of %s\n%s", label, account(preview[i]))
			assert.Equal(s, first[i].Changes.Len() > 0, preview[i].Changes.Len() > 0, "the previewed changes of %s", label)
		}
		if !slices.Contains(want.marks, "repeats") && want.verdict != "failed" && i < len(second) {
			assert.Equal(s, "unchanged", verdict(second[i]), "the second run of %s\n%s", label, account(second[i]))
		}
		if !slices.Contains(want.marks, "online") && assert.Less(s, i, len(offline), label) && !offline[i].Unknown {
			assert.Equal(s, verdict(first[i]), verdict(offline[i]), "the offline run of %s\n%s", label, account(offline[i]))
		}
	}
}

func verdict(result *engine.Result) string {
	switch {
	case result.Status == engine.Failed:
		return "failed"
	case result.Changed():
		return "changed"
	}
	return "unchanged"
}

// account is a result's comment, and its changes as one line of JSON.
func account(result *engine.Result) string {
	return result.Summary() + "\n" + oneLine(result.Changes.Copy())
}

func oneLine(answer value.Value) string {
	text, err := pyjson.Append(nil, answer, pyjson.Options{})
	if err != nil {
		return value.Repr(answer)
	}
	return string(text)
}

// call runs lines of the form FUNCTION ARGUMENT... => JSON. After ~> stands a part of the answer, and after !> of the error.
func (s *stage) call(lines string) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		line = strings.TrimSpace(line)
		at := max(strings.Index(line, " => "), strings.Index(line, " ~> "), strings.Index(line, " !> "))
		require.Positive(s, at, "%s lacks =>, ~> or !>", line)
		words, err := shellwords.Split(line[:at])
		require.NoError(s, err, line)
		target := s.node()
		answer, _, err := target.Call(s.Context(), words[0], pyyaml.SplitArguments(words[1:]))
		target.Close()
		switch want := line[at+len(" => "):]; {
		case line[at+1] == '!':
			assert.ErrorContains(s, err, want, line)
		case !assert.NoError(s, err, line):
		case line[at+1] == '~':
			assert.Contains(s, oneLine(answer), want, line)
		default:
			assert.Equal(s, want, oneLine(answer), line)
		}
	}
}
