package etcd

import (
	"cmp"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/connection"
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

// Open returns the server's store. It sends nothing yet.
func (c Connection) Open(env *minion.Env) (Store, error) {
	p := profile{server: c.server}
	if err := connection.Complete(env, "etcd", c.Profile, &p); err != nil {
		return Store{}, err
	}
	name := cmp.Or(p.Host, "127.0.0.1")
	if strings.Contains(name, ":") {
		name = "[" + name + "]"
	}
	address := name + ":" + strconv.Itoa(cmp.Or(p.Port, 2379))
	base := host.Request{URL: "http://" + address, Username: p.Username, Password: p.Password, CAFile: p.CA, CertFile: p.Cert, KeyFile: p.Key}
	if p.CA != "" || p.Cert != "" {
		base.URL = "https://" + address
	}
	// One server has one place, so that a simulation sees two states undo each other.
	if strings.EqualFold(name, "localhost") {
		address = "127.0.0.1" + address[len(name):]
	}
	if p.V2 {
		return newStore(v2{base}, address, true), nil
	}
	// The two versions of one server keep their keys apart.
	return newStore(&v3{base: base, packed: p.Packed}, address+" (v3)", false), nil
}
