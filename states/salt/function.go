package salt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/args/catalog"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/master"
	"gosalt/internal/value"
	"gosalt/modules/runner"
	"gosalt/states"
)

type Function struct {
	Name string `salt:"name,required" doc:"The execution function. It fails on a node if it returns false, or a status other than zero."`
	Step
	runner.Arguments

	_ args.Inert       `salt:"expect_minions"`
	_ args.Unsupported `salt:"fail_function"`
}

func (f Function) Check(env *minion.Env) error {
	if err := f.Step.Check(env); err != nil {
		return err
	}
	// Whether one of Salt's loads depends on the node.
	if env.Functions.Has(f.Name) || catalog.SaltFunctions().Has(f.Name) {
		return nil
	}
	return catalog.SaltFunctions().Explain(f.Name, "unknown function %s", env.Functions.Names())
}

func (f Function) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	names, err := env.Fleet.Select(ctx, f.Target)
	if err != nil {
		return states.Plan{}, err
	}
	if len(names) == 0 {
		return states.Plan{}, f.noNodes()
	}
	ahead(env)
	preview := states.Report{Comment: fmt.Sprintf("Function %s would be executed on %s", f.Name, strings.Join(names, ", "))}
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		if h.RunMode().IsPreview() {
			return states.Report{}, host.ErrDeferred
		}
		answers, err := f.run(ctx, env.Env, h, master.Job{Function: f.Name, Arguments: f.For(f.Name), FalseFails: true})
		if err != nil {
			return states.Report{}, err
		}
		var report states.Report
		// The verdict has the faults.
		values, _ := runner.Values(answers)
		if values.Len() > 0 {
			report.Comment = fmt.Sprintf("Function %s ran on %s.", f.Name, strings.Join(slices.Collect(values.Names()), ", "))
			report.Changes = value.NewDict().With("ret", values)
		}
		return report, f.verdict("Running function "+f.Name+" failed", answers)
	}}, nil
}

type Runner struct{ runner.Run }

func (r Runner) Check(env *minion.Env) error {
	if env.Fleet == nil {
		return master.ErrNoFleet
	}
	return runner.Check(r.Name)
}

func (r Runner) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	work := func(ctx context.Context, h host.Host) (states.Report, error) {
		status := minion.Remember[minion.Retcode](env.Env)
		*status = 0
		answer, err := r.Call(ctx, env.Env, h)
		if err != nil {
			return states.Report{}, err
		}
		report := states.Report{Comment: "Runner function '" + r.Name + "' executed."}
		if results, _ := answer.(*value.Dict); !runner.RunsStates(r.Name) || eventful(results) {
			report.Changes = value.NewDict().With("return", answer)
		}
		if *status != 0 {
			report.Comment = ""
			reason := master.Answer{Value: answer, Retcode: int(*status)}.Reason()
			return report, errors.New("Runner function '" + r.Name + "' failed: " + reason)
		}
		return report, nil
	}
	if runner.RunsStates(r.Name) {
		return onNodes(ctx, env, work), nil
	}
	return states.Plan{Preview: states.Report{Comment: "Runner function '" + r.Name + "' would be executed."}, Apply: work}, nil
}
