package x509

import (
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"math/big"
	"slices"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// The extensions of revocation lists, and those that lead to one.

// listExtensions are those of a whole list.
type listExtensions struct {
	Number      value.Value `salt:"cRLNumber|X509v3 CRLNumber"`
	IssuerID    value.Value `salt:"authorityKeyIdentifier"`
	IssuerNames value.Value `salt:"issuerAltName"`
	Access      value.Value `salt:"authorityInfoAccess"`
	Point       value.Value `salt:"issuingDistributionPoint"`
	Base        value.Value `salt:"deltaCRLIndicator"`
	Freshest    value.Value `salt:"freshestCRL"`
}

func (l *listExtensions) DecodeArg(given value.Value) error { return bindMapping(l, given) }

const numberID = "2.5.29.20"

func (l listExtensions) choices() []choice {
	return []choice{
		{numberKind("cRLNumber", numberID), l.Number},
		{authorityKeyKind(), l.IssuerID},
		{namesKind("issuerAltName", "2.5.29.18"), l.IssuerNames},
		{accessKind(), l.Access},
		{issuingPointKind(), l.Point},
		{numberKind("deltaCRLIndicator", "2.5.29.27"), l.Base},
		{pointsKind("freshestCRL", "2.5.29.46"), l.Freshest},
	}
}

// entryExtensions are those of one revocation.
type entryExtensions struct {
	Reason     value.Value `salt:"CRLReason"`
	Invalidity value.Value `salt:"invalidityDate"`
	Issuer     value.Value `salt:"certificateIssuer"`
}

func (e *entryExtensions) DecodeArg(given value.Value) error { return bindMapping(e, given) }

func (e entryExtensions) choices() []choice {
	return []choice{
		{reasonKind(), e.Reason},
		{invalidityKind(), e.Invalidity},
		{namesKind("certificateIssuer", "2.5.29.29"), e.Issuer},
	}
}

// only returns the one word or value of an extension.
func (s settings) only() string {
	if len(s.items) != 1 {
		return ""
	}
	if s.items[0].label == "value" {
		return s.items[0].text()
	}
	return s.items[0].written
}

func numberKind(name, id string) extensionKind {
	build := func(given settings, _ parties) (*big.Int, error) {
		number, ok := new(big.Int).SetString(given.only(), 10)
		if !ok || number.Sign() < 0 {
			return nil, errors.New("expected a number")
		}
		return number, nil
	}
	return kindOf(name, id, build, func(number *big.Int) *value.Dict { return valued(value.NewBigInt(number)) })
}

// reasonNames lists the reasons for a revocation by their codes.
func reasonNames() []string {
	return []string{
		"unspecified", "keyCompromise", "cACompromise", "affiliationChanged", "superseded", "cessationOfOperation",
		"certificateHold", "", "removeFromCRL", "privilegeWithdrawn", "aACompromise",
	}
}

func reasonKind() extensionKind {
	build := func(given settings, _ parties) (asn1.Enumerated, error) {
		code, err := numberOf(reasonNames(), given.only())
		return asn1.Enumerated(code), err
	}
	show := func(code asn1.Enumerated) *value.Dict { return valued(nameAt(reasonNames(), int(code))) }
	return kindOf("CRLReason", "2.5.29.21", build, show)
}

func invalidityKind() extensionKind {
	build := func(given settings, _ parties) (asn1.RawValue, error) {
		var moment Moment
		if err := moment.DecodeArg(value.Str(given.only())); err != nil {
			return asn1.RawValue{}, err
		}
		der, err := asn1.MarshalWithParams(moment.Time, "generalized")
		return asn1.RawValue{FullBytes: der}, err
	}
	return kindOf("invalidityDate", "2.5.29.24", build, func(date asn1.RawValue) *value.Dict {
		moment, _ := fromDER[time.Time](date.FullBytes)
		return valued(showTime(moment))
	})
}

// reasonFlags are the reasons that a list covers.
type reasonFlags asn1.BitString

// flagNames lists those by their bits, which are not the codes.
func flagNames() []string { return slices.Concat([]string{""}, reasonNames()[1:7], reasonNames()[9:]) }

func (r *reasonFlags) DecodeArg(given value.Value) error {
	var names settings
	names.add(given)
	bits, err := collect(names, func(i item) (int, error) { return numberOf(flagNames(), i.label) })
	*r = reasonFlags(bitsOf(bits))
	return err
}

func showFlags(bits asn1.BitString) *value.List {
	var names []string
	for bit, name := range flagNames() {
		if name != "" && bits.At(bit) == 1 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return value.Strings(names)
}

type generalNames []generalName

func (g *generalNames) DecodeArg(given value.Value) (err error) {
	var names settings
	names.add(given)
	*g, err = collect(names, item.generalName)
	return err
}

// pointName says where a list is.
type pointName struct {
	Full     []generalName                     `asn1:"optional,tag:0"`
	Relative pkix.RelativeDistinguishedNameSET `asn1:"optional,tag:1"`
}

// Place holds the keys of a mapping that give a pointName.
type Place struct {
	Full     generalNames `salt:"fullname"`
	Relative string       `salt:"relativename"`
}

func (p Place) name() (pointName, error) {
	if p.Relative == "" {
		return pointName{Full: p.Full}, nil
	}
	if p.Full != nil {
		return pointName{}, errors.New("fullname and relativename exclude each other")
	}
	parts, err := parseParts(p.Relative)
	return pointName{Relative: parts}, err
}

func (p pointName) show() *value.Dict {
	return value.NewDict().With("fullname", showNames(p.Full)).With("relativename", textOrNone(Name{p.Relative}.String()))
}

type distributionPoint struct {
	Name    pointName      `asn1:"optional,tag:0"`
	Reasons asn1.BitString `asn1:"optional,tag:1"`
	Issuer  []generalName  `asn1:"optional,tag:2"`
}

func pointsKind(name, id string) extensionKind {
	return kindOf(name, id, buildPoints, func(points []distributionPoint) *value.Dict {
		shown := value.NewList()
		for _, point := range points {
			shown.Append(point.Name.show().With("crlissuer", showNames(point.Issuer)).With("reasons", showFlags(point.Reasons)))
		}
		return valued(shown)
	})
}

func buildPoints(given settings, _ parties) (points []distributionPoint, err error) {
	var members []value.Value
	if err := args.Decode(&members, given.given); err != nil {
		return nil, err
	}
	for _, member := range members {
		more, err := pointsOf(member)
		if err != nil {
			return nil, err
		}
		points = append(points, more...)
	}
	return points, nil
}

// pointsOf reads a mapping that describes one point, or names that are a point each.
func pointsOf(member value.Value) ([]distributionPoint, error) {
	var named struct {
		Place
		Reasons reasonFlags  `salt:"reasons"`
		Issuer  generalNames `salt:"crlissuer"`
	}
	mapping, _ := member.(*value.Dict)
	isKey := func(key string) bool { return args.Declares(&named, key) }
	if !slices.ContainsFunc(slices.Collect(mapping.Names()), isKey) {
		var names settings
		names.add(member)
		return collect(names, func(i item) (distributionPoint, error) {
			name, err := i.generalName()
			return distributionPoint{Name: pointName{Full: []generalName{name}}}, err
		})
	}
	if err := bindMapping(&named, member); err != nil {
		return nil, err
	}
	name, err := named.name()
	return []distributionPoint{{name, asn1.BitString(named.Reasons), named.Issuer}}, err
}

type issuingPoint struct {
	Name           pointName      `asn1:"optional,tag:0"`
	OnlyUsers      bool           `asn1:"optional,tag:1"`
	OnlyCAs        bool           `asn1:"optional,tag:2"`
	Reasons        asn1.BitString `asn1:"optional,tag:3"`
	Indirect       bool           `asn1:"optional,tag:4"`
	OnlyAttributes bool           `asn1:"optional,tag:5"`
}

func issuingPointKind() extensionKind {
	return kindOf("issuingDistributionPoint", "2.5.29.28", buildIssuingPoint, func(point issuingPoint) *value.Dict {
		return point.Name.show().With("onlysomereasons", showFlags(point.Reasons)).
			With("onlyuser", value.Bool(point.OnlyUsers)).With("onlyCA", value.Bool(point.OnlyCAs)).
			With("onlyAA", value.Bool(point.OnlyAttributes)).With("indirectCRL", value.Bool(point.Indirect))
	})
}

func buildIssuingPoint(given settings, _ parties) (issuingPoint, error) {
	var named struct {
		Place
		Users      bool        `salt:"onlyuser"`
		CAs        bool        `salt:"onlyCA"`
		Reasons    reasonFlags `salt:"onlysomereasons"`
		Indirect   bool        `salt:"indirectCRL"`
		Attributes bool        `salt:"onlyAA"`
		_          args.Inert  `salt:"critical"`
	}
	if err := bindMapping(&named, given.given); err != nil {
		return issuingPoint{}, err
	}
	name, err := named.name()
	return issuingPoint{name, named.Users, named.CAs, asn1.BitString(named.Reasons), named.Indirect, named.Attributes}, err
}
