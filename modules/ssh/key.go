// Package ssh reads and edits OpenSSH's authorized_keys and known_hosts files.
package ssh

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	cryptossh "golang.org/x/crypto/ssh"

	"gosalt/internal/host"
	"gosalt/modules/kit/sysconf"
)

func isKeyType(word string) bool {
	word = strings.TrimPrefix(word, "sk-")
	return strings.HasPrefix(word, "ssh-") || strings.HasPrefix(word, "ecdsa-") || strings.HasPrefix(word, "rsa-sha2-")
}

// keyType returns OpenSSH's name for a type that may be abbreviated.
func keyType(name string) (string, error) {
	switch name {
	case "r", "rsa":
		return cryptossh.KeyAlgoRSA, nil
	case "d", "dsa", "dss":
		return "ssh-dss", nil
	case "e", "ecdsa":
		return cryptossh.KeyAlgoECDSA256, nil
	case "ed25519":
		return cryptossh.KeyAlgoED25519, nil
	}
	if !isKeyType(name) {
		return "", fmt.Errorf("unknown type of key %q", name)
	}
	return name, sysconf.OneWord("the type of a key", name)
}

// checkKey forgives padding after a whole last group, as Salt does.
func checkKey(key string) error {
	if bare := strings.TrimRight(key, "="); len(bare)%4 == 0 {
		key = bare
	}
	if _, err := base64.StdEncoding.DecodeString(key); err != nil || key == "" || strings.ContainsAny(key, "\r\n") {
		return errors.New("invalid public ssh key: it is not one word of base64")
	}
	return nil
}

func parseKey(key string) (cryptossh.PublicKey, error) {
	raw, err := base64.StdEncoding.DecodeString(key)
	if err != nil {
		return nil, err
	}
	return cryptossh.ParsePublicKey(raw)
}

// typeOf returns the type that a key itself states, since sshd ignores a line that names another. The type that
// is given counts for a key that cannot be read, such as one of a newer OpenSSH.
func typeOf(key, given string) (string, error) {
	named, err := keyType(given)
	if err != nil {
		return "", err
	}
	parsed, err := parseKey(key)
	if err != nil || strings.HasPrefix(named, "rsa-sha2-") && strings.HasPrefix(parsed.Type(), cryptossh.KeyAlgoRSA) {
		return named, nil
	}
	return parsed.Type(), nil
}

// Hashing is the argument that says how fingerprints are made.
type Hashing struct {
	Algorithm string `salt:"fingerprint_hash_type" doc:"The hash of fingerprints, such as md5; by default sha256."`
}

func (h Hashing) digest(key string) ([]byte, error) {
	hash, err := host.NewHash(cmp.Or(strings.ToLower(h.Algorithm), "sha256"))
	if err != nil {
		return nil, fmt.Errorf("fingerprint_hash_type: %w", err)
	}
	raw, _ := base64.StdEncoding.DecodeString(key) // A malformed key matches no fingerprint.
	hash.Write(raw)
	return hash.Sum(nil), nil
}

func (h Hashing) Validate() error {
	_, err := h.digest("")
	return err
}

// fingerprint is in Salt's form: pairs of hex digits between colons.
func (h Hashing) fingerprint(key string) string {
	digest, _ := h.digest(key) // Validate has checked the algorithm.
	return strings.ReplaceAll(fmt.Sprintf("% x", digest), " ", ":")
}

// Fingerprint returns what ssh-keygen -l prints, also for a type of key that the library does not know.
func (g Grant) Fingerprint() string {
	raw, _ := base64.StdEncoding.DecodeString(g.Key) // what is no key matches none
	digest := sha256.Sum256(raw)
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(digest[:])
}

// matches also takes the forms that ssh-keygen -l prints.
func (h Hashing) matches(key, fingerprint string) bool {
	parsed, err := parseKey(key)
	switch {
	case strings.HasPrefix(fingerprint, "SHA256:"):
		return err == nil && cryptossh.FingerprintSHA256(parsed) == strings.TrimRight(fingerprint, "=")
	case strings.HasPrefix(fingerprint, "MD5:"):
		return err == nil && strings.EqualFold("MD5:"+cryptossh.FingerprintLegacyMD5(parsed), fingerprint)
	}
	return strings.EqualFold(h.fingerprint(key), fingerprint)
}

func lookUp(view host.AccountView, name string) (*host.User, error) {
	user, err := view.User(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = host.Lacks(host.Thing{Kind: host.UserThing, Name: name}, "User '%s' does not exist", name)
	}
	return &user, err
}

// locate returns a path that is absolute, or else relative to the user's home.
func locate(user *host.User, name string) (host.Path, error) {
	if !strings.HasPrefix(name, "/") {
		if user == nil {
			return "", errors.New("config must be an absolute path unless there is a user")
		}
		name = user.Home + "/" + name
	}
	return host.ParsePath(name)
}

// save writes a table. A new file is private to its user, and so are new folders in that user's home.
// Other folders are not: their owner could replace the keys of everyone else.
func save[E any](h host.Host, table *sysconf.Table[E], user *host.User) error {
	if !table.Edited() || table.Exists() {
		return table.Save(h)
	}
	file := host.Attrs{Mode: new(host.Mode(0o644))}
	folder := host.Attrs{Mode: new(host.Mode(0o755))}
	if user != nil {
		file = host.Attrs{Mode: new(host.Mode(0o600))}
		if uid, _ := h.Self(); uid == 0 {
			file.UID = &user.UID
			file.GID = &user.GID
		}
		if home, err := homeOf(h, user); err == nil && home != "/" && home.Holds(table.Path) {
			if !sysconf.Exists(h, home) {
				return host.Missing("the home of %s, %s, does not exist", user.Name, user.Home)
			}
			folder = host.Attrs{Mode: new(host.Mode(0o700)), UID: file.UID, GID: file.GID}
		}
	}
	if err := host.MakeDirs(h, table.Path.Dir(), folder); err != nil {
		return err
	}
	return table.SaveAs(h, file)
}

func homeOf(view host.FileView, user *host.User) (host.Path, error) {
	home, err := host.ParsePath(user.Home)
	if err != nil {
		return "", err
	}
	return view.Resolve(home)
}
