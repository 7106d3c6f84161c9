package sysconf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/linux"
	"gosalt/internal/minion"
)

func TestReadParsesOnceAndSeesEveryChange(t *testing.T) {
	path := filepath.Join(t.TempDir(), "table")
	env := (&minion.Env{Memory: &minion.Memory{}}).On(linux.New(linux.Options{}))
	parsed := 0
	read := func() *Table[string] {
		table, err := Read(env, host.Path(path), func(line string) string { parsed++; return line })
		require.NoError(t, err)
		return table
	}
	write := func(text string, when time.Time) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		require.NoError(t, os.Chtimes(path, when, when))
	}
	write("a\nb\n", time.Unix(1, 0))
	read().Append("not saved")
	assert.Equal(t, "a\nb\n", read().String())
	assert.Equal(t, 3, parsed)

	// Two writes can fall within one tick of the file system's clock.
	soon := time.Now().Add(time.Hour)
	for _, text := range []string{"c\nd\n", "e\nf\n"} {
		write(text, soon)
		assert.Equal(t, text, read().String())
	}
}

func FuzzParseKeepsText(f *testing.F) {
	f.Add("a\r\nb\n\nc")
	f.Fuzz(func(t *testing.T, text string) {
		text += "\n"
		assert.Equal(t, text, Parse(text, strings.TrimSpace).String())
	})
}

// kernel counts its reads.
type kernel struct {
	host.Host
	reads int
}

func (k *kernel) Content(path host.Path) (host.Content, error) {
	k.reads++
	return k.Host.Content(path)
}

func TestTheKernelIsAskedAgainOnlyAfterAnEffect(t *testing.T) {
	machine := &kernel{Host: linux.New(linux.Options{})}
	if !HasKernel(machine) {
		t.Skip("there is no /proc")
	}
	env := (&minion.Env{Memory: &minion.Memory{}}).On(machine)
	for i, effect := range []func() error{
		func() error { return nil },
		func() error { return machine.Opaquely(func() error { return nil }) },
		func() error { return machine.Wait(t.Context(), 0) },
		func() error {
			_, err := machine.Probe(t.Context(), host.Command{Argv: []string{"true"}, Authored: true})
			return err
		},
	} {
		require.NoError(t, effect())
		for range 3 {
			_, err := Read(env, "/proc/self/mountinfo", strings.TrimSpace)
			require.NoError(t, err)
		}
		assert.Equal(t, i+1, machine.reads)
	}
}
