package mysql

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-crypt/x/crypt"
)

const (
	nativePlugin  = "mysql_native_password"
	cachingPlugin = "caching_sha2_password"
	sha256Plugin  = "sha256_password"
)

func nativeHash(password string) string {
	once := sha1.Sum([]byte(password))
	return fmt.Sprintf("*%X", sha1.Sum(once[:]))
}

// pluginOf is empty for a hash of unknown form.
func pluginOf(hash string) string {
	switch {
	case strings.HasPrefix(hash, "*"):
		return nativePlugin
	case strings.HasPrefix(hash, "$A$"):
		return cachingPlugin
	case strings.HasPrefix(hash, "$5$"):
		return sha256Plugin
	}
	return ""
}

// verifies is false for a hash of unknown form, such as that of ed25519. The two of MySQL are SHA-256 crypt with a
// longer salt: $A$THOUSANDS$SALTDIGEST and $5$SALT$DIGEST.
func verifies(hash, password string) bool {
	const saltSize, thousand = 20, 1000
	isCrypt := func(rest string, rounds int) bool {
		return len(rest) > saltSize && password != "" && strings.TrimPrefix(rest[saltSize:], "$") ==
			string(crypt.KeySHACrypt(sha256.New, []byte(password), []byte(rest[:saltSize]), rounds))
	}
	switch pluginOf(hash) {
	case cachingPlugin:
		count, rest, _ := strings.Cut(hash[len("$A$"):], "$")
		thousands, err := strconv.ParseUint(count, 16, 12)
		return err == nil && isCrypt(rest, int(thousands)*thousand)
	case sha256Plugin:
		return isCrypt(hash[len("$5$"):], 5*thousand)
	}
	return strings.EqualFold(hash, nativeHash(password))
}
