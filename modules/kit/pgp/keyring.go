package pgp

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"path"

	"github.com/ProtonMail/go-crypto/openpgp"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// Keyring is a file of public keys, which may be relative to GnuPG's home, or else those that gpg has there.
// Any field may be empty.
type Keyring struct {
	Home host.Path
	File string
	// User runs gpg, where that is needed.
	User string
}

// ReadKeyring returns the keys of a Keyring.
func ReadKeyring(ctx context.Context, view host.View, home host.Path, file string) (openpgp.EntityList, error) {
	return Keyring{Home: home, File: file}.Keys(ctx, view)
}

// Keys leaves out those of a kind that it does not know.
func (k Keyring) Keys(ctx context.Context, view host.View) (openpgp.EntityList, error) {
	packets, err := k.Packets(ctx, view)
	if err != nil {
		return nil, err
	}
	keys, err := openpgp.ReadKeyRing(bytes.NewReader(packets))
	if err != nil {
		return nil, fmt.Errorf("cannot read the keyring: %w", err)
	}
	return keys, nil
}

// Packets returns the keys as gpg would export them.
func (k Keyring) Packets(ctx context.Context, view host.View) ([]byte, error) {
	data, err := k.data(ctx, view)
	if err != nil {
		return nil, err
	}
	if len(data) > 12 && string(data[8:12]) == "KBXf" {
		data, err = unbox(data)
	} else {
		data, err = dearmor(data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the keyring: %w", err)
	}
	return data, nil
}

func (k Keyring) data(ctx context.Context, view host.View) ([]byte, error) {
	if path.IsAbs(k.File) {
		return host.ReadFile(view, host.Path(path.Clean(k.File)))
	}
	home, err := HomeOr(view, k.Home)
	if err != nil {
		return nil, err
	}
	if k.File != "" {
		return host.ReadFile(view, home.Join(k.File))
	}
	// GnuPG 2.4 keeps the keys of a new home in a database, which only it can read.
	if _, err := view.Stat(home.Join("public-keys.d/pubring.db")); err == nil {
		export := tool.Command("gpg", "--homedir", string(home), "--batch", "--trust-model", "always", "--armor", "--export")
		export.User = k.User
		keys, err := tool.Ask(ctx, view, export)
		return []byte(keys), err
	}
	// Once the keybox has held an OpenPGP key, gpg leaves the older file as it is, with any key that is later revoked.
	const flagsAt, openPGPFlag = 7, 2
	box, _ := host.ReadFile(view, home.Join("pubring.kbx")) // if it is needed, its fault shows below
	if len(box) > flagsAt && box[flagsAt]&openPGPFlag != 0 {
		return box, nil
	}
	for _, name := range []string{"pubring.gpg", "pubring.kbx"} {
		if info, err := view.Stat(home.Join(name)); err == nil && info.Size > 0 {
			return host.ReadFile(view, home.Join(name))
		}
	}
	return nil, host.Missing("%s holds no keyring", home)
}

// HomeOr returns the given home, or else the one that gpg would use.
func HomeOr(view host.View, given host.Path) (host.Path, error) {
	if given != "" {
		return given, nil
	}
	if inherited, _ := host.Getenv(view, "GNUPGHOME"); inherited != "" {
		return host.ParsePath(inherited)
	}
	uid, _ := view.Self()
	user, err := view.UserByID(uid)
	if err != nil {
		return "", err
	}
	return host.ParsePath(user.Home + "/.gnupg")
}

// unbox returns the OpenPGP keys of a keybox. Each blob starts with its length and its type; one of type 2
// has the offset and the length of its key at byte 8.
func unbox(box []byte) ([]byte, error) {
	const header, openPGP = 16, 2
	number := func(at int) uint64 { return uint64(binary.BigEndian.Uint32(box[at:])) }
	damaged := errors.New("the keybox is damaged")
	var keys []byte
	for len(box) > 0 {
		if len(box) < header || number(0) < header || number(0) > uint64(len(box)) {
			return nil, damaged
		}
		if box[4] == openPGP {
			end := number(8) + number(12)
			if end > number(0) {
				return nil, damaged
			}
			keys = append(keys, box[number(8):end]...)
		}
		box = box[number(0):]
	}
	return keys, nil
}
