package secret

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"

	"gosalt/internal/host"
)

// ReadIdentities returns the age keys of a file.
func ReadIdentities(view host.FileView, file string) ([]age.Identity, error) {
	absolute, _ := filepath.Abs(file) // without a current folder, it is not found
	text, err := host.ReadFile(view, host.Path(absolute))
	if err != nil {
		return nil, keyless{fmt.Errorf("the age key (setting age_key_file) is unreadable: %w", err)}
	}
	return parseIdentities(string(text), file)
}

// parseIdentities quotes nothing of the text in its error.
func parseIdentities(text, name string) ([]age.Identity, error) {
	var identities []age.Identity
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			// Any other kind, such as that of a plug-in, is for another program.
			found, _ := age.ParseIdentities(strings.NewReader(word))
			identities = append(identities, found...)
		}
	}
	if len(identities) == 0 {
		return nil, keyless{fmt.Errorf("%s holds no age identity", name)}
	}
	return identities, nil
}

// decryptAge takes a block with any white space between its lines.
func decryptAge(block string, identities []age.Identity) (string, error) {
	if len(identities) == 0 {
		return "", keyless{errors.New("there is no age key")}
	}
	body := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(block), armor.Header), armor.Footer)
	block = armor.Header + "\n" + strings.Join(strings.Fields(body), "\n") + "\n" + armor.Footer
	reader, err := age.Decrypt(armor.NewReader(strings.NewReader(block)), identities...)
	if _, isForOthers := errors.AsType[*age.NoIdentityMatchError](err); isForOthers {
		return "", keyless{errors.New("it is not encrypted for this age key; someone whose key opens it can run gosalt secret rekey")}
	}
	if err != nil {
		return "", err
	}
	plain, err := io.ReadAll(reader)
	return string(plain), err
}

// Encrypt returns an armored age block, with a final newline.
func Encrypt(plain string, recipients ...age.Recipient) (string, error) {
	var block strings.Builder
	armored := armor.NewWriter(&block)
	cipher, err := age.Encrypt(armored, recipients...)
	if err != nil {
		return "", err
	}
	_, err = io.WriteString(cipher, plain)
	err = errors.Join(err, cipher.Close(), armored.Close())
	return block.String(), err
}
