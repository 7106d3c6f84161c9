package status

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host/linux"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
	"gosalt/modules"
)

// The only process that gets a signal is the test's own child, whose command line holds a random word.
func TestRealProcesses(t *testing.T) {
	word := "w" + rand.Text()
	child := exec.CommandContext(t.Context(), "sh", "-c", "echo; read line", word)
	_, err := child.StdinPipe()
	require.NoError(t, err)
	output, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	_, err = output.Read(make([]byte, 1))
	require.NoError(t, err)
	pid := fmt.Sprint(child.Process.Pid)

	machine := linux.New(linux.Options{})
	call := func(name string, words ...string) string {
		answer, err := modules.NewTable(Functions()).Call(t.Context(), nil, machine, name, pyyaml.SplitArguments(words))
		if err != nil {
			return err.Error()
		}
		return value.Repr(answer)
	}
	assert.Equal(t, "None", call("ps.pgrep", word))
	assert.Equal(t, "None", call("ps.pgrep", word, "user=no-such-user", "full=true"))
	assert.Equal(t, "None", call("ps.pgrep", "line."+word, "full=true"))
	assert.Equal(t, "["+pid+"]", call("ps.pgrep", "line."+word, "full=true", "pattern_is_regex=true"))
	assert.NotRegexp(t, fmt.Sprintf(`\b%d\b`, os.Getpid()), call("ps.pgrep", os.Args[0], "full=true"))
	assert.Equal(t, "'"+pid+"'", call("status.pid", word+"$"))
	assert.Contains(t, call("status.procs"), "'cmd': 'sh -c echo; read line "+word+"'")
	assert.Contains(t, call("ps.get_pid_list"), pid)
	assert.Equal(t, fmt.Sprintf("{'name': 'sh', 'ppid': %d}", os.Getpid()), call("ps.proc_info", pid, "[name, ppid]"))
	assert.Contains(t, call("ps.proc_info", pid, "environ"), "attrs takes pid, ppid")
	assert.Regexp(t, `^\[\{'cmd': .*'mem': \{'rss': \d+[^{]*$`, call("ps.top", "1", "0"))
	if _, err := exec.LookPath("ps"); err == nil {
		assert.Contains(t, call("ps.psaux", word), word+"'], '1 occurrence(s).']")
	}

	assert.Equal(t, "True", call("ps.kill_pid", pid, "sigcont"))
	assert.Equal(t, "{'killed': ["+pid+"]}", call("ps.pkill", word, "full=true"))
	left, err := PIDs{child.Process.Pid}.AwaitEnd(t.Context(), machine)
	require.NoError(t, err)
	assert.Empty(t, left)
	assert.Equal(t, "None", call("ps.pkill", word, "full=true"))
	assert.EqualError(t, child.Wait(), "signal: terminated")
}
