package node

import (
	"context"
	"log/slog"
	"strings"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/source/config"
)

func newKeyring(settings *config.Config, keys host.View, secrets *secret.Set) *secret.Keyring {
	return &secret.Keyring{View: keys, Secrets: secrets, GPGDir: settings.GPGDir(), AgeKeyFile: settings.AgeKey()}
}

// Secrets returns what to mask in the node's output: nil, which masks nothing, if the user asked to see them.
func (n *Node) Secrets() *secret.Set {
	if n.Site.ShowSecrets {
		return nil
	}
	return n.Env.Keyring.Secrets
}

// learnLabels tells the masks which texts name states. A command line is no such name.
func (n *Node) learnLabels(chunks []*low.Chunk) {
	secrets := n.Env.Keyring.Secrets
	for _, chunk := range chunks {
		if chunk.ID != chunk.Name {
			secrets.AddLabel(chunk.ID)
		}
		if !strings.Contains(chunk.Name, " ") {
			secrets.AddLabel(chunk.Name)
		}
	}
}

type maskingObserver struct {
	engine.Observer
	secrets *secret.Set
}

func (m maskingObserver) Starting(state string, total int) {
	m.Observer.Starting(m.secrets.Label(state), total)
}

func (m maskingObserver) Finished(result *engine.Result) {
	m.Observer.Finished(result.Masked(m.secrets))
}

type maskingHandler struct {
	slog.Handler
	secrets *secret.Set
}

func (m maskingHandler) Handle(ctx context.Context, record slog.Record) error {
	record.Message = m.secrets.Text(record.Message)
	return m.Handler.Handle(ctx, record)
}
