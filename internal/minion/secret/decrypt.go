package secret

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"filippo.io/age"
	"filippo.io/age/armor"

	"gosalt/internal/host"
	"gosalt/internal/value"
)

const (
	pgpHeader = "-----BEGIN PGP MESSAGE-----"
	pgpFooter = "-----END PGP MESSAGE-----"
)

// gpgLimit ends the wait for a passphrase, which gpg's agent asks for even under --batch if it has a display or terminal.
const gpgLimit = time.Minute

// Placeholder is what a secret decrypts to offline, where there is no key.
const Placeholder = "encrypted-value"

// Keyring decrypts PGP and age blocks, and SOPS files.
type Keyring struct {
	View host.View
	// GPGDir is gpg's home folder, and AgeKeyFile holds age identities.
	GPGDir, AgeKeyFile string
	// Lenient gives Placeholder for what no key at hand opens.
	Lenient bool
	// TellCiphers gives each encrypted value a stand-in of its own, so that a change of one shows.
	TellCiphers bool

	// Secrets receives all that is decrypted.
	Secrets *Set

	// plain remembers each block, since references repeat one in many places.
	plain map[string]string
	// stalled is set once gpg has run out of time, so that each further block does not wait too.
	stalled error
}

// Offline reports whether the keyring is on a simulated machine, where it needs no key and gives Placeholder.
func (k *Keyring) Offline() bool { return k.View.RunMode().IsOffline() }

// keyless is a failure for want of a key. It wraps nothing: no state can supply a key in time, so a preview
// must not forgive a missing file.
type keyless struct{ error }

func isKeyless(err error) bool {
	_, is := errors.AsType[keyless](err)
	return is
}

func (k *Keyring) excuses(err error) bool { return k.Lenient && isKeyless(err) }

func (k *Keyring) standIn(cipher string) string {
	if !k.TellCiphers {
		return Placeholder
	}
	return fmt.Sprintf("%s-%.6x", Placeholder, sha256.Sum256([]byte(cipher)))
}

// Decrypt replaces every block in data, which the caller must own.
func (k *Keyring) Decrypt(ctx context.Context, data value.Value) (value.Value, error) {
	return ReplaceTexts(data, func(text value.Str) (value.Value, error) {
		if !strings.Contains(string(text), "-----BEGIN ") {
			return nil, nil
		}
		plain, err := k.DecryptText(ctx, string(text))
		if plain != string(text) {
			// Both echo and a YAML block add a newline that is no part of the secret.
			plain = strings.TrimRight(plain, "\n")
		}
		return value.Str(plain), err
	})
}

// SecretsIn returns the secrets that data holds, for a machine that gets data and cannot tell what was
// decrypted. It leaves out all others: a template may decrypt the secrets of every node, and pick one.
func (k *Keyring) SecretsIn(data value.Value) []string {
	found := map[string]bool{}
	var walk func(data value.Value, depth int)
	walk = func(data value.Value, depth int) {
		switch data := data.(type) {
		case *value.List:
			for i := 0; i < len(data.Items) && depth < value.MaxDepth; i++ {
				walk(data.Items[i], depth+1)
			}
		case *value.Dict:
			for i, entries := 0, data.Entries(); i < len(entries) && depth < value.MaxDepth; i++ {
				walk(entries[i].Key, depth+1)
				walk(entries[i].Value, depth+1)
			}
		default:
			text := value.Text(data)
			for start, end := k.Secrets.next(text, 0); start >= 0; start, end = k.Secrets.next(text, end) {
				found[text[start:end]] = true
			}
		}
	}
	walk(data, 0)
	return slices.Sorted(maps.Keys(found))
}

// DecryptText replaces each block in text with the bytes that were encrypted.
func (k *Keyring) DecryptText(ctx context.Context, text string) (string, error) {
	for _, marks := range [][2]string{{pgpHeader, pgpFooter}, {armor.Header, armor.Footer}} {
		var done strings.Builder
		for {
			before, rest, found := strings.Cut(text, marks[0])
			if !found {
				break
			}
			body, after, closed := strings.Cut(rest, marks[1])
			if !closed {
				return "", fmt.Errorf("the encrypted block lacks its last line, %s", marks[1])
			}
			plain, err := k.decryptBlock(ctx, marks[0]+strings.ReplaceAll(body, `\n`, "\n")+marks[1])
			if err != nil {
				return "", fmt.Errorf("cannot decrypt this value: %w", err)
			}
			done.WriteString(before + plain)
			text = after
		}
		text = done.String() + text
	}
	return text, nil
}

func (k *Keyring) decryptBlock(ctx context.Context, block string) (plain string, err error) {
	plain, known := k.plain[block]
	switch {
	case known:
		return plain, nil
	case k.Offline():
		return k.standIn(block), nil
	case strings.HasPrefix(block, pgpHeader):
		plain, err = k.decryptPGP(ctx, k.GPGDir, block)
	default:
		var identities []age.Identity
		identities, err = ReadIdentities(k.View, k.AgeKeyFile)
		if err == nil {
			plain, err = decryptAge(block, identities)
		}
	}
	switch {
	case k.excuses(err):
		plain = k.standIn(block)
	case err != nil:
		return "", err
	default:
		k.Secrets.AddAll(value.Str(plain))
	}
	if k.plain == nil {
		k.plain = map[string]string{}
	}
	k.plain[block] = plain
	return plain, nil
}

func (k *Keyring) decryptPGP(ctx context.Context, home, block string) (string, error) {
	if k.stalled != nil {
		return "", k.stalled
	}
	if k.Lenient {
		if _, err := k.View.Stat(host.Path(home)); err != nil {
			return "", keyless{err}
		}
	}
	var unindented strings.Builder
	for line := range strings.Lines(block) {
		unindented.WriteString(strings.TrimLeft(line, " \t"))
	}
	result, err := k.View.Probe(ctx, host.Command{
		Argv:  []string{"gpg", "--homedir", home, "--batch", "--no-tty", "--quiet", "--status-fd", "2", "--output", "-", "--decrypt"},
		Stdin: unindented.String() + "\n", Timeout: gpgLimit,
	})
	if errors.Is(err, host.ErrTimeout) {
		k.stalled = fmt.Errorf("gpg, with the keys in %s, gave no answer within %s; does the key need a passphrase?", home, gpgLimit)
	}
	if errors.Is(err, fs.ErrNotExist) && k.Lenient {
		return "", keyless{err}
	}
	if err != nil {
		return "", cmp.Or(k.stalled, err)
	}
	// The exit status also fails for a signature that cannot be checked, which Salt accepts. It is zero for a
	// message that is only signed. Of two messages in one block, gpg decrypts the first and fails on the second.
	says := func(status string) bool { return strings.Contains("\n"+result.Stderr, "\n[GNUPG:] "+status) }
	switch {
	case says("DECRYPTION_OKAY") && !says("DECRYPTION_FAILED"):
		return result.Stdout, nil
	case says("PLAINTEXT") && !says("BEGIN_DECRYPTION"):
		return "", errors.New("the PGP message is not encrypted; make it with gpg --encrypt")
	}
	var reasons []string
	for line := range strings.Lines(result.Stderr) {
		if reason, ok := strings.CutPrefix(line, "gpg: "); ok {
			reasons = append(reasons, strings.TrimSpace(reason))
		}
	}
	err = fmt.Errorf("gpg, with the keys in %s, says: %s", home, strings.Join(reasons, "; "))
	if says("NO_SECKEY") {
		return "", keyless{err}
	}
	return "", err
}
