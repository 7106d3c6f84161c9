package lsp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFindingsAndTheirQuickFixes(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n"} {
		e := editSite(t, "")
		for _, c := range []struct{ file, right, slip, want string }{
			{webClass, "😀é:${_param:port}", "😀é:${_param:p‸rot}", ":11 prot [bad-pillar]"},
			{"nodes/web1.yml", "prod", "pr‸ood", ":2 prood [bad-pillar]"},
			{webSLS, "pkg.installed", "pkg.ins‸taled", ":7 pkg.instaled [unknown-function]"},
			{webSLS, "- template", "- tem‸plte", ":14 templte [unknown-argument]"},
			{webSLS, "pkg: web_package", "pkg: web_pa‸kage", ":17 web_pakage [missing-requisite]"},
			{siteConf, "server.listen", "server.lis‸tn", ":2 listn [bad-template]"},
		} {
			right := strings.ReplaceAll(newText(e.content(c.file)).content, "\n", ending)
			place := e.write(c.file, strings.Replace(right, c.right, c.slip, 1))
			require.True(t, e.await(func() bool { return strings.Contains(strings.Join(e.shown(), "\n"), c.file+c.want) }), "%v", e.shown())
			var actions []codeAction
			require.NoError(t, e.call("textDocument/codeAction", place, &actions))
			require.Len(t, actions, 1, c.slip)
			e.apply(actions[0].Edit)
			assert.Equal(t, right, e.content(c.file))
			e.awaitFindings()
		}
	}
}

func TestFindingsReachEveryNodeOfALargeSite(t *testing.T) {
	var nodes strings.Builder
	for i := range 2 * fewNodes {
		fmt.Fprintf(&nodes, "-- nodes/z%02d.yml --\nclasses: [prod]\nparameters: {_param: {title: t%[1]d}}\n", i)
	}
	e := editSite(t, nodes.String())
	saved := e.content(siteConf)
	e.write(siteConf, saved+"{% if server.title == 't63' %}{{ server.nope }}{% endif %}")
	e.awaitFindings(siteConf + ":4 nope [bad-template]")
	e.awaitSaying(siteConf, "affects z63")

	e.write("nodes/z01.yml", "classes: [absent]")
	e.awaitFindings(siteConf+":4 nope [bad-template]", "nodes/z01.yml:1 absent [bad-pillar]")
	e.replace("nodes/z63.yml", "t63", "other")
	e.awaitFindings("nodes/z01.yml:1 absent [bad-pillar]")
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": e.uri("nodes/z01.yml")}})
	e.awaitFindings()

	e.write("formulas/deploy.sls", "a:\n  salt.state: [tgt: web1, sls: [web]]\nb: test.nopp\n")
	e.awaitSaying("formulas/deploy.sls", "unknown-function")
	e.replace("formulas/deploy.sls", "nopp", "nop")

	e.replace(siteConf, "t63", "t5")
	e.awaitSaying(siteConf, "affects z05")
	require.NoError(t, os.Remove(filepath.Join(e.root, "nodes/z05.yml")))
	e.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": e.uri("nodes/z05.yml")}}})
	e.awaitFindings()
}

func TestFilesThatComeAndGo(t *testing.T) {
	e := editSite(t, "")
	e.at(webSLS, "‸include")
	require.NoError(t, os.Remove(filepath.Join(e.root, siteConf)))
	e.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": e.uri(siteConf)}}})
	e.awaitSaying(webSLS, "missing-source")
	assert.Empty(t, e.places("definition", e.at(webSLS, "salt://web/si‸te")))

	e.write("classes/new/unsaved.yml", "parameters: {_param: {port: 1}}")
	e.replace("nodes/web1.yml", "prod", "prod\n  - new.unsaved")
	assert.Equal(t, "classes/new/unsaved.yml:1 port", e.places("definition", e.at("classes/new/unsaved.yml", "po‸rt"))[0])

	e.write("gosalt.yml", "a: [")
	e.awaitSaying("gosalt.yml", "bad-project")
	assert.Empty(t, e.hover(e.at(webClass, "${_param:p‸ort}")))

	require.NoError(t, os.RemoveAll(e.root))
	e.write("gosalt.yml", "")
	assert.NotContains(t, e.hover(e.at(webClass, "${_param:p‸ort}")), "8080")
}

func TestANewerEditEndsATemplateThatDoesNot(t *testing.T) {
	e := editSite(t, "")
	saved := e.content(siteConf)
	place := e.write(siteConf, saved+"{{ pillar.w‸eb }}{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}")
	waiting, err := e.conn.DispatchCall(t.Context(), "textDocument/hover", place, jsonrpc2.PickID(jsonrpc2.ID{Num: 99}))
	require.NoError(t, err)
	time.Sleep(3 * pause) // for the check to start
	e.notify("$/cancelRequest", object{"id": 99})
	assert.ErrorContains(t, waiting.Wait(context.Background(), nil), "cancelled")
	e.write(siteConf, saved+"{{ server.nope }}")
	e.awaitFindings(siteConf + ":4 nope [bad-template]")
}

func TestRunsNothingAndStaysInside(t *testing.T) {
	outside := t.TempDir()
	writeFiles(t, outside, "-- private.yml --\nparameters: {web: {title: Outside}}\n")
	for _, program := range []string{"git", "python3", "gpg", "tool"} {
		require.NoError(t, os.WriteFile(filepath.Join(outside, program), []byte("#!/bin/sh\n: >'"+outside+"/ran'\n"), 0o755))
	}
	t.Setenv("PATH", outside)
	t.Setenv("XDG_CACHE_HOME", outside)
	e := editSite(t, "-- formulas/_modules/own.py --\ndef f():\n    return 1\n")
	require.NoError(t, os.Symlink(outside+"/private.yml", e.root+"/formulas/web/link.conf"))
	e.write(siteConf, "{{ salt['cmd.run']('tool') }}{{ salt['own.f']() }}")
	e.awaitSaying(siteConf, "not-checked")
	e.replace(webSLS, "{% from", "{% include 'web/link.conf' %}{% from")
	e.awaitSaying(webSLS, "outside the project")
	assert.Empty(t, e.places("definition", e.at(webSLS, "li‸nk.conf")))

	remote := "file://" + outside + "/repo"
	e.write("gosalt.yml", "gitfs_remotes: ["+remote+"]\next_pillar:\n  - git: [main "+remote+"]\n  - cmd_json: tool\n")
	e.awaitSaying("gosalt.yml", "starts no git")
	assert.NoFileExists(t, outside+"/ran")
}

func TestOutsideAProject(t *testing.T) {
	e := startEditor(t, t.TempDir())
	defer e.quit()
	assert.Empty(t, e.hover(e.write("a.yml", "a: ${‸b}")))
	assert.Contains(t, strings.Join(e.warnings, ""), "no project here")
	assert.ErrorContains(t, e.call("textDocument/formatting", object{}, nil), "-32601")
	assert.ErrorContains(t, e.call("textDocument/hover", object{"position": 1}, nil), "-32602")
}
