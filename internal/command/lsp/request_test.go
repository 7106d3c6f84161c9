package lsp

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	webClass = "classes/web/init.yml"
	webSLS   = "formulas/web/init.sls"
	usersSLS = "formulas/web/users.sls"
	siteConf = "formulas/web/site.conf"
)

func TestHoverGroupsNodesByValue(t *testing.T) {
	e := editSite(t, "")
	assert.Equal(t, "```yaml\n"+
		"# 2 nodes: web1, web2\n# from classes/prod.yml:6\n_param:port: 8080\n"+
		"# 1 node: test1\n# from classes/web/init.yml:5\n_param:port: 80\n```", e.hover(e.at(webClass, "${_param:p‸ort}")))
	assert.Contains(t, e.hover(e.replace(webClass, "port: 80", "p‸ort: 81")), "_param:port: 81\n", "unsaved text counts")
}

func TestHover(t *testing.T) {
	e := editSite(t, "")
	for _, c := range []struct{ file, at, want string }{
		{siteConf, "server.lis‸ten", "# from classes/web/init.yml:11\n# made of _param:port, from classes/prod.yml:6\nweb:listen: "},
		{siteConf, "['ti‸tle']", "# 1 node: web2\n# from classes/web/init.yml:12\n# made of _param:title, from nodes/web2.yml:4\nweb:title: Zwei\n"},
		{siteConf, "('_par‸am:port')", "_param:port: 8080\n"},
		{usersSLS, "user.sh‸ell", "web:users:bob:shell: /bin/bash\n"},
		{usersSLS, "server.us‸ers", "web:users:\n  ann:\n    shell: /bin/sh\n"},
		{webSLS, "server.pack‸age", "# the formula's own, from formulas/web/map.jinja:3\npackage: nginx\n"},
		{webSLS, "file.man‸aged", "file.managed\n"},
		{webSLS, "- temp‸late", "\n  template\n      The engine"},
		{webSLS, "- req‸uire", "Run after these states"},
		{siteConf, "'pillar.g‸et'", "pillar.get\n"},
	} {
		assert.Contains(t, e.hover(e.at(c.file, c.at)), c.want, c.at)
	}
	assert.Empty(t, e.hover(e.at(siteConf, "lis‸ten {{")))
}

func TestHoverMasksSecrets(t *testing.T) {
	e := editSite(t, "")
	look := func() {
		for _, at := range []string{"lo‸gin: open", "${_param:lo‸gin}", "se‸ed: Zx", "  w‸eb:", "  _pa‸ram:"} {
			shown := e.hover(e.at(webClass, at))
			assert.Contains(t, shown, "***", at)
			assert.NotContains(t, shown, "Sesame", "a reference makes it a password")
			assert.NotContains(t, shown, "Zx81", "it lands only in a private file")
		}
	}
	look()
	e.replace(webClass, "${_param:title}", "${_param:tit")
	look()
}

func TestDefinition(t *testing.T) {
	e := editSite(t, "")
	for _, c := range []struct {
		file, at string
		want     []string
	}{
		{webClass, "${_param:p‸ort}", []string{"classes/prod.yml:6 port", webClass + ":5 port"}},
		{"nodes/web2.yml", "ti‸tle", []string{"nodes/web2.yml:4 title", webClass + ":7 title"}},
		{"nodes/web1.yml", "pr‸od", []string{"classes/prod.yml:1"}},
		{"classes/prod.yml", ".ti‸er.", []string{"classes/tier/front.yml:1"}},
		{webClass, "- w‸eb", []string{webSLS + ":1"}},
		{siteConf, "server.lis‸ten", []string{webClass + ":11 listen"}},
		{webSLS, "server.pack‸age", []string{"formulas/web/map.jinja:3 package"}},
		{webSLS, "- .us‸ers", []string{usersSLS + ":1"}},
		{webSLS, "'web/m‸ap", []string{"formulas/web/map.jinja:1"}},
		{usersSLS, "/m‸ap.jinja", []string{"formulas/web/map.jinja:1"}},
		{webSLS, "{{ ow‸ner", []string{"formulas/web/map.jinja:6 owner"}},
		{usersSLS, "map.ser‸ver", []string{"formulas/web/map.jinja:5 server"}},
		{usersSLS, "{{ us‸er.", []string{usersSLS + ":2 user"}},
		{webSLS, "salt://web/si‸te", []string{siteConf + ":1"}},
		{webSLS, "pkg: web_pa‸ckage", []string{webSLS + ":6 web_package"}},
		{usersSLS, "web_pa‸ckage", []string{webSLS + ":6 web_package"}},
		{webSLS, "file: /etc/ba‸se", []string{"formulas/base/init.sls:1 {{ '/etc/' ~ 'base' }}:"}},
	} {
		assert.Equal(t, c.want, e.places("definition", e.at(c.file, c.at)), c.at)
	}
}

func TestReferences(t *testing.T) {
	e := editSite(t, "")
	for _, c := range []struct {
		file, at string
		want     []string
	}{
		{webClass, "p‸ort: 80", []string{webClass + ":11 ${_param:port}", siteConf + ":3 port", siteConf + ":3 _param:port", "tests/web.test.yml:5 _param:port"}},
		{webClass, "lis‸ten", []string{siteConf + ":2 listen"}},
		{"nodes/test1.yml", "w‸eb", []string{"classes/prod.yml:2 web", "nodes/test1.yml:2 web"}},
		{"classes/prod.yml", "‸classes", []string{"nodes/web1.yml:2 prod", "nodes/web2.yml:2 prod"}},
		{webSLS, "- ba‸se", []string{webSLS + ":3 base", "nodes/db1.yml:2 base"}},
		{siteConf, "lis‸ten {{", []string{webSLS + ":13 web/site.conf"}},
		{"formulas/web/map.jinja", "ow‸ner", []string{webSLS + ":15 owner"}},
		{webSLS, "web_pa‸ckage:", []string{webSLS + ":17 web_package", usersSLS + ":7 web_package"}},
	} {
		assert.Equal(t, c.want, e.places("references", e.at(c.file, c.at)), c.at)
	}
}

func TestCompletionOfHalfTypedText(t *testing.T) {
	e := editSite(t, "")
	for _, c := range []struct{ file, typed, label, want, never string }{
		{webClass, "    a: ${_param:ti‸", "title", "    a: ${_param:title", "listen"},
		{webClass, "    a: \"é ${web:users:‸}\"", "ann", "    a: \"é ${web:users:ann}\"", "port"},
		{"nodes/web2.yml", "  web:\n    ‸", "listen", "  web:\n    listen", "port"},
		{"nodes/web2.yml", "  web:\n    title: a\n    lis‸", "listen", "  web:\n    title: a\n    listen", "port"},
		{"nodes/web1.yml", "  - tier.f‸", "tier.front", "  - tier.front", "base"},
		{"nodes/web1.yml", "applications:\n  - ‸", "web.users", "applications:\n  - web.users", "prod"},
		{siteConf, "{{ pillar.web.‸", "users", "{{ pillar.web.users", "port"},
		{siteConf, "{{ server.pa‸ }}", "package", "{{ server.package }}", "port"},
		{siteConf, "{% if server['users']['‸", "bob", "{% if server['users']['bob", "port"},
		{siteConf, "{{ salt['pillar.get']('web:‸", "title", "{{ salt['pillar.get']('web:title", "port"},
		{siteConf, "{{ salt['grains.‸", "grains.get", "{{ salt['grains.get", "file.managed"},
		{webSLS, "a:\n  file.ma‸", "file.managed", "a:\n  file.managed", "grains.get"},
		{webSLS, "    - ‸", "makedirs", "    - makedirs", "pkgs"},
		{webSLS, "    - wa‸", "watch", "    - watch", "pkgs"},
		{webSLS, "    - source: salt://web/‸", "web/site.conf", "    - source: salt://web/site.conf", "base/init.sls"},
		{webSLS, "    - require:\n      - user: ‸", "ann", "    - require:\n      - user: ann", "web_package"},
	} {
		saved := e.content(c.file)
		e.hover(e.at(siteConf, "server.lis‸ten"))
		var items []completionItem
		require.NoError(t, e.call("textDocument/completion", e.write(c.file, saved+c.typed), &items))
		at := slices.IndexFunc(items, func(item completionItem) bool { return item.Label == c.label })
		if assert.GreaterOrEqual(t, at, 0, "%s gives %v", c.typed, items) {
			assert.Equal(t, c.want, strings.TrimPrefix(edited(e.content(c.file), []textEdit{items[at].TextEdit}), saved))
		}
		assert.False(t, slices.ContainsFunc(items, func(item completionItem) bool { return item.Label == c.never }), c.typed)
		e.write(c.file, saved)
	}
}

func TestPillarFilesAndCheckouts(t *testing.T) {
	const formula = "/init.sls --\n{% set app = pillar.app %}\n/a:\n  file.managed:\n    - contents: port {{ app.port }}\n"
	for _, c := range []struct{ files, sls, pillar string }{
		{"-- gosalt.yml --\n-- pillar/top.sls --\nbase: {'*': [app]}\n-- formulas/top.sls --\nbase: {'*': [app]}\n", "formulas/app", "pillar/app.sls"},
		{"-- FORMULA --\n", "app", "pillar.example"},
	} {
		root := t.TempDir()
		writeFiles(t, root+"/below", c.files+"-- "+c.pillar+" --\napp:\n  port: 80\n-- "+c.sls+formula)
		e := startEditor(t, root)
		sls, pillar := "below/"+c.sls+"/init.sls", "below/"+c.pillar
		assert.Contains(t, e.hover(e.at(sls, "app.po‸rt")), "# from "+c.pillar+":2\napp:port: 80\n")
		assert.Equal(t, []string{pillar + ":2 port"}, e.places("definition", e.at(sls, "app.po‸rt")))
		assert.Equal(t, []string{sls + ":4 port"}, e.places("references", e.at(pillar, "po‸rt")))
		e.replace(sls, "managed", "manged")
		e.awaitFindings(sls + ":3 file.manged [unknown-function]")
		e.quit()
	}
}

func TestAnSLSOfACheckoutThatNoPillarReaches(t *testing.T) {
	root := t.TempDir()
	writeFiles(t, root, "-- pillar.example --\napp: {port: 80}\n-- app/init.sls --\n-- app/extra.sls --\n")
	e := startEditor(t, root)
	defer e.quit()
	assert.Contains(t, e.hover(e.write("app/extra.sls", "a{{ pillar.app.po‸rt }}: test.nopp\n")), "app:port: 80\n")
	e.awaitFindings("app/extra.sls:1 test.nopp [unknown-function]")
}
