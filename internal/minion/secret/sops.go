package secret

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"strings"

	"filippo.io/age"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/source/sops"
)

// OpenSOPS returns the values of a file or, offline, their stand-ins. The caller makes secrets of those that it uses.
func (k *Keyring) OpenSOPS(ctx context.Context, file *sops.File) (values sops.Values, areReal bool, err error) {
	if k.Offline() {
		return file.StandIns(k.standIn, k.standInNumber), false, nil
	}
	key, err := k.dataKey(ctx, file)
	if k.excuses(err) {
		return file.StandIns(k.standIn, k.standInNumber), false, nil
	}
	if err != nil {
		return nil, false, diag.Errorf(file.Pos, "cannot decrypt this SOPS file: %w", err)
	}
	values, err = file.Open([]byte(key))
	return values, true, err
}

// standInNumber stays within the range of ports.
func (k *Keyring) standInNumber(cipher string) int {
	if !k.TellCiphers {
		return 1
	}
	digest := sha256.Sum256([]byte(cipher))
	return max(1, int(binary.BigEndian.Uint16(digest[:])))
}

func (k *Keyring) dataKey(ctx context.Context, file *sops.File) (string, error) {
	var reasons []string
	if len(file.Age) > 0 {
		identities, places, err := k.sopsIdentities()
		if err != nil {
			return "", err
		}
		for _, block := range file.Age {
			key, err := decryptAge(block, identities)
			if !isKeyless(err) {
				return key, err
			}
		}
		reasons = append(reasons, "no age key in "+strings.Join(places, ", ")+" opens it")
	}
	for _, home := range k.sopsHomes(file) {
		for _, block := range file.PGP {
			key, err := k.decryptPGP(ctx, home, block)
			if !isKeyless(err) {
				return key, err
			}
		}
		reasons = append(reasons, "no PGP key in "+home+" opens it")
	}
	if len(file.Foreign) > 0 {
		reasons = append(reasons, fmt.Sprintf("its %s is %v, so add an age or PGP key with sops updatekeys", file.Foreign[0], args.ErrUnsupported))
	}
	if len(reasons) == 0 {
		return "", errors.New("it names no key")
	}
	return "", keyless{errors.New(strings.Join(reasons, "; "))}
}

// sopsIdentities returns gosalt's age keys and those that sops would use, and where it has looked.
func (k *Keyring) sopsIdentities() (identities []age.Identity, places []string, err error) {
	places = []string{k.AgeKeyFile}
	if file := k.variable("SOPS_AGE_KEY_FILE"); file != "" {
		places = append(places, file)
	}
	if folder := k.userFolder("XDG_CONFIG_HOME", ".config"); folder != "" {
		places = append(places, path.Join(folder, "sops/age/keys.txt"))
	}
	for _, file := range places {
		found, err := ReadIdentities(k.View, file)
		if err != nil && !isKeyless(err) {
			return nil, nil, err
		}
		identities = append(identities, found...)
	}
	if text := k.variable("SOPS_AGE_KEY"); text != "" {
		found, err := parseIdentities(text, "SOPS_AGE_KEY")
		return append(identities, found...), append(places, "SOPS_AGE_KEY"), err
	}
	return identities, places, nil
}

// sopsHomes returns gosalt's home folder of gpg and the user's, if the file has a use for them.
func (k *Keyring) sopsHomes(file *sops.File) []string {
	if len(file.PGP) == 0 {
		return nil
	}
	if own := k.userFolder("GNUPGHOME", ".gnupg"); own != "" && own != k.GPGDir {
		return []string{k.GPGDir, own}
	}
	return []string{k.GPGDir}
}

// userFolder returns the folder that a variable names, or else one in the home, or else "".
func (k *Keyring) userFolder(variable, inHome string) string {
	if named := k.variable(variable); named != "" {
		return named
	}
	if home := k.variable("HOME"); home != "" {
		return path.Join(home, inHome)
	}
	return ""
}

func (k *Keyring) variable(name string) string {
	text, _ := host.Getenv(k.View, name)
	return text
}
