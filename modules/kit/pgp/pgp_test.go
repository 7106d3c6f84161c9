package pgp

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/linux"
)

func TestWhatGPGWritesIsRead(t *testing.T) {
	if _, err := exec.LookPath("gpg"); err != nil {
		t.Skip("gpg is not installed")
	}
	home, err := os.MkdirTemp("", "pgp") //nolint:usetesting // The agent's socket needs a short path.
	require.NoError(t, err)
	t.Setenv("GNUPGHOME", home)
	t.Cleanup(func() {
		assert.NoError(t, exec.Command("gpgconf", "--kill", "all").Run())
		assert.NoError(t, os.RemoveAll(home))
	})
	gpg := func(input string, arguments ...string) []byte {
		command := exec.Command("gpg", append([]string{"--batch", "--passphrase="}, arguments...)...)
		command.Stdin = strings.NewReader(input)
		output, err := command.Output()
		require.NoError(t, err, arguments)
		return output
	}
	signers := func(message Message) ([]string, error) {
		keys, err := ReadKeyring(t.Context(), linux.New(linux.Options{}), "", "")
		require.NoError(t, err)
		return message.Signers(keys)
	}
	gpg("", "--quick-gen-key", "ann", "ed25519", "cert", "never")
	_, listing, _ := strings.Cut(string(gpg("", "--with-colons", "--list-keys")), "fpr:::::::::")
	primary := listing[:40]
	gpg("", "--quick-add-key", primary, "ed25519", "sign", "never")

	detached := Message{Content: host.Bytes("release\n")}
	require.NoError(t, detached.AddSignatures(gpg("release\n", "--detach-sign")))
	inline, err := ReadInline(gpg("release\n", "--sign"))
	require.NoError(t, err)
	for _, message := range []Message{detached, inline} {
		found, err := signers(message)
		require.NoError(t, err)
		assert.Equal(t, []string{primary}, found, "a subkey signs for its primary key")
	}
	require.ErrorContains(t, detached.AddSignatures(gpg("other\n", "--sign")), "no detached signature")
	_, err = ReadInline(append(gpg("release\n", "--clearsign"), "more\n"...))
	require.ErrorIs(t, err, errUncovered)

	require.NoError(t, os.WriteFile(home+"/pubring.gpg", gpg("", "--export"), 0o600), "gpg ignores it")
	revocation, err := os.ReadFile(home + "/openpgp-revocs.d/" + primary + ".rev")
	require.NoError(t, err)
	gpg(strings.Replace(string(revocation), ":-----BEGIN", "-----BEGIN", 1), "--import")
	found, err := signers(detached)
	require.ErrorContains(t, err, "revoked")
	assert.Empty(t, found)
}

func FuzzNothingIsSignedWithoutAKey(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x14\x02\x01\x00\x00\x00\x00\x00\x10\x00\x00\x00\x04keys"))
	f.Add([]byte("-----BEGIN PGP SIGNED MESSAGE-----\n\nx\n-----BEGIN PGP SIGNATURE-----\n\n-----END PGP SIGNATURE-----"))
	f.Fuzz(func(t *testing.T, data []byte) {
		keys, _ := unbox(data)
		assert.LessOrEqual(t, len(keys), len(data))
		if message, err := ReadInline(data); err == nil {
			signers, faults := message.Signers(nil)
			assert.Empty(t, signers)
			assert.Error(t, faults)
		}
	})
}
