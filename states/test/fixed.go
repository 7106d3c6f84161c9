package test

import (
	"cmp"
	"context"

	"gosalt/states"
)

type SucceedWithoutChanges struct{ Pretence }

func (s SucceedWithoutChanges) Plan(context.Context, *states.Env) (states.Plan, error) {
	return states.Unchanged("%s", cmp.Or(s.Comment, "Success!")), nil
}

type SucceedWithChanges struct{ Pretence }

func (s SucceedWithChanges) Plan(context.Context, *states.Env) (states.Plan, error) {
	report := states.Report{Comment: cmp.Or(s.Comment, "Success!"), Changes: pretendedChange()}
	return pretend(report, "If we weren't testing, this would be successful with changes", true)
}

type FailWithoutChanges struct{ Pretence }

func (f FailWithoutChanges) Plan(context.Context, *states.Env) (states.Plan, error) {
	return pretend(states.Report{Comment: f.Comment}, "", false)
}

type FailWithChanges struct{ Pretence }

func (f FailWithChanges) Plan(context.Context, *states.Env) (states.Plan, error) {
	report := states.Report{Comment: f.Comment, Changes: pretendedChange()}
	return pretend(report, "If we weren't testing, this would be failed with changes", false)
}

type ShowNotification struct {
	Pretence
	Text string `salt:"text,required" doc:"What to show."`
}

func (s ShowNotification) Plan(context.Context, *states.Env) (states.Plan, error) {
	return states.Unchanged("%s", s.Text), nil
}
