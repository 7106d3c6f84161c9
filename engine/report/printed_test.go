package report_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

var (
	saltCall = flag.String("salt-call", "", "record Salt's texts with this program")
	accept   = flag.Bool("accept", false, "record how gosalt's texts differ from Salt's")
)

// TestPrinted holds `gosalt call` to the texts that Salt printed; see testdata/printed/README.md.
func TestPrinted(t *testing.T) {
	syscall.Umask(0o022)
	gosalt := nodetest.Build(t)
	paths, err := filepath.Glob("../../testdata/printed/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	listed, err := os.ReadFile("../../docs/compatibility.md")
	require.NoError(t, err)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			scenario, err := txtar.ParseFile(path)
			require.NoError(t, err)
			if *saltCall != "" {
				record(t, path, scenario, "salt", transcript(t, scenario, *saltCall))
			}
			difference := diff.Diff("salt", section(scenario, "salt"), "gosalt", transcript(t, scenario, gosalt, "call"))
			if *accept {
				record(t, path, scenario, "difference", difference)
			}
			assert.Equal(t, string(section(scenario, "difference")), string(difference))
			reasons := regexp.MustCompile(`(?m)^Differs: (.+)$`).FindAllSubmatch(scenario.Comment, -1)
			assert.Equal(t, len(difference) > 0, len(reasons) > 0, "a difference, and only that, needs its reason")
			for _, reason := range reasons {
				assert.True(t, strings.Contains(string(listed), "\n| "+string(reason[1])), "%q is not listed", reason[1])
			}
		})
	}
}

// transcript runs a scenario's calls in a folder of their own, and returns their output without what varies.
func transcript(t *testing.T, scenario *txtar.Archive, program ...string) []byte {
	top := t.TempDir()
	work := filepath.Join(top, "w")
	settings := fmt.Sprintf("id: node1\nroot_dir: %[1]s/root\nenable_fqdns_grains: false\nfile_roots: {base: [%[1]s/formulas]}\npillar_roots: {base: [%[1]s/pillar]}\n", top)
	files := []txtar.File{{Name: "etc/minion", Data: []byte(settings)}}
	for _, file := range scenario.Files {
		files = append(files, txtar.File{Name: file.Name, Data: []byte(strings.ReplaceAll(string(file.Data), "@W@", work))})
	}
	require.NoError(t, txtar.Write(&txtar.Archive{Files: files}, top))
	require.NoError(t, os.MkdirAll(work, 0o755))
	var text strings.Builder
	for line := range strings.Lines(string(scenario.Comment)) {
		if call, ok := strings.CutPrefix(line, "$ "); ok {
			argv := slices.Concat(program, []string{"--local", "-c", top + "/etc", "--retcode-passthrough", "--log-level=quiet"}, strings.Fields(call))
			command := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
			command.Dir, command.Env = work, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + top, "SHELL=/bin/sh", "LC_ALL=C.UTF-8"}
			output, err := command.Output()
			require.NotNil(t, command.ProcessState, "%v", err)
			fmt.Fprintf(&text, "%s%s[exit %d]\n", line, output, command.ProcessState.ExitCode())
		}
	}
	steady := strings.NewReplacer(work, "@W@", top, "@T@", "\x1b", "␛").Replace(text.String())
	for pattern, stand := range map[string]string{
		`\d\d:\d\d:\d\d\.\d+`:              "TIME",
		`(Duration:|run time:) +\S+ m?s\b`: "$1 SPAN",
		`owned by \S+:\S+`:                 "owned by USER:GROUP",
		`(pid:\n +)\d+`:                    "${1}PID",
	} {
		steady = regexp.MustCompile(pattern).ReplaceAllString(steady, stand)
	}
	return []byte(steady)
}

func section(scenario *txtar.Archive, name string) []byte {
	for _, file := range scenario.Files {
		if file.Name == name {
			return file.Data
		}
	}
	return nil
}

// record replaces a section, or drops it if there is no data.
func record(t *testing.T, path string, scenario *txtar.Archive, name string, data []byte) {
	scenario.Files = slices.DeleteFunc(scenario.Files, func(file txtar.File) bool { return file.Name == name })
	if len(data) > 0 {
		scenario.Files = append(scenario.Files, txtar.File{Name: name, Data: data})
	}
	require.NoError(t, os.WriteFile(path, txtar.Format(scenario), 0o644))
}
