// Package connection looks up how to reach a server, where a state's arguments leave it open, and says what
// it means when that fails.
package connection

import (
	"cmp"
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Complete fills the empty fields of target, a pointer to a tagged struct, from settings such as
// postgres.host, where prefix is "postgres". They are looked for in the settings, the grains, the pillar
// and its key master, as by Salt's config.option. A profile names a mapping that holds them instead.
func Complete(env *minion.Env, prefix, profile string, target any) error {
	lookUp := func(name string) value.Value { return option(env, name) }
	if profile != "" {
		named, ok := option(env, profile).(*value.Dict)
		if !ok {
			return fmt.Errorf("neither the settings nor the pillar have the %s profile %s", prefix, profile)
		}
		lookUp = named.Field
	}
	var unresolved error
	err := args.Fill(target, func(name string) value.Value {
		// Vault's own time limit bounds the wait.
		setting, err := env.Resolve(context.Background(), lookUp(prefix+"."+name))
		unresolved = cmp.Or(unresolved, err)
		return setting
	})
	if err = cmp.Or(unresolved, err); err != nil {
		return fmt.Errorf("the settings of %s: %w", prefix, err)
	}
	return nil
}

func option(env *minion.Env, name string) value.Value {
	master, _ := env.Pillar.Field("master").(*value.Dict)
	return cmp.Or(env.Config.Opts.Field(name), env.Grains.Field(name), env.Pillar.Field(name), master.Field(name))
}
