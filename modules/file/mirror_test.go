package file

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
)

func growTree(t *rapid.T, h host.Host, at host.Path, depth int) {
	attrs := host.Attrs{Mode: new(rapid.SampledFrom([]host.Mode{0o700, 0o755}).Draw(t, "mode"))}
	switch kind := rapid.IntRange(0, 4).Draw(t, "kind"); {
	case depth == 0 || kind > 2 && depth < 3:
		require.NoError(t, h.PutDir(at, attrs))
		for _, name := range []string{"a", "b", "c"} {
			growTree(t, h, at.Join(name), depth+1)
		}
	case kind == 1:
		require.NoError(t, h.PutFile(at, host.Bytes(rapid.StringMatching("[xy]?").Draw(t, "text")), attrs))
	case kind == 2:
		require.NoError(t, h.PutSymlink(at, rapid.SampledFrom([]string{"a", "/outside"}).Draw(t, "target"), host.Attrs{}))
	}
}

func describeTree(t *rapid.T, view host.View, top host.Path) (lines []string) {
	require.NoError(t, Walk(view, top, func(member Member) (err error) {
		var data []byte
		if member.Kind == host.File {
			data, err = host.ReadFile(view, member.Path)
		}
		lines = append(lines, fmt.Sprint(member.Relative, member.Kind, member.Mode, member.Target, string(data)))
		return err
	}))
	return lines
}

func TestMirrorConvergesInsideItsTree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := overlay.New(image.New(image.Profile{Name: "debian"}), overlay.Options{})
		for _, top := range []host.Path{"/from", "/to", "/outside"} {
			growTree(t, h, top, 0)
		}
		source, outside := describeTree(t, h, "/from"), describeTree(t, h, "/outside")
		mirror := Mirror{From: "/from", To: "/to", Prune: true}
		steps, err := mirror.Plan(h)
		require.NoError(t, err)
		require.NoError(t, steps.Run(h))
		require.Equal(t, source, describeTree(t, h, "/to"))
		require.Equal(t, outside, describeTree(t, h, "/outside"))

		steps, err = mirror.Plan(h)
		require.NoError(t, err)
		require.Empty(t, steps)
	})
}
