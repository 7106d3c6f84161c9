package firewalld

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzItems(f *testing.F) {
	f.Add(`rule family=ipv4 source not mac=AA:00:00:00:00:01 accept limit value=3/`)
	f.Add("80-:81:tcp:::1")
	f.Fuzz(func(t *testing.T, text string) {
		assert.True(t, coversRichRule()([]string{text}, text))
		_, _ = forward(text)
	})
}
