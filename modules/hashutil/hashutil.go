// Package hashutil is the execution functions for digests, signatures and base64.
package hashutil

import (
	"context"
	"crypto/hmac"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/jinja/saltfilters"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	like := func(filter, name, doc string) modules.Definition {
		return modules.Definition{Name: name, Doc: doc, New: func() modules.Function { return &Convert{filter: filter} }}
	}
	return []modules.Definition{
		like("md5", "hashutil.md5_digest", "Returns the MD5 digest of a text."),
		like("sha256", "hashutil.sha256_digest", "Returns the SHA-256 digest of a text."),
		like("sha512", "hashutil.sha512_digest", "Returns the SHA-512 digest of a text."),
		like("base64_encode", "hashutil.base64_b64encode", "Encodes a text as base64 on one line."),
		like("base64_decode", "hashutil.base64_b64decode", "Decodes base64."),
		like("base64_decode", "hashutil.base64_decodestring", "The same as hashutil.base64_b64decode."),
		modules.Define[EncodeString]("hashutil.base64_encodestring", "Encodes a text as base64 in lines of 76 characters."),
		modules.Define[EncodeFile]("hashutil.base64_encodefile", "Encodes a file as base64 in lines of 76 characters."),
		modules.Define[DecodeFile]("hashutil.base64_decodefile", "Decodes base64 into a file."),
		modules.Define[Digest]("hashutil.digest", "Returns a digest of a text."),
		modules.Define[DigestFile]("hashutil.digest_file", "Returns a digest of a file."),
		modules.Define[Sign]("hashutil.hmac_compute", "Returns the HMAC-SHA256 of a text, in hexadecimal."),
		modules.Define[Verify]("hashutil.hmac_signature", "Reports whether a base64 HMAC-SHA256 fits a text."),
		modules.Define[VerifyGitHub]("hashutil.github_signature", "Reports whether a signature such as sha1=HEX fits a text."),
	}
}

// Data is text or bytes.
type Data string

func (d *Data) DecodeArg(given value.Value) error {
	if data, ok := given.(value.Bytes); ok {
		*d = Data(data)
		return nil
	}
	text, err := args.Text(given)
	*d = Data(text)
	return err
}

// Convert is the functions that templates also have as a filter.
type Convert struct {
	Input Data `salt:"instr,required" doc:"The text."`

	filter string
}

func (c *Convert) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return saltfilters.Filter(c.filter)(nil, value.Bytes(c.Input), value.Args{})
}

type EncodeString struct {
	Input Data `salt:"instr,required" doc:"The text."`
}

func (e *EncodeString) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return encodeLines([]byte(e.Input)), nil
}

func encodeLines(data []byte) value.Str {
	const bytesPerLine = 57
	var text []byte
	for line := range slices.Chunk(data, bytesPerLine) {
		text = append(base64.StdEncoding.AppendEncode(text, line), '\n')
	}
	return value.Str(text)
}

type EncodeFile struct {
	Path host.Path `salt:"fname,required" doc:"The file."`
}

func (e *EncodeFile) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	data, err := host.ReadFile(h, e.Path)
	return encodeLines(data), err
}

type DecodeFile struct {
	Input Data      `salt:"instr,required" doc:"The base64 text."`
	Path  host.Path `salt:"outfile,required" doc:"The file to write."`
}

func (d *DecodeFile) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	decoded, err := saltfilters.DecodeBase64(string(d.Input))
	if err != nil {
		return nil, err
	}
	var data Data
	if err := data.DecodeArg(decoded); err != nil {
		return nil, err
	}
	path, err := h.Resolve(d.Path)
	if err != nil {
		return nil, err
	}
	return value.Bool(true), h.PutFile(path, host.Bytes(data), host.Attrs{})
}

type Digest struct {
	Input     Data   `salt:"instr,required" doc:"The text."`
	Algorithm string `salt:"checksum" default:"md5" doc:"The hash, such as md5, sha256 or sha512."`
}

func (d *Digest) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	digest, err := host.DigestOf(host.Bytes(d.Input), d.Algorithm)
	return value.Str(digest.Hex), err
}

type DigestFile struct {
	Path      host.Path `salt:"infile,required" doc:"The file."`
	Algorithm string    `salt:"checksum" default:"md5" doc:"The hash, such as md5, sha256 or sha512."`
}

func (d *DigestFile) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	content, err := h.Content(d.Path)
	if err != nil {
		return nil, err
	}
	digest, err := host.DigestOf(content, d.Algorithm)
	return value.Str(digest.Hex), err
}

type Sign struct {
	Input  Data `salt:"string,required" doc:"The text."`
	Secret Data `salt:"shared_secret,required" doc:"The key."`
}

func (s *Sign) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return saltfilters.Filter("hmac_compute")(nil, value.Bytes(s.Input), value.Positional(value.Bytes(s.Secret)))
}

type Verify struct {
	Sign
	Signature string `salt:"challenge_hmac,required" doc:"The signature to check."`
}

func (v *Verify) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return saltfilters.Filter("hmac")(nil, value.Bytes(v.Input), value.Positional(value.Bytes(v.Secret), value.Str(v.Signature)))
}

type VerifyGitHub struct{ Verify }

func (v *VerifyGitHub) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	algorithm, signature, _ := strings.Cut(v.Signature, "=")
	if _, err := host.NewHash(algorithm); err != nil {
		return nil, err
	}
	mac := hmac.New(func() hash.Hash {
		h, _ := host.NewHash(algorithm)
		return h
	}, []byte(v.Secret))
	mac.Write([]byte(v.Input))
	return value.Bool(hmac.Equal(hex.AppendEncode(nil, mac.Sum(nil)), []byte(signature))), nil
}
