package file

import (
	"context"
	"slices"

	"gosalt/modules/file"
	"gosalt/states"
)

type Prepend struct {
	Addition
	Header bool `salt:"header" doc:"Count the text as present only at the very top."`
}

func (p Prepend) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	doc, texts, err := p.read(ctx, env)
	if err != nil {
		return states.Plan{}, err
	}
	if !p.Header {
		texts = slices.DeleteFunc(texts, func(text string) bool { return holdsWords(doc.Text, text) })
	} else if header, present := linesOfAll(texts), file.SplitLines(doc.Text); slices.Equal(header, present[:min(len(header), len(present))]) {
		texts = nil
	}
	return p.plan(env, doc, "Prepended", texts, file.PrependLines), nil
}
