package file

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWithoutValues(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "",
		"Zq7mK2vXw9\n":                      "*\n",
		"correct horse battery\n":           "*\n",
		"pass=word":                         "*",
		"a: 1\nQUJDREVG==\nabcd=\nb: 2\n":   "a: *\n*\n*\nb: *\n",
		"Zq7mK2vXw9:admin\nb=1\nc=2\n":      "*\nb=*\nc=*\n",
		"[db]\r\n\r\n  dbpass = x\r\n":      "[db]\n\n  dbpass = *\n",
		"# was hunter2\n#old=x\nexport A=y": "# *\n#old=*\nexport A=*",
		"{\n \"apiKey\": \"x\",\n \"list\": [\n  1\n ]\n}\n": "{\n \"apiKey\": *\n \"list\": [\n  *\n ]\n}\n",
		"-----BEGIN PRIVATE KEY-----\nMIIE\n":                "-----BEGIN PRIVATE KEY-----\n*\n",
	} {
		assert.Equal(t, strings.ReplaceAll(want, "*", "********"), WithoutValues(text), text)
	}
}

func TestPrivateDiff(t *testing.T) {
	assert.Equal(t, "--- \n+++ \n@@ -1,2 +1 @@\n-********\n-cookie ********\n+cookie ********\n",
		NoValues.TextDiff("-- hunter2\ncookie old", "cookie new"))
	assert.NotEmpty(t, NoValues.TextDiff("a", "a\n"))
	assert.Empty(t, NoText.TextDiff("a", "a"))
}

func TestWithoutEchoes(t *testing.T) {
	assert.Equal(t, "line 2: ******** near ********\n  ********\n",
		WithoutEchoes("line 2: 'x!y' near \"q7mK2...\"\n  pin=Zq7mK2vXw9\n", "a x!y\npin=Zq7mK2vXw9\n"))
}

func FuzzWithoutValues(f *testing.F) {
	f.Add("a = ", "\nb = 1\n")
	f.Add("@@ ", ": x\n[a]\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		const token = "Zq7mK2vXw9"
		text := before + token + after
		assert.NotContains(t, WithoutValues(text), token)
		assert.NotContains(t, NoValues.TextDiff(before, text), token)
		assert.NotContains(t, NoValues.TextDiff(text, after), token)
	})
}
