// Package x509 makes and reads private keys, certificates, requests and revocation lists, as Salt's x509_v2 does.
//
// An Application becomes an Order once its policy and its files are read. An Order compares itself with a
// certificate, and issues one: here, or through a petition to another node. Requesting and Revoking work likewise.
package x509

import "gosalt/modules"

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[CreateCertificate]("x509.create_certificate", "Issues a certificate."),
		modules.Define[CreateList]("x509.create_crl", "Signs a revocation list."),
		modules.Define[CreateRequest]("x509.create_csr", "Signs a certificate request."),
		modules.Define[CreateKey]("x509.create_private_key", "Generates a private key. A dry run and a simulated node make a stand-in."),
		modules.Define[EncodeCertificate]("x509.encode_certificate", "Returns a certificate in another format."),
		modules.Define[EncodeList]("x509.encode_crl", "Returns a revocation list in another format."),
		modules.Define[EncodeRequest]("x509.encode_csr", "Returns a certificate request in another format."),
		modules.Define[EncodeKey]("x509.encode_private_key", "Returns a private key in another format, or under another passphrase."),
		modules.Define[Expired]("x509.expired", "Returns a mapping that says whether a certificate has expired."),
		modules.Define[Expires]("x509.expires", "Tells whether a certificate has expired, or will within some days."),
		modules.Define[GetEntries]("x509.get_pem_entries", "Maps each PEM file that a glob matches to its first block."),
		modules.Define[GetEntry]("x509.get_pem_entry", "Returns the first PEM block of a text or file, in its regular layout."),
		modules.Define[GetKeySize]("x509.get_private_key_size", "Returns the bits of an rsa or ec key, and otherwise None."),
		modules.Define[GetPublicKey]("x509.get_public_key", "Returns the public key of a private key, certificate or request, as PEM."),
		modules.Define[GetPolicy]("x509.get_signing_policy", "Returns a signing policy, or an empty mapping."),
		modules.Define[ReadCertificate]("x509.read_certificate", "Describes a certificate."),
		modules.Define[ReadCertificates]("x509.read_certificates", "Describes each certificate that a glob matches."),
		modules.Define[ReadList]("x509.read_crl", "Describes a revocation list."),
		modules.Define[ReadRequest]("x509.read_csr", "Describes a certificate request."),
		modules.Define[SignRemote](signRemoteName, "Signs for another node under a policy. A ca_server is asked through this."),
		modules.Define[VerifyList]("x509.verify_crl", "Tells whether a revocation list is signed by a certificate's key."),
		modules.Define[VerifyKey]("x509.verify_private_key", "Tells whether a private key belongs to a public key, certificate or request."),
		modules.Define[VerifySignature]("x509.verify_signature", "Tells whether a certificate is signed by a key."),
		modules.Define[WillExpire]("x509.will_expire", "Returns a mapping that says whether a certificate expires within some days."),
		modules.Define[WritePEM]("x509.write_pem", "Writes a PEM block to a file, in its regular layout."),
	}
}
