package git

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"gosalt/internal/host"
	"gosalt/modules/git"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type ConfigUnset struct {
	Name    git.KeyPattern   `salt:"name,required" doc:"A regular expression for the whole key."`
	Pattern git.ValuePattern `salt:"value_regex" doc:"Remove only values that match this."`
	All     bool             `salt:"all" doc:"Allow more than one value of a key to be removed."`
	git.Config
}

func (c *ConfigUnset) Validate() error { return c.Check() }

func (c *ConfigUnset) Removes(thing host.Thing) bool {
	return c.MayHold(thing) && c.Name.MatchString(thing.Name)
}

func (c *ConfigUnset) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	place, err := locate(env, &c.Config)
	if err != nil {
		return states.Plan{}, err
	}
	settings, err := c.Config.All(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	var removals step.Sequence
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		unwanted := c.Pattern.Pick(settings[key])
		if !c.Name.MatchString(key) || len(unwanted) == 0 {
			continue
		}
		if err := git.CheckSingle(key, unwanted); err != nil && !c.All {
			return states.Plan{}, err
		}
		removals.Add("", "", git.Redact(key), shown(key, unwanted), func(ctx context.Context, h host.Host) error {
			return place.guard(ctx, h, func() error { return c.Unset(ctx, env.Env, h, git.Key(key), unwanted) })
		})
	}
	if len(removals) == 0 {
		return states.Unchanged("No matching keys are set"), nil
	}
	plan := removals.Plan("")
	plan.Preview.Comment = fmt.Sprintf("%d key(s) would have value(s) unset", len(removals))
	plan.Record = place.tidying(ctx)
	remove := plan.Apply
	plan.Apply = func(ctx context.Context, h host.Host) (states.Report, error) {
		report, err := remove(ctx, h)
		if err == nil {
			report.Comment = "Value(s) successfully unset"
		}
		return report, err
	}
	return plan, nil
}
