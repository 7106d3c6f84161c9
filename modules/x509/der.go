package x509

import (
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// parseID reads an object identifier such as 1.3.6.1.
func parseID(text string) (asn1.ObjectIdentifier, bool) {
	var id asn1.ObjectIdentifier
	for digits := range strings.SplitSeq(text, ".") {
		number, err := strconv.ParseUint(digits, 10, 31)
		if err != nil {
			return nil, false
		}
		id = append(id, int(number))
	}
	_, err := asn1.Marshal(id)
	return id, err == nil
}

// oid is parseID for a constant.
func oid(text string) asn1.ObjectIdentifier {
	id, _ := parseID(text)
	return id
}

// glossary maps the names that arguments use to object identifiers.
type glossary map[string]string

// find takes a name in any case, or an identifier.
func (g glossary) find(given string) (asn1.ObjectIdentifier, error) {
	var names []string
	for name, id := range g {
		if strings.EqualFold(name, given) {
			return oid(id), nil
		}
		names = append(names, name)
	}
	if id, ok := parseID(given); ok {
		return id, nil
	}
	slices.Sort(names)
	return nil, fmt.Errorf("expected one of %s, or an object identifier", strings.Join(names, ", "))
}

func (g glossary) nameOf(id asn1.ObjectIdentifier) string {
	for name, known := range g {
		if known == id.String() {
			return name
		}
	}
	return id.String()
}

// fixedDER encodes a structure that holds no text of a user's, which alone could fail.
func fixedDER(structure any) []byte {
	der, _ := asn1.Marshal(structure)
	return der
}

func raw(structure any) asn1.RawValue { return asn1.RawValue{FullBytes: fixedDER(structure)} }

func fromDER[T any](der []byte) (T, error) {
	var structure T
	rest, err := asn1.Unmarshal(der, &structure)
	if err == nil && len(rest) > 0 {
		err = errors.New("there is data after its end")
	}
	return structure, err
}

func is[T any](der []byte) bool {
	_, err := fromDER[T](der)
	return err == nil
}

// tagged is a value that holds others under a number.
func tagged(number int, content ...[]byte) asn1.RawValue {
	return asn1.RawValue{Class: asn1.ClassContextSpecific, Tag: number, IsCompound: true, Bytes: slices.Concat(content...)}
}

// bitsOf packs numbered flags, without the trailing zeros that DER forbids.
func bitsOf(numbers []int) asn1.BitString {
	if len(numbers) == 0 {
		return asn1.BitString{}
	}
	length := slices.Max(numbers) + 1
	bits := asn1.BitString{Bytes: make([]byte, (length+7)/8), BitLength: length}
	for _, number := range numbers {
		bits.Bytes[number/8] |= 0x80 >> (number % 8)
	}
	return bits
}

func colonHex(data []byte) string { return strings.ReplaceAll(fmt.Sprintf("% X", data), " ", ":") }
