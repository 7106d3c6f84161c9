package secret

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"filippo.io/age"
	"filippo.io/age/armor"

	"gosalt/internal/diag"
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

// Keyring decrypts PGP and age blocks.
type Keyring struct {
	View host.View
	// GPGDir is gpg's home folder, and AgeKeyFile holds age identities.
	GPGDir, AgeKeyFile string

	// Secrets receives all that is decrypted.
	Secrets *Set

	// plain remembers each block, since references repeat one in many places.
	plain map[string]string
	// stalled is set once gpg has run out of time, so that each further block does not wait too.
	stalled error
}

// Offline reports whether the keyring is on a simulated machine, where it needs no key and gives Placeholder.
func (k *Keyring) Offline() bool { return k.View.RunMode().IsOffline() }

// Decrypt replaces every block in data, which the caller must own.
func (k *Keyring) Decrypt(ctx context.Context, data value.Value) (value.Value, error) {
	var faults diag.List
	var walk func(data value.Value, pos diag.Pos, depth int) value.Value
	walk = func(data value.Value, pos diag.Pos, depth int) value.Value {
		switch container := data.(type) {
		case value.Str:
			if !strings.Contains(string(container), "-----BEGIN ") {
				break
			}
			text, err := k.decryptText(ctx, string(container))
			faults.Add(diag.At(pos, err))
			return value.Str(text)
		case *value.List:
			for i := 0; i < len(container.Items) && depth < value.MaxDepth; i++ {
				container.Items[i] = walk(container.Items[i], container.Pos(i).Or(pos), depth+1)
			}
		case *value.Dict:
			for i, entries := 0, container.Entries(); i < len(entries) && depth < value.MaxDepth; i++ {
				entries[i].Value = walk(entries[i].Value, entries[i].Pos.Or(pos), depth+1)
			}
		}
		return data
	}
	return walk(data, diag.Pos{}, 0), diag.Distinct(faults.Err())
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

func (k *Keyring) decryptText(ctx context.Context, text string) (string, error) {
	original := text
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
	if text != original {
		// Both echo and a YAML block add a newline that is no part of the secret.
		text = strings.TrimRight(text, "\n")
	}
	return text, nil
}

func (k *Keyring) decryptBlock(ctx context.Context, block string) (plain string, err error) {
	plain, known := k.plain[block]
	switch {
	case known:
		return plain, nil
	case k.Offline():
		return Placeholder, nil
	case strings.HasPrefix(block, pgpHeader):
		plain, err = k.decryptPGP(ctx, block)
	default:
		plain, err = k.decryptAge(block)
	}
	if err != nil {
		return "", err
	}
	if k.plain == nil {
		k.plain = map[string]string{}
	}
	k.plain[block] = plain
	k.Secrets.Add(plain)
	// A value loses its final newline, and with it changes its quoted and encoded forms.
	k.Secrets.Add(strings.TrimRight(plain, "\n"))
	return plain, nil
}

func (k *Keyring) decryptPGP(ctx context.Context, block string) (string, error) {
	if k.stalled != nil {
		return "", k.stalled
	}
	result, err := k.View.Probe(ctx, host.Command{
		Argv:  []string{"gpg", "--homedir", k.GPGDir, "--batch", "--no-tty", "--quiet", "--status-fd", "2", "--output", "-", "--decrypt"},
		Stdin: block + "\n", Timeout: gpgLimit,
	})
	if errors.Is(err, host.ErrTimeout) {
		k.stalled = fmt.Errorf("gpg, with the keys in %s, gave no answer within %s; does the key need a passphrase?", k.GPGDir, gpgLimit)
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
	return "", fmt.Errorf("gpg, with the keys in %s, says: %s", k.GPGDir, strings.Join(reasons, "; "))
}

func (k *Keyring) decryptAge(block string) (string, error) {
	keys, err := host.ReadFile(k.View, host.Path(k.AgeKeyFile))
	if err != nil {
		// Not wrapped: no state can supply the key in time, so a preview must not forgive its absence.
		return "", errors.New("the age key (setting age_key_file) is unreadable: " + err.Error())
	}
	identities, err := age.ParseIdentities(bytes.NewReader(keys))
	if err != nil {
		return "", fmt.Errorf("%s holds no age identity", k.AgeKeyFile)
	}
	reader, err := age.Decrypt(armor.NewReader(strings.NewReader(block)), identities...)
	if err != nil {
		return "", err
	}
	plain, err := io.ReadAll(reader)
	return string(plain), err
}
