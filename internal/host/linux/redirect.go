package linux

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"gosalt/internal/host"
)

const maxRedirects = 10

// route sends each hop of a request. Any header may hold a token, so the request's own go only to the
// server that it names, as do its login, its body and the client's certificate.
type route struct {
	machine *Host
	request host.Request
	origin  *url.URL
}

// isOrigin also holds for the same host by https, where the request began in the clear.
func (r route) isOrigin(target *url.URL) bool {
	if !strings.EqualFold(target.Hostname(), r.origin.Hostname()) {
		return false
	}
	if target.Scheme != r.origin.Scheme {
		return target.Scheme == "https"
	}
	usual := "80"
	if target.Scheme == "https" {
		usual = "443"
	}
	return cmp.Or(target.Port(), usual) == cmp.Or(r.origin.Port(), usual)
}

// trusts also holds for the member of a cluster to which the origin itself has handed the request.
func (r route) trusts(hop *http.Request) bool {
	if r.isOrigin(hop.URL) {
		return true
	}
	if !r.request.Clustered || hop.Response == nil || hop.Response.StatusCode != http.StatusTemporaryRedirect {
		return false
	}
	from := hop.Response.Request.URL
	return r.isOrigin(from) && (hop.URL.Scheme == "https" || from.Scheme == "http")
}

func (r route) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return lasting{fmt.Errorf("it redirects more than %d times", maxRedirects)}
	}
	switch {
	case r.trusts(next):
	case r.request.Clustered:
		return lasting{fmt.Errorf("it redirects to %s://%s; only one redirect to another server is followed, "+
			"with the status 307 and never from https to http", next.URL.Scheme, next.URL.Host)}
	case next.ContentLength != 0:
		return lasting{fmt.Errorf("it redirects the request's body to another server, %s", next.URL.Host)}
	}
	return nil
}

func (r route) RoundTrip(hop *http.Request) (*http.Response, error) {
	hop = hop.Clone(hop.Context())
	hop.Header.Del("Referer") // it would repeat the query
	hop.Header.Set("User-Agent", "gosalt")
	request := r.request
	if !r.trusts(hop) {
		request = forStranger(request)
	}
	for name, text := range request.Header {
		hop.Header.Set(name, text)
	}
	hop.Host = cmp.Or(hop.Header.Get("Host"), hop.Host)
	if request.Username != "" || request.Password != "" {
		hop.SetBasicAuth(request.Username, request.Password)
	}
	transport, err := r.machine.transport(request, hop.URL)
	if err != nil {
		return nil, lasting{err}
	}
	return transport.RoundTrip(hop)
}

func forStranger(request host.Request) host.Request {
	public := host.Request{CAFile: request.CAFile, SkipTLSVerify: request.SkipTLSVerify, Direct: request.Direct, Header: map[string]string{}}
	for name, text := range request.Header {
		switch http.CanonicalHeaderKey(name) {
		case "Accept", "Accept-Encoding", "Accept-Language", "Range", "User-Agent":
			public.Header[name] = text
		}
	}
	return public
}
