package cp

import (
	"cmp"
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
	Signature     Signature `salt:"signature" doc:"The source's detached signature, as a URL or path, or true if the source is signed inline."`
	HashSignature Signature `salt:"source_hash_sig" doc:"The same for the file of checksums."`
	SignedByAny   []Signer  `salt:"signed_by_any" doc:"Keys of which one must have signed. For gpg they are fingerprints, and by default any key of the keyring will do."`
	SignedByAll   []Signer  `salt:"signed_by_all" doc:"Keys that must all have signed."`
	Keyring       string    `salt:"keyring" doc:"The file of the public keys; by default GnuPG's own."`
	GnuPGHome     host.Path `salt:"gnupghome" doc:"GnuPG's directory; by default $GNUPGHOME or ~/.gnupg."`
	Backend       Backend   `salt:"sig_backend" doc:"The kind of signature: gpg, or asymmetric for a bare RSA-PSS, ECDSA or Ed25519 one, whose keys are PEM text, URLs or paths."`
}

// CheckSigning refuses signers without a signature, which would look like a protection and be none.
func (s Signing) CheckSigning() error {
	signers := slices.Concat(s.SignedByAny, s.SignedByAll)
	signed := s.Signature.given || s.HashSignature.given
	switch {
	case len(signers) > 0 && !signed:
		return errors.New("signed_by_any and signed_by_all need signature or source_hash_sig")
	case s.Backend != asymmetric:
		if slices.ContainsFunc(signers, func(key Signer) bool { return key.fingerprint() == "" }) {
			return errors.New("signed_by_any and signed_by_all take a key's whole fingerprint")
		}
	case signed && len(signers) == 0:
		return errors.New("the backend asymmetric has no keyring; give the keys as signed_by_any or signed_by_all")
	case s.Signature.isInline() || s.HashSignature.isInline():
		return errors.New("the backend asymmetric has no inline signatures; give the signature's URL or path")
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

func (s Signature) isInline() bool { return s.given && s.detached == nil }

// Signer names a key in the way of the backend.
type Signer string

// fingerprint identifies a primary OpenPGP key, in upper case. It is empty for any other name.
func (s Signer) fingerprint() string {
	digits := strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(string(s), " ", "")), "0X")
	if len(digits) != 40 && len(digits) != 64 || strings.Trim(digits, "0123456789ABCDEF") != "" {
		return ""
	}
	return digits
}

// Backend is a kind of signature.
type Backend string

const asymmetric Backend = "asymmetric"

func (b *Backend) DecodeArg(given value.Value) error {
	*b = Backend(value.Text(given))
	if *b != "gpg" && *b != asymmetric {
		return fmt.Errorf("a backend other than gpg and asymmetric is %w", args.ErrUnsupported)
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
	verify := s.verifyPGP
	if s.Backend == asymmetric {
		verify = s.verifyBare
	}
	covered, err := verify(ctx, file, content, signature)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w", file, errUnsigned, err)
	}
	return covered, nil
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

func (s Source) verifyPGP(
	ctx context.Context, file *File, content host.Content, signature Signature,
) (host.Content, error) {
	message, err := s.message(ctx, file, content, signature)
	if err != nil {
		return nil, err
	}
	keys, err := pgp.ReadKeyring(ctx, file.env.View(), s.GnuPGHome, s.Keyring)
	if err != nil {
		return nil, err
	}
	signers, faults := message.Signers(keys)
	if len(signers) == 0 {
		return nil, faults
	}
	if err := s.checkSigners(func(key Signer) bool { return slices.Contains(signers, key.fingerprint()) }); err != nil {
		return nil, errors.Join(err, faults)
	}
	return message.Content, nil
}

func (s Signing) checkSigners(signed func(Signer) bool) error {
	if len(s.SignedByAny) > 0 && !slices.ContainsFunc(s.SignedByAny, signed) {
		return errors.New("no key of signed_by_any has made a valid signature")
	}
	for i, key := range s.SignedByAll {
		if !signed(key) {
			name := cmp.Or(key.fingerprint(), fmt.Sprint(i+1))
			return fmt.Errorf("the key %s of signed_by_all has made no valid signature", name)
		}
	}
	return nil
}
