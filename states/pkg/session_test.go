package pkg_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

// outcome is one state's return.
type outcome struct {
	Result   *bool
	Comment  string
	Changes  json.RawMessage
	Warnings []string
}

// run maps the names of a run's states to their returns.
type results map[string]outcome

// verdicts says of each state whether it failed, is pending, changed something or found all in order.
func (r results) verdicts() map[string]string {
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

// session applies states on a node.
type session struct {
	*nodetest.Node
	t *testing.T
}

func (s session) step(name string, test func(*testing.T, session)) {
	s.t.Run(name, func(t *testing.T) { test(t, session{s.For(t), t}) })
}

// apply runs an SLS, and checks the verdicts, which are given as "name verdict; name verdict".
func (s session) apply(sls, verdicts string, arguments ...string) results {
	s.t.Helper()
	s.WriteFile("/srv/salt/main.sls", sls)
	result := s.Run(append([]string{"gosalt", "call", "--local", "--out=json", "state.apply", "main"}, arguments...)...)
	var output struct{ Local results }
	require.NoError(s.t, json.Unmarshal([]byte(result.Stdout), &output), result)
	states, wanted := results{}, map[string]string{}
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

// converge checks that the named states are pending in a preview, then change, and then stay as they are.
func (s session) converge(sls string, names ...string) results {
	s.t.Helper()
	all := func(verdict string) string { return strings.Join(names, " "+verdict+"; ") + " " + verdict }
	s.apply(sls, all("pending"), "test=True")
	changed := s.apply(sls, all("changed"))
	s.apply(sls, all("same"))
	return changed
}

// call returns an execution function's result as JSON.
func (s session) call(words string) string {
	s.t.Helper()
	var output struct{ Local json.RawMessage }
	require.NoError(s.t, json.Unmarshal([]byte(s.Shell("gosalt call --local --out=json "+words)), &output))
	return string(output.Local)
}

// spyOn logs the runs of a program from now on. The result returns, and forgets, those so far.
func (s session) spyOn(program string) (runs func() []string) {
	s.Shell(fmt.Sprintf(`cd /usr/local/sbin; : >/run/%[1]s.log
		printf '#!/bin/sh\necho "$*" >>/run/%[1]s.log\nexec /usr/bin/%[1]s "$@"\n' >%[1]s; chmod 755 %[1]s`, program))
	s.t.Cleanup(func() { s.Shell("rm /usr/local/sbin/" + program) })
	return func() []string {
		return strings.FieldsFunc(s.Shell(fmt.Sprintf("cat /run/%[1]s.log; : >/run/%[1]s.log", program)), func(r rune) bool { return r == '\n' })
	}
}
