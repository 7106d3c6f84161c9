package minion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/minion/vault"
	"gosalt/internal/value"
)

// AsVaultSees returns the node for the patterns of paths and policies.
func (e *Env) AsVaultSees() vault.Node {
	return vault.Node{Name: e.Config.ID, Grains: e.Grains, Pillar: e.Pillar}
}

// AskVault makes secrets of all that it reads.
func (e *Env) AskVault(ctx context.Context, question vault.Question) (vault.Answer, error) {
	answer, err := e.Vault.Ask(ctx, e.AsVaultSees(), question)
	if question.Action == vault.Read {
		e.Keyring.Secrets.AddAll(answer.Data)
	}
	return answer, err
}

// ReadVault returns a secret that must be there. What a simulated node cannot know has every key, with a stand-in.
func (e *Env) ReadVault(ctx context.Context, path string, version int) (vault.Answer, error) {
	answer, err := e.AskVault(ctx, vault.Question{Action: vault.Read, Path: path, Version: version})
	if answer.Unknown {
		answer.Data = value.NewLazyDict(standIns{})
	}
	if err == nil && answer.Data == nil {
		err = fmt.Errorf("%w at %s", vault.ErrMissing, path)
	}
	return answer, err
}

// ReadVaultKey returns one key of a secret.
func (e *Env) ReadVaultKey(ctx context.Context, path, key string, version int) (value.Value, error) {
	answer, err := e.ReadVault(ctx, path, version)
	if err != nil {
		return nil, err
	}
	if answer.Data.Field(key) == nil {
		return nil, fmt.Errorf("%w with the key %s at %s", vault.ErrMissing, key, path)
	}
	return answer.Data.Field(key), nil
}

type standIns struct{}

func (standIns) Fill(key string) []value.Entry {
	return []value.Entry{{Key: value.Str(key), Value: value.Str(secret.Placeholder)}}
}

func (standIns) FillAll() []value.Entry { return nil }

// Resolve returns data with each sdb:// address replaced by its value.
func (e *Env) Resolve(ctx context.Context, data value.Value) (value.Value, error) {
	if data == nil || !strings.Contains(value.Repr(data), "sdb://") {
		return data, nil
	}
	return secret.ReplaceTexts(value.DeepCopy(data), func(text value.Str) (value.Value, error) {
		address, isAddress := vault.ParseAddress(string(text))
		if !isAddress {
			return nil, nil
		}
		return e.LookUp(ctx, address)
	})
}

// LookUp returns the value at an sdb:// address.
func (e *Env) LookUp(ctx context.Context, address vault.Address) (value.Value, error) {
	profile, _ := cmp.Or(e.Config.Opts.Field(address.Profile), e.Pillar.Field(address.Profile)).(*value.Dict)
	switch driver := profile.Field("driver"); driver {
	case nil:
		return nil, fmt.Errorf("neither the settings nor the pillar have the sdb profile %s, with its driver", address.Profile)
	case value.Str("env"):
		return e.lookUpVariable(address.Key), nil
	case value.Str("vault"):
		return e.lookUpInVault(ctx, address.Key)
	default:
		return nil, fmt.Errorf("the sdb driver %s is %w; vault and env are", value.Text(driver), args.ErrUnsupported)
	}
}

func (e *Env) lookUpVariable(name string) value.Value {
	text, isSet := host.Getenv(e.View(), name)
	switch {
	case isSet:
		e.Keyring.Secrets.Add(text)
		return value.Str(text)
	case e.View().RunMode().IsOffline():
		return value.Str(secret.Placeholder)
	}
	return value.None
}

// lookUpInVault takes PATH?KEY, PATH/KEY, or the path of a whole secret.
func (e *Env) lookUpInVault(ctx context.Context, whole string) (value.Value, error) {
	if path, key, isMarked := strings.Cut(whole, "?"); isMarked {
		return e.ReadVaultKey(ctx, path, key, 0)
	}
	last := strings.LastIndexByte(whole, '/')
	found, err := e.ReadVaultKey(ctx, whole[:max(last, 0)], whole[last+1:], 0)
	isGuess := found == value.Str(secret.Placeholder)
	if !errors.Is(err, vault.ErrMissing) && !isGuess {
		return found, err
	}
	// A policy for the secret need not reach below it, so only a success counts.
	if answer, _ := e.AskVault(ctx, vault.Question{Action: vault.Read, Path: whole}); answer.Data != nil {
		return answer.Data, nil
	}
	return found, err
}
