package check

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func captures(t *testing.T, file, expression string) (found []string) {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(expression).FindAllStringSubmatch(string(text), -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found)
	return found
}

func TestEachCodeHasItsSection(t *testing.T) {
	assert.Equal(t, captures(t, "codes.go", `Code = "(.+)"`), captures(t, "../../docs/findings.md", `(?m)^### (.+)$`))
}
