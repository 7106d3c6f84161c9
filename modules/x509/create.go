package x509

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type CreateCertificate struct {
	Server string `salt:"ca_server" doc:"The node that signs, under its signing_policy."`
	Policy string `salt:"signing_policy" doc:"An entry of x509_signing_policies, whose arguments replace these."`
	ChainFormat
	Append value.Value `salt:"append_certs" doc:"Certificates to write after it, as paths or PEM text."`
	Output
	Overwrite bool        `salt:"overwrite" default:"true" doc:"Set to false to leave a file at path alone."`
	Keywords  *value.Dict `salt:"kwargs,extra" doc:"The keys, subject, extensions and validity, as for x509.certificate_managed."`
}

func (c *CreateCertificate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	written := c.Keywords.Copy().With("ca_server", value.Str(c.Server)).With("signing_policy", value.Str(c.Policy)).
		With("append_certs", value.OrNone(c.Append))
	var application Application
	unknown, err := args.BindKnown(&application, value.Args{Keywords: written})
	if err != nil {
		return nil, err
	}
	for _, fault := range unknown {
		env.Log.Warn("x509.create_certificate: " + fault.Error())
	}
	if err := c.CheckFormat(len(application.Append) > 0, application.PrivateKey != ""); err != nil {
		return nil, err
	}
	if _, err := h.Stat(c.Path); c.Path != "" && err == nil && !c.Overwrite {
		return value.Str(fmt.Sprintf("The file at %s exists and overwrite was set to false", c.Path)), nil
	}
	order, err := application.Order(ctx, env, written)
	if err != nil {
		return nil, err
	}
	data, err := c.issue(ctx, env, h, order)
	if err != nil {
		return nil, err
	}
	return c.deliver(h, "Certificate", data, c.Encoding)
}

func (c *CreateCertificate) issue(ctx context.Context, env *minion.Env, h host.Host, order *Order) ([]byte, error) {
	for _, warning := range order.Warnings {
		env.Log.Warn(warning)
	}
	key, err := c.KeyOf(h, order.Application)
	if err != nil {
		return nil, err
	}
	issued, err := order.Issue(ctx, env, h, nil)
	if err != nil {
		return nil, err
	}
	return c.Encode(slices.Insert(order.Chain, 0, issued), key)
}

type CreateList struct {
	Revoking
	Output
}

func (c *CreateList) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	list, err := c.Prepare(h, nil)
	if err != nil {
		return nil, err
	}
	der, err := list.Sign(h)
	if err != nil {
		return nil, err
	}
	return c.deliver(h, "CRL", c.EncodeList(der), c.Encoding)
}

type CreateRequest struct {
	Requesting
	Output
}

func (c *CreateRequest) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	request, err := c.Prepare(h)
	if err != nil {
		return nil, err
	}
	der, err := request.Sign()
	if err != nil {
		return nil, err
	}
	return c.deliver(h, "CSR", c.EncodeRequest(der), c.Encoding)
}

type CreateKey struct {
	Kind
	KeyFormat
	Output
}

func (c *CreateKey) Validate() (err error) {
	if c.Kind, err = c.Complete(); err != nil {
		return err
	}
	return c.CheckFormat()
}

func (c *CreateKey) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	key, err := c.Generate(h, string(c.Path))
	if err != nil {
		return nil, err
	}
	data, err := c.Encode(key)
	if err != nil {
		return nil, err
	}
	return c.deliver(h, "Private key", data, c.Encoding)
}
