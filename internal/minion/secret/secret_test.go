package secret

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"filippo.io/age/armor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/value"
)

func TestIsSecretKey(t *testing.T) {
	for _, key := range []string{"password", "mysql_admin_password", "adminPassword", "kubernetes_admin_token", "tokens", "secret_key",
		"private_key", "db_pass", "rootpw", "api-key", "password_hash", "PGPASSWORD", "rndc_key"} {
		assert.True(t, IsSecretKey(key), key)
	}
	for _, key := range []string{"key", "public_key", "token_ttl", "password_file", "PasswordAuthentication", "proxy_pass", "passive",
		"keystone", "secret_name", "bypass", "keyserver"} {
		assert.False(t, IsSecretKey(key), key)
	}
}

func TestText(t *testing.T) {
	var secrets Set
	secrets.Collect(value.NewDict().With("password", value.Str("nova")).With("token", value.Str(`a"b long token`)).
		With("secret", value.NewDict().With("name", value.Str("visible")).With("data", value.Int(123456)).With("ratio", value.Float(12.25))))
	for text, want := range map[string]string{
		"user nova, novalidate":        "user ********, novalidate",
		"mysql -pnova":                 "mysql -p********",
		`{"t": "a\"b long token"}`:     `{"t": "********"}`,
		"YSJiIGxvbmcgdG9rZW4= visible": "******** visible",
		"pin=123456 12.25":             "pin=******** ********",
	} {
		assert.Equal(t, want, secrets.Text(text))
	}
	assert.Equal(t, "nova", (*Set)(nil).Text("nova"))
}

func TestBase64AtAnyAlignment(t *testing.T) {
	var secrets Set
	secrets.Add("tiger5abc")
	for text, want := range map[string]string{
		"dGlnZXI1YWJjIQ==": "********IQ==",
		"OnRpZ2VyNWFiYw==": "On********w==",
		"dTp0aWdlcjVhYmM=": "dTp********M=",
	} {
		assert.Equal(t, want, secrets.Text(text))
	}
}

func TestSettingsInsideAValue(t *testing.T) {
	var secrets Set
	for text, want := range map[string]string{
		"https://h/x?private_token=hush&page=2":   "https://h/x?private_token=*&page=2",
		"Server=db;Password=hu;sh;Pooling=true":   "Server=db;Password=*;Pooling=true",
		"DB_PASSWORD=hush":                        "DB_PASSWORD=*",
		"run --password='hu sh' --token Zq7mK2vX": "run --password='*' --token *",
		"curl -H 'Authorization: Basic dTpodXNo'": "curl -H 'Authorization: Basic *'",
		"Bearer Zq7mK2vX":                         "Bearer *",
		"user = a\npassword = hu sh\n":            "user = a\npassword = *\n",
		`{"token": "hush", "user": "a"}`:          `{"token": "*", "user": "a"}`,
	} {
		assert.Equal(t, value.Str(strings.ReplaceAll(want, "*", Mask)), secrets.Value(value.Str(text)))
	}
	for _, text := range []string{"/etc/secret:/data", "/srv/token=abc", "vault-token:latest", "--password=$PW", "^password=(.*)$", "PWD=/root",
		"token_ttl=3600", "use_token=true", "adduser --disabled-password ann", "invalid token: expired", "password=", "Authorization: is required"} {
		assert.Equal(t, value.Str(text), secrets.Value(value.Str(text)))
	}
}

func TestCredentialsOfURLs(t *testing.T) {
	var secrets Set
	for text, want := range map[string]string{
		"https://bob:pw@a.example/x@y":            "https://********@a.example/x@y",
		"'amqp://u:p@ss@a:1' and redis://:pw@b/0": "'amqp://********@a:1' and redis://********@b/0",
		"mysql://u:ab/c+d=@db/app":                "mysql://********@db/app",
		"git+https://token@a.example":             "git+https://********@a.example",
	} {
		assert.Equal(t, want, secrets.Text(text))
		assert.Equal(t, want, secrets.Document(text))
		assert.Equal(t, text, (*Set)(nil).Text(text))
	}
	for _, text := range []string{"ssh://git@a.example/x", "http://a:8080/@scope/b", "http://[::1]/a@b", "http://a.example me@b.example",
		"https://${_param:user}:${_param:pw}@a", "docker://nginx:latest@sha256:00", "https://<redacted>@a", "://@", "a@b://"} {
		assert.Equal(t, text, secrets.Text(text))
	}
}

func TestDocumentMasksSecretsThatNoPillarKnows(t *testing.T) {
	var secrets Set
	secrets.Add("new-secret")
	diff := "--- \n+++ \n-login old-one\n+login new-secret\n-db_password = gone\n token_ttl: 30\n password: ${_param:x}\n"
	want := "--- \n+++ \n-login ********\n+login ********\n-db_password = ********\n token_ttl: 30\n password: ${_param:x}\n"
	assert.Equal(t, want, secrets.Document(diff))
}

func TestWhatAReviewerMustSeeStaysVisible(t *testing.T) {
	var secrets Set
	secrets.Collect(value.NewDict().With("admin_password", value.Str("password")).With("private_key", value.Str("/etc/pki/ca.key")).
		With("keystone-credential-keys", value.NewDict().With("server", value.Str("ctl")).With("log-level", value.Str("WARNING")).
			With("bricks", value.NewList(value.Str("192.0.2.1:/srv/keys"), value.Str("192.0.2.2")))))
	for _, line := range []string{
		"+ops ALL=(ALL) NOPASSWD:ALL", "# passwordless", "private_key = /etc/pki/ca.key", "bind 192.0.2.2:80 ctl WARNING",
		"token=$(cat file)", "#admin_token = <None>", "a-token,system:scheduler", "url = https://example.org:8443/a@b",
	} {
		assert.Equal(t, line, secrets.Document(line))
	}
}

func TestPasswordsOfURLs(t *testing.T) {
	var secrets Set
	secrets.Collect(value.NewDict().With("connection", value.Str("mysql://glance:in-a-url@db/glance")))
	assert.Equal(t, "cannot log in with "+Mask, secrets.Text("cannot log in with in-a-url"))
	assert.Equal(t, "-url = rabbit://********@one:5672,********@two/", secrets.Document("-url = rabbit://a:old@one:5672,b:ol@der@two/"))
}

func TestNoSecretSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[a-z0-9$\\/+]{8,20}`).Draw(t, "secret")
		var secrets Set
		secrets.Add(secret)
		text := strings.Join(rapid.SliceOfN(rapid.StringMatching(`[ -~]{0,9}`), 2, 4).Draw(t, "parts"), secret)
		assert.NotContains(t, secrets.Text(text), secret)
		assert.NotContains(t, secrets.Document(text), secret)
	})
}

func TestAge(t *testing.T) {
	identity, err := age.GenerateHybridIdentity()
	require.NoError(t, err)
	var block bytes.Buffer
	armoured := armor.NewWriter(&block)
	plain, err := age.Encrypt(armoured, identity.Recipient())
	require.NoError(t, err)
	_, _ = io.WriteString(plain, "open sesame\n")
	require.NoError(t, plain.Close())
	require.NoError(t, armoured.Close())

	profile, err := image.Builtin("debian")
	require.NoError(t, err)
	machine := online{overlay.New(image.New(profile), overlay.Options{})}
	keyring := &Keyring{View: machine, AgeKeyFile: "/etc/age.key", Secrets: &Set{}}
	_, err = keyring.Decrypt(t.Context(), value.Str(block.String()))
	require.ErrorContains(t, err, "age_key_file")

	require.NoError(t, machine.PutFile("/etc/age.key", host.Bytes(identity.String()), host.Attrs{}))
	data, err := keyring.Decrypt(t.Context(), value.NewList(value.Str("say "+block.String())))
	require.NoError(t, err)
	assert.Equal(t, "['say open sesame']", value.Repr(data))
	assert.Equal(t, Mask, keyring.Secrets.Text("open sesame"))
	assert.Equal(t, Mask, keyring.Secrets.Text("b3BlbiBzZXNhbWU="), "the value in base64, without the newline that echo added")
}

func TestSecretsIn(t *testing.T) {
	keyring := &Keyring{Secrets: &Set{}}
	for _, text := range []string{"first-one", "second-one", "123456", "in-a-key", "of-another-node"} {
		keyring.Secrets.Add(text)
	}
	data := value.NewDict().With("line", value.Str("a=first-one b=second-one")).
		With("in-a-key", value.NewList(value.Int(123456), value.Str("first-one"), value.None))
	assert.Equal(t, []string{"123456", "first-one", "in-a-key", "second-one"}, keyring.SecretsIn(data))
}

// online is a machine in memory on which a keyring looks for keys.
type online struct{ host.Host }

func (online) RunMode() host.RunMode { return host.Real }

// stalling is a machine whose gpg waits for a passphrase.
type stalling struct {
	online
	limits []time.Duration
}

func (s *stalling) Probe(_ context.Context, command host.Command) (host.Result, error) {
	s.limits = append(s.limits, command.Timeout)
	return host.Result{}, host.ErrTimeout
}

func TestAPromptIsAwaitedOnce(t *testing.T) {
	machine := &stalling{}
	blocks := value.Strings([]string{pgpHeader + "one" + pgpFooter, pgpHeader + "two" + pgpFooter})
	_, err := (&Keyring{View: machine, Secrets: &Set{}}).Decrypt(t.Context(), blocks)
	assert.ErrorContains(t, err, "does the key need a passphrase?")
	assert.Equal(t, []time.Duration{time.Minute}, machine.limits)
}

// answering is a machine whose gpg prints a text, with these lines on its standard error.
type answering struct {
	online
	stderr string
}

func (a answering) Probe(context.Context, host.Command) (host.Result, error) {
	return host.Result{Stdout: "text", Stderr: a.stderr}, nil
}

func TestTheStatusLinesOfGPGDecide(t *testing.T) {
	const begun = "[GNUPG:] BEGIN_DECRYPTION\n[GNUPG:] PLAINTEXT 62 0 \n"
	for stderr, refusal := range map[string]string{
		begun + "gpg: Can't check signature: No public key\n[GNUPG:] DECRYPTION_OKAY\n":                    "",
		begun + "[GNUPG:] DECRYPTION_FAILED\ngpg: decryption failed: Bad data\n[GNUPG:] DECRYPTION_OKAY\n": "Bad data",
		"[GNUPG:] PLAINTEXT 62 0 \ngpg: Good signature from \"[GNUPG:] DECRYPTION_OKAY\"\n":                "is not encrypted",
	} {
		plain, err := (&Keyring{View: answering{stderr: stderr}, Secrets: &Set{}}).Decrypt(t.Context(), value.Str(pgpHeader+pgpFooter))
		if refusal != "" {
			assert.ErrorContains(t, err, refusal)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, value.Str("text"), plain)
	}
}

func TestAPillarThatDiffersIsCollectedAgain(t *testing.T) {
	var secrets Set
	login := func(key, word string) *value.Dict {
		return value.NewDict().With("logins", value.NewList(value.NewDict().With(key, value.Str(word))))
	}
	secrets.CollectPillar(login("user", "First-Word-1"))
	assert.Equal(t, "First-Word-1", secrets.Text("First-Word-1"))
	secrets.CollectPillar(login("password", "First-Word-1"))
	secrets.CollectPillar(login("password", "Second-Word-2"))
	assert.Equal(t, Mask+" "+Mask, secrets.Text("First-Word-1 Second-Word-2"))
}
