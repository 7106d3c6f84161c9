package pillar

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/minion/render"
	"gosalt/internal/value"
)

// DecryptStage is the renderer gpg.
func DecryptStage(ctx context.Context, job render.Job, input render.Product) (render.Product, error) {
	if input.Text == nil {
		data, err := job.Env.Keyring.Decrypt(ctx, input.Data)
		return render.Product{Data: data}, err
	}
	text, err := job.Env.Keyring.Decrypt(ctx, value.Str(input.Text.Text))
	plain := *input.Text
	plain.Text = value.Text(text)
	// Errors must quote the file, never the decrypted text.
	plain.Origins = []diag.Pos{input.Text.At(1)}
	return render.Product{Text: &plain}, err
}

// decryption is the external pillar gpg, which opens all of the pillar so far.
type decryption struct{}

func (decryption) Paths() []string { return nil }

func (decryption) Read(ctx context.Context, env *minion.Env) (Pillar, error) {
	_, err := env.Keyring.Decrypt(ctx, env.Pillar)
	return Pillar{}, err
}

// decryptListed opens the keys of the setting decrypt_pillar, which is a mapping or a list.
func (s *Sources) decryptListed(ctx context.Context, env *minion.Env, data *value.Dict) error {
	if !value.Truth(env.Config.DecryptPillar) {
		return nil
	}
	var items []value.Value
	if err := args.Decode(&items, env.Config.DecryptPillar); err != nil {
		return err
	}
	var faults diag.List
	for _, item := range items {
		renderers, isMapping := item.(*value.Dict)
		if !isMapping {
			renderers = value.NewDict().With(value.Text(item), value.None)
		}
		for key, renderer := range renderers.All() {
			faults.Add(diag.Each(s.decryptKey(ctx, env, data, value.Text(key), renderer), func(fault *diag.Error) {
				fault.Cause = fmt.Errorf("decrypt_pillar: %s: %w", value.Text(key), fault.Cause)
			}))
		}
	}
	return faults.Err()
}

func (s *Sources) decryptKey(
	ctx context.Context, env *minion.Env, data *value.Dict, key string, renderer value.Value,
) error {
	settings := env.Config
	var holder *value.Dict
	entry := value.Entry{Value: data}
	for step := range strings.SplitSeq(key, cmp.Or(settings.DecryptDelimiter, ":")) {
		holder, _ = entry.Value.(*value.Dict)
		entry = holder.Entry(value.Str(step))
	}
	name := settings.DecryptDefault
	if value.Truth(renderer) {
		name = value.Text(renderer)
	}
	switch {
	case entry.Key == nil:
		return nil
	case len(settings.DecryptRenderers) > 0 && !slices.Contains(settings.DecryptRenderers, name):
		return fmt.Errorf("the setting decrypt_pillar_renderers does not list %s", name)
	case name != "gpg":
		return fmt.Errorf("the renderer %s is %w; only gpg decrypts", name, args.ErrUnsupported)
	}
	plain, err := env.Keyring.Decrypt(ctx, entry.Value)
	if err != nil {
		return diag.At(entry.Pos, err)
	}
	entry.Value = plain
	holder.Put(entry)
	return nil
}
