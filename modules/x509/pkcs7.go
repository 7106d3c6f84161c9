package x509

import (
	"encoding/asn1"
	"errors"
)

const (
	dataID          = "1.2.840.113549.1.7.1"
	signedDataID    = "1.2.840.113549.1.7.2"
	encryptedDataID = "1.2.840.113549.1.7.6"
)

// contentInfo is RFC 2315's envelope, which PKCS #12 uses too.
type contentInfo struct {
	Type    asn1.ObjectIdentifier
	Content asn1.RawValue `asn1:"optional"`
}

func contentOf(id string, structure any) contentInfo {
	return contentInfo{oid(id), tagged(0, fixedDER(structure))}
}

// signedData is used only to carry certificates.
type signedData struct {
	Version      int
	Digests      []asn1.RawValue `asn1:"set"`
	Content      contentInfo
	Certificates []asn1.RawValue `asn1:"optional,tag:0"`
	Lists        []asn1.RawValue `asn1:"optional,tag:1"`
	Signers      []asn1.RawValue `asn1:"set"`
}

// encodePKCS7 keeps the order of the certificates, as OpenSSL does, since readers take the first for the holder's.
func encodePKCS7(certificates []*Certificate) []byte {
	data := signedData{Version: 1, Content: contentInfo{Type: oid(dataID)}}
	for _, certificate := range certificates {
		data.Certificates = append(data.Certificates, asn1.RawValue{FullBytes: certificate.Raw})
	}
	return fixedDER(contentOf(signedDataID, data))
}

func parsePKCS7(der []byte) ([]asn1.RawValue, error) {
	outside, _ := fromDER[contentInfo](der)
	data, err := fromDER[signedData](outside.Content.Bytes)
	if err != nil || outside.Type.String() != signedDataID {
		return nil, errors.New("the PKCS #7 data holds no list of certificates")
	}
	return data.Certificates, nil
}
