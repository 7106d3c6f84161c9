// Package secrets is the work of `gosalt secret`: it encrypts for a project's key holders, and rekeys its files.
package secrets

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"filippo.io/age"
	"github.com/spf13/afero"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/source/config"
)

// Keys are those of a project on this machine.
type Keys struct {
	Config  *config.Config
	Machine host.Host
}

func (k Keys) recipientsFile() string { return k.Config.Beside(k.Config.AgeRecipientsFile) }

// listed returns the public keys of the recipients file, and none if there is no such file.
func (k Keys) listed() ([]age.Recipient, error) {
	source, err := diag.ReadSource(afero.NewOsFs(), k.recipientsFile(), k.recipientsFile())
	if errors.Is(err, fs.ErrNotExist) && k.Config.Opts.Field("age_recipients_file") == nil {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parseRecipients(source)
}

func parseRecipients(source *diag.Source) (recipients []age.Recipient, err error) {
	for i, line := range strings.Split(source.Text, "\n") {
		// The line is not quoted, as it may be a private key.
		pos := (&diag.Source{Name: source.Name}).At(i + 1)
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		found, err := age.ParsePostQuantumRecipients(strings.NewReader(line))
		if err != nil {
			return nil, diag.Errorf(pos, "this is no public key of age's post-quantum kind, which starts with age1pq1").
				Note("gosalt secret keygen prints yours")
		}
		recipients = append(recipients, found...)
	}
	if len(recipients) == 0 {
		return nil, fmt.Errorf("%s lists no public key", source.Name)
	}
	return recipients, nil
}

var errOnlyClassic = errors.New("holds no post-quantum key")

// own returns the public keys of this machine's private ones. A classic key only decrypts: age has deprecated its kind.
func (k Keys) own() (recipients []age.Recipient, err error) {
	identities, err := secret.ReadIdentities(k.Machine, k.Config.AgeKey())
	if err != nil {
		return nil, err
	}
	for _, identity := range identities {
		if hybrid, is := identity.(*age.HybridIdentity); is {
			recipients = append(recipients, hybrid.Recipient())
		}
	}
	if len(recipients) == 0 {
		return nil, diag.Errorf(diag.Pos{}, "%s %w", k.Config.AgeKey(), errOnlyClassic).Note("gosalt secret keygen adds one")
	}
	return recipients, nil
}

// holders returns whom to encrypt for: those listed or, without a list, the first of this machine's keys.
func (k Keys) holders() ([]age.Recipient, error) {
	listed, err := k.listed()
	if len(listed) > 0 || err != nil {
		return listed, err
	}
	own, err := k.own()
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "there is no %s, and %w", k.recipientsFile(), err).Note("gosalt secret keygen makes a key")
	}
	return own[:1], nil
}

// Encrypt returns a block that each key holder can open.
func (k Keys) Encrypt(plain string) (string, error) {
	if strings.TrimRight(plain, "\r\n") == "" {
		return "", errors.New("the standard input is empty, so there is nothing to encrypt")
	}
	holders, err := k.holders()
	if err != nil {
		return "", err
	}
	return secret.Encrypt(plain, holders...)
}

// Public returns this machine's public key. If it has none, that is made first, and made says so.
func (k Keys) Public() (public string, made bool, err error) {
	absolute, err := filepath.Abs(k.Config.AgeKey())
	if err != nil {
		return "", false, err
	}
	file := host.Path(absolute)
	own, err := k.own()
	if err == nil {
		return fmt.Sprint(own[0]), false, nil
	}
	if _, absence := k.Machine.Lstat(file); !errors.Is(absence, fs.ErrNotExist) && !errors.Is(err, errOnlyClassic) {
		return "", false, err
	}
	public, err = k.addKey(file)
	return public, true, err
}

// addKey keeps the keys that the file has, which still open the older values.
func (k Keys) addKey(file host.Path) (public string, err error) {
	older, err := host.ReadFile(k.Machine, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	identity, err := age.GenerateHybridIdentity()
	if err != nil {
		return "", err
	}
	if err := k.makeKeyFolder(file.Dir()); err != nil {
		return "", err
	}
	text := strings.TrimLeft(fmt.Sprintf("%s\n# public key: %s\n%s\n", older, identity.Recipient(), identity), "\n")
	if err := k.Machine.PutFile(file, host.Bytes(text), host.Attrs{Mode: new(host.Mode(0o600))}); err != nil {
		return "", err
	}
	return identity.Recipient().String(), k.Machine.Flush()
}

// makeKeyFolder keeps a new folder of the project out of git. A fresh clone has neither it nor its .gitignore.
func (k Keys) makeKeyFolder(dir host.Path) error {
	if _, err := k.Machine.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := host.MakeDirs(k.Machine, dir, host.Attrs{Mode: new(host.Mode(0o700))}); err != nil {
		return err
	}
	if inside, err := filepath.Rel(k.Config.Locate("."), string(dir)); err != nil || !filepath.IsLocal(inside) {
		return nil //nolint:nilerr // it lies elsewhere
	}
	return k.Machine.PutFile(dir.Join(".gitignore"), host.Bytes("*\n"), host.Attrs{})
}
