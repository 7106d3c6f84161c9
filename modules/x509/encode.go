package x509

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/file"
)

type EncodeCertificate struct {
	Certificate Material `salt:"certificate,required" doc:"A path, or its text."`
	ChainFormat
	Append     []Material `salt:"append_certs" doc:"Certificates to write after it."`
	PrivateKey Material   `salt:"private_key" doc:"Its key, for pkcs12."`
	Passphrase string     `salt:"private_key_passphrase" doc:"What opens that key."`
	Returning
}

func (e *EncodeCertificate) Validate() error {
	if e.PrivateKey != "" && e.Encoding != PKCS12 {
		return errors.New("only the encoding pkcs12 holds private_key")
	}
	return e.CheckFormat(len(e.Append) > 0, e.PrivateKey != "")
}

func (e *EncodeCertificate) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	certificate, err := e.Certificate.certificate(h)
	if err != nil {
		return nil, err
	}
	chain, err := chainOf(h, e.Append...)
	if err != nil {
		return nil, fmt.Errorf("append_certs: %w", err)
	}
	key, err := e.KeyOf(h, &Application{PrivateKey: e.PrivateKey, Passphrase: e.Passphrase})
	if err != nil {
		return nil, err
	}
	if e.Encoding == PKCS12 && key.Public != KeyIn(certificate) {
		return nil, errors.New("private_key is not the certificate's key")
	}
	data, err := e.Encode(slices.Insert(chain, 0, certificate), key)
	if err != nil {
		return nil, err
	}
	return e.show(data, e.Encoding), nil
}

type EncodeList struct {
	List Material `salt:"crl,required" doc:"A path, or its text."`
	Format
	Returning
}

func (e *EncodeList) Validate() error { return e.CheckFormat() }

func (e *EncodeList) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	list, err := e.List.list(h)
	if err != nil {
		return nil, err
	}
	return e.show(e.EncodeList(list.Raw), e.Encoding), nil
}

type EncodeRequest struct {
	Request Material `salt:"csr,required" doc:"A path, or its text."`
	Format
	Returning
}

func (e *EncodeRequest) Validate() error { return e.CheckFormat() }

func (e *EncodeRequest) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	request, err := e.Request.request(h)
	if err != nil {
		return nil, err
	}
	return e.show(e.EncodeRequest(request.Raw), e.Encoding), nil
}

type EncodeKey struct {
	PrivateKey Material `salt:"private_key,required" doc:"A path, or its text."`
	Encoding   Encoding `salt:"encoding" default:"pem" doc:"The format: pem, der or pkcs12."`
	Passphrase string   `salt:"passphrase" doc:"Encrypt the key with this."`
	Opening    string   `salt:"private_key_passphrase" doc:"What opens it now."`
	Legacy     bool     `salt:"pkcs12_encryption_compat" doc:"Encrypt pkcs12 with triple DES and SHA-1, for old readers."`
	Returning
}

func (e *EncodeKey) format() KeyFormat {
	return KeyFormat{Passphrase: e.Passphrase, Encoding: e.Encoding, Legacy: e.Legacy, Cipher: ciphers()[0]}
}

func (e *EncodeKey) Validate() error { return e.format().CheckFormat() }

func (e *EncodeKey) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	key, err := e.PrivateKey.privateKey(h, e.Opening)
	if err != nil {
		return nil, err
	}
	data, err := e.format().Encode(key)
	if err != nil {
		return nil, err
	}
	return e.show(data, e.Encoding), nil
}

type GetEntry struct {
	Text Material `salt:"text,required" doc:"PEM text, however its lines were broken, or a path."`
	Type string   `salt:"pem_type" doc:"A regular expression for the type of the block, such as CERTIFICATE."`
}

func (g GetEntry) block(view host.View) (*pem.Block, error) {
	wanted, err := regexp.Compile("^(?:" + g.Type + ")$")
	if err != nil {
		return nil, fmt.Errorf("pem_type: %w", err)
	}
	bundle, err := g.Text.Load(view, "")
	if err != nil {
		return nil, err
	}
	for _, block := range bundle.Blocks {
		if g.Type == "" || wanted.MatchString(block.Type) {
			return block, nil
		}
	}
	return nil, fmt.Errorf("there is no PEM block of the type %s", g.Type)
}

func (g GetEntry) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	block, err := g.block(h)
	if err != nil {
		return nil, err
	}
	return value.Str(EncodePEM(block)), nil
}

type GetEntries struct {
	Glob file.Name `salt:"glob_path,required" doc:"A path with wildcards. Files of other kinds are left out."`
}

func (g GetEntries) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return g.each(h, func(bundle Bundle) value.Value {
		if !bundle.Encoding.isText() {
			return nil
		}
		return value.Str(EncodePEM(bundle.Blocks[0]))
	})
}

// each maps the paths to what describe makes of their files, unless that is nil.
func (g GetEntries) each(view host.View, describe func(Bundle) value.Value) (value.Value, error) {
	paths, err := g.Glob.Glob(view)
	if err != nil {
		return nil, err
	}
	found := value.NewDict()
	for _, path := range paths {
		if info, err := view.Stat(path); err != nil || info.Kind != host.File {
			continue
		}
		data, err := ReadFile(view, path)
		if err != nil {
			return nil, err
		}
		bundle, _ := Parse(view, data, "") // describe gets an empty one
		if described := describe(bundle); described != nil {
			found.With(string(path), described)
		}
	}
	return found, nil
}

type WritePEM struct {
	Text      Material  `salt:"text,required" doc:"PEM text, however its lines were broken, or a path."`
	Path      host.Path `salt:"path,required" doc:"The file to write. A new one gets the mode 0600."`
	Overwrite bool      `salt:"overwrite" default:"true" doc:"Set to false, with the pem_type CERTIFICATE, to keep the file's private key and DH parameters."`
	Type      string    `salt:"pem_type" doc:"A regular expression for the type of the block."`
}

func (w WritePEM) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	block, err := GetEntry{w.Text, w.Type}.block(h)
	if err != nil {
		return nil, err
	}
	blocks := []*pem.Block{block}
	if _, err := h.Stat(w.Path); err == nil && !w.Overwrite && w.Type == certificateBlock {
		old, err := Material(w.Path).Load(h, "")
		if err != nil {
			return nil, err
		}
		isOther := func(block *pem.Block) bool { return block.Type != "DH PARAMETERS" }
		blocks = slices.Concat(old.Keys(), blocks, slices.DeleteFunc(slices.Clone(old.Blocks), isOther))
	}
	return Output{Path: w.Path}.deliver(h, "PEM", []byte(EncodePEM(blocks...)), PEM)
}
