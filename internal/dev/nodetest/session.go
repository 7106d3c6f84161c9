package nodetest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Outcome is one state's return.
type Outcome struct {
	Result   *bool
	Comment  string
	Changes  json.RawMessage
	Warnings []string
}

// Results maps the names of a run's states to their returns.
type Results map[string]Outcome

// verdicts says of each state whether it failed, is pending, changed something or found all in order.
func (r Results) verdicts() map[string]string {
	verdicts := map[string]string{}
	for name, state := range r {
		switch {
		case state.Result == nil:
			verdicts[name] = "pending"
		case !*state.Result:
			verdicts[name] = "failed"
		case string(state.Changes) != "{}":
			verdicts[name] = "changed"
		default:
			verdicts[name] = "same"
		}
	}
	return verdicts
}

// Session applies states on a node.
type Session struct {
	*Node
	t *testing.T
}

func NewSession(t *testing.T, node *Node) Session { return Session{node.For(t), t} }

// Step runs a subtest on the same node.
func (s Session) Step(name string, test func(*testing.T, Session)) {
	s.t.Run(name, func(t *testing.T) { test(t, NewSession(t, s.Node)) })
}

// Apply runs an SLS, and checks the verdicts, which are given as "name verdict; name verdict".
func (s Session) Apply(sls, verdicts string, arguments ...string) Results {
	s.t.Helper()
	s.WriteFile("/srv/salt/main.sls", sls)
	result := s.Run(append([]string{"gosalt", "call", "--local", "--out=json", "state.apply", "main"}, arguments...)...)
	var output struct{ Local Results }
	require.NoError(s.t, json.Unmarshal([]byte(result.Stdout), &output), result)
	states, wanted := Results{}, map[string]string{}
	for tag, state := range output.Local {
		states[strings.Split(tag, "_|-")[2]] = state
	}
	for pair := range strings.SplitSeq(verdicts, "; ") {
		space := strings.LastIndex(pair, " ")
		wanted[pair[:space]] = pair[space+1:]
	}
	require.Equal(s.t, wanted, states.verdicts(), result.Stdout)
	return states
}

// Converge checks that the named states are pending in a preview, then change, and then stay as they are.
func (s Session) Converge(sls string, names ...string) Results {
	s.t.Helper()
	all := func(verdict string) string { return strings.Join(names, " "+verdict+"; ") + " " + verdict }
	s.Apply(sls, all("pending"), "test=True")
	changed := s.Apply(sls, all("changed"))
	s.Apply(sls, all("same"))
	return changed
}

// Call returns an execution function's result as JSON.
func (s Session) Call(words string) string {
	s.t.Helper()
	var output struct{ Local json.RawMessage }
	require.NoError(s.t, json.Unmarshal([]byte(s.Shell("gosalt call --local --out=json "+words)), &output))
	return string(output.Local)
}

// SpyOn logs the runs of a program from now on. The result returns, and forgets, those so far.
func (s Session) SpyOn(program string) (runs func() []string) {
	s.Shell(fmt.Sprintf(`cd /usr/local/sbin; : >/run/%[1]s.log
		printf '#!/bin/sh\necho "$*" >>/run/%[1]s.log\nexec /usr/bin/%[1]s "$@"\n' >%[1]s; chmod 755 %[1]s`, program))
	s.t.Cleanup(func() { s.Shell("rm /usr/local/sbin/" + program) })
	return func() []string {
		return strings.FieldsFunc(s.Shell(fmt.Sprintf("cat /run/%[1]s.log; : >/run/%[1]s.log", program)), func(r rune) bool { return r == '\n' })
	}
}
