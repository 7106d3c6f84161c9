package gpg

import (
	"cmp"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// ID names a key by its fingerprint or by the end of that, as it was written.
type ID string

func (i *ID) DecodeArg(given value.Value) error {
	if err := args.Decode((*string)(i), given); err != nil {
		return err
	}
	if digits := i.digits(); digits == "" || strings.Trim(digits, "0123456789ABCDEF") != "" {
		return errors.New("a key is named by the hex digits of its ID or fingerprint")
	}
	return nil
}

func (i ID) digits() string {
	return strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(string(i), " ", "")), "0X")
}

// IsWhole reports whether it has the length of a short ID, a long one or a fingerprint.
func (i ID) IsWhole() bool { return slices.Contains([]int{8, 16, 40}, len(i.digits())) }

func (i ID) fits(fingerprint string) bool {
	return i.IsWhole() && strings.HasSuffix(fingerprint, i.digits())
}

// Trust is how far the owner of a key is trusted to certify others.
type Trust string

// level is a Trust as gpg lists it, and as Salt shows it.
type level struct {
	trust           Trust
	letters, phrase string
}

// levels are in the order of gpg's numbers for them, from 1.
func levels() []level {
	return []level{
		{"expired", "e", "Expired"}, {"unknown", "q-o", "Unknown"}, {"not_trusted", "n", "Not Trusted"},
		{"marginally", "m", "Marginally Trusted"}, {"fully", "f", "Fully Trusted"},
		{"ultimately", "u", "Ultimately Trusted"}, {"revoked", "r", "Revoked"},
	}
}

func (t Trust) number() int {
	return 1 + slices.IndexFunc(levels(), func(known level) bool { return known.trust == cmp.Or(t, "unknown") })
}

func (t Trust) phrase() value.Value { return value.Str(levels()[t.number()-1].phrase) }

func (t *Trust) DecodeArg(given value.Value) error {
	*t = Trust(value.Text(given))
	if t.number() == 0 || *t == "revoked" {
		return errors.New("expected expired, unknown, not_trusted, marginally, fully or ultimately")
	}
	return nil
}

func trustOf(letter string) Trust {
	for _, known := range levels() {
		if letter != "" && strings.Contains(known.letters, letter) {
			return known.trust
		}
	}
	return "unknown"
}

// Key is a public key, or one of its subkeys. Times are seconds since 1970.
type Key struct {
	ID          string   `json:"-"`
	Fingerprint string   `json:"fingerprint"`
	Names       []string `json:"uids"`
	Length      int      `json:"length"`
	Created     int64    `json:"created"`
	// Expires is zero for never.
	Expires int64 `json:"expires"`
	// Validity is what gpg concludes from the trust in all keys.
	Trust    Trust          `json:"trust"`
	Validity string         `json:"validity"`
	Subkeys  map[string]Key `json:"subkeys"`
	// Secret says that the home holds the private half.
	Secret bool `json:"secret"`
}

// HasTrust takes no Trust for unknown.
func (k Key) HasTrust(trust Trust) bool { return k.Trust.number() == trust.number() }

// IsExpired goes by the clock.
func (k Key) IsExpired() bool { return k.Expires != 0 && k.Expires <= time.Now().Unix() }

// LatelyExpired returns the subkeys that have expired within some days.
func (k Key) LatelyExpired(days int) (ids []string) {
	for _, id := range slices.Sorted(maps.Keys(k.Subkeys)) {
		if sub := k.Subkeys[id]; sub.IsExpired() && sub.Expires >= time.Now().AddDate(0, 0, -days).Unix() {
			ids = append(ids, id)
		}
	}
	return ids
}

// parseKeys reads the format of --with-colons, which GnuPG's doc/DETAILS describes. isSecret takes a keygrip.
func parseKeys(listing string, isSecret func(grip string) bool) (keys []Key) {
	var subkey string
	for line := range strings.Lines(listing) {
		fields := append(strings.Split(strings.TrimRight(line, "\r\n"), ":"), make([]string, 9)...)
		if fields[0] == "pub" || fields[0] == "sec" {
			keys = append(keys, keyOf(fields))
			subkey = ""
		}
		if keys == nil {
			continue
		}
		key := &keys[len(keys)-1]
		switch fields[0] {
		case "uid":
			key.Names = append(key.Names, unescape(fields[9]))
		case "grp":
			key.Secret = key.Secret || isSecret(fields[9])
		case "sub", "ssb":
			subkey = fields[4]
			key.Subkeys[subkey] = keyOf(fields)
		case "fpr":
			key.setFingerprint(subkey, fields[9])
		}
	}
	return keys
}

func keyOf(fields []string) Key {
	number := func(at int) int64 {
		parsed, _ := strconv.ParseInt(fields[at], 10, 64) // an empty field is zero
		return parsed
	}
	return Key{
		ID: fields[4], Length: int(number(2)), Created: number(5), Expires: number(6),
		Validity: fields[1], Trust: trustOf(fields[8]), Subkeys: map[string]Key{},
	}
}

func (k *Key) setFingerprint(subkey, fingerprint string) {
	if subkey == "" {
		k.Fingerprint = fingerprint
		return
	}
	sub := k.Subkeys[subkey]
	sub.Fingerprint = fingerprint
	k.Subkeys[subkey] = sub
}

// unescape reads the \xNN with which gpg writes colons, backslashes and control characters.
func unescape(text string) string {
	parts := strings.Split(text, `\x`)
	for i, part := range parts[1:] {
		if code, err := hex.DecodeString(part[:min(2, len(part))]); err == nil {
			parts[i+1] = string(code) + part[2*len(code):]
		}
	}
	return strings.Join(parts, "")
}

// data is Salt's account of a key.
func (k Key) data() *value.Dict {
	day := func(seconds int64) value.Value { return value.Str(time.Unix(seconds, 0).Format(time.DateOnly)) }
	found := value.NewDict().With("keyid", value.Str(k.ID))
	if k.Names != nil {
		found.With("uids", value.Strings(k.Names))
	}
	found.With("fingerprint", value.Str(k.Fingerprint))
	if k.Expires != 0 {
		found.With("expires", day(k.Expires)).With("expired", value.Bool(k.IsExpired()))
	}
	found.With("created", day(k.Created)).With("keyLength", value.Str(strconv.Itoa(k.Length))).
		With("ownerTrust", k.Trust.phrase()).With("trust", trustOf(k.Validity).phrase())
	if len(k.Subkeys) > 0 {
		found.With("subkeys", listOf(sorted(k.Subkeys)))
	}
	return found
}

// sorted returns keys with their IDs, the oldest first.
func sorted(byID map[string]Key) (keys []Key) {
	for id, key := range byID {
		key.ID = id
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b Key) int { return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID)) })
	return keys
}

func listOf(keys []Key) *value.List {
	listed := value.NewList()
	for _, key := range keys {
		listed.Append(key.data())
	}
	return listed
}
