package ssh

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"hash"
	"slices"
	"strings"
)

// hashedName is a host's name in the form |1|SALT|DIGEST. Each has a salt of its own, so no index can
// spare a look-up the HMAC of every line. What earlier look-ups found out can.
type hashedName struct {
	salt, digest []byte
	// mac is keyed with salt on first use, which is half of the work.
	mac hash.Hash
	// plain is the name, once this run has written or matched it, and missed the names that were tried last.
	plain  string
	missed []string
}

// parseHashedName returns nil for plain text. A malformed hash matches no name.
func parseHashedName(hosts string) *hashedName {
	rest, ok := strings.CutPrefix(hosts, "|1|")
	if !ok {
		return nil
	}
	salt, digest, _ := strings.Cut(rest, "|")
	h := &hashedName{}
	h.salt, _ = base64.StdEncoding.DecodeString(salt)
	h.digest, _ = base64.StdEncoding.DecodeString(digest)
	return h
}

func (h *hashedName) sum(name string) []byte {
	if h.mac == nil {
		h.mac = hmac.New(sha1.New, h.salt)
	}
	h.mac.Reset()
	h.mac.Write([]byte(name))
	return h.mac.Sum(nil)
}

func (h *hashedName) among(names []string) bool {
	if h.plain == "" && !slices.Equal(names, h.missed) {
		if i := slices.IndexFunc(names, func(name string) bool { return hmac.Equal(h.digest, h.sum(name)) }); i >= 0 {
			h.plain = names[i]
		}
		h.missed = names
	}
	return slices.Contains(names, h.plain)
}
