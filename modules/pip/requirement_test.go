package pip

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMetBy(t *testing.T) {
	for _, c := range []struct {
		version     string
		requirement Requirement
		met         bool
	}{
		{"1.0", "MY.tool", true},
		{"1.0", "other", false},
		{"1.0", "my-tool[a,b] == 1", true},
		{"1.10", "my-tool>1.9,<2", true},
		{"1.0+local", "my-tool==1.0", true},
		{"1.4.5", "my-tool==1.4.*", true},
		{"1.4.5", "my-tool!=1.4.*", false},
		{"1.5", "my-tool~=1.4.2", false},
		{"1.5", "my-tool~=1.4", true},
		{"2.0rc1", "my-tool<2", false},
		{"2.0rc1", "my-tool>=2.0b3", true},
		{"1.0.dev1", "my-tool>=1.0a1", false},
		{"1.0.post1", "my-tool>1.0", false},
		{"1!0.1", "my-tool>9", true},
		{"1.0", "/wheels/my_tool-1.0-py3-none-any.whl", true},
		{"1.0", "/wheels/my_tool-2.0-py3-none-any.whl", false},
		{"1.0", "git+https://example.org/x#egg=my-tool", true},
		{"1.0", "my-tool @ https://example.org/x.zip", false},
		{"1.0", "my-tool; python_version < '3'", false},
	} {
		installed := Installed{{"my-tool": {Name: "my_tool", Version: c.version}}}
		assert.Equal(t, c.met, c.requirement.MetBy(installed), "%s against %s", c.version, c.requirement)
	}
}

func TestPlain(t *testing.T) {
	for given, plain := range map[Requirement]Requirement{
		"a==1 ; os_name == 'posix'":          "a==1",
		"a @ https://example.org/a.zip":      "a",
		"git+https://example.org/a@v1#egg=a": "git+https://example.org/a@v1#egg=a",
	} {
		assert.Equal(t, plain, given.Plain())
	}
}

func TestSplitRequirements(t *testing.T) {
	assert.Equal(t, []string{"a>=1,<2", "b[x,y]", "c"}, splitRequirements("a>=1, <2, b[x,y],c,"))
}

func FuzzRequirements(f *testing.F) {
	f.Add("1.0rc1", "a[b]~=1.0, !=1.1.*  # c\n-r d\n")
	f.Fuzz(func(t *testing.T, version, text string) {
		for _, line := range append(listed(text), Requirement(text)) {
			line.MetBy(Installed{{"a": {Version: version}}})
			assert.False(t, line.MetBy(nil))
		}
		if _, ok := parseVersion(version); ok {
			assert.True(t, satisfies(version, "=="+version))
		}
	})
}
