package pillar

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/minion/vault"
	"gosalt/internal/value"
)

// vaultPillar is the external pillar vault.
type vaultPillar struct {
	// Path may be written as path=PATH.
	Path       string     `salt:"path|conf,required"`
	NestingKey string     `salt:"nesting_key"`
	Strategy   string     `salt:"merge_strategy"`
	MergeLists bool       `salt:"merge_lists"`
	_          args.Inert `salt:"extra_minion_data"`
}

func (*vaultPillar) Paths() []string { return nil }

func (v *vaultPillar) pattern() (string, error) {
	words := strings.Fields(v.Path)
	for _, word := range words {
		if path, isNamed := strings.CutPrefix(word, "path="); isNamed {
			return path, nil
		}
	}
	if len(words) != 1 {
		return "", errors.New("it takes one path, such as path=secret/minions/{minion}")
	}
	return words[0], nil
}

func (v *vaultPillar) Read(ctx context.Context, env *minion.Env) (Pillar, error) {
	pattern, err := v.pattern()
	if err != nil {
		return Pillar{}, err
	}
	paths, err := env.AsVaultSees().Expand(pattern)
	if err != nil {
		return Pillar{}, err
	}
	read := Pillar{Data: value.NewDict()}
	for _, path := range paths {
		answer, err := env.AskVault(ctx, vault.Question{Action: vault.Read, Path: path})
		if err != nil {
			return Pillar{}, err
		}
		if answer.Unknown {
			warning := diag.Errorf(diag.Pos{}, "a simulated node does not ask Vault, so the pillar lacks what %s holds", pattern)
			read.Warnings = []*diag.Error{warning.Note("give made-up values in simulate:vault")}
		}
		if answer.Data == nil {
			continue
		}
		strategy := cmp.Or(v.Strategy, env.Config.PillarMergeStrategy)
		if read.Data, err = value.Merge(read.Data, answer.Data, strategy, v.MergeLists || env.Config.PillarMergeLists); err != nil {
			return Pillar{}, err
		}
	}
	if v.NestingKey != "" {
		read.Data = value.NewDict().With(v.NestingKey, read.Data)
	}
	return read, nil
}
