//go:build linux

package overlay_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/host"
	"gosalt/internal/host/linux"
	"gosalt/internal/host/overlay"
)

// operation is a call whose outcome, as text, must be the same on every host.
type operation struct {
	name string
	call func(host.Host) string
}

func (o operation) GoString() string { return o.name }

// outcome keeps all that a caller can tell from an error.
func outcome(err error) string {
	if err == nil {
		return "ok"
	}
	return fmt.Sprint(err, errors.Is(err, fs.ErrNotExist), errors.Is(err, host.ErrForeignLink))
}

func summary(info host.Info, err error) string {
	if info.Kind == host.Dir {
		info.Size, info.Links = 0, 0
	}
	return fmt.Sprint(info.Name, info.Kind, info.Mode, info.UID, info.GID, info.Size, info.Links, info.Target, outcome(err))
}

func contentOf(view host.FileView, path host.Path) string {
	data, err := host.ReadFile(view, path)
	return string(data) + outcome(err)
}

func listing(view host.FileView, dir host.Path) string {
	infos, err := view.ReadDir(dir)
	text := outcome(err) + "\n"
	for _, info := range infos {
		text += string(dir) + " " + summary(info, nil) + "\n"
		switch info.Kind {
		case host.Dir:
			text += listing(view, dir.Join(info.Name))
		case host.File:
			text += contentOf(view, dir.Join(info.Name)) + "\n"
		}
	}
	return text
}

func drawAttrs(t *rapid.T) (attrs host.Attrs, text string) {
	ids := []int{os.Geteuid(), 4001, 4002}
	modes := []host.Mode{0o700, 0o755, 0o2775, 0o4755, 0o1777, 0o500}
	if rapid.Bool().Draw(t, "has mode") {
		attrs.Mode = new(rapid.SampledFrom(modes).Draw(t, "mode"))
		text += fmt.Sprint(" mode ", *attrs.Mode)
	}
	switch rapid.IntRange(0, 5).Draw(t, "other") {
	case 1, 2:
		attrs.UID = new(rapid.SampledFrom(ids).Draw(t, "uid"))
		text += fmt.Sprint(" uid ", *attrs.UID)
	case 3:
		attrs.GID, text = new(4001), text+" gid"
	case 4:
		attrs.Umask, text = new(host.Mode(0o027)), text+" umask"
	}
	return attrs, text
}

func operations(root host.Path) *rapid.Generator[operation] {
	relative := rapid.Custom(func(t *rapid.T) string {
		depth := rapid.SampledFrom([]int{1, 1, 1, 2, 2, 3}).Draw(t, "depth")
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), depth, depth).Draw(t, "names"), "/")
	})
	return rapid.Custom(func(t *rapid.T) operation {
		path, other := root.Join(relative.Draw(t, "path")), relative.Draw(t, "other")
		attrs, text := drawAttrs(t)
		// No target leads out of root, however the link is moved.
		target := rapid.SampledFrom([]string{other, other + "/", "./" + other, string(root.Join(other)), string(root)}).Draw(t, "target")
		putDir := operation{"PutDir", func(h host.Host) string { return outcome(h.PutDir(path, attrs)) }}
		drawn := rapid.SampledFrom([]operation{
			putDir, putDir,
			{"PutFile", func(h host.Host) string { return outcome(h.PutFile(path, host.Bytes(other), attrs)) }},
			{"PutSymlink " + target, func(h host.Host) string { return outcome(h.PutSymlink(path, target, attrs)) }},
			{"PutHardlink " + other, func(h host.Host) string { return outcome(h.PutHardlink(path, root.Join(other))) }},
			{"Rename " + other, func(h host.Host) string { return outcome(h.Rename(path, root.Join(other))) }},
			{"SetAttrs", func(h host.Host) string { return outcome(h.SetAttrs(path, attrs)) }},
			{"Remove", func(h host.Host) string { return outcome(h.Remove(path)) }},
			{"Read", func(h host.Host) string {
				resolved, err := h.Resolve(path)
				return fmt.Sprintln(summary(h.Lstat(path)), summary(h.Stat(path)), resolved, outcome(err), contentOf(h, path), listing(h, path))
			}},
		}).Draw(t, "kind")
		drawn.name += " " + strings.TrimPrefix(string(path), string(root)) + text
		return drawn
	})
}

// scratch returns a folder for one sequence, in memory if it can, as every replacement is synced.
func scratch(t *rapid.T) host.Path {
	dir, err := os.MkdirTemp("/dev/shm", "gosalt-test-")
	if err != nil {
		dir, err = os.MkdirTemp("", "gosalt-test-")
	}
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
			if entry.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
		require.NoError(t, os.RemoveAll(dir))
	})
	return host.Path(dir)
}

func TestOverlaysAgreeWithLinux(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		root, machine := scratch(t), linux.New(linux.Options{})
		for _, step := range rapid.SliceOfN(operations(root), 5, 30).Draw(t, "setup") {
			step.call(machine)
		}
		before := listing(machine, root)
		steps := rapid.SliceOfN(operations(root), 10, 40).Draw(t, "steps")
		stackAt := rapid.IntRange(0, len(steps)).Draw(t, "stack at")
		preview := overlay.New(machine, overlay.Options{})
		var predicted []string
		for i, step := range steps {
			if i == stackAt {
				preview = overlay.New(preview, overlay.Options{})
			}
			predicted = append(predicted, step.call(preview))
		}
		predictedTree := listing(preview, root)
		require.Equal(t, before, listing(machine, root), "the preview wrote")
		for i, step := range steps {
			require.Equal(t, step.call(machine), predicted[i], "step %d: %s", i, step.name)
		}
		require.Equal(t, listing(machine, root), predictedTree)
	})
}
