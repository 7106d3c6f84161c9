package finding

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
)

func TestSilencing(t *testing.T) {
	for text, silenced := range map[string]bool{
		"\n\nx  # gosalt:ignore a-b":                true,
		"\n  # gosalt:ignore c, a-b\r\nx":           true,
		"{#- gosalt:ignore a-b#}\n# and why\nx":     true,
		"\n\nx  # gosalt:ignore a-b-c":              false,
		"\n\nx  # gosalt:ignore":                    false,
		"\n\nx: gosalt:ignore a-b":                  false,
		"\nother  # gosalt:ignore a-b\nx":           false,
		"# gosalt:ignore a-b\n\nx":                  false,
		"\n\nx\n# gosalt:ignore a-b comes too late": false,
	} {
		source := &diag.Source{Name: "f", Text: text}
		assert.Equal(t, silenced, New("a-b", Error, diag.Errorf(source.At(3), "m")).silenced, "%q", text)
	}
}

func TestGrouping(t *testing.T) {
	source := &diag.Source{Name: "f"}
	var set Set
	for i := 9; i >= 0; i-- {
		node := fmt.Sprint("n", i)
		shared := New("shared", Warning, diag.Errorf(source.At(1), "same").Note(node))
		set.Add(node, shared, shared, New("own", Error, diag.Errorf(source.At(2), "about %s", node)))
	}
	findings := set.Report("check", nil).Findings
	require.Len(t, findings, 4)
	assert.Equal(t, "f:2: error: about n0 [own]", findings[0].String())
	assert.Equal(t, []string{"and 7 more of this kind at this line"}, findings[2].Notes)
	assert.Len(t, findings[2].Nodes, 8)
	assert.Equal(t, []string{"n0"}, findings[3].Notes)
	assert.Len(t, findings[3].Nodes, 10)
}

func TestUsersTextStaysText(t *testing.T) {
	const message = "<a href=\"x\">100% [b](c) \x1b[2J\r\n::set-output name=x::y"
	var set Set
	set.Add("n", New("code", Error, diag.Errorf((&diag.Source{Name: "a,b: c"}).At(2), "%s", message)))
	written := map[string]string{}
	for _, format := range Formats() {
		var out strings.Builder
		require.NoError(t, set.Report("check", []string{"n", "m"}).Write(&out, format))
		written[format] = out.String()
		assert.NotContains(t, out.String(), "\x1b", format)
		assert.NotRegexp(t, `(?m)^\s*::set-output`, out.String(), format)
	}

	var report Report
	require.NoError(t, json.Unmarshal([]byte(written["json"]), &report))
	assert.Equal(t, message, report.Findings[0].Message)

	var suites junitSuites
	require.NoError(t, xml.Unmarshal([]byte(written["junit"]), &suites))
	assert.Contains(t, suites.Suite.Cases[0].Failure.Text, `<a href="x">`)
	assert.Nil(t, suites.Suite.Cases[1].Failure)

	var log sarifLog
	require.NoError(t, json.Unmarshal([]byte(written["sarif"]), &log))
	assert.Contains(t, log.Runs[0].Results[0].Message.Text, `\[b\](c)`)
	assert.Equal(t, "./a,b:%20c", log.Runs[0].Results[0].Locations[0].Physical.Artifact.URI)

	assert.Contains(t, written["github"], `::error title=code,file=a%2Cb%3A c,line=2::<a href="x">100%25 [b](c) \x1b[2J\x0d%0A::set-output`)
}
