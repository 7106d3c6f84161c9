package node

import (
	"cmp"
	"context"
	"log/slog"
	"path"
	"path/filepath"

	"gosalt/engine"
	"gosalt/internal/config"
	"gosalt/internal/host"
	"gosalt/internal/host/overlay"
	"gosalt/internal/render"
	"gosalt/internal/secret"
	"gosalt/internal/value"
)

func newKeyring(settings *config.Config, h host.Host) *secret.Keyring {
	locate := func(setting, fallback string) string {
		file := cmp.Or(setting, fallback)
		if !path.IsAbs(file) {
			file, _ = filepath.Abs(path.Join(settings.Dir, file))
		}
		return file
	}
	_, offline := h.(*overlay.Overlay)
	return &secret.Keyring{
		View: h, Offline: offline, Secrets: &secret.Set{},
		GPGDir: locate(settings.GPGKeydir, path.Join(SaltDir, "gpgkeys")), AgeKeyFile: locate(settings.AgeKeyFile, "/etc/gosalt/age.key"),
	}
}

// decryptStage is the renderer gpg.
func (p *Project) decryptStage(ctx context.Context, job render.Job, input render.Product) (render.Product, error) {
	if input.Text == nil {
		data, err := p.Pillar.Decrypt(ctx, job.Env.Keyring, input.Data)
		return render.Product{Data: data}, err
	}
	text, err := p.Pillar.Decrypt(ctx, job.Env.Keyring, value.Str(input.Text.Text))
	plain := *input.Text
	plain.Text = value.Text(text)
	// Errors must quote the file, never the decrypted text.
	plain.Origins = append(plain.Origins[:0:0], input.Text.At(1))
	return render.Product{Text: &plain}, err
}

// Secrets returns what to mask in the node's output: nil, which masks nothing, if the user asked to see them.
func (n *Node) Secrets() *secret.Set {
	if n.project.ShowSecrets {
		return nil
	}
	return n.Env.Keyring.Secrets
}

type maskingObserver struct {
	engine.Observer
	secrets *secret.Set
}

func (m maskingObserver) Starting(state string, total int) {
	m.Observer.Starting(m.secrets.Text(state), total)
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
