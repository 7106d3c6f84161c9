package pillar

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
)

// command is cmd_json and cmd_yaml. Like a template's, the command is a question, and runs in a preview too.
type command struct {
	Line string `salt:"command,required"`

	isJSON bool
}

func (*command) Paths() []string { return nil }

func (c *command) Read(ctx context.Context, env *minion.Env) (Pillar, error) {
	argv, err := c.argv(env.Config.ID)
	if err != nil {
		return Pillar{}, err
	}
	question := host.Command{Argv: argv, Dir: host.Path(env.Config.Locate(".")), Authored: true}
	output, err := tool.Ask(ctx, env.View(), question)
	if errors.Is(err, tool.ErrGuessed) {
		warning := diag.Errorf(diag.Pos{}, "a simulated node runs no command, so the pillar lacks what this one gives")
		return Pillar{Warnings: []*diag.Error{warning.Note("give its output in simulate:commands")}}, nil
	}
	if failure, failed := errors.AsType[tool.Failure](err); failed {
		// What it has printed so far is pillar, and may be secret.
		fault := diag.Errorf(diag.Pos{}, "the command ended with status %d", failure.Status)
		return Pillar{}, fault.Note(strings.TrimSpace(failure.Stderr))
	}
	if err != nil {
		return Pillar{}, err
	}
	data, err := c.parse(&diag.Source{Text: strings.TrimPrefix(output, "\ufeff") + "\n"})
	if err != nil {
		fault := diag.Split(err)[0]
		return Pillar{}, fmt.Errorf("cannot read line %d of the command's output: %w", fault.Pos.Line, fault.Cause)
	}
	return pillarOf(data)
}

// argv gives only cmd_yaml a shell, as Salt does.
func (c *command) argv(id string) ([]string, error) {
	if strings.Contains(c.Line, "%s") && (shellwords.Quote(id) != id || strings.HasPrefix(id, "-")) {
		return nil, fmt.Errorf("the node's name %q cannot stand for %%s in a command", id)
	}
	line := strings.ReplaceAll(c.Line, "%s", id)
	if strings.TrimSpace(line) == "" {
		return nil, errors.New("the command is empty")
	}
	if c.isJSON {
		return shellwords.Split(line)
	}
	return []string{"/bin/sh", "-c", line}, nil
}

func (c *command) parse(output *diag.Source) (value.Value, error) {
	if c.isJSON {
		return pyjson.Load(output)
	}
	return pyyaml.Load(output, pyyaml.Salt)
}
