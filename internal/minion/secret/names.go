// Package secret decrypts the secrets of a pillar, recognises the others by their keys, and masks both in
// what gosalt prints.
package secret

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/value"
)

// words splits a key such as adminPassword or tls_private-key.
func words(key string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, char := range key {
		if unicode.IsUpper(char) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(char))
		previous = char
	}
	return strings.FieldsFunc(spaced.String(), func(char rune) bool { return !unicode.IsLetter(char) })
}

// IsSecretKey reports whether a key looks like that of a password, a token or a private key.
func IsSecretKey(key string) bool {
	// Nearly every key fails this test, which saves splitting it.
	if !hintsAtSecret(key) {
		return false
	}
	parts := words(key)
	// Under module.run these two stand above a word such as "new".
	if describesSecret(key) || key == "ssh.set_auth_key" || key == "ssh.rm_auth_key" {
		return false
	}
	for i, word := range parts {
		word = strings.TrimSuffix(word, "s")
		switch {
		case word == "pas": // of "pass"; proxy_pass is nginx's
			if i == len(parts)-1 && (i == 0 || !slices.Contains([]string{"proxy", "fastcgi", "uwsgi", "grpc", "scgi", "memcached"}, parts[i-1])) {
				return true
			}
		case word == "nopasswd": // of sudoers
		case strings.HasSuffix(word, "pas") && i == len(parts)-1: // dbpass, requirepass
			return !slices.Contains([]string{"bypas", "compas", "surpas", "proxypas", "askpas", "sshpas", "nopas", "onepas", "multipas"}, word)
		case word == "masterauth", strings.HasSuffix(word, "pwd") && word != "oldpwd":
			return true
		case slices.ContainsFunc([]string{"password", "passwd", "passphrase", "secret", "token", "apikey", "privatekey", "privkey", "secretkey"},
			func(ending string) bool { return strings.HasSuffix(word, ending) }):
			return true
		case slices.Contains([]string{"pw", "pwd", "rootpw", "bindpw", "psk", "credential"}, word):
			return true
		case word == "key" && i > 0 && slices.Contains([]string{"private", "priv", "api", "access", "auth", "encryption", "encrypt",
			"signing", "shared", "master", "license", "fernet", "hmac", "rndc", "tsig", "client"}, parts[i-1]):
			return true
		}
	}
	return false
}

// holdsSecretValue is IsSecretKey, and also takes a vaguer key, such as keyring or cookie, if its value looks the part.
func holdsSecretValue(key string, given value.Value) bool {
	if !hintsAtSecret(key) {
		return false
	}
	if IsSecretKey(key) {
		return true
	}
	text, isText := given.(value.Str)
	if isAuthorization(key) {
		return strings.Contains(string(text), " ") // a scheme and its credentials
	}
	lower := strings.ToLower(key)
	isVague := slices.ContainsFunc([]string{"key", "keyring", "cookie", "salt", "seed", "auth"}, func(end string) bool { return strings.HasSuffix(lower, end) })
	isPublic := slices.ContainsFunc([]string{"pub", "gpg", "host", "sign", "repo"}, func(part string) bool { return strings.Contains(lower, part) })
	return isText && isVague && !isPublic && LooksGenerated(string(text)) && !strings.HasPrefix(string(text), "AAAA") // an SSH public key
}

// isLocation reports whether text is an address, or a path and no base64.
func isLocation(text string) bool {
	address, _, _ := strings.Cut(text, ":/")
	if _, err := netip.ParseAddr(address); err == nil {
		return true
	}
	return strings.HasPrefix(text, "/") && strings.Count(text, "/") > 1 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789/._-") == ""
}

// urlPasswords returns the passwords of the URLs in text.
func urlPasswords(text string) []string {
	var passwords []string
	for _, rest := range strings.Split(text, "://")[1:] {
		authority := rest[:strings.IndexAny(rest+"/", "/?# \t\n")]
		// A URL of a cluster lists a login for each member.
		for member := range strings.SplitSeq(authority, ",") {
			if _, password, ok := strings.Cut(member[:max(strings.LastIndexByte(member, '@'), 0)], ":"); ok && isLiteral(password) {
				passwords = append(passwords, password)
			}
		}
	}
	return passwords
}

// describesSecret reports whether a key holds a fact about a secret, such as token_ttl, and not the secret.
func describesSecret(key string) bool {
	parts := words(key)
	if len(parts) == 0 {
		return false
	}
	switch parts[len(parts)-1] {
	case "file", "files", "path", "dir", "directory", "location", "repository", "url", "uri", "host", "address", "server", "port", "endpoint",
		"name", "namespace", "user", "username", "owner", "group", "mode", "type", "kind", "format", "algorithm", "method", "version",
		"engine", "driver", "backend", "provider", "store", "source", "enabled", "enable", "disabled", "required", "authentication", "policy", "level", "opts",
		"ttl", "timeout", "expiration", "expiry", "lifetime", "interval", "time", "age", "days", "length", "size", "count", "keys":
		return len(parts) == 1 || parts[len(parts)-1] != "keys"
	}
	return false
}

// hintsAtSecret holds for every key that may have one. It runs for each key of each pillar, so it reads the key only once.
func hintsAtSecret(key string) bool {
	lower := strings.ToLower(key)
	for at := range len(lower) {
		var hints []string
		switch lower[at] {
		case 'a':
			hints = []string{"auth"}
		case 'c':
			hints = []string{"cred", "cookie"}
		case 'k':
			hints = []string{"key"}
		case 'p':
			hints = []string{"pass", "pw", "psk"}
		case 's':
			hints = []string{"secret", "salt", "seed"}
		case 't':
			hints = []string{"token"}
		}
		for _, hint := range hints {
			if len(lower)-at >= len(hint) && lower[at+1] == hint[1] && lower[at:at+len(hint)] == hint {
				return true
			}
		}
	}
	return false
}
