package undo

import (
	"context"
	"slices"

	"gosalt/internal/host"
)

// Guards are the creates, onlyif and unless that have let a reaction run. Undo makes it again only if they still do.
type Guards struct {
	Creates []string `json:"creates,omitempty"`
	Asked   []Asked  `json:"asked,omitempty"`
	// CallsFunction marks one that undo cannot ask, as it has no project.
	CallsFunction bool `json:"-"`
}

// Asked is a guard's command with its answer.
type Asked struct {
	Command   host.Command `json:"command"`
	Succeeded bool         `json:"succeeded,omitempty"`
}

// Noting returns the view on which a guard's command is to run.
func (g *Guards) Noting(view host.View) host.View { return noting{view, g} }

type noting struct {
	host.View
	guards *Guards
}

func (n noting) Probe(ctx context.Context, command host.Command) (host.Result, error) {
	result, err := n.View.Probe(ctx, command)
	n.guards.Asked = append(n.guards.Asked, Asked{command, err == nil && result.Status == 0})
	return result, err
}

// IsCreated reports whether creates holds the state back.
func (g Guards) IsCreated(view host.FileView) bool {
	isMissing := func(text string) bool {
		path, err := host.ParsePath(text)
		if err == nil {
			_, err = view.Stat(path)
		}
		return err != nil
	}
	return g.Creates != nil && !slices.ContainsFunc(g.Creates, isMissing)
}

// proviso is for a preview, where no command sees what has been restored.
func (g Guards) proviso(view host.View) string {
	if len(g.Asked) == 0 || view.RunMode().IsReal() {
		return ""
	}
	return ", if its onlyif or unless lets it"
}

func (g Guards) admit(ctx context.Context, view host.View) bool {
	differs := func(asked Asked) bool {
		result, err := view.Probe(ctx, asked.Command)
		return err != nil || (result.Status == 0) != asked.Succeeded
	}
	if g.IsCreated(view) {
		return false
	}
	return !view.RunMode().IsReal() || !slices.ContainsFunc(g.Asked, differs)
}
