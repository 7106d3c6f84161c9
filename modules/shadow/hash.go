package shadow

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-crypt/x/crypt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

const defaultRounds, minRounds, maxRounds = 5000, 1000, 5_000_000

// Hash returns the hash of password that a user should have: current, unlocked, if that is one, and
// otherwise a new SHA-512 one.
func Hash(password, current string) (string, error) {
	current = strings.TrimPrefix(current, "!")
	if scheme, salt, ok := strings.Cut(strings.TrimPrefix(current, "$"), "$"); ok {
		if same, err := hashWith(scheme, salt, password); err == nil && same == current {
			return current, nil
		}
	}
	return hashWith("6", rand.Text(), password)
}

// hashWith is crypt(3) for the schemes 1, 5 and 6. The salt may start with rounds=N$, and ends at a $.
func hashWith(scheme, salt, password string) (string, error) {
	prefix, rounds := "$"+scheme+"$", defaultRounds
	if rest, ok := strings.CutPrefix(salt, "rounds="); ok && scheme != "1" {
		var digits string
		digits, salt, _ = strings.Cut(rest, "$")
		rounds, _ = strconv.Atoi(digits)
		if rounds < minRounds || rounds > maxRounds {
			return "", fmt.Errorf("rounds must be from %d to %d", minRounds, maxRounds)
		}
		prefix += "rounds=" + digits + "$"
	}
	salt, _, _ = strings.Cut(salt, "$")
	salt = salt[:min(len(salt), 16)]
	var key []byte
	switch scheme {
	case "1":
		salt = salt[:min(len(salt), 8)]
		key = crypt.KeyMD5Crypt([]byte(password), []byte(salt))
	case "5":
		key = crypt.KeySHACrypt(sha256.New, []byte(password), []byte(salt), rounds)
	case "6":
		key = crypt.KeySHACrypt(sha512.New, []byte(password), []byte(salt), rounds)
	default:
		return "", errors.ErrUnsupported
	}
	return prefix + salt + "$" + string(key), nil
}

type generate struct {
	Password  string `salt:"password,required" doc:"The password in the clear."`
	Salt      string `salt:"crypt_salt" doc:"The salt; a random one by default."`
	Algorithm string `salt:"algorithm" default:"sha512" doc:"sha512, sha256 or md5."`
}

func (g generate) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	scheme, ok := map[string]string{"md5": "1", "sha256": "5", "sha512": "6"}[g.Algorithm]
	if !ok {
		return nil, fmt.Errorf("the algorithm %s is %w; use sha512, sha256 or md5", g.Algorithm, args.ErrUnsupported)
	}
	hash, err := hashWith(scheme, cmp.Or(g.Salt, rand.Text()), g.Password)
	return value.Str(hash), err
}
