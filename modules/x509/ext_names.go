package x509

import (
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"math/big"
	"slices"
	"strings"

	"gosalt/internal/value"
)

// The extensions that name the subject and its issuer.

const (
	ownKeyID    = "2.5.29.14"
	altNamesID  = "2.5.29.17"
	issuerKeyID = "2.5.29.35"
)

var errCritical = errors.New("it cannot be critical")

func subjectKeyKind() extensionKind {
	show := func(id []byte) *value.Dict { return valued(value.Str(colonHex(id))) }
	return kindOf("subjectKeyIdentifier", ownKeyID, buildKeyID, show)
}

func buildKeyID(given settings, among parties) ([]byte, error) {
	if given.critical {
		return nil, errCritical
	}
	text := given.items[0].written
	if text == "hash" {
		return among.key.id(), nil
	}
	id, err := hex.DecodeString(strings.ReplaceAll(text, ":", ""))
	if err != nil {
		return nil, errors.New("expected hash or hex digits")
	}
	return id, nil
}

type authorityKey struct {
	ID     []byte        `asn1:"optional,tag:0"`
	Issuer []generalName `asn1:"optional,tag:1"`
	Serial *big.Int      `asn1:"optional,tag:2"`
}

func authorityKeyKind() extensionKind {
	return kindOf("authorityKeyIdentifier", issuerKeyID, buildAuthorityKey, func(key authorityKey) *value.Dict {
		shown := value.NewDict().With("keyid", textOrNone(colonHex(key.ID)))
		if key.Serial == nil {
			return shown.With("issuer", value.None).With("issuer_sn", value.None)
		}
		return shown.With("issuer", showNames(key.Issuer)).With("issuer_sn", value.Str(serialText(key.Serial)))
	}).ofIssuer()
}

// buildAuthorityKey names no serial number in a certificate that signs itself, since each renewal changes that.
func buildAuthorityKey(given settings, among parties) (authorityKey, error) {
	var byKey, always bool
	err := given.each(func(i item) error {
		if i.label != "keyid" && i.label != "issuer" {
			return errors.New("expected keyid or issuer")
		}
		byKey = byKey || i.label == "keyid"
		always = always || i.label == "issuer" && i.text() == "always"
		return nil
	})
	switch {
	case err != nil:
		return authorityKey{}, err
	case given.critical:
		return authorityKey{}, errCritical
	case among.issuer == nil:
		return authorityKey{ID: among.keyID}, nil
	}
	var built authorityKey
	if byKey {
		built.ID = among.issuer.SubjectKeyId
	}
	if byKey && built.ID == nil {
		built.ID = KeyIn(among.issuer).id()
	}
	if always || !byKey {
		built.Issuer = []generalName{tagged(directoryTag, among.issuer.RawIssuer)}
		built.Serial = among.issuer.SerialNumber
	}
	return built, nil
}

func namesKind(name, id string) extensionKind {
	return kindOf(name, id, buildNames, func(names []generalName) *value.Dict { return valued(showNames(names)) })
}

func buildNames(given settings, among parties) ([]generalName, error) {
	groups, err := collect(given, func(i item) ([]generalName, error) {
		if i.label == "issuer" && i.text() == "copy" {
			return among.issuerNames()
		}
		name, err := i.generalName()
		return []generalName{name}, err
	})
	if err == nil && groups == nil {
		err = errors.New("it has no name")
	}
	return slices.Concat(groups...), err
}

func (p parties) issuerNames() ([]generalName, error) {
	if p.issuer == nil {
		return nil, errNoIssuer
	}
	found := findExtension(p.issuer.Extensions, oid(altNamesID))
	if found == nil {
		return nil, errNoIssuer
	}
	return fromDER[[]generalName](found.Value)
}

// scopedNames reads an item that puts names under a word, as "permitted;DNS:a" or {permitted: [DNS:a]} does.
func (i item) scopedNames(read func(item) (generalName, error)) (scope string, names []generalName, err error) {
	scope, _, isText := strings.Cut(i.label, ";")
	var inside settings
	if isText {
		_, rest, _ := strings.Cut(i.written, ";")
		inside.items = []item{parseItem(rest)}
	} else {
		inside.add(i.content)
	}
	for _, one := range inside.items {
		name, err := read(one)
		if err != nil {
			return "", nil, err
		}
		names = append(names, name)
	}
	return scope, names, nil
}

type access struct {
	Method   asn1.ObjectIdentifier
	Location generalName
}

func accessMethods() glossary {
	return glossary{"OCSP": "1.3.6.1.5.5.7.48.1", "caIssuers": "1.3.6.1.5.5.7.48.2", "caRepository": "1.3.6.1.5.5.7.48.5"}
}

func accessKind() extensionKind {
	return kindOf("authorityInfoAccess", "1.3.6.1.5.5.7.1.1", buildAccess, func(all []access) *value.Dict {
		shown := value.NewList()
		for _, one := range all {
			// Salt shows the place without its label.
			_, place, _ := strings.Cut(showName(one.Location), ":")
			shown.Append(value.NewDict().With(accessMethods().nameOf(one.Method), value.Str(place)))
		}
		return valued(shown)
	}).ofIssuer()
}

func buildAccess(given settings, _ parties) (built []access, err error) {
	if given.critical {
		return nil, errCritical
	}
	err = given.each(func(i item) error {
		scope, names, err := i.scopedNames(item.generalName)
		if err != nil {
			return err
		}
		method, err := accessMethods().find(scope)
		for _, name := range names {
			built = append(built, access{method, name})
		}
		return err
	})
	return built, err
}

type subtree struct{ Base generalName }

type nameConstraints struct {
	Permitted []subtree `asn1:"optional,tag:0"`
	Excluded  []subtree `asn1:"optional,tag:1"`
}

func nameConstraintsKind() extensionKind {
	show := func(subtrees []subtree) *value.List {
		shown := value.NewList()
		for _, one := range subtrees {
			shown.Append(value.Str(showName(one.Base)))
		}
		return shown
	}
	return kindOf("nameConstraints", "2.5.29.30", buildNameConstraints, func(c nameConstraints) *value.Dict {
		return value.NewDict().With("excluded", show(c.Excluded)).With("permitted", show(c.Permitted))
	})
}

func buildNameConstraints(given settings, _ parties) (nameConstraints, error) {
	var built nameConstraints
	lists := map[string]*[]subtree{"permitted": &built.Permitted, "excluded": &built.Excluded}
	err := given.each(func(i item) error {
		scope, names, err := i.scopedNames(item.subtree)
		if err != nil {
			return err
		}
		if lists[scope] == nil {
			return errors.New("expected permitted or excluded")
		}
		for _, name := range names {
			*lists[scope] = append(*lists[scope], subtree{name})
		}
		return nil
	})
	if err == nil && built.Permitted == nil && built.Excluded == nil {
		err = errors.New("it has no name")
	}
	return built, err
}
