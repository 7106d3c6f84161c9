package main

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var sequences = flag.Int("sequences", 100, "how many random sequences TestPreviewForetellsTheRun tries")

// scenario is a random tree with a random sequence of states, all below one folder.
type scenario struct {
	*rand.Rand
	dir string
}

func (s scenario) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s scenario) path(area string) string {
	return filepath.Join(s.dir, "w", area, s.pick("a", "b", "c", "a", "b", "a/a", "a/b", "b/a", "a/a/a"))
}

func (s scenario) text() string { return s.pick("one\n", "one\ntwo\n", "two", "", "k=1\n") }

// plant ignores what cannot be made, such as a file beneath a file.
func (s scenario) plant(area string) {
	_ = os.MkdirAll(filepath.Join(s.dir, "w", area), 0o755)
	for range s.IntN(7) {
		switch path := s.path(area); s.IntN(6) {
		case 0, 1:
			_ = os.Mkdir(path, []fs.FileMode{0o755, 0o700}[s.IntN(2)])
		case 2:
			_ = os.Symlink(s.path(area), path)
		default:
			_ = os.WriteFile(path, []byte(s.text()), []fs.FileMode{0o644, 0o600}[s.IntN(2)])
		}
	}
}

// state returns a function with its arguments, and whether it is meant to change nothing the second time.
func (s scenario) state(area string) (string, bool) {
	maybe := func(arguments ...string) string {
		return strings.Join(slices.DeleteFunc(arguments, func(string) bool { return s.IntN(2) == 0 }), "")
	}
	name, other := "name: "+s.path(area)+", ", s.path(area)
	switch s.IntN(14) {
	case 0, 1:
		return fmt.Sprintf("file.managed: [%scontents: %q, %s]", name, s.text(), maybe("makedirs: true, ", "mode: 600, ", "follow_symlinks: false, ")), true
	case 2:
		return fmt.Sprintf("file.managed: [%ssource: %s, %s]", name, other, maybe("makedirs: true, ", "replace: false, ")), true
	case 3, 4:
		return fmt.Sprintf("file.directory: [%s%s]", name, maybe("makedirs: true, ", "mode: 750, ", "force: true, ", "clean: true, ")), true
	case 5:
		return fmt.Sprintf("file.directory: [%sdir_mode: 700, file_mode: 640, recurse: [mode]]", name), true
	case 6:
		return fmt.Sprintf("file.symlink: [%starget: %s, %s]", name, other, maybe("makedirs: true, ", "force: true, ")), true
	case 7:
		return fmt.Sprintf("file.absent: [%s]", name), true
	case 8:
		return fmt.Sprintf("file.append: [%stext: two, %s]", name, maybe("makedirs: true, ")), true
	case 9:
		return fmt.Sprintf("file.replace: [%spattern: '^one', repl: three, %s]", name, maybe("append_if_not_found: true, ")), true
	case 10:
		// A copy or a move into its own source can go on for ever.
		return fmt.Sprintf("file.%s: [%ssource: %s, %s]", s.pick("copy", "rename"), name, other, maybe("force: true, ", "makedirs: true, ")), false
	case 11:
		return fmt.Sprintf("file.recurse: [%ssource: salt://tree, %s]", name, maybe("clean: true, ", "file_mode: 600, ")), true
	case 12:
		return fmt.Sprintf("archive.extracted: [%ssource: salt://tree.tar, enforce_toplevel: false, %s]", name, maybe("force: true, ")), true
	}
	return fmt.Sprintf("file.%s: [%s]", s.pick("exists", "missing"), name), true
}

// lay writes the project. Apart, each state has a tree of its own, so that none can undo another.
func (s scenario) lay(t *testing.T, apart bool) (sls string, idempotent bool) {
	idempotent = apart
	for i := range 1 + s.IntN(8) {
		area := "shared"
		if apart {
			area = fmt.Sprint(i)
		}
		if apart || i == 0 {
			s.plant(area)
		}
		state, settles := s.state(area)
		if i > 0 && s.IntN(4) == 0 {
			state = fmt.Sprintf("%s%s: [s%d]]", strings.TrimSuffix(strings.TrimSuffix(state, "]"), ", ")+", ", s.pick("require", "onchanges", "watch"), s.IntN(i))
		}
		sls, idempotent = sls+fmt.Sprintf("s%d: {%s}\n", i, state), idempotent && settles
	}
	writeTree(t, s.dir, map[string]string{
		"gosalt.yml": "id: n\nroot_dir: " + s.dir + "/root\n", "formulas/main.sls": sls,
		"formulas/tree/a": "one\n", "formulas/tree/b/a": "two\n", "formulas/tree.tar": string(tarOf(map[string]string{"a": "one\n", "b/a": "two\n"})),
	})
	return sls, idempotent
}

// stamp changes whenever anything below dir is written.
func stamp(t *testing.T, dir string) string {
	var description strings.Builder
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&description, path, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
		return err
	}))
	return description.String()
}

func verdicts(t *testing.T, argv ...string) (applied, string) {
	output, _ := exec.Command(argv[0], argv[1:]...).Output()
	return parseApplied(t, string(output)), string(output)
}

// TestPreviewForetellsTheRun checks that a preview writes nothing, that each of its verdicts is the real
// run's, and that a second run changes nothing. Where the user may mount, the preview's folder is read-only.
func TestPreviewForetellsTheRun(t *testing.T) {
	readOnly := func(dir string) []string {
		return []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount --bind -o ro "$0" "$0" && exec "$@"`, dir}
	}
	if probe := readOnly(t.TempDir()); exec.Command(probe[0], append(probe[1:], "true")...).Run() != nil {
		t.Log("cannot mount; comparing time stamps only")
		readOnly = func(string) []string { return nil }
	}
	for seed := range *sequences {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := scenario{rand.New(rand.NewPCG(uint64(seed), 0)), t.TempDir()}
			sls, idempotent := s.lay(t, seed%3 == 0)
			apply := []string{"gosalt", "apply", "main", "-C", s.dir, "--output", "json"}
			before := stamp(t, s.dir)
			preview, previewText := verdicts(t, slices.Concat(readOnly(s.dir), apply, []string{"--test"})...)
			require.Equal(t, before, stamp(t, s.dir), "the preview wrote")
			first, firstText := verdicts(t, apply...)
			require.NotEmpty(t, first.States, firstText)
			require.Equal(t, first, preview, "%s\n%s\npreview: %s\nrun: %s", before, sls, previewText, firstText)
			if idempotent && len(first.with("failed")) == 0 {
				second, secondText := verdicts(t, apply...)
				require.Empty(t, second.with("changed", "failed"), "%s\n%s\n%s", before, sls, secondText)
			}
		})
	}
}
