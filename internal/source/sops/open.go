package sops

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Prefix starts each encrypted value, and a ] ends it.
const Prefix = "ENC[AES256_GCM,"

// Values maps the text of each encrypted value to what it stands for.
type Values map[string]value.Value

// IsEncrypted reports whether data is an encrypted value.
func IsEncrypted(data value.Value) bool {
	text, _ := data.(value.Str)
	return strings.HasPrefix(string(text), Prefix)
}

type encrypted struct {
	data, iv, tag []byte
	kind          string
}

var errMalformed = errors.New("this SOPS value is malformed")

func parse(text string) (encrypted, error) {
	body, starts := strings.CutPrefix(text, Prefix)
	body, ends := strings.CutSuffix(body, "]")
	fields := strings.SplitN(body, ",", 4)
	if !starts || !ends || len(fields) != 4 {
		return encrypted{}, errMalformed
	}
	var parts [3][]byte
	for i, name := range []string{"data:", "iv:", "tag:"} {
		encoded, isNamed := strings.CutPrefix(fields[i], name)
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		if !isNamed || err != nil || len(decoded) == 0 {
			return encrypted{}, errMalformed
		}
		parts[i] = decoded
	}
	kind, isNamed := strings.CutPrefix(fields[3], "type:")
	if !isNamed || !slices.Contains([]string{"str", "bytes", "time", "int", "float", "bool", "comment"}, kind) {
		return encrypted{}, errMalformed
	}
	return encrypted{data: parts[0], iv: parts[1], tag: parts[2], kind: kind}, nil
}

func (e encrypted) open(key cipher.Block, context string) (string, error) {
	gcm, err := cipher.NewGCMWithNonceSize(key, len(e.iv))
	if err != nil {
		return "", err
	}
	plain, err := gcm.Open(nil, e.iv, slices.Concat(e.data, e.tag), []byte(context))
	return string(plain), err
}

// Open returns nothing unless every value and the MAC are as sops wrote them.
func (f *File) Open(dataKey []byte) (Values, error) {
	const advice = "edit the file only with sops; git may have the last good version"
	key, err := aes.NewCipher(dataKey)
	if err != nil {
		return nil, diag.Errorf(f.Pos, "the data key of this SOPS file is damaged: %w", err)
	}
	digest := sha512.New()
	if f.macOnlyEncrypted {
		// This keeps the two kinds of MAC apart.
		start := sha256.Sum256([]byte("sops"))
		digest.Write(start[:])
	}
	values := Values{}
	for _, one := range f.leaves {
		if one.cipher == nil {
			if !f.macOnlyEncrypted {
				_, _ = io.WriteString(digest, one.text)
			}
			continue
		}
		plain, err := one.cipher.open(key, one.path)
		if err == nil {
			values[one.text], err = f.typed(plain, one.cipher.kind)
		}
		if err != nil {
			return nil, diag.Errorf(one.pos, "this SOPS value was changed, renamed or moved after it was encrypted").Note(advice)
		}
		_, _ = io.WriteString(digest, plain)
	}
	written, err := f.mac.open(key, f.modified.Format(time.RFC3339))
	if err != nil || written != fmt.Sprintf("%X", digest.Sum(nil)) {
		return nil, diag.Errorf(f.Pos, "the MAC of this SOPS file does not match, so it was changed without sops").Note(advice)
	}
	return values, nil
}

func (f *File) typed(plain, kind string) (value.Value, error) {
	// sops takes each number of JSON for a float, and prints a whole one without a point.
	if whole, err := strconv.ParseInt(plain, 10, 64); err == nil && kind == "float" && f.isJSON {
		return value.Int(whole), nil
	}
	switch kind {
	case "int":
		number, err := strconv.ParseInt(plain, 10, 64)
		return value.Int(number), err
	case "float":
		number, err := strconv.ParseFloat(plain, 64)
		return value.Float(number), err
	case "bool":
		truth, err := strconv.ParseBool(plain)
		return value.Bool(truth), err
	}
	return value.Str(plain), nil
}

// macForm returns what the MAC covers of a plain scalar.
func macForm(node *yaml.Node) string {
	var decoded any
	_ = node.Decode(&decoded) // sops takes what it cannot decode for null
	switch decoded := decoded.(type) {
	case nil:
		return ""
	case bool:
		return value.Text(value.Bool(decoded))
	case float64:
		return strconv.FormatFloat(decoded, 'f', -1, 64)
	case time.Time:
		return decoded.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(decoded)
}

// StandIns is Open without a key. Each stand-in has its value's type, which is no secret.
func (f *File) StandIns(text func(cipher string) string, number func(cipher string) int) Values {
	values := Values{}
	for _, one := range f.leaves {
		switch {
		case one.cipher == nil:
		case one.cipher.kind == "int", one.cipher.kind == "float" && f.isJSON:
			values[one.text] = value.Int(number(one.text))
		case one.cipher.kind == "float":
			values[one.text] = value.Float(number(one.text))
		case one.cipher.kind == "bool":
			// The encryption does not hide a value's length.
			values[one.text] = value.Bool(len(one.cipher.data) == len("True"))
		default:
			values[one.text] = value.Str(text(one.text))
		}
	}
	return values
}
