package node

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

func newKeyring(site *Site, settings *config.Config, machine host.View, options Options) *secret.Keyring {
	return &secret.Keyring{
		View: cmp.Or(options.Keys, machine), GPGDir: settings.GPGDir(), AgeKeyFile: settings.AgeKey(),
		Lenient: options.LenientKeys, TellCiphers: site.Pillar.TellCiphers, Secrets: cmp.Or(options.Secrets, &secret.Set{}),
	}
}

// Secrets returns what to mask in the node's output: nil, which masks nothing, if the user asked to see them.
func (n *Node) Secrets() *secret.Set {
	if n.Site.ShowSecrets {
		return nil
	}
	return n.Env.Keyring.Secrets
}

// LearnLabels tells the masks which texts name states, which a command line does not, and what no_log hides.
func (n *Node) LearnLabels(chunks []*low.Chunk) {
	secrets := n.Env.Keyring.Secrets
	for _, chunk := range chunks {
		if engine.IsUnlogged(chunk) {
			withhold(secrets, chunk, chunks)
			continue
		}
		if chunk.ID != chunk.Name {
			secrets.AddLabel(chunk.ID)
		}
		if !strings.Contains(chunk.Name, " ") {
			secrets.AddLabel(chunk.Name)
		}
	}
}

// withhold leaves a name that another state shows, since a mask would alter that one's.
func withhold(secrets *secret.Set, chunk *low.Chunk, all []*low.Chunk) {
	isShown := slices.ContainsFunc(all, func(other *low.Chunk) bool {
		return (other.ID == chunk.Name || other.Name == chunk.Name) && !engine.IsUnlogged(other)
	})
	if !isShown {
		secrets.Withhold(chunk.Name)
	}
	secrets.WithholdAt(chunk.Pos, value.None)
	for _, argument := range chunk.Arguments.Entries() {
		if high.IsRequisite(value.Text(argument.Key)) {
			continue
		}
		secrets.WithholdAt(argument.Pos, argument.Value)
		if list, isList := argument.Value.(*value.List); isList {
			for i, item := range list.Items {
				secrets.WithholdAt(list.Pos(i), item)
			}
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
