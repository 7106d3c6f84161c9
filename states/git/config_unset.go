package git

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/git"
	"gosalt/states"
)

// ConfigUnset is git.config_unset.
type ConfigUnset struct {
	Name    string `salt:"name,required" doc:"A regular expression for the whole key."`
	Pattern string `salt:"value_regex" doc:"Remove only values that match this."`
	All     bool   `salt:"all" doc:"Allow more than one value of a key to be removed."`
	git.Config
}

func (c *ConfigUnset) Validate() error { return c.Check() }

func (c *ConfigUnset) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if err := checkRepository(env.View(), c.Config); err != nil {
		return states.Plan{}, err
	}
	matches, err := c.Matching(ctx, env.View(), "^("+strings.TrimRight(strings.TrimLeft(c.Name, "^"), "$")+")$", c.Pattern)
	if err != nil || len(matches) == 0 {
		return states.Unchanged("No matching keys are set"), err
	}
	keys, changes := slices.Sorted(maps.Keys(matches)), value.NewDict()
	for _, key := range keys {
		if len(matches[key]) > 1 && !c.All {
			return states.Plan{}, fmt.Errorf("%d values of %s match; set all to remove them", len(matches[key]), git.Redact(key))
		}
		changes.With(git.Redact(key), shown(key, matches[key]))
	}
	return states.Plan{
		Preview: states.Report{Comment: fmt.Sprintf("%d key(s) would have value(s) unset", len(keys)), Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			done := value.NewDict()
			for _, key := range keys {
				if err := c.Unset(ctx, h, key, c.Pattern, c.All); err != nil {
					return states.Report{Changes: done}, err
				}
				done.With(git.Redact(key), shown(key, matches[key]))
			}
			return states.Report{Comment: "Value(s) successfully unset", Changes: done}, nil
		},
	}, nil
}
