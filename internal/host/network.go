package host

import "context"

// NetworkView reads from the network.
type NetworkView interface {
	// Download fetches an http or https URL, with retries. With a digest the content is verified,
	// and a real run caches it under that digest. Offline, the answer is ErrDeferred.
	Download(context.Context, Download) (Content, error)
}

// NetworkWriter sends requests that may change something.
type NetworkWriter interface{}

// Download is a file to fetch.
type Download struct {
	URL string
	// Digest is what the content must hash to, unless it is zero.
	Digest Digest
	// SkipTLSVerify accepts any certificate.
	SkipTLSVerify bool
}
