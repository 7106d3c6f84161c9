// Package pgp verifies OpenPGP signatures against GnuPG's keyrings. It reads through a view, so that a
// preview sees a key that an earlier state would install.
package pgp

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"gosalt/internal/host"
)

// The limits of a message: each signature costs a pass over the content.
const (
	maxInlineSize = 64 << 20
	maxSignatures = 100
)

const armorStart = "-----BEGIN PGP "

var (
	errNoSignature = errors.New("it holds no OpenPGP signature")
	errUncovered   = errors.New("it holds text that its signature does not cover")
)

// Message is content with its signatures.
type Message struct {
	Content    host.Content
	signatures []*packet.Signature
}

// AddSignatures reads detached ones, binary or armoured.
func (m *Message) AddSignatures(data []byte) error {
	packets, err := dearmor(data)
	if err != nil {
		return err
	}
	var detached Message
	if err := detached.read(packets); err != nil {
		return err
	}
	if detached.Content != nil {
		return errors.New("it is a signed message, and no detached signature")
	}
	m.signatures = append(m.signatures, detached.signatures...)
	return nil
}

// ReadInline reads what gpg --clearsign or gpg --sign wrote. Nothing else may stand before or after it.
func ReadInline(data []byte) (Message, error) {
	text := bytes.TrimSpace(data)
	if bytes.HasPrefix(text, []byte(armorStart+"SIGNED MESSAGE-----")) {
		return readClearsigned(text)
	}
	if bytes.HasPrefix(text, []byte(armorStart)) {
		_, rest, _ := bytes.Cut(text, []byte("\n-----END PGP MESSAGE-----"))
		if len(rest) > 0 {
			return Message{}, errUncovered
		}
	} else if !isBinary(data) && bytes.Contains(text, []byte(armorStart)) {
		return Message{}, errUncovered
	}
	packets, err := dearmor(data)
	if err != nil {
		return Message{}, err
	}
	var message Message
	if err := message.read(packets); err != nil {
		return Message{}, err
	}
	if message.Content == nil {
		return Message{}, errors.New("it is a detached signature, and no signed message")
	}
	return message, nil
}

func readClearsigned(text []byte) (Message, error) {
	block, rest := clearsign.Decode(text)
	if block == nil {
		return Message{}, errNoSignature
	}
	if len(rest) > 0 {
		return Message{}, errUncovered
	}
	packets, err := io.ReadAll(block.ArmoredSignature.Body)
	if err != nil {
		return Message{}, err
	}
	message := Message{Content: host.Bytes(block.Bytes)}
	if err := message.read(packets); err != nil {
		return Message{}, err
	}
	return message, nil
}

func (m *Message) read(data []byte) error {
	packets := packet.NewReader(bytes.NewReader(data))
	for {
		next, err := packets.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = m.add(next, packets)
		}
		if err != nil {
			return err
		}
	}
	if len(m.signatures) == 0 {
		return errNoSignature
	}
	return nil
}

func (m *Message) add(next packet.Packet, packets *packet.Reader) error {
	switch next := next.(type) {
	case *packet.OnePassSignature:
		return nil
	case *packet.Compressed:
		return packets.Push(io.LimitReader(next.Body, maxInlineSize))
	case *packet.Signature:
		if len(m.signatures) == maxSignatures {
			return fmt.Errorf("it holds more than %d signatures", maxSignatures)
		}
		m.signatures = append(m.signatures, next)
		return nil
	case *packet.LiteralData:
		if m.Content != nil {
			return errUncovered
		}
		data, err := io.ReadAll(next.Body)
		m.Content = host.Bytes(data)
		return err
	}
	return errNoSignature
}

// Signers returns the fingerprints of the primary keys whose signatures are valid, and what is wrong with the rest.
func (m Message) Signers(keys openpgp.EntityList) (fingerprints []string, faults error) {
	for _, signature := range m.signatures {
		signer, err := m.signer(keys, signature)
		if err != nil {
			faults = errors.Join(faults, err)
			continue
		}
		fingerprints = append(fingerprints, fmt.Sprintf("%X", signer.PrimaryKey.Fingerprint))
	}
	return fingerprints, faults
}

// signer takes one signature at a time, since the library looks only at the first whose key it knows.
func (m Message) signer(keys openpgp.EntityList, signature *packet.Signature) (*openpgp.Entity, error) {
	var alone bytes.Buffer
	if err := signature.Serialize(&alone); err != nil {
		return nil, err
	}
	reader, err := m.Content.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	signer, err := openpgp.CheckDetachedSignature(keys, reader, &alone, nil)
	if errors.Is(err, pgperrors.ErrUnknownIssuer) && signature.IssuerKeyId != nil {
		return nil, host.Missing("the keyring has no valid signing key %016X", *signature.IssuerKeyId)
	}
	return signer, err
}

// isBinary goes by the bit that starts every packet.
func isBinary(data []byte) bool { return len(data) > 0 && data[0]&0x80 != 0 }

// dearmor returns the packets of all armoured blocks, and binary data as it is.
func dearmor(data []byte) ([]byte, error) {
	if isBinary(data) {
		return data, nil
	}
	var packets bytes.Buffer
	for _, text := range bytes.Split(data, []byte(armorStart))[1:] {
		block, err := armor.Decode(bytes.NewReader(append([]byte(armorStart), text...)))
		if err == nil {
			_, err = packets.ReadFrom(block.Body)
		}
		if err != nil {
			return nil, fmt.Errorf("its armour is damaged: %w", err)
		}
	}
	return packets.Bytes(), nil
}
