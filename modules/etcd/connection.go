package etcd

import (
	"cmp"
	"fmt"
	"net"
	"strconv"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Connection holds the arguments that choose a server.
type Connection struct {
	Profile string `salt:"profile" doc:"The setting or pillar key whose etcd.host, etcd.port and so on are used; by default those at the top."`
	server
}

// server is each of a profile's settings that an argument can override.
type server struct {
	Host     string    `salt:"host" doc:"The server; by default the profile's, or 127.0.0.1."`
	Port     int       `salt:"port" doc:"Its port; by default the profile's, or 2379."`
	Username string    `salt:"username" doc:"The user to authenticate as."`
	Password string    `salt:"password" doc:"That user's password."`
	CA       host.Path `salt:"ca" doc:"The certificate of the server's authority, which turns on TLS."`
	Cert     host.Path `salt:"client_cert" doc:"The client's certificate."`
	Key      host.Path `salt:"client_key" doc:"The client's key."`
}

// profile is the settings, without the "etcd." that each starts with.
type profile struct {
	server
	V2     bool `salt:"require_v2" default:"true"`
	Packed bool `salt:"encode_values" default:"true"`

	_ args.Unsupported `salt:"encode_keys"`
}

func (c Connection) profile(env *minion.Env) (p profile, err error) {
	lookUp := func(name string) value.Value {
		return cmp.Or(env.Config.Opts.Field(name), env.Pillar.Field(name), value.Lookup(env.Pillar, "master/"+name, "/"))
	}
	if c.Profile != "" {
		named, ok := lookUp(c.Profile).(*value.Dict)
		if !ok {
			return p, fmt.Errorf("neither the settings nor the pillar have the etcd profile %s", c.Profile)
		}
		lookUp = named.Field
	}
	settings := value.NewDict()
	for _, parameter := range args.Parameters(&p) {
		if setting := lookUp("etcd." + parameter.Names[0]); setting != nil {
			settings.With(parameter.Names[0], setting)
		}
	}
	if err := args.Bind(&p, value.Args{Keywords: settings}); err != nil {
		return p, fmt.Errorf("the etcd profile: %w", err)
	}
	return p, nil
}

// Open returns the server's store. It sends nothing yet.
func (c Connection) Open(env *minion.Env) (Store, error) {
	p, err := c.profile(env)
	if err != nil {
		return nil, err
	}
	base := host.Request{
		Username: cmp.Or(c.Username, p.Username), Password: cmp.Or(c.Password, p.Password),
		CAFile: cmp.Or(c.CA, p.CA), CertFile: cmp.Or(c.Cert, p.Cert), KeyFile: cmp.Or(c.Key, p.Key),
	}
	scheme := "http://"
	if base.CAFile != "" || base.CertFile != "" {
		scheme = "https://"
	}
	base.URL = scheme + net.JoinHostPort(cmp.Or(c.Host, p.Host, "127.0.0.1"), strconv.Itoa(cmp.Or(c.Port, p.Port, 2379)))
	if p.V2 {
		return v2{base}, nil
	}
	return &v3{base: base, packed: p.Packed}, nil
}
