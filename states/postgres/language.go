package postgres

import (
	"context"

	"gosalt/modules/postgres"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type Language struct {
	Name postgres.Name `salt:"name,required" doc:"The language."`
	postgres.Connection
}

func (l Language) Goal() states.Goal {
	return goal.Of(l.Server().WishLanguage(l.Name))
}

func (l Language) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return l.Goal().Plan(ctx, env)
}

type LanguageAbsent struct {
	Name postgres.Name `salt:"name,required" doc:"The language."`
	postgres.Connection
}

func (l LanguageAbsent) Goal() states.Goal {
	return goal.Without(l.Server().LanguageRemoval(l.Name))
}

func (l LanguageAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return l.Goal().Plan(ctx, env)
}
