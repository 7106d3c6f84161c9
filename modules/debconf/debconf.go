// Package debconf reads and sets the answers to the questions that Debian's packages ask.
package debconf

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cp"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Show]("debconf.show", "Lists a package's questions, each with its type and answer."),
		modules.Define[Set]("debconf.set", "Answers one question."),
		modules.Define[SetFile]("debconf.set_file", "Loads a file of answers in the format of debconf-set-selections."),
		modules.Define[SetFile]("debconf.set_template", "Renders a file of answers, and loads it."),
	}
}

type Show struct {
	Name string `salt:"name,required" doc:"The package."`
}

func (s Show) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	answers, err := Answers().All(ctx, env.On(h))
	if err != nil {
		return nil, err
	}
	templates, err := read(h, "templates.dat")
	if err != nil {
		return nil, err
	}
	listed := value.NewList()
	for _, question := range slices.Sorted(maps.Keys(answers)) {
		answer := answers[question]
		template := templates[cmp.Or(answer.Template, question)]
		kind := cmp.Or(answer.Type, template.Get("Type"))
		if slices.Contains(answer.Owners, s.Name) && kind != "text" && kind != "title" {
			listed.Append(value.Strings([]string{question, kind, cmp.Or(answer.Value, template.Get("Default"))}))
		}
	}
	if listed.Len() == 0 {
		return value.None, nil
	}
	return listed, nil
}

type Set struct {
	Package  string   `salt:"package,required" doc:"The package that asks."`
	Question string   `salt:"question,required" doc:"The question's name."`
	Type     string   `salt:"type,required" doc:"Its type, such as string, boolean, select or password."`
	Value    string   `salt:"value,required" doc:"The answer."`
	More     []string `salt:"extra,rest" doc:"Further words of the answer."`
}

func (s Set) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	answer := strings.Join(append([]string{s.Value}, s.More...), " ")
	if s.Type == "boolean" {
		answer = strings.ToLower(answer)
	}
	return load(ctx, env.On(h), h, []Selection{{s.Package, s.Question, s.Type, answer}})
}

func load(ctx context.Context, env *minion.Env, h host.Host, selections []Selection) (value.Value, error) {
	update, err := Prepare(ctx, env, selections)
	if err != nil {
		return nil, err
	}
	if err := update.Load(ctx, h); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

// SetFile is debconf.set_file and debconf.set_template.
type SetFile struct {
	Path string `salt:"path,required" doc:"The URL or path of the file."`
	cp.Templating
	Saltenv string `salt:"saltenv" doc:"The environment that a salt:// URL is looked up in."`
}

// Selections fetches, renders and reads the file.
func (s SetFile) Selections(ctx context.Context, env *minion.Env) ([]Selection, error) {
	file, err := cp.Locate(env.In(s.Saltenv), s.Path)
	if err != nil {
		return nil, err
	}
	content, err := s.Render(ctx, file, nil)
	if err != nil {
		return nil, err
	}
	text, err := host.ReadAll(content)
	if err != nil {
		return nil, err
	}
	selections, err := Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return selections, nil
}

func (s SetFile) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	selections, err := s.Selections(ctx, env)
	if err != nil {
		return nil, err
	}
	return load(ctx, env.On(h), h, selections)
}
