package diff

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The script uses the page as a reader would, and leaves what it saw in the title.
const reader = `<script>
const seen = [], look = () => seen.push(document.querySelectorAll("details").length), node = document.getElementById("node");
look();
document.getElementById("kind-file").click(); look();
node.value = "web1"; node.dispatchEvent(new Event("input")); look();
seen.push(document.querySelectorAll("img").length, document.getElementById("groups").textContent.includes("<img"));
document.title = seen.join(" ");
</script>`

func TestPageInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium")
	}
	const markup = `</script><!--<img src=x>`
	report := &Report{Old: markup, Nodes: []string{"web1", "web10"}}
	report.group([]outcome{
		{changes: []Change{{Heading: Heading{Pillar, Added, markup}, Detail: "+" + markup + "\n"}, {Heading: Heading{File, Added, "/etc/a"}}}},
		{changes: []Change{{Heading: Heading{State, Removed, "cmd.run a"}}}},
	})
	page, err := HTML(report)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "diff.html")
	require.NoError(t, os.WriteFile(file, []byte(page+reader), 0o600))
	dom, err := exec.CommandContext(t.Context(), chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--dump-dom", "file://"+file).Output()
	require.NoError(t, err)
	assert.Contains(t, string(dom), "<title>3 2 1 0 true</title>")
}
