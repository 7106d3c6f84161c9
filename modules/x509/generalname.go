package x509

import (
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"fmt"
	"math/bits"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"gosalt/internal/value"
)

// generalName is a name of any kind, such as a host's or an address. Its tag says which.
type generalName = asn1.RawValue

const (
	otherTag     = 0
	emailTag     = 1
	dnsTag       = 2
	directoryTag = 4
	uriTag       = 6
	addressTag   = 7
	idTag        = 8
)

func plainName(tag int, content []byte) generalName {
	return generalName{Class: asn1.ClassContextSpecific, Tag: tag, Bytes: content}
}

func (i item) generalName() (generalName, error) {
	text := i.text()
	switch i.label {
	case "dirname":
		return directoryName(i.content)
	case "othername":
		return otherName(text)
	case "uri":
		if address, err := url.Parse(text); err == nil && !isASCII(text) && isASCII(address.Host) {
			text = address.String() // it escapes the path
		}
	}
	if text == "" || strings.ContainsFunc(text, func(char rune) bool { return char <= ' ' || char > '~' }) {
		return generalName{}, errors.New("expected a label, a colon and a name in ASCII without spaces")
	}
	switch i.label {
	case "dns":
		return plainName(dnsTag, []byte(text)), nil
	case "email":
		if text == "copy" || text == "move" { // to OpenSSL, these stand for the subject's addresses
			return generalName{}, errors.New("write the address itself in place of copy or move")
		}
		return plainName(emailTag, []byte(text)), nil
	case "uri":
		return plainName(uriTag, []byte(text)), nil
	case "ip", "ipaddress":
		address, err := netip.ParseAddr(text)
		if err != nil || address.Zone() != "" {
			return generalName{}, errors.New("not an IP address")
		}
		return plainName(addressTag, address.AsSlice()), nil
	case "rid":
		id, ok := parseID(text)
		if !ok {
			return generalName{}, errNoID
		}
		encoded, _ := fromDER[asn1.RawValue](fixedDER(id))
		return plainName(idTag, encoded.Bytes), nil
	}
	return generalName{}, errors.New("expected one of the labels DNS, IP, email, URI, RID, dirName and otherName")
}

var errNoID = errors.New("not an object identifier")

func directoryName(given value.Value) (generalName, error) {
	var name Name
	if err := name.DecodeArg(value.OrNone(given)); err != nil {
		return generalName{}, err
	}
	der, err := name.encode()
	return tagged(directoryTag, der), err
}

func otherName(text string) (generalName, error) {
	digits, content, _ := strings.Cut(text, ";UTF8:")
	id, ok := parseID(digits)
	if !ok || content == "" {
		return generalName{}, errors.New("expected an object identifier, then ;UTF8: and text")
	}
	inside := asn1.RawValue{Tag: asn1.TagUTF8String, Bytes: []byte(content)}
	return tagged(otherTag, fixedDER(id), fixedDER(tagged(0, fixedDER(inside)))), nil
}

// subtree is generalName for a constraint, in which an address has a mask.
func (i item) subtree() (generalName, error) {
	if i.label != "ip" {
		return i.generalName()
	}
	base, size, hasSize := strings.Cut(i.text(), "/")
	address, err := netip.ParseAddr(base)
	if err != nil {
		return generalName{}, errors.New("not a network")
	}
	if !hasSize {
		size = fmt.Sprint(address.BitLen())
	}
	mask, err := netip.ParseAddr(size)
	if err == nil {
		size = fmt.Sprint(ones(mask.AsSlice()))
	}
	network, err := netip.ParsePrefix(base + "/" + size)
	if err != nil || network != network.Masked() || mask.IsValid() && !slices.Equal(mask.AsSlice(), maskOf(network)) {
		return generalName{}, errors.New("not a network")
	}
	return plainName(addressTag, slices.Concat(address.AsSlice(), maskOf(network))), nil
}

func maskOf(network netip.Prefix) []byte {
	mask := make([]byte, network.Addr().BitLen()/8)
	for bit := range network.Bits() {
		mask[bit/8] |= 0x80 >> (bit % 8)
	}
	return mask
}

func ones(mask []byte) (total int) {
	for _, part := range mask {
		total += bits.OnesCount8(part)
	}
	return total
}

func showName(name generalName) string {
	switch name.Tag {
	case emailTag:
		return "mail:" + string(name.Bytes)
	case dnsTag:
		return "DNS:" + string(name.Bytes)
	case uriTag:
		return "URI:" + string(name.Bytes)
	case directoryTag:
		return "dirName:" + NameOf(name.Bytes).String()
	case idTag:
		id, _ := fromDER[asn1.ObjectIdentifier](fixedDER(asn1.RawValue{Tag: asn1.TagOID, Bytes: name.Bytes}))
		return "RID:" + id.String()
	case addressTag:
		if address, ok := netip.AddrFromSlice(name.Bytes); ok {
			return "IP:" + address.StringExpanded()
		}
		half := len(name.Bytes) / 2
		address, _ := netip.AddrFromSlice(name.Bytes[:half])
		return fmt.Sprintf("IP:%s/%d", address.StringExpanded(), ones(name.Bytes[half:]))
	}
	return "otherName:" + hex.EncodeToString(name.Bytes)
}

func showNames(names []generalName) *value.List {
	shown := value.NewList()
	for _, name := range names {
		shown.Append(value.Str(showName(name)))
	}
	return shown
}
