package git

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type keyed struct {
	Key Key `salt:"key,required" doc:"The key, such as user.name."`
}

type configGet struct {
	keyed
	Config
	All bool `salt:"all" doc:"Return a list of all values, and not just the last."`
	Lenient
}

func (c *configGet) Validate() error { return c.Check() }

func (c *configGet) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	values, err := c.Get(ctx, env.On(h), c.Key)
	switch {
	case values == nil:
		return value.None, err
	case c.All:
		return value.Strings(values), nil
	}
	return value.Str(values[len(values)-1]), nil
}

type configSet struct {
	keyed
	Setting
	Config
	Add bool `salt:"add" doc:"Keep the values that the key has."`
	Lenient
}

func (c *configSet) Validate() error { return c.Check() }

func (c *configSet) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	values, err := c.Values()
	if err == nil && c.Add {
		var kept []string
		kept, err = c.Get(ctx, env.On(h), c.Key)
		values = slices.Concat(kept, values)
	}
	if err != nil {
		return nil, err
	}
	return value.Strings(values), c.Set(ctx, env.On(h), h, c.Key, values)
}

type configUnset struct {
	keyed
	Pattern ValuePattern `salt:"value_regex" doc:"Remove only values that match this."`
	Config
	All bool `salt:"all" doc:"Allow more than one value to be removed."`
	Lenient
}

func (c *configUnset) Validate() error { return c.Check() }

func (c *configUnset) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	values, err := c.Get(ctx, env.On(h), c.Key)
	if err != nil {
		return nil, err
	}
	unwanted := c.Pattern.Pick(values)
	if len(unwanted) == 0 {
		return nil, fmt.Errorf("%s has no such value", Redact(string(c.Key)))
	}
	if err := CheckSingle(string(c.Key), unwanted); err != nil && !c.All {
		return nil, err
	}
	return value.Bool(true), c.Unset(ctx, env, h, c.Key, unwanted)
}

// CheckSingle returns an error if more than one value of a key is about to be removed.
func CheckSingle(key string, unwanted []string) error {
	if len(unwanted) > 1 {
		return fmt.Errorf("%d values of %s match; set all to remove them", len(unwanted), Redact(key))
	}
	return nil
}
