package debconf

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/value"
)

func TestABadAnswerIsRefusedBeforeTheRun(t *testing.T) {
	answer := func(kind, text string) value.Value {
		return value.NewDict().With("type", value.Str(kind)).With("value", value.Str(text))
	}
	for fault, given := range map[string]value.Value{
		"expected a type and a value": value.Str("hunter2"),
		"must be one of":              answer("pasword", "hunter2"),
		"cannot hold a line break":    answer("password", "hunter2\nb"),
	} {
		err := Set{Name: "demo", Data: value.NewDict().With("demo/word", given)}.Validate()
		if assert.ErrorContains(t, err, fault) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}
