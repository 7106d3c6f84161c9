package secrets

import (
	"context"
	"errors"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/source/sops"
	"gosalt/internal/value"
)

func (k Keys) keyring() *secret.Keyring {
	return &secret.Keyring{View: k.Machine, GPGDir: k.Config.GPGDir(), AgeKeyFile: k.Config.AgeKey(), Secrets: &secret.Set{}}
}

// Decrypt returns the exact bytes of a lone block, and any other text with its blocks replaced.
func (k Keys) Decrypt(ctx context.Context, source *diag.Source) (string, error) {
	if isSOPS(source) {
		return "", errors.New("this is a SOPS file; read it with sops decrypt, or with gosalt pillar --show-secrets")
	}
	text := source.Text
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "-----BEGIN ") && strings.HasSuffix(trimmed, "-----") {
		text = trimmed
	}
	plain, err := k.keyring().DecryptText(ctx, text)
	if err == nil && plain == text {
		return "", errors.New("the standard input holds no age or PGP block")
	}
	return plain, err
}

// isSOPS finds the files whose blocks hold a data key, and no value.
func isSOPS(source *diag.Source) bool {
	if !sops.MayBe(source.Text) {
		return false
	}
	loaded, _ := pyyaml.Load(source, pyyaml.Reclass)
	data, _ := loaded.(*value.Dict)
	return sops.HasMetadata(data)
}
