package salt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/master"
	"gosalt/internal/py/pattern"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/states"
)

// errStates marks a step that failed only in states, which an earlier step may yet let succeed.
var errStates = errors.New("states failed")

type State struct {
	Name string `salt:"name,required" doc:"A name for the step."`
	Step
	Highstate   bool          `salt:"highstate" doc:"Apply all that each node is to have."`
	SLS         names         `salt:"sls" doc:"The SLS files to apply."`
	Top         string        `salt:"top" doc:"Another top file to apply."`
	Saltenv     string        `salt:"saltenv" doc:"The environment to take states from."`
	Pillarenv   string        `salt:"pillarenv" doc:"The environment to take pillar from."`
	Pillar      *value.Dict   `salt:"pillar" doc:"Values to merge over each node's pillar."`
	Exclude     []value.Value `salt:"exclude" doc:"SLS names, or mappings of id or sls, to leave out."`
	Test        bool          `salt:"test" doc:"Only make a dry run. False does not make a step of a dry run real."`
	ExpectNodes bool          `salt:"expect_minions" default:"true" doc:"Fail if no node matches."`
}

func (s State) Validate() error {
	if !s.Highstate && s.Top == "" && len(s.SLS) == 0 {
		return errors.New("it needs highstate, sls or top")
	}
	return nil
}

func (s State) Check(env *minion.Env) error {
	var faults diag.List
	faults.Add(s.Step.Check(env))
	for _, sls := range s.SLS {
		if _, err := env.Files.FindSLS(env.Saltenv, sls); err != nil && !s.Highstate && !pattern.IsGlob(sls) {
			known, _ := env.Files.SLSNames(env.Saltenv)
			faults.Add(diag.Errorf(diag.Pos{}, "there is no SLS %s", sls).OfKind(fileroots.ErrNotFound).Suggest(sls, slices.Values(known)))
		}
	}
	return faults.Err()
}

func (s State) job() master.Job {
	named := value.NewDict()
	job := master.Job{Function: "state.sls", Arguments: value.Args{Keywords: named}, Preview: s.Test}
	switch {
	case s.Highstate:
		job.Function = "state.highstate"
	case s.Top != "":
		job.Function = "state.top"
		named.With("topfn", value.Str(s.Top))
	default:
		named.With("mods", value.Strings(s.SLS))
	}
	if s.Pillar.Len() > 0 {
		named.With("pillar", s.Pillar)
	}
	named.With("saltenv", value.Str(s.Saltenv)).With("pillarenv", value.Str(s.Pillarenv))
	named.With("exclude", value.NewList(s.Exclude...))
	return job
}

func (s State) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return onNodes(ctx, env, func(ctx context.Context, h host.Host) (states.Report, error) {
		answers, err := s.run(ctx, env.Env, h, s.job())
		if err != nil {
			return states.Report{}, err
		}
		if len(answers) == 0 && s.ExpectNodes {
			return states.Report{}, s.noNodes()
		}
		return s.report(answers)
	}), nil
}

func (s State) report(answers []master.Answer) (states.Report, error) {
	changes := value.NewDict()
	var quiet []string
	onlyStates := true
	for _, answer := range answers {
		results, ran := answer.Value.(*value.Dict)
		onlyStates = onlyStates && (ran || errors.Is(answer.Err, master.ErrNotStarted))
		if eventful(results) {
			changes.With(answer.Node, results)
		} else if !answer.Failed() {
			quiet = append(quiet, answer.Node)
		}
	}
	report := states.Report{Cosmetic: s.Test}
	if changes.Len() > 0 {
		report.Changes = value.NewDict().With("out", value.Str("highstate")).With("ret", changes)
	}
	if err := s.verdict("Run failed", answers); err != nil && onlyStates {
		return report, diag.Errorf(diag.Pos{}, "%w", err).OfKind(errStates)
	} else if err != nil {
		return report, err
	}
	report.Comment = "States ran successfully."
	if changes.Len() > 0 {
		report.Comment += fmt.Sprintf(" Updating %s.", strings.Join(slices.Collect(changes.Names()), ", "))
	}
	if len(quiet) > 0 {
		report.Comment += fmt.Sprintf(" No changes made to %s.", strings.Join(quiet, ", "))
	}
	return report, nil
}

// eventful reports whether any of a run's results changed, would change or failed.
func eventful(results *value.Dict) bool {
	return slices.ContainsFunc(results.Entries(), func(entry value.Entry) bool {
		result, _ := entry.Value.(*value.Dict)
		return value.Truth(result.Field("changes")) || result.Field("result") != value.Bool(true)
	})
}
