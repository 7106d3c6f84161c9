package runner

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/master"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// Reach does a job on the nodes of a target, or on a subset of that size if it is not 0. In a preview it previews the job.
func Reach(ctx context.Context, env *minion.Env, h host.Host, target master.Target, subset int, job master.Job) ([]master.Answer, error) {
	if env.Fleet == nil {
		return nil, master.ErrNoFleet
	}
	target.Among = cmp.Or(target.Among, master.Minions)
	names, err := env.Fleet.Select(ctx, target)
	if err != nil {
		return nil, err
	}
	for subset > 0 && len(names) > subset {
		dropped := rand.N(len(names))
		names = slices.Delete(names, dropped, dropped+1)
	}
	job.Preview = job.Preview || h.RunMode().IsPreview()
	var answers []master.Answer
	Meanwhile(ctx, h, func() { answers, err = env.Fleet.Run(ctx, names, job) })
	for _, answer := range answers {
		for _, text := range answer.Secrets {
			env.Keyring.Secrets.Add(text)
		}
	}
	return answers, err
}

// Meanwhile lets states with parallel: true run while work waits for other nodes. work must not use the Env.
func Meanwhile(ctx context.Context, h host.Host, work func()) {
	working, done := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer done()
		work()
	}()
	// The engine gives up the turn during a wait, which the end of the work cuts short.
	_ = h.Wait(working, 365*24*time.Hour)
	<-working.Done()
}

// Arguments are those of a function, as an orchestration writes them.
type Arguments struct {
	Positional []value.Value `salt:"arg" doc:"Positional arguments; as on a command line, NAME=VALUE is a named one."`
	Keywords   *value.Dict   `salt:"kwarg" doc:"Named arguments."`
}

// For returns them for a function.
func (c Arguments) For(function string) value.Args {
	arguments := value.Args{Keywords: c.Keywords.Copy()}
	for i, item := range c.Positional {
		var named *value.Dict
		// A command may start with a variable of its own.
		if text, ok := item.(value.Str); ok && (i > 0 || !strings.HasPrefix(function, "cmd.")) {
			named = pyyaml.SplitArguments([]string{string(text)}).Keywords
		}
		if named.Len() == 0 {
			arguments.Positional = append(arguments.Positional, item)
		}
		value.Update(arguments.Keywords, named, false)
	}
	return arguments
}

// Values maps each node to its answer, and fails with the faults of those that gave none.
func Values(answers []master.Answer) (*value.Dict, error) {
	values := value.NewDict()
	var faults diag.List
	for _, answer := range answers {
		if answer.Value == nil {
			faults.Add(fmt.Errorf("%s: %w", answer.Node, answer.Err))
		} else {
			values.With(answer.Node, answer.Value)
		}
	}
	return values, faults.Err()
}
