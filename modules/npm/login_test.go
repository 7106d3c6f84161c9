package npm

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALoginStaysOutOfTheArguments(t *testing.T) {
	command := Project{Dir: "/srv"}.command("install", "a@https://ann:s3%40cret@Example.org:443/a.tgz?v=1", "git+ssh://git@example.org/b")
	assert.Equal(t, []string{
		"npm", "install", "a@https://Example.org:443/a.tgz?v=1", "git+ssh://git@example.org/b", "--json",
		"--//example.org/a.tgz:_auth=${GOSALT_NPM_LOGIN_2}",
	}, command.Argv)
	assert.Contains(t, command.Env, "GOSALT_GIT_LOGIN_2=username=ann\npassword=s3@cret\n")
}

func TestCameFrom(t *testing.T) {
	const resolved = "git+ssh://git@github.com/corp/a.git#0123abc"
	assert.True(t, cameFrom(resolved, "git+https://token@github.com/corp/a.git"))
	assert.True(t, cameFrom(resolved, "https://github.com/corp/a"))
	assert.False(t, cameFrom(resolved, "git+https://github.com/corp/ab.git"))
}
