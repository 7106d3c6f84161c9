package project

import (
	"context"

	"gosalt/engine/node"
	"gosalt/internal/host"
	"gosalt/internal/minion/master"
	"gosalt/pillar"
)

// Controller returns this machine as the node that runs an orchestration. It is no node of the model.
// Its journal is the user's own, one for each project, so it needs no root and shares no lock with this machine's runs.
func (p *Project) Controller(ctx context.Context, options node.Options) (*node.Node, error) {
	dir, err := p.UserDir()
	if err != nil {
		return nil, err
	}
	own := p.WithPillar(func(sources *pillar.Sources) { sources.Models = nil })
	own.Config = p.Config.ForNode(master.ID)
	own.Config.RootDir = host.Path(dir)
	return own.Node(ctx, master.ID, own.ThisMachine(), options), nil
}
