package x509

import (
	"context"
	"crypto"
	_ "crypto/md5" // for crypto.Hash
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type ReadCertificate struct {
	Certificate Material `salt:"certificate,required" doc:"A path, or its text."`
}

func (r ReadCertificate) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	certificate, err := r.Certificate.certificate(h)
	if err != nil {
		return nil, err
	}
	return describe(certificate), nil
}

type ReadCertificates GetEntries

func (r ReadCertificates) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return GetEntries(r).each(h, func(bundle Bundle) value.Value {
		certificates, err := bundle.Certificates()
		if err != nil {
			return nil
		}
		return describe(certificates[0])
	})
}

func describe(c *Certificate) *value.Dict {
	fingerprint := func(hash crypto.Hash) value.Value { return value.Str(colonHex(sum(hash, c.Raw))) }
	found := value.NewDict().With("version", value.Int(c.Version))
	describeKey(found, KeyIn(c))
	found.With("serial_number", value.Str(serialText(c.SerialNumber))).With("fingerprints", value.NewDict().
		With("sha1", fingerprint(crypto.SHA1)).With("sha256", fingerprint(crypto.SHA256)).
		With("md5", fingerprint(crypto.MD5)))
	describeName(found, "subject", c.RawSubject)
	describeName(found, "issuer", c.RawIssuer)
	return found.With("not_before", showTime(c.NotBefore)).With("not_after", showTime(c.NotAfter)).
		With("public_key", value.Str(KeyIn(c).pem())).With("extensions", showExtensions(c.Extensions)).
		With("signature_algorithm", value.Str(envelope(c.Raw).algorithmName()))
}

func describeKey(into *value.Dict, key PublicKey) {
	kind := key.kind()
	into.With("key_size", kind.sizeOrNone()).With("key_type", textOrNone(kind.Algorithm))
}

func (k Kind) sizeOrNone() value.Value {
	if k.Size == 0 {
		return value.None
	}
	return value.Int(k.Size)
}

func describeName(into *value.Dict, role string, der []byte) {
	name := NameOf(der)
	hash := sum(crypto.SHA1, der)[:4]
	slices.Reverse(hash)
	into.With(role, name.data()).With(role+"_hash", value.Str(colonHex(hash))).With(role+"_str", value.Str(name.String()))
}

type ReadRequest struct {
	Request Material `salt:"csr,required" doc:"A path, or its text."`
}

func (r ReadRequest) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	request, err := r.Request.request(h)
	if err != nil {
		return nil, err
	}
	key := PublicKey(request.RawSubjectPublicKeyInfo)
	found := value.NewDict()
	describeKey(found, key)
	describeName(found, "subject", request.RawSubject)
	found.With("public_key_hash", value.Str(colonHex(key.id())))
	return found.With("extensions", showExtensions(request.Extensions)), nil
}

type ReadList struct {
	List Material `salt:"crl,required" doc:"A path, or its text."`
}

func (r ReadList) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	list, err := r.List.list(h)
	if err != nil {
		return nil, err
	}
	revoked := value.NewDict()
	for _, entry := range list.RevokedCertificateEntries {
		revoked.With(strings.ReplaceAll(serialText(entry.SerialNumber), ":", ""), value.NewDict().
			With("revocation_date", showTime(entry.RevocationTime)).With("extensions", showExtensions(entry.Extensions)))
	}
	return value.NewDict().With("issuer", NameOf(list.RawIssuer).data()).
		With("last_update", showTime(list.ThisUpdate)).With("next_update", showTime(list.NextUpdate)).
		With("revoked_certificates", revoked).With("extensions", showExtensions(list.Extensions)).
		With("signature_algorithm", value.Str(envelope(list.Raw).algorithmName())), nil
}

type GetKeySize struct {
	PrivateKey Material `salt:"private_key,required" doc:"A path, or its text."`
	Passphrase string   `salt:"passphrase" doc:"What opens it."`
}

func (g GetKeySize) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	key, err := g.PrivateKey.privateKey(h, g.Passphrase)
	if err != nil {
		return nil, err
	}
	return key.Kind.sizeOrNone(), nil
}

type GetPublicKey struct {
	Key        Material `salt:"key,required" doc:"A path, or its text."`
	Passphrase string   `salt:"passphrase" doc:"What opens it."`

	_ args.Inert `salt:"asObj"`
}

func (g GetPublicKey) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	key, err := g.Key.publicKey(h, g.Passphrase)
	if err != nil {
		return nil, err
	}
	return value.Str(key.pem()), nil
}
