package familytest

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

// Questions applies an SLS that must have nothing to change, and returns how many processes that started.
// answer gives the output of each.
func Questions(t *testing.T, sls string, answer func(host.Command) string) int {
	s := &scenario{system: "debian", sources: map[string]string{"formulas/main.sls": sls}}
	machine := &answering{player: newPlayer(t, s, newTape(s)), answer: answer}
	on := &stage{T: t, project: s.open(t), machine: machine}
	for _, result := range on.apply(on.node(), "main") {
		require.Equal(t, "unchanged", verdict(result), account(result))
	}
	return machine.asked
}

type answering struct {
	*player
	answer func(host.Command) string
	asked  int
}

func (a *answering) Probe(_ context.Context, command host.Command) (host.Result, error) {
	a.asked++
	return host.Result{Stdout: a.answer(command)}, nil
}
