package x509

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
	"gosalt/modules/x509"
	"gosalt/states"
)

func simulation(t testing.TB) host.Host {
	profile, err := image.Builtin("debian")
	require.NoError(t, err)
	return overlay.New(image.New(profile), overlay.Options{})
}

// apply runs a state whose arguments are a YAML mapping, and returns its changes as text, or "" without any.
func apply(t testing.TB, h host.Host, state states.State, arguments string) (string, error) {
	if err := args.Bind(state, value.Args{Keywords: pyyaml.Argument("{" + arguments + "}").(*value.Dict)}); err != nil {
		return "", err
	}
	plan, err := state.Plan(t.Context(), &states.Env{Journal: journal.Open("/var/lib/gosalt"), Env: (&minion.Env{Config: new(config.Config)}).On(h)})
	if err != nil || plan.Apply == nil {
		return "", err
	}
	report, err := plan.Apply(t.Context(), h)
	return value.Repr(report.Changes), err
}

// converge applies a state twice, and returns the changes of the first run, after which there must be none.
func converge[T any, P interface {
	*T
	states.State
}](t testing.TB, h host.Host, arguments string) string {
	changes, err := apply(t, h, P(new(T)), arguments)
	require.NoError(t, err)
	again, err := apply(t, h, P(new(T)), arguments)
	require.NoError(t, err)
	require.Empty(t, again)
	return changes
}

func TestStandInsUnderUmask(t *testing.T) {
	h := host.Scoped(simulation(t), new(host.Mode(0o077)), "root")
	converge[PrivateKeyManaged](t, h, "name: /etc/key")
	key, err := host.ReadFile(h, "/etc/key")
	require.NoError(t, err)
	assert.Less(t, len(key), 200, "a real RSA key is far longer")
}

func TestReissue(t *testing.T) {
	h := simulation(t)
	converge[PrivateKeyManaged](t, h, "name: /etc/key, bits: 4096")
	for _, c := range []struct{ arguments, reason string }{
		{"CN: a, O: b", "created"},
		{"subject: 'O=b,CN=a'", ""},
		{"CN: a, O: b, authorityKeyIdentifier: keyid", ""},
		{"subject: {CN: a, O: b}, days_valid: 400", ""},
		{"CN: a", "{'subject_name': 'CN=a'}"},
		{"CN: a, keyUsage: [critical, Digital Signature]", "'added': ['keyUsage']"},
		{"CN: a, extendedKeyUsage: 'critical timeStamping, 1.2.3'", "'added': ['extendedKeyUsage'], 'changed': [], 'removed': ['keyUsage']"},
		{"CN: a, basicConstraints: {ca: true, pathlen: 0}", "'added': ['basicConstraints']"},
		{"CN: a, basicConstraints: 'CA:FALSE'", "'changed': ['basicConstraints']"},
		{"CN: a, subjectAltName: 'IP:0::1, URI:spiffe://a/b, email:a@b'", "'added': ['subjectAltName']"},
		{"CN: a, serial_number: '01:FF', days_valid: 30", "'serial_number': '01:FF'"},
		{"CN: a, not_after: '2001-01-01 00:00:00'", "not_after"},
		{"CN: a, days_remaining: 0", ""},
		{"CN: a", "expiration"},
	} {
		changes := converge[CertificateManaged](t, h, "name: /etc/crt, private_key: /etc/key, "+c.arguments)
		assert.Contains(t, changes, c.reason, c.arguments)
		assert.Equal(t, c.reason == "", changes == "", c.arguments)
	}
}

func TestRefusals(t *testing.T) {
	h := simulation(t)
	converge[PrivateKeyManaged](t, h, "name: /etc/key")
	converge[PrivateKeyManaged](t, h, "name: /etc/other")
	converge[CertificateManaged](t, h, "name: /etc/ca, private_key: /etc/other")
	for arguments, message := range map[string]string{
		"ca_server: ca":                              "needs a signing_policy",
		"nsComment: a":                               "not supported",
		"encoding: pkcs12":                           "needs private_key",
		"encoding: der, append_certs: /etc/ca":       "holds one certificate",
		"subjectKeyIdentifier: critical":             "cannot be critical",
		"nameConstraints: 'permitted;IP:10.0.0.1/8'": "not a network",
		"nameConstraints: 'allowed;DNS:a'":           "expected permitted or excluded",
		"issuerAltName: 'issuer:copy'":               "needs a signing_cert",
		"subject: 'XY=a'":                            "known labels",
		"Email: ä@example.org":                       "must be in ASCII",
		"subjectAltName: a.example":                  "expected a label",
		"subjectAltName: 'IP:1.2.3'":                 "not an IP address",
		"keyUsage: signing":                          "expected one of",
		"signing_cert: /etc/ca":                      "does not match",
		"public_key: /etc/other":                     "signing_cert is needed",
		"public_key: other":                          "an absolute path",
	} {
		_, err := apply(t, h, new(CertificateManaged), "name: /etc/crt, signing_private_key: /etc/key, "+arguments)
		assert.ErrorContains(t, err, message, arguments)
	}
}

func TestPassphraseKeepsTheKey(t *testing.T) {
	h := simulation(t)
	converge[PrivateKeyManaged](t, h, "name: /etc/key")
	converge[CertificateManaged](t, h, "name: /etc/crt, private_key: /etc/key")
	assert.NotContains(t, converge[PrivateKeyManaged](t, h, "name: /etc/key, passphrase: right"), "BEGIN")
	assert.Empty(t, converge[CertificateManaged](t, h, "name: /etc/crt, private_key: /etc/key, private_key_passphrase: right"))
	_, err := apply(t, h, new(PrivateKeyManaged), "name: /etc/key, passphrase: wrong")
	assert.ErrorContains(t, err, "cannot decrypt")
}

func TestRequestSignedByAnEncryptedAuthority(t *testing.T) {
	h := simulation(t)
	converge[PrivateKeyManaged](t, h, "name: /etc/key")
	converge[RequestManaged](t, h, "name: /etc/csr, private_key: /etc/key, CN: a, subjectAltName: 'DNS:b'")
	converge[PEMManaged](t, h, "name: /etc/ca, text: "+secret.Placeholder)
	converge[CertificateManaged](t, h, "name: /etc/crt, csr: /etc/csr, O: c, signing_cert: /etc/ca, signing_private_key: "+secret.Placeholder)
	issued := certificateAt(t, h, "/etc/crt")
	assert.Equal(t, "CN=a,O=c", issued.Subject.String())
	assert.Equal(t, []string{"b"}, issued.DNSNames)
}

func certificateAt(t *testing.T, h host.Host, path x509.Material) *x509.Certificate {
	bundle, err := path.Load(h, "")
	require.NoError(t, err)
	certificates, err := bundle.Certificates()
	require.NoError(t, err)
	return certificates[0]
}

func TestARevocationKeepsItsDate(t *testing.T) {
	h := simulation(t)
	converge[PrivateKeyManaged](t, h, "name: /etc/key")
	converge[CertificateManaged](t, h, "name: /etc/ca, private_key: /etc/key, CN: ca, basicConstraints: {ca: true, pathlen: 0}")
	const signed = "name: /etc/crl, signing_private_key: /etc/key, signing_cert: /etc/ca, extensions: {cRLNumber: auto}, "
	converge[RevocationsManaged](t, h, signed+"revoked: [{serial_number: 7, revocation_date: '2020-01-01 00:00:00'}]")
	converge[RevocationsManaged](t, h, signed+"revoked: [{serial_number: 7, reason: superseded}]")
	bundle, err := x509.Material("/etc/crl").Load(h, "")
	require.NoError(t, err)
	list, err := bundle.List()
	require.NoError(t, err)
	require.NoError(t, list.CheckSignatureFrom(certificateAt(t, h, "/etc/ca")))
	assert.EqualValues(t, 2, list.Number.Int64())
	assert.Equal(t, 2020, list.RevokedCertificateEntries[0].RevocationTime.Year())
	assert.Equal(t, 4, list.RevokedCertificateEntries[0].ReasonCode)
}

func TestAListHasANumberThatNeverFalls(t *testing.T) {
	h := simulation(t)
	converge[PrivateKeyManaged](t, h, "name: /etc/key")
	converge[CertificateManaged](t, h, "name: /etc/ca, private_key: /etc/key, CN: ca, basicConstraints: {ca: true}")
	const signed = "name: /etc/crl, signing_private_key: /etc/key, signing_cert: /etc/ca, "
	numberAfter := func(arguments string) int64 {
		converge[RevocationsManaged](t, h, signed+arguments)
		bundle, err := x509.Material("/etc/crl").Load(h, "")
		require.NoError(t, err)
		list, err := bundle.List()
		require.NoError(t, err)
		require.NotNil(t, list.Number)
		return list.Number.Int64()
	}
	converge[RevocationsManaged](t, h, signed+"extensions: {cRLNumber: false}")
	assert.Empty(t, converge[RevocationsManaged](t, h, signed+"revoked: []"), "a list without a number stays")
	first := numberAfter("revoked: [{serial_number: 7}]")
	assert.Greater(t, numberAfter("revoked: [{serial_number: 8}]"), first)
	require.NoError(t, h.Remove("/etc/crl"))
	assert.GreaterOrEqual(t, numberAfter("revoked: []"), first)
}

func BenchmarkSimulatedKeyAndCertificate(b *testing.B) {
	base := simulation(b)
	for b.Loop() {
		h := overlay.New(base, overlay.Options{})
		converge[PrivateKeyManaged](b, h, "name: /etc/key, bits: 4096")
		converge[CertificateManaged](b, h, "name: /etc/crt, private_key: /etc/key, CN: a")
	}
}
