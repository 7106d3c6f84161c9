package x509

import (
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// The extensions that say what a key may do.

const (
	constraintsID = "2.5.29.19"
	usageID       = "2.5.29.15"
)

type basicConstraints struct {
	IsCA       bool `asn1:"optional"`
	PathLength int  `asn1:"optional,default:-1"`
}

func basicConstraintsKind() extensionKind {
	return kindOf("basicConstraints", constraintsID, buildConstraints, func(c basicConstraints) *value.Dict {
		return value.NewDict().With("ca", value.Bool(c.IsCA)).With("pathlen", countOrNone(c.PathLength))
	})
}

func buildConstraints(given settings, among parties) (basicConstraints, error) {
	built := basicConstraints{PathLength: -1}
	err := given.each(func(i item) (err error) {
		switch {
		case i.label == "ca" && i.content != nil:
			return args.Decode(&built.IsCA, i.content)
		case i.label == "pathlen" && i.content == value.None:
			return nil
		case i.label == "pathlen":
			built.PathLength, err = count(i.content)
			return err
		}
		return errors.New("expected CA:true, CA:false or pathlen:N")
	})
	if err == nil && !built.IsCA && built.PathLength >= 0 {
		err = errors.New("pathlen needs CA:true")
	}
	if limit := among.pathLimit(); built.IsCA && built.PathLength < 0 && limit > 0 {
		built.PathLength = limit - 1
	}
	return built, err
}

// pathLimit is the issuer's pathlen, or -1.
func (p parties) pathLimit() int {
	if p.issuer == nil || !p.issuer.IsCA {
		return -1
	}
	return p.issuer.MaxPathLen
}

// exceedsPath reports whether constraints claim more levels of authorities than the issuer can grant.
func (p parties) exceedsPath(der []byte) bool {
	own, _ := fromDER[basicConstraints](der)
	return own.IsCA && p.pathLimit() >= 0 && max(own.PathLength, 0) >= p.pathLimit()
}

// usageNames lists the usages by their bits.
func usageNames() []string {
	return []string{
		"digitalSignature", "nonRepudiation", "keyEncipherment", "dataEncipherment", "keyAgreement",
		"keyCertSign", "cRLSign", "encipherOnly", "decipherOnly",
	}
}

func keyUsageKind() extensionKind {
	return kindOf("keyUsage", usageID, buildUsage, func(bits asn1.BitString) *value.Dict {
		shown := value.NewDict()
		for bit, name := range usageNames() {
			shown.With(name, value.Bool(bits.At(bit) == 1))
		}
		return shown
	})
}

func buildUsage(given settings, _ parties) (asn1.BitString, error) {
	var bits []int
	err := given.each(func(i item) error {
		// Salt looks for each name anywhere in the text, so formulas also part them with spaces.
		rest := strings.ReplaceAll(i.label, "certificatesign", "keycertsign")
		for bit, name := range usageNames() {
			before, after, found := strings.Cut(rest, strings.ToLower(name))
			rest = before + after
			if found && (i.content == nil || value.Truth(i.content)) {
				bits = append(bits, bit)
			}
		}
		if rest != "" {
			return fmt.Errorf("expected one of %s", strings.Join(usageNames(), ", "))
		}
		return nil
	})
	if err == nil && bits == nil {
		err = errors.New("it names no usage")
	}
	return bitsOf(bits), err
}

func purposes() glossary {
	const pkix, microsoft = "1.3.6.1.5.5.7.3.", "1.3.6.1.4.1.311."
	return glossary{
		"serverAuth": pkix + "1", "clientAuth": pkix + "2", "codeSigning": pkix + "3", "emailProtection": pkix + "4",
		"ipsecEndSystem": pkix + "5", "ipsecTunnel": pkix + "6", "ipsecUser": pkix + "7", "timeStamping": pkix + "8",
		"OCSPSigning": pkix + "9", "ipsecIKE": pkix + "17", "pkInitKDC": "1.3.6.1.5.2.3.5",
		"msSmartcardLogin": microsoft + "20.2.2", "msCodeInd": microsoft + "2.1.21", "msCodeCom": microsoft + "2.1.22",
		"msCTLSign": microsoft + "10.3.1", "msEFS": microsoft + "10.3.4",
	}
}

func extendedUsageKind() extensionKind {
	// OpenSSL also takes the names that it prints.
	printed := strings.NewReplacer("tlsweb", "", "authentication", "auth", "e-mail", "email")
	build := func(given settings, _ parties) ([]asn1.ObjectIdentifier, error) {
		return collect(given, func(i item) (asn1.ObjectIdentifier, error) {
			return purposes().find(printed.Replace(i.label))
		})
	}
	return kindOf("extendedKeyUsage", "2.5.29.37", build, func(ids []asn1.ObjectIdentifier) *value.Dict {
		names := value.NewList()
		for _, id := range ids {
			names.Append(value.Str(purposes().nameOf(id)))
		}
		return valued(names)
	})
}

func noCheckKind() extensionKind {
	build := func(settings, parties) (asn1.RawValue, error) { return asn1.NullRawValue, nil }
	show := func(asn1.RawValue) *value.Dict { return valued(value.Bool(true)) }
	return kindOf("noCheck", "1.3.6.1.5.5.7.48.1.5", build, show).reported("OCSPNoCheck")
}

// featureNames lists the extensions of TLS by their numbers.
func featureNames() []string { return []string{5: "status_request", 17: "status_request_v2"} }

func featuresKind() extensionKind {
	build := func(given settings, _ parties) ([]int, error) {
		return collect(given, func(i item) (int, error) { return numberOf(featureNames(), i.label) })
	}
	return kindOf("tlsfeature", "1.3.6.1.5.5.7.1.24", build, func(numbers []int) *value.Dict {
		names := value.NewList()
		for _, number := range numbers {
			names.Append(nameAt(featureNames(), number))
		}
		return valued(names)
	}).reported("TLSFeature")
}

// numberOf returns the place of a name in a list, which may have gaps.
func numberOf(names []string, given string) (int, error) {
	at := slices.IndexFunc(names, func(name string) bool { return name != "" && strings.EqualFold(name, given) })
	if at < 0 {
		return 0, fmt.Errorf("expected one of %s", strings.Join(strings.Fields(strings.Join(names, " ")), ", "))
	}
	return at, nil
}

func nameAt(names []string, number int) value.Value {
	if number < 0 || number >= len(names) || names[number] == "" {
		return value.Int(number)
	}
	return value.Str(names[number])
}
