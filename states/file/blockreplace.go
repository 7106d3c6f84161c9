package file

import (
	"context"
	"strings"

	"gosalt/modules/file"
	"gosalt/states"
)

type BlockReplace struct {
	Edited
	file.Block
	file.Saving
	Snippets
}

func (b BlockReplace) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	doc, err := b.read(env, false)
	if err != nil {
		return states.Plan{}, err
	}
	texts, err := b.texts(ctx, env)
	if err != nil {
		return states.Plan{}, err
	}
	path, err := b.Name.On(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	parts := accumulatedFor(env, path)
	if b.Content != "" {
		parts = append([]string{b.Content}, parts...)
	}
	b.Content = strings.Join(parts, "\n") + strings.Join(texts, "")
	revised, err := revise(doc, b.Saving, b.Edit)
	if err != nil {
		return states.Plan{}, err
	}
	return revised.plan(env), nil
}
