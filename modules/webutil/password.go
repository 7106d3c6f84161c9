package webutil

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-crypt/x/bcrypt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/value"
	"gosalt/modules/shadow"
)

// Options are the letters that choose htpasswd's hash, perhaps with a cost, as in BC12.
type Options string

func (o *Options) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	// These say how the password is passed and whether the file is new, which is settled anyway.
	text = strings.NewReplacer("b", "", "c", "", "i", "", "-", "", " ", "").Replace(text)
	if !regexp.MustCompile(`^[mB25dps]*([Cr]\d+)?$`).MatchString(text) {
		return args.Mismatch("one of htpasswd's letters m, B, 2, 5, d, p and s, perhaps with a cost as in BC12", given)
	}
	*o = Options(text)
	return nil
}

// Describes reports whether htpasswd could have made a hash with these options.
func (o Options) Describes(hash string) bool {
	letters := "m" + string(o)
	cost := ""
	if at := strings.IndexAny(letters, "Cr"); at >= 0 {
		cost = letters[at+1:]
		letters = letters[:at]
	}
	switch letter := letters[len(letters)-1:]; letter {
	case "m":
		return strings.HasPrefix(hash, "$apr1$")
	case "s":
		return strings.HasPrefix(hash, "{SHA}")
	case "B":
		return strings.HasPrefix(hash, "$2y$"+cost) || strings.HasPrefix(hash, "$2y$0"+cost)
	case "2", "5":
		prefix := map[string]string{"2": "$5$", "5": "$6$"}[letter]
		return strings.HasPrefix(hash, prefix) && (cost == "" || strings.Contains(hash, "$rounds="+cost+"$"))
	}
	return !strings.HasPrefix(hash, "$") && !strings.HasPrefix(hash, "{SHA}")
}

// Password is one in the clear.
type Password string

func (p *Password) DecodeArg(given value.Value) error {
	const longest = 255
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	if len(text) > longest || strings.ContainsAny(text, "\x00\r\n") {
		return args.Mismatch("one line of at most 255 bytes", given)
	}
	*p = Password(text)
	return nil
}

func (p Password) hash(ctx context.Context, view host.View, options Options) (string, error) {
	command := tool.Command("htpasswd", "-ni"+string(options), "user")
	command.Stdin = string(p) + "\n"
	line, err := tool.Ask(ctx, view, command)
	if errors.Is(err, tool.ErrGuessed) {
		return p.standIn(options), nil
	}
	if err != nil {
		return "", err
	}
	hash, found := strings.CutPrefix(line, "user:")
	if !found {
		return "", errors.New("htpasswd printed no hash")
	}
	return hash, nil
}

// standIn is the hash of a simulated node.
func (p Password) standIn(options Options) string {
	if options.Describes("{SHA}") {
		return p.sha1()
	}
	return p.apr1("00000000")
}

func (p Password) matches(hash string) (matches, known bool) {
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(hash, "$"), "$")
	switch {
	case hash == string(p):
		return true, true
	case strings.HasPrefix(hash, "{SHA}"):
		return hash == p.sha1(), true
	case scheme == "apr1":
		salt, _, _ := strings.Cut(rest, "$")
		return hash == p.apr1(salt), true
	case slices.Contains([]string{"2a", "2b", "2y"}, scheme):
		return bcrypt.CompareHashAndPassword([]byte(hash), []byte(p)) == nil, true
	case slices.Contains([]string{"1", "5", "6"}, scheme):
		same, err := shadow.Hash(string(p), hash)
		return same == hash, err == nil
	}
	return false, false
}

func (p Password) sha1() string {
	sum := sha1.Sum([]byte(p))
	return "{SHA}" + base64.StdEncoding.EncodeToString(sum[:])
}

// apr1 is MD5 crypt with Apache's own prefix, which goes into the digest. It is htpasswd's default.
func (p Password) apr1(salt string) string {
	const prefix, rounds = "$apr1$", 1000
	digest := func(text string) string {
		sum := md5.Sum([]byte(text))
		return string(sum[:])
	}
	key := string(p)
	text := key + prefix + salt + strings.Repeat(digest(key+salt+key), len(key)/md5.Size+1)[:len(key)]
	for bits := len(key); bits > 0; bits >>= 1 {
		text += [2]string{key[:1], "\x00"}[bits&1]
	}
	sum := digest(text)
	for round := range rounds {
		ends := [2]string{sum, key}
		text = ends[round&1]
		if round%3 != 0 {
			text += salt
		}
		if round%7 != 0 {
			text += key
		}
		sum = digest(text + ends[1-round&1])
	}
	return prefix + salt + "$" + cryptBase64(sum)
}

// cryptBase64 takes the bytes in MD5 crypt's order, and their lowest bits first.
func cryptBase64(sum string) string {
	const digits = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	var text []byte
	for _, group := range [][]int{{0, 6, 12}, {1, 7, 13}, {2, 8, 14}, {3, 9, 15}, {4, 10, 5}, {11}} {
		bits := 0
		for _, at := range group {
			bits = bits<<8 | int(sum[at])
		}
		for range len(group) + 1 {
			text = append(text, digits[bits&63])
			bits >>= 6
		}
	}
	return string(text)
}
