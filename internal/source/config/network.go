package config

import (
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Network holds the settings of downloads and of http.query.
type Network struct {
	ProxyHost     string        `salt:"proxy_host" doc:"The HTTP proxy, in place of the one in the environment."`
	ProxyPort     int           `salt:"proxy_port" doc:"Its port."`
	ProxyUsername string        `salt:"proxy_username" doc:"The user for that proxy."`
	ProxyPassword string        `salt:"proxy_password" doc:"That user's password."`
	NoProxy       []string      `salt:"no_proxy" doc:"The hosts to reach without that proxy, by their whole names."`
	CABundle      string        `salt:"ca_bundle" doc:"A file of the authorities to trust. While it is missing, the system's are."`
	VerifySSL     bool          `salt:"verify_ssl" default:"true" doc:"Set to false to let http.query accept any certificate."`
	MaxBody       int           `salt:"http_max_body" doc:"The most bytes of a download; by default 100 GiB, or 8 GiB if the server announces no size."`
	Timeout       time.Duration `salt:"http_request_timeout" doc:"The most seconds of a request; by default an hour, and six for a download."`
}

// Proxy is nil if there is none.
func (n Network) Proxy() *url.URL {
	if n.ProxyHost == "" {
		return nil
	}
	name := strings.Trim(strings.TrimPrefix(n.ProxyHost, "http://"), "[]/")
	proxy := &url.URL{Scheme: "http", Host: net.JoinHostPort(name, strconv.Itoa(n.ProxyPort))}
	if n.ProxyUsername != "" {
		proxy.User = url.UserPassword(n.ProxyUsername, n.ProxyPassword)
	}
	return proxy
}
