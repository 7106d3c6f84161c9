package test

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
	"gosalt/states"
)

type Configurable struct {
	Pretence
	Changes  Choice   `salt:"changes" default:"true" doc:"Whether to report a change: true, false or random."`
	Result   Choice   `salt:"result" default:"true" doc:"Whether to succeed: true, false or random."`
	Warnings []string `salt:"warnings" doc:"Warnings to add to the result."`
	// A preview always shows the failure.
	_ args.Inert `salt:"allow_test_mode_failure"`
}

// Choice is true or false, or either by chance.
type Choice bool

func (c *Choice) DecodeArg(given value.Value) error {
	if strings.EqualFold(value.Text(given), "random") {
		*c = rand.IntN(2) == 0
		return nil
	}
	return args.Decode((*bool)(c), given)
}

func (c Configurable) Plan(context.Context, *states.Env) (states.Plan, error) {
	report := states.Report{Comment: c.Comment, Warnings: c.Warnings}
	if c.Changes {
		report.Changes = pretendedChange()
	}
	return pretend(report, cmp.Or(c.Comment, "This is a test"), bool(c.Result))
}

func (c Configurable) Messages() []string { return c.Warnings }

// As in Salt, the configured outcome holds for the reaction too.
func (c Configurable) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	c.Comment = cmp.Or(c.Comment, "Watch statement fired.")
	return c.Plan(ctx, env)
}
