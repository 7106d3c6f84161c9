package http

import (
	"context"
	"time"

	"gosalt/states"
)

type WaitForSuccessfulQuery struct {
	Check
	Limit time.Duration `salt:"wait_for" default:"300" doc:"For how many seconds to try."`
}

func (w *WaitForSuccessfulQuery) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return w.plan(env, w.Limit)
}
