// Package http holds the execution functions that make HTTP requests.
package http

import (
	"context"
	"errors"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[queryCall]("http.query", "Makes a request, and returns the answer's body or an error."),
		modules.Define[waitCall]("http.wait_for_successful_query", "Repeats a request until it gets an answer that is no error."),
	}
}

type addressed struct {
	URL string `salt:"url,required" doc:"The http or https URL."`
}

type queryCall struct {
	addressed
	Request
	Reply
}

func (c *queryCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.query(ctx, env, h, Patience{}, 0)
}

func (c *queryCall) query(ctx context.Context, env *minion.Env, h host.Host, patience Patience, limit time.Duration) (value.Value, error) {
	request, err := c.Build(env, c.URL)
	if err != nil {
		return nil, err
	}
	answer, err := patience.Poll(ctx, h, request, limit, func(answer Answer) bool { return c.Failure(answer) == "" })
	if err != nil {
		return nil, err
	}
	return c.Result(h, answer)
}

type waitCall struct {
	addressed
	Limit time.Duration `salt:"wait_for" default:"300" doc:"For how many seconds to try."`
	Request
	Reply
	Patience
}

func (c *waitCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return (&queryCall{c.addressed, c.Request, c.Reply}).query(ctx, env, h, c.Patience, c.Limit)
}

// Answer is a response, or why there is none.
type Answer struct {
	host.Response
	Err error
}

// Patience holds the argument that paces a repeated request.
type Patience struct {
	Interval time.Duration `salt:"request_interval" default:"0.5" doc:"The seconds between attempts."`
}

// Poll sends a request until its answer is good or limit has passed, and returns the last answer.
func (p Patience) Poll(ctx context.Context, h host.Host, request host.Request, limit time.Duration, good func(Answer) bool) (Answer, error) {
	deadline, timeout := time.Now().Add(limit), request.Timeout
	for {
		if limit > 0 {
			// A server that never answers must not stretch the wait.
			request.Timeout = min(timeout, max(time.Until(deadline), time.Second))
		}
		response, err := h.Send(ctx, request)
		if errors.Is(err, host.ErrDeferred) || err != nil && ctx.Err() != nil {
			return Answer{}, err
		}
		answer := Answer{response, err}
		if good(answer) || !time.Now().Before(deadline) {
			return answer, nil
		}
		// A preview cannot wait, and would repeat the request without a pause.
		request.ReadOnly = false
		if err := h.Wait(ctx, min(p.Interval, time.Until(deadline))); err != nil {
			return answer, err
		}
	}
}
