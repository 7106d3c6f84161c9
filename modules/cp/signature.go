package cp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/kit/pgp"
)

// Signing holds the arguments that say who must have signed a source.
type Signing struct {
	Signature     Signature     `salt:"signature" doc:"The source's detached OpenPGP signature, as a URL or path, or true if the source is signed inline."`
	HashSignature Signature     `salt:"source_hash_sig" doc:"The same for the file of checksums."`
	SignedByAny   []Fingerprint `salt:"signed_by_any" doc:"The fingerprints of keys, of which one must have signed. By default any key of the keyring will do."`
	SignedByAll   []Fingerprint `salt:"signed_by_all" doc:"The fingerprints of keys that must all have signed."`
	Keyring       string        `salt:"keyring" doc:"The file of the public keys; by default GnuPG's own."`
	GnuPGHome     host.Path     `salt:"gnupghome" doc:"GnuPG's folder; by default $GNUPGHOME or ~/.gnupg."`
	Backend       Backend       `salt:"sig_backend" doc:"The kind of signature, which must be gpg."`
}

// CheckSigning refuses signers without a signature, which would look like a protection and be none.
func (s Signing) CheckSigning() error {
	if len(s.SignedByAny)+len(s.SignedByAll) > 0 && !s.Signature.given && !s.HashSignature.given {
		return errors.New("signed_by_any and signed_by_all need signature or source_hash_sig")
	}
	return nil
}

// Signature names detached signatures. One that is given without any is inline.
type Signature struct {
	given    bool
	detached []string
}

func (s *Signature) DecodeArg(given value.Value) error {
	s.given = value.Truth(given)
	if _, isBool := given.(value.Bool); isBool || !s.given {
		return nil
	}
	return args.Decode(&s.detached, given)
}

// Fingerprint identifies a primary key, in upper case.
type Fingerprint string

func (f *Fingerprint) DecodeArg(given value.Value) error {
	digits := strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(value.Text(given), " ", "")), "0X")
	if len(digits) != 40 && len(digits) != 64 || strings.Trim(digits, "0123456789ABCDEF") != "" {
		return args.Mismatch("a key's whole fingerprint", given)
	}
	*f = Fingerprint(digits)
	return nil
}

// Backend is a kind of signature.
type Backend string

func (b *Backend) DecodeArg(given value.Value) error {
	*b = Backend(value.Text(given))
	if *b != "gpg" {
		return fmt.Errorf("a backend other than gpg is %w", args.ErrUnsupported)
	}
	return nil
}

var errUnsigned = errors.New("the signature could not be verified")

// verifyWhole checks a source that is used as it is, so that nothing may stand around an inline signature.
func (s Source) verifyWhole(ctx context.Context, file *File, content host.Content) error {
	_, err := s.verify(ctx, file, content, s.Signature)
	return err
}

// checksums returns the text of a file of checksums or, if it must be signed, the part that is.
func (s Source) checksums(ctx context.Context, file *File) (string, error) {
	if !s.HashSignature.given {
		list, err := file.text(ctx)
		if err != nil {
			return "", err
		}
		return list.Text, nil
	}
	content, err := file.Content(ctx)
	if err != nil {
		return "", err
	}
	signed, err := s.verify(ctx, file, content, s.HashSignature)
	if err != nil {
		return "", err
	}
	return Load(signed)
}

// verify returns what the signatures cover.
func (s Source) verify(ctx context.Context, file *File, content host.Content, signature Signature) (host.Content, error) {
	message, err := s.message(ctx, file, content, signature)
	if err == nil {
		err = s.checkSigners(ctx, file.env.View(), message)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w", file, errUnsigned, err)
	}
	return message.Content, nil
}

func (s Source) message(ctx context.Context, file *File, content host.Content, signature Signature) (pgp.Message, error) {
	if signature.detached == nil {
		text, err := Load(content)
		if err != nil {
			return pgp.Message{}, err
		}
		return pgp.ReadInline([]byte(text))
	}
	message := pgp.Message{Content: content}
	for _, location := range signature.detached {
		detached, err := s.locate(file.env, location)
		if err != nil {
			return pgp.Message{}, err
		}
		text, err := detached.load(ctx)
		if err != nil {
			return pgp.Message{}, err
		}
		if err := message.AddSignatures([]byte(value.Text(text))); err != nil {
			return pgp.Message{}, fmt.Errorf("%s: %w", detached, err)
		}
	}
	return message, nil
}

func (s Signing) checkSigners(ctx context.Context, view host.View, message pgp.Message) error {
	keys, err := pgp.ReadKeyring(ctx, view, s.GnuPGHome, s.Keyring)
	if err != nil {
		return err
	}
	signers, faults := message.Signers(keys)
	if len(signers) == 0 {
		return faults
	}
	signed := func(key Fingerprint) bool { return slices.Contains(signers, string(key)) }
	if len(s.SignedByAny) > 0 && !slices.ContainsFunc(s.SignedByAny, signed) {
		return errors.Join(errors.New("no key of signed_by_any has made a valid signature"), faults)
	}
	for _, key := range s.SignedByAll {
		if !signed(key) {
			return errors.Join(fmt.Errorf("the key %s of signed_by_all has made no valid signature", key), faults)
		}
	}
	return nil
}
