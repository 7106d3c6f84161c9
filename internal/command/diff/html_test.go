package diff

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
)

// The script uses the page as a reader would, and leaves what it saw in the title.
const reader = `<script>
(async () => {
  const seen = [], all = selector => [...document.querySelectorAll(selector)];
  const look = (label, selector) => seen.push(label + ": " + all(selector).map(element => element.textContent).join(","));
  const open = fold => new Promise(done => { fold.addEventListener("toggle", done); fold.querySelector("summary").click(); });
  look("overview", "dt");
  seen.push("folded: " + all(".section").length + " " + all("[open], .change, pre").length);
  await open(all(".section")[1]);
  look("changes", ".change b");
  await open(all(".change")[0]);
  look("marks", "mark");
  look("places", ".change > small");
  document.getElementById("unfold").click();
  seen.push("markup: " + all("img").length + " " + (document.getElementById("groups").textContent.split("<img").length - 1));
  document.getElementById("kind-file").click();
  const node = document.getElementById("node");
  node.value = "web1";
  node.dispatchEvent(new Event("input"));
  look("filtered", ".change summary");
  document.title = seen.join("|");
})();
</script>`

func TestPageInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium")
	}
	const markup = `</script><!--<img src=x>`
	listen := func(file string) Change {
		source := &diag.Source{Name: file}
		return Change{Heading: Heading{Pillar, Changed, "listen"}, Source: source.At(1), Detail: "-host a, port 80;\n+host b, port 443;\n"}
	}
	report := &Report{Old: markup, Nodes: []string{"web1", "web10"}}
	report.Check.Findings = []finding.Finding{{Severity: finding.Error, Message: markup}}
	report.group([]outcome{
		{changes: []Change{listen("a.yml"), {Heading: Heading{File, Added, markup}, Detail: "+" + markup + "\n"}}},
		{changes: []Change{listen("b.yml"), {Heading: Heading{Reaction, Restarts, "nginx"}}}},
	})
	page, err := HTML(report)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "diff.html")
	require.NoError(t, os.WriteFile(file, []byte(page+reader), 0o600))
	// The browser can resolve no name, so its own services reach nothing.
	dom, err := exec.CommandContext(t.Context(), chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "--virtual-time-budget=10000", "--dump-dom", "file://"+file).Output()
	require.NoError(t, err)
	title := regexp.MustCompile(`<title>(.*)</title>`).FindSubmatch(dom)
	require.NotNil(t, title)
	assert.Equal(t, []string{
		"overview: nodes,restarts,other changes",
		"folded: 4 0",
		"changes: pillar changed: listen",
		"marks: a,80,b,443",
		"places: on web1: a.yml:1,on web10: b.yml:1",
		"markup: 0 3",
		"filtered: pillar changed: listena.yml:1",
	}, strings.Split(html.UnescapeString(string(title[1])), "|"))
}
