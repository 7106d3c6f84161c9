package nginx_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/nginx"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

// dryRun has no machine to start a program on.
type dryRun struct{ host.Host }

func (dryRun) RunMode() host.RunMode { return host.Preview }

func TestADryRunTestsNoConfiguration(t *testing.T) {
	_, err := modules.NewTable(nginx.Functions()).Call(t.Context(), nil, dryRun{}, "nginx.configtest", value.Args{})
	assert.ErrorIs(t, err, host.ErrDeferred)
}
