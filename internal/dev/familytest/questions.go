package familytest

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

// Questions counts the programs that a thousand copies of some states ask, on a machine in memory where nothing
// is to change. Each %d stands for the copy's number, and each program answers with reply.
func Questions(t *testing.T, reply string, states ...string) int {
	var sls strings.Builder
	for i := range 1000 {
		for j, state := range states {
			fmt.Fprintf(&sls, "copy-%d-%d: {%s}\n", i, j, strings.ReplaceAll(state, "%d", fmt.Sprint(i+1)))
		}
	}
	s := &scenario{system: "debian", sources: map[string]string{"formulas/many.sls": sls.String()}}
	machine := &counter{player: newPlayer(t, s, newTape(s)), reply: reply}
	on := &stage{T: t, project: s.open(t), machine: machine}
	for _, result := range on.apply(on.node(), "many") {
		require.Equal(t, "unchanged", verdict(result), account(result))
	}
	return machine.questions
}

type counter struct {
	*player
	reply     string
	questions int
}

func (c *counter) Probe(context.Context, host.Command) (host.Result, error) {
	c.questions++
	return host.Result{Stdout: c.reply}, nil
}
