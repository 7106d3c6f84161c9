package repo

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cp"
)

// KeyID is the end of a key's fingerprint, in upper-case hex.
type KeyID string

// YAML reads an unquoted 0x1234ABCD as a number.
func (id *KeyID) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if number, ok := given.(value.Int); ok {
		text = fmt.Sprintf("%08X", int64(number))
	} else if number, ok := given.(value.BigInt); ok {
		text = fmt.Sprintf("%X", number.Int)
	}
	*id = KeyID(strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(text, " ", "")), "0X"))
	if err == nil && (len(*id) < 8 || strings.Trim(string(*id), "0123456789ABCDEF") != "") {
		err = errors.New("a key's ID is at least the last 8 hexadecimal digits of its fingerprint")
	}
	return err
}

func (id KeyID) names(one key) bool { return strings.HasSuffix(one.fingerprint, string(id)) }

// Signing holds the arguments that supply an apt repository's key.
type Signing struct {
	KeyURL        string     `salt:"key_url" doc:"apt: the URL or path of the key. It goes into the signed-by file, or else into /etc/apt/trusted.gpg.d."`
	KeyText       string     `salt:"key_text" doc:"apt: the key itself, armored."`
	KeyIDs        []KeyID    `salt:"keyid" doc:"apt: the fingerprints or IDs of keys to fetch from keyserver."`
	Keyserver     string     `salt:"keyserver" doc:"apt: the key server, as a host name or an hkp, hkps, http or https URL."`
	AllowInsecure bool       `salt:"allow_insecure_key" default:"true" doc:"apt: accept a key_url that starts with http://."`
	_             args.Inert `salt:"aptkey"`
}

func (s Signing) validate() error {
	switch {
	case s.KeyURL != "" && s.KeyText != "", len(s.KeyIDs) > 0 && s.KeyURL+s.KeyText != "":
		return errors.New("only one of key_url, key_text and keyid can be given")
	case strings.HasPrefix(s.KeyURL, "http:") && !s.AllowInsecure:
		return errors.New("key_url uses http, and allow_insecure_key is false")
	}
	return nil
}

func (s Signing) suppliesKey() bool { return s.KeyURL != "" || s.KeyText != "" || len(s.KeyIDs) > 0 }

// keyFile returns where the key of a source belongs, and whether the source names that place.
func keyFile(s source) (file host.Path, named bool) {
	first, _, _ := strings.Cut(s.option("signed-by"), ",")
	if file, err := host.ParsePath(first); err == nil {
		return file, true
	}
	address := s.uri[strings.LastIndex(s.uri, "@")+1:] // without a password
	address = strings.TrimPrefix(strings.TrimPrefix(address, "https:"), "http:")
	words := strings.FieldsFunc(strings.ToLower(address), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return trustedKeys.Join(strings.Join(words, "-") + ".gpg"), false
}

const trustedKeys host.Path = "/etc/apt/trusted.gpg.d"

// keyFiles opens the files whose keys apt trusts for a source.
func (e *Edits) keyFiles(s source) ([]*editedFile, error) {
	own, named := keyFile(s)
	if !named {
		own = "/etc/apt/trusted.gpg"
	}
	file, err := e.open(own)
	if err != nil || named {
		return []*editedFile{file}, err
	}
	others, err := e.openAll(trustedKeys, ".gpg", ".asc")
	return append(others, file), err
}

// putKey supplies a source's key. Offline, a key that would be downloaded is left out.
func (e *Edits) putKey(ctx context.Context, env *minion.Env, s source, signing Signing) error {
	if !signing.suppliesKey() {
		return nil
	}
	path, named := keyFile(s)
	file, err := e.open(path)
	if err != nil {
		return err
	}
	old, _ := parseKeyring(file.text) // what holds no key is replaced
	var keys keyring
	switch {
	case len(signing.KeyIDs) > 0:
		keys, err = e.receive(ctx, env, s, signing)
		keys = slices.Concat(old, keys)
	case signing.KeyText != "":
		keys, err = someKeys("key_text", signing.KeyText)
	case strings.HasPrefix(signing.KeyURL, "http") && !e.Any() && (len(old) > 0 || !named):
		return nil // a run with nothing to do downloads nothing
	default:
		keys, err = fetchKeys(ctx, env, signing.KeyURL)
		if strings.HasPrefix(signing.KeyURL, "http:") {
			e.Warnings = append(e.Warnings, "key_url uses http, so whoever is on the way can replace the key")
		}
	}
	if errors.Is(err, host.ErrDeferred) {
		return nil
	}
	if err == nil && !slices.Equal(keys, old) {
		file.text = keys.encode(path.Base())
		e.Keys = append(e.Keys, path)
	}
	return err
}

func fetchKeys(ctx context.Context, env *minion.Env, location string) (keyring, error) {
	content, err := cp.Fetch(ctx, env, location)
	if err != nil {
		return nil, err
	}
	data, err := readKeys(content, cp.Redact(location))
	if err != nil {
		return nil, err
	}
	return someKeys(cp.Redact(location), data)
}

func readKeys(content host.Content, origin string) (string, error) {
	const maxKeyring = 64 << 20
	if content.Size() > maxKeyring {
		return "", fmt.Errorf("%s: %w", origin, errNotAKey)
	}
	data, err := host.ReadAll(content)
	return string(data), err
}

func someKeys(origin, data string) (keyring, error) {
	keys, err := parseKeyring(data)
	if err != nil || len(keys) == 0 {
		return nil, fmt.Errorf("%s: %w", origin, errNotAKey)
	}
	return keys, nil
}

// receive fetches the keys that apt does not trust yet. Whatever else the server sends is dropped.
func (e *Edits) receive(ctx context.Context, env *minion.Env, s source, signing Signing) (received keyring, err error) {
	files, err := e.keyFiles(s)
	if err != nil {
		return nil, err
	}
	var trusted keyring
	for _, file := range files {
		keys, _ := parseKeyring(file.text)
		trusted = append(trusted, keys...)
	}
	for _, id := range signing.KeyIDs {
		if len(trusted.named(id)) > 0 {
			continue
		}
		keys, err := fetchKeys(ctx, env, lookupURL(signing.Keyserver, id))
		if err != nil {
			return nil, err
		}
		keys = keys.named(id)
		if len(keys) != 1 {
			return nil, fmt.Errorf("the key server sent %d primary keys with the ID %s, in place of one", len(keys), id)
		}
		received = append(received, keys...)
	}
	return received, nil
}

// lookupURL is the request of the HKP protocol.
func lookupURL(keyserver string, id KeyID) string {
	scheme, address, found := strings.Cut(strings.TrimRight(keyserver, "/"), "://")
	if !found {
		address = scheme
		scheme = "hkp"
	}
	server := url.URL{Scheme: strings.Replace(scheme, "hkp", "http", 1), Host: address}
	if scheme == "hkp" && server.Port() == "" {
		server.Host += ":11371"
	}
	return server.String() + "/pks/lookup?op=get&options=mr&search=0x" + string(id)
}

// dropKeys removes keys from the files that apt trusts for a source.
func (e *Edits) dropKeys(s source, ids []KeyID) error {
	files, err := e.keyFiles(s)
	if err != nil {
		return err
	}
	for _, file := range files {
		keys, _ := parseKeyring(file.text)
		kept := slices.DeleteFunc(slices.Clone(keys), func(one key) bool {
			return slices.ContainsFunc(ids, func(id KeyID) bool { return id.names(one) })
		})
		if len(kept) < len(keys) {
			file.text = kept.encode(file.path.Base())
			e.Keys = append(e.Keys, file.path)
			e.DroppedKeys = ids
		}
	}
	return nil
}
