package x509

import (
	"crypto/x509"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// inMemory makes real keys, and keeps its files to itself.
type inMemory struct{ host.Host }

func (inMemory) RunMode() host.RunMode { return host.Real }

func machine(t testing.TB) host.Host {
	profile, err := image.Builtin("debian")
	require.NoError(t, err)
	return inMemory{overlay.New(image.New(profile), overlay.Options{})}
}

func selfSigned(t testing.TB, h host.Host, key PrivateKey, digest Digest) *Certificate {
	var application Application
	given := value.NewDict().With("private_key", value.Bytes(key.der())).With("CN", value.Str("a")).With("digest", value.Str(digest))
	require.NoError(t, args.Bind(&application, value.Args{Keywords: given}))
	order, err := application.orderHere(h)
	require.NoError(t, err)
	issued, err := order.Issue(t.Context(), nil, h, nil)
	require.NoError(t, err)
	return issued
}

// bench is a folder in which OpenSSL runs.
type bench struct {
	*testing.T
	dir string
}

func newBench(t *testing.T) bench {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("needs openssl")
	}
	return bench{t, t.TempDir()}
}

func (b bench) put(name string, data []byte) {
	require.NoError(b, os.WriteFile(filepath.Join(b.dir, name), data, 0o600))
}

func (b bench) openssl(line string) []byte {
	command := exec.Command("openssl", strings.Fields(line)...)
	command.Dir = b.dir
	var faults strings.Builder
	command.Stderr = &faults
	output, err := command.Output()
	require.NoError(b, err, "%s: %s", line, &faults)
	return output
}

func TestOpenSSLVerifiesEachKindOfSignature(t *testing.T) {
	b := newBench(t)
	h := machine(t)
	for kind, digests := range map[Kind][]Digest{
		{"rsa", 2048}: {"sha224", "sha256", "sha3_384"}, {"ec", 521}: {"sha256", "sha512"},
		{"ed25519", 0}: {"sha256"}, {"ed448", 0}: {"sha256"},
	} {
		key, err := kind.Generate(h, "")
		require.NoError(t, err)
		for _, digest := range digests {
			issued := selfSigned(t, h, key, digest)
			assert.True(t, envelope(issued.Raw).isBy(key.Public))
			b.put("crt", []byte(pemOf(issued)))
			b.openssl("verify -check_ss_sig -CAfile crt crt")
		}
	}
}

func TestContainersCrossToOpenSSLAndBack(t *testing.T) {
	b := newBench(t)
	h := machine(t)
	b.openssl("req -x509 -newkey rsa:2048 -sigopt rsa_padding_mode:pss -nodes -keyout key -out crt -subj /CN=a")
	var key PrivateKey
	var chain []*Certificate
	for passphrase, options := range map[string]string{
		"": "", "pä": "", "old": "-keypbe PBE-SHA1-3DES -certpbe PBE-SHA1-3DES -macalg sha1", "bare": "-nomac",
	} {
		data := b.openssl("pkcs12 -export -in crt -inkey key -name web -passout pass:" + passphrase + " " + options)
		bundle, err := Parse(h, data, passphrase)
		require.NoError(t, err, passphrase)
		assert.Equal(t, "web", bundle.friendlyName)
		key, err = bundle.PrivateKey(h, "")
		require.NoError(t, err)
		chain, err = bundle.Certificates()
		require.NoError(t, err)
		assert.True(t, envelope(chain[0].Raw).isBy(key.Public))

		data, err = ChainFormat{PKCS12, passphrase, options != "", "web"}.Encode(chain, key)
		require.NoError(t, err)
		b.put("p12", data)
		shown := string(b.openssl("pkcs12 -in p12 -nodes -passin pass:" + passphrase))
		assert.Contains(t, shown, "friendlyName: web")
		assert.Contains(t, shown, string(PEM.encode(keyBlock, key.der())))
	}
	b.put("p7", encodePKCS7(chain))
	assert.Contains(t, string(b.openssl("pkcs7 -inform der -in p7 -print_certs")), pemOf(chain...))
	for _, cipher := range ciphers() {
		data, err := KeyFormat{Passphrase: "p", Encoding: PEM, Cipher: cipher}.Encode(key)
		require.NoError(t, err)
		b.put("sealed", data)
		legacy := b.openssl("rsa -in sealed -passin pass:p -traditional -aes128 -passout pass:q")
		again, err := Material(legacy).privateKey(h, "q")
		require.NoError(t, err)
		assert.Equal(t, key.Public, again.Public)
	}
}

func TestARenewedAuthorityKeepsTheBytesOfItsName(t *testing.T) {
	b := newBench(t)
	h := machine(t)
	key := b.openssl("req -x509 -newkey ed25519 -nodes -keyout - -out crt -subj /CN=a/O=b")
	old, err := Material(b.openssl("x509 -in crt")).certificate(h)
	require.NoError(t, err)
	application := Application{SigningKey: Material(key)}
	require.NoError(t, application.Whole.DecodeArg(value.Str("CN=a,O=b")))
	order, err := application.orderHere(h)
	require.NoError(t, err)
	renewed, err := order.Issue(t.Context(), nil, h, old)
	require.NoError(t, err)
	assert.Equal(t, old.RawSubject, renewed.RawSubject)
}

func TestACallerNamesNoFileOfTheAuthority(t *testing.T) {
	h := machine(t)
	key := standIn(Kind{Algorithm: "ed25519"}, "")
	found := policy{"www", value.NewDict().With("signing_private_key", value.Bytes(key.der())).
		With("signing_cert", value.Str(pemOf(selfSigned(t, h, key, "sha256"))))}
	sent := value.NewDict().With("public_key", value.Str("/etc/ca.key"))
	_, err := SignRemote{Keywords: sent}.order(h, found)
	require.ErrorContains(t, err, "must be sent as text")

	sent.With("public_key", value.Str(key.Public.pem())).With("copypath", value.Str("/etc")).
		With("append_certs", value.Str("/etc/a.crt")).With("private_key", value.Str("/etc/a.key"))
	order, err := SignRemote{Keywords: sent}.order(h, found)
	require.NoError(t, err)
	assert.Empty(t, order.CopyPath)
}

func TestACallerDoesNotOutlastThePolicy(t *testing.T) {
	h := machine(t)
	key := standIn(Kind{Algorithm: "ed25519"}, "")
	found := policy{"www", value.NewDict().With("signing_private_key", value.Bytes(key.der())).
		With("signing_cert", value.Str(pemOf(selfSigned(t, h, key, "sha256")))).With("days_valid", value.Int(30))}
	ask := func(days int) error {
		end := value.Str(clock(h).AddDate(0, 0, days).UTC().Format(time.DateTime))
		sent := value.NewDict().With("public_key", value.Str(key.Public.pem())).With("not_after", end)
		_, err := SignRemote{Keywords: sent}.order(h, found)
		return err
	}
	require.NoError(t, ask(29))
	assert.ErrorContains(t, ask(31), "beyond the 30 days")
}

func FuzzParse(f *testing.F) {
	h := machine(f)
	key := standIn(Kind{Algorithm: "ed25519"}, "")
	chain := []*Certificate{selfSigned(f, h, key, "sha256")}
	for _, encoding := range []Encoding{PEM, DER, PKCS7DER, PKCS12} {
		data, err := ChainFormat{Encoding: encoding}.Encode(chain, key)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Add([]byte("-----BEGIN A-----\nProc-Type: 4,ENCRYPTED\n\nQUJD\n-----END A-----"))
	f.Fuzz(func(t *testing.T, data []byte) {
		bundle, err := Parse(h, data, "")
		if err != nil {
			return
		}
		_, _ = bundle.publicKey(h, "")
		certificates, _ := bundle.Certificates()
		for _, certificate := range certificates {
			describe(certificate)
		}
		again, err := splitPEM(EncodePEM(bundle.Blocks...))
		if err == nil {
			assert.Equal(t, EncodePEM(bundle.Blocks...), EncodePEM(again...))
		}
	})
}

func FuzzExtensionsAreReadBack(f *testing.F) {
	for _, seed := range []string{
		"critical, CA:true", "dirName:CN=a\\2c+O=b,C=DE", "permitted;IP:10.0.0.0/8", "7", "{1.2: [a, {text: b}]}", "{relativename: CN=a}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range knownKinds() {
			built, err := buildChoices([]choice{{kind, pyyaml.Argument(text)}}, parties{issuer: new(x509.Certificate)})
			if err == nil {
				showExtensions(written(built))
				assert.False(t, compareExtensions(written(built), built).any())
			}
		}
	})
}
