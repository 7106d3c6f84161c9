package ssh

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheck(t *testing.T) {
	for _, host := range []string{"web1", "web-1.example.org", "192.0.2.1", "2001:db8::1"} {
		assert.NoError(t, Access{Host: host, User: "a.b@c", Cache: "/it's $mine"}.Check())
	}
	for _, word := range []string{"-oProxyCommand=x", "a b", "a;b", "a`b`c", "a$(b)c", "a\nb", "a%hb", "ssh://a", "é"} {
		assert.Error(t, Access{Host: word, Cache: "/c"}.Check(), word)
		assert.Error(t, Access{Host: "a", User: word, Cache: "/c"}.Check(), word)
	}
	for _, access := range []Access{{Cache: "/c"}, {Host: "root@a", Cache: "/c"}, {Host: "a", Cache: "c"}, {Host: "a", Cache: "/c\nd"}, {Host: "a", Cache: "/c", Port: -1}} {
		assert.Error(t, access.Check(), access)
	}
}

func TestScriptsSuitEveryLoginShell(t *testing.T) {
	assert.NotRegexp(t, `['\\!\n]`, runScript+installScript+asRoot)
}
