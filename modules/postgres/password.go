package postgres

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Encryption is a way to hash passwords. It is empty for the server's own choice.
type Encryption string

const (
	withMD5   Encryption = "md5"
	withSCRAM Encryption = "scram-sha-256"

	scramPrefix = "SCRAM-SHA-256$"
)

// DecodeArg takes true and false for the server's choice: since version 10 it stores no plain password.
func (e *Encryption) DecodeArg(given value.Value) error {
	*e = Encryption(strings.ToLower(value.Text(given)))
	if *e == withMD5 || *e == withSCRAM {
		return nil
	}
	*e = ""
	if args.Decode(new(bool), given) != nil {
		return args.Mismatch("md5, scram-sha-256, true or false", given)
	}
	return nil
}

// encryptionOf is empty for a password that is no hash.
func encryptionOf(password string) Encryption {
	digits, isMD5 := strings.CutPrefix(password, "md5")
	if isMD5 && len(digits) == 2*md5.Size && strings.Trim(digits, "0123456789abcdef") == "" {
		return withMD5
	}
	if strings.HasPrefix(password, scramPrefix) {
		return withSCRAM
	}
	return ""
}

// hash keeps the password out of the server's log. Only one that SASLprep may change is left for the server to hash.
func (e Encryption) hash(role, password string) string {
	const iterations, saltSize = 4096, 16
	switch {
	case encryptionOf(password) != "":
		return password
	case e == withMD5:
		return md5Hash(role, password)
	case prepared(password) != password:
		return password
	}
	return scramHash(password, []byte(rand.Text()[:saltSize]), iterations)
}

func md5Hash(role, password string) string {
	sum := md5.Sum([]byte(password + role))
	return "md5" + hex.EncodeToString(sum[:])
}

// scramHash is the verifier of RFC 5803.
func scramHash(password string, salt []byte, iterations int) string {
	salted, _ := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size) // only a key's size can be wrong
	key := func(purpose string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(purpose))
		return mac.Sum(nil)
	}
	stored := sha256.Sum256(key("Client Key"))
	encode := base64.StdEncoding.EncodeToString
	keys := encode(stored[:]) + ":" + encode(key("Server Key"))
	return fmt.Sprintf("%s%d:%s$%s", scramPrefix, iterations, encode(salt), keys)
}

// prepared maps and normalises as SASLprep does (RFC 4013). The server skips that for a password with a character
// which the RFC forbids.
func prepared(password string) string {
	const invisible = "\u00ad\u034f\u1806\u180b\u180c\u180d\u200c\u200d\u2060\ufeff"
	return norm.NFKC.String(strings.Map(func(char rune) rune {
		switch {
		case unicode.Is(unicode.Zs, char), char == '\u200b':
			return ' '
		case strings.ContainsRune(invisible, char), '\ufe00' <= char && char <= '\ufe0f':
			return -1
		}
		return char
	}, password))
}

// verifies reports whether stored is the password or a hash of it.
func verifies(stored, role, password string) bool {
	const mostIterations = 1 << 20 // a role chooses its own, and must not stall the run
	if stored == password || stored == md5Hash(role, password) {
		return true
	}
	head, _, _ := strings.Cut(strings.TrimPrefix(stored, scramPrefix), "$")
	count, encoded, _ := strings.Cut(head, ":")
	iterations, err := strconv.Atoi(count)
	if err != nil || iterations > mostIterations {
		return false
	}
	salt, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return false
	}
	return stored == scramHash(password, salt, iterations) || stored == scramHash(prepared(password), salt, iterations)
}
