// Package vault is the execution functions that read secrets from Vault, and sdb:// addresses.
package vault

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/vault"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[ReadSecret]("vault.read_secret", "Returns a secret of Vault, or one of its keys."),
		modules.Define[ListSecrets]("vault.list_secrets", "Returns the names below a path of Vault."),
		modules.Define[Get]("sdb.get", "Returns the value at an sdb:// address, with the driver vault or env."),
	}
}

type ReadSecret struct {
	Path     string      `salt:"path,required" doc:"The path, with its mount, such as secret/app."`
	Key      string      `salt:"key" doc:"The one key to return."`
	Metadata bool        `salt:"metadata" doc:"Return a secret that has versions as data and metadata."`
	Default  value.Value `salt:"default" doc:"The answer if the secret or the key is missing. It excuses no other failure."`
	Version  int         `salt:"version" doc:"The version to read; by default the latest."`
}

func (r *ReadSecret) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	found, err := r.read(ctx, env)
	if errors.Is(err, vault.ErrMissing) && r.Default != nil {
		return r.Default, nil
	}
	return found, err
}

func (r *ReadSecret) read(ctx context.Context, env *minion.Env) (value.Value, error) {
	if r.Key != "" {
		return env.ReadVaultKey(ctx, r.Path, r.Key, r.Version)
	}
	answer, err := env.ReadVault(ctx, r.Path, r.Version)
	if err != nil {
		return nil, err
	}
	if r.Metadata && (answer.Metadata != nil || env.View().RunMode().IsOffline()) {
		return value.NewDict().With("data", answer.Data).With("metadata", answer.Metadata.Copy()), nil
	}
	return answer.Data, nil
}

type ListSecrets struct {
	Path     string      `salt:"path,required" doc:"The path, with its mount."`
	Default  value.Value `salt:"default" doc:"The answer if nothing is there. It excuses no other failure."`
	KeysOnly bool        `salt:"keys_only" doc:"Return the list itself, and not a mapping with the key keys."`
}

func (l *ListSecrets) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	answer, err := env.AskVault(ctx, vault.Question{Action: vault.List, Path: l.Path})
	switch {
	case err != nil:
		return nil, err
	case answer.Data == nil && l.Default != nil:
		return l.Default, nil
	case answer.Data == nil:
		return nil, fmt.Errorf("%w below %s", vault.ErrMissing, l.Path)
	case l.KeysOnly:
		return answer.Data.Field("keys"), nil
	}
	return answer.Data, nil
}

type Get struct {
	URI    value.Value `salt:"uri,required" doc:"An address such as sdb://PROFILE/secret/app?password. Anything else is returned as it is."`
	Strict bool        `salt:"strict" doc:"Fail for what is no address."`
}

func (g *Get) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	text, _ := g.URI.(value.Str)
	address, isAddress := vault.ParseAddress(string(text))
	switch {
	case isAddress:
		return env.LookUp(ctx, address)
	case g.Strict:
		return nil, errors.New("the address must have the form sdb://PROFILE/KEY")
	}
	return g.URI, nil
}
