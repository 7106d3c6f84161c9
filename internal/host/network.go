package host

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"time"
)

// NetworkView reads from the network.
type NetworkView interface {
	Dialer
	SocketView
	// Download fetches an http or https URL, with retries. With a digest the content is verified,
	// and a real run caches it under that digest. Offline, the answer is ErrDeferred.
	Download(context.Context, Download) (Content, error)
	// Query is Send for a request that changes nothing. A preview really sends it, so the server cannot
	// know what the preview has changed. Offline, the answer is ErrDeferred.
	Query(context.Context, Request) (Response, error)
}

// NetworkWriter sends requests that may change something.
type NetworkWriter interface {
	SocketWriter
	// Send makes one HTTP request, without retries. It follows redirects, but shows another server
	// neither its headers, its login nor its body. Any status is a Response and no error.
	// A simulated host answers ErrDeferred.
	Send(context.Context, Request) (Response, error)
}

// Download is a file to fetch.
type Download struct {
	URL string
	// Digest is what the content must hash to, unless it is zero.
	Digest Digest
	// SkipTLSVerify accepts any certificate.
	SkipTLSVerify bool
	// NoStore reads the cache, and adds nothing to it.
	NoStore bool
}

// Request is an HTTP request.
type Request struct {
	// Method is GET if empty.
	Method, URL string
	Header      map[string]string
	Body        []byte
	// Username and Password are for basic authentication.
	Username, Password string
	// CAFile replaces the system's authorities. CertFile is the client's certificate, and holds
	// its key too unless there is a KeyFile.
	CAFile, CertFile, KeyFile Path
	SkipTLSVerify             bool
	// Timeout bounds the whole exchange. Without one, only a stall ends it.
	Timeout time.Duration
	// Direct leaves out the proxy of the settings, which is for the web and not for a cluster's own services.
	Direct bool
	// Clustered lets the server hand the whole request to another, by one redirect with the status 307 that
	// does not leave https. Any other redirect to a stranger fails.
	Clustered bool `json:",omitempty"`
	// ReadOnly makes it a Query where a template or a guard sends it, as their commands are probes.
	ReadOnly bool
}

// Response is the answer to a Request.
type Response struct {
	Status int
	Header map[string][]string
	Body   []byte
}

// StatusError is a server's refusal of a download. 404 and 410 match fs.ErrNotExist.
type StatusError struct {
	Code int
	Text string
}

func (e StatusError) Error() string { return fmt.Sprintf("HTTP %d: %s", e.Code, e.Text) }

func (e StatusError) Is(target error) bool {
	return target == fs.ErrNotExist && (e.Code == 404 || e.Code == 410)
}

// DigestError says that a download does not hash to its digest.
type DigestError struct{ Want, Got Digest }

func (e DigestError) Error() string {
	return fmt.Sprintf("its %s checksum is %s, but %s was expected", e.Want.Algorithm, e.Got.Hex, e.Want.Hex)
}

// PublicURL returns a URL for messages: without its user, password and query, which may hold a token.
// It works on the text, so that a malformed URL keeps its secrets too.
func PublicURL(text string) string {
	scheme, rest, ok := strings.Cut(text, "://")
	if !ok {
		return text
	}
	authority, _, _ := strings.Cut(rest, "/")
	if _, err := url.Parse(text); err != nil {
		authority = rest // An unescaped slash in the password.
	}
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		rest = "<redacted>" + rest[at:]
	}
	if path, _, ok := strings.Cut(rest, "?"); ok {
		rest = path + "?<redacted>"
	}
	return scheme + "://" + rest
}
