package gpg

import (
	"cmp"
	"context"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/pgp"
)

type Verify struct {
	Input
	Place
	Signature host.Path `salt:"signature" doc:"A detached signature of the file."`
	AnyOf     IDs       `salt:"signed_by_any" doc:"Fingerprints, of which one must have signed."`
	AllOf     IDs       `salt:"signed_by_all" doc:"Fingerprints that must all have signed."`

	// It changes only the trust_level that Salt reports.
	_ args.Inert `salt:"trustmodel"`
}

func (v Verify) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	ring, err := v.Open(env)
	if err != nil {
		return nil, err
	}
	keys, err := ring.keyring().Keys(ctx, h)
	if err != nil {
		return nil, err
	}
	data, err := v.read(h)
	if err != nil {
		return nil, err
	}
	message, err := v.message(h, data)
	if err != nil {
		return outcome(false, "The signature could not be verified: %v", err), nil
	}
	signers, faults := message.Signers(keys)
	signatures := value.NewList()
	for _, fingerprint := range signers {
		key, err := ring.Find(ctx, env, ID(fingerprint))
		if err != nil {
			return nil, err
		}
		signatures.Append(signatureOf(*cmp.Or(key, new(ID(fingerprint).key()))))
	}
	if v.AnyOf != nil || v.AllOf != nil {
		return v.judge(signers).With("signatures", signatures), nil
	}
	if signers == nil {
		return outcome(false, "The signature could not be verified: %v", faults), nil
	}
	verified := outcome(true, "The signature is verified.")
	value.Update(verified, signatures.Items[0].(*value.Dict), false)
	return verified, nil
}

func (v Verify) message(view host.View, data []byte) (pgp.Message, error) {
	if v.Signature == "" {
		return pgp.ReadInline(data)
	}
	detached, err := host.ReadFile(view, v.Signature)
	if err != nil {
		return pgp.Message{}, err
	}
	message := pgp.Message{Content: host.Bytes(data)}
	err = message.AddSignatures(detached)
	return message, err
}

// judge goes by whole fingerprints, since anyone can make a key with a given ID.
func (v Verify) judge(signers []string) *value.Dict {
	hasSigned := func(id ID) bool { return slices.Contains(signers, id.digits()) }
	if v.AnyOf != nil && !slices.ContainsFunc(v.AnyOf, hasSigned) {
		return outcome(false, "No key of signed_by_any has a valid signature")
	}
	for _, id := range v.AllOf {
		if !hasSigned(id) {
			return outcome(false, "The key %s of signed_by_all has no valid signature", id)
		}
	}
	return outcome(true, "All required keys have provided a signature")
}

func signatureOf(key Key) *value.Dict {
	levels := map[string]string{"n": "Never", "m": "Marginal", "f": "Fully", "u": "Ultimate"}
	name := append(key.Names, "")[0]
	return value.NewDict().With("username", value.Str(name)).With("key_id", value.Str(key.ID)).
		With("fingerprint", value.Str(key.Fingerprint)).
		With("trust_level", value.Str(cmp.Or(levels[key.Validity], "Undefined"))).
		With("status", value.Str("signature valid"))
}
