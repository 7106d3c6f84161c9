package formulas

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"filippo.io/age"

	"gosalt/internal/minion/secret"
)

const authorityYears = 10

// writeKey generates the age key of a project, and lists it as the first that values are encrypted for.
func writeKey(project string) (age.Recipient, error) {
	const heading = "# The public keys that secrets are encrypted for, one to a line. After a change, run gosalt secret rekey."
	identity, err := age.GenerateHybridIdentity()
	if err != nil {
		return nil, err
	}
	public := identity.Recipient()
	return public, errors.Join(
		os.Mkdir(filepath.Join(project, "keys"), 0o700),
		os.WriteFile(filepath.Join(project, "keys/.gitignore"), []byte("*\n"), 0o666),
		os.WriteFile(filepath.Join(project, "keys/age.key"), fmt.Appendf(nil, "# public key: %s\n%s\n", public, identity), 0o600),
		os.WriteFile(filepath.Join(project, "recipients.txt"), fmt.Appendf(nil, "%s\n%s\n", heading, public), 0o666),
	)
}

func writePlainSecrets(project string) error {
	recipient, err := writeKey(project)
	if err != nil {
		return err
	}
	secrets := newClass(encryptFor(recipient), "web_", "The secrets of the web servers. A node gets only those of its own classes.")
	secrets.encrypted("admin_password", randomWord(20))
	return secrets.write(filepath.Join(project, "classes/web/secrets.yml"))
}

func writeClusterSecrets(project string) error {
	recipient, err := writeKey(project)
	if err != nil {
		return err
	}
	return WriteClusterKeys(filepath.Join(project, "classes/cluster/ha"), encryptFor(recipient))
}

// Encrypt makes a block for the model of a secret.
type Encrypt func(plain string) (string, error)

func encryptFor(recipient age.Recipient) Encrypt {
	return func(plain string) (string, error) { return secret.Encrypt(plain, recipient) }
}

// WriteClusterKeys writes the classes join and keys of a cluster into dir, with new keys. It overwrites nothing.
func WriteClusterKeys(dir string, encrypt Encrypt) error {
	join := newClass(encrypt, "kubernetes_", "What every node needs to join this cluster.")
	keys := newClass(encrypt, "kubernetes_", "The keys of this cluster. Only control-plane nodes may include this class.")
	join.plain("bootstrap_id", randomWord(6))
	join.encrypted("bootstrap_secret", randomWord(16))
	join.plain("ca_certificate", keys.authority("ca"))
	keys.plain("etcd_ca_certificate", keys.authority("etcd_ca"))
	keys.plain("front_proxy_ca_certificate", keys.authority("front_proxy_ca"))
	keys.privateKey("service_account")
	keys.encrypted("encryption_key", randomKey())

	return writeWhole(dir, func(draft string) error {
		return cmp.Or(join.write(filepath.Join(draft, "join.yml")), keys.write(filepath.Join(draft, "keys.yml")))
	})
}

func randomKey() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return base64.StdEncoding.EncodeToString(key)
}

// randomWord returns up to 26 of the lower-case letters and digits that a bootstrap token is made of.
func randomWord(length int) string { return strings.ToLower(rand.Text()[:length]) }

// class is a reclass class of generated parameters. It keeps its errors until it is written.
type class struct {
	encrypt Encrypt
	// prefix starts the name of each parameter.
	prefix string
	text   strings.Builder
	err    error
}

func newClass(encrypt Encrypt, prefix, purpose string) *class {
	c := &class{encrypt: encrypt, prefix: prefix}
	fmt.Fprintf(&c.text, "# %s\n# To encrypt a value: gosalt secret encrypt < FILE\nparameters:\n  _param:\n", purpose)
	return c
}

func (c *class) plain(name, text string) {
	fmt.Fprintf(&c.text, "    %s: |-\n      %s\n", c.prefix+name, strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n      "))
}

func (c *class) encrypted(name, text string) {
	block, err := c.encrypt(text)
	c.err = cmp.Or(c.err, err)
	c.plain(name, block)
}

// privateKey adds a new key, and returns it or nil.
func (c *class) privateKey(name string) *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	c.err = errors.Join(c.err, err)
	if err == nil {
		c.encrypted(name+"_private_key", pemText("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)))
	}
	return key
}

// authority adds the key of a new certificate authority, and returns its certificate.
func (c *class) authority(name string) string {
	key := c.privateKey(name)
	if key == nil {
		return ""
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "kubernetes-" + strings.ReplaceAll(name, "_", "-")},
		// A node's clock may be behind this machine's.
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(authorityYears, 0, 0),
		BasicConstraintsValid: true, IsCA: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	c.err = errors.Join(c.err, err)
	return pemText("CERTIFICATE", der)
}

func (c *class) write(path string) error {
	return errors.Join(c.err, os.WriteFile(path, []byte(c.text.String()), 0o666))
}

func pemText(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}
