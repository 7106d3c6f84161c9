package main

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var kills = flag.Int("kills", 25, "how many runs TestKilledRunsLoseNothing kills")

const crashSLS = `{% set dir, v = pillar.dir, pillar.version %}
{% for i in range(4) %}
file{{ i }}: {file.managed: [name: {{ dir }}/f{{ i }}, contents: {{ ((v ~ '\n') * 20000) | json }}, show_changes: false]}
react{{ i }}: {cmd.run: [name: 'echo {{ v }} > {{ dir }}/../reacted{{ i }}', onchanges: [file{{ i }}]]}
{% endfor %}
edit: {file.replace: [name: {{ dir }}/edited, pattern: '^\d+$', repl: '{{ v }}', backup: false, show_changes: false]}
link: {file.symlink: [name: {{ dir }}/link, target: '{{ v }}']}
unpack: {archive.extracted: [name: {{ dir }}, source: salt://tree.tar, enforce_toplevel: false]}
react4: {cmd.wait: [name: 'echo {{ v }} > {{ dir }}/../reacted4', watch: [edit, link]]}
react5: {cmd.wait: [name: 'echo {{ v }} > {{ dir }}/../reacted5', listen: [archive: unpack]]}
`

// TestKilledRunsLoseNothing kills runs at random moments. Each file must be wholly old or wholly new,
// and the next run must converge, with every reaction done and no temporary file left.
func TestKilledRunsLoseNothing(t *testing.T) {
	dir := t.TempDir()
	content := func(version int) string { return strings.Repeat(fmt.Sprintln(version), 20000) }
	writeTree(t, dir, map[string]string{"gosalt.yml": "id: n\nroot_dir: " + dir + "/root\n", "formulas/main.sls": crashSLS, "w/edited": content(0)})
	apply := func(version int) *exec.Cmd {
		writeTree(t, dir, map[string]string{"formulas/tree.tar": string(tarOf(map[string]string{"x0": content(version), "x1": content(version)}))})
		return exec.Command("gosalt", "apply", "main", "-C", dir, "--set", "dir="+dir+"/w", "--set", fmt.Sprint("version=", version))
	}
	files := []string{"edited", "f0", "f1", "f2", "f3", "x0", "x1"}
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return string(data)
	}
	var usual time.Duration
	converge := func(version int) {
		start := time.Now()
		output, err := apply(version).CombinedOutput()
		require.NoError(t, err, "%s", output)
		usual = max(usual*9/10, time.Since(start))
		for _, name := range files {
			require.True(t, read("w/"+name) == content(version), name)
		}
		for i := range 6 {
			require.Equal(t, fmt.Sprintln(version), read(fmt.Sprint("reacted", i)), "reaction %d was lost", i)
		}
		members, err := os.ReadDir(dir + "/w")
		require.NoError(t, err)
		require.Len(t, members, len(files)+1, "litter")
		require.NoError(t, filepath.WalkDir(dir+"/root", func(path string, entry fs.DirEntry, err error) error {
			isUndo := filepath.Base(filepath.Dir(path)) == "undo" && filepath.Ext(path) == ".log"
			require.True(t, entry.IsDir() || entry.Name() == "lock" || isUndo || strings.HasPrefix(filepath.Ext(path), ".json"), "litter: %s", path)
			return err
		}))
	}
	converge(1)
	random := rand.New(rand.NewPCG(1, 0))
	for version, killed := 2, 0; killed < *kills; version++ {
		run := apply(version)
		require.NoError(t, run.Start())
		time.Sleep(time.Duration(random.Int64N(int64(usual))))
		require.NoError(t, run.Process.Kill())
		if run.Wait() != nil {
			killed++
		}
		for _, name := range files {
			got := read("w/" + name)
			require.True(t, got == content(version) || got == content(version-1), "%s is half written", name)
		}
		converge(version)
	}
}
