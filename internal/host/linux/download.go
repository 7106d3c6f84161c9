package linux

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"gosalt/internal/host"
)

const downloadTries = 4

func (h *Host) Download(ctx context.Context, download host.Download) (host.Content, error) {

	cached, err := h.cachePath(download.Digest)
	if err != nil {
		return nil, downloadError(download, err)
	}
	if cached != "" {
		if content, err := h.Content(cached); err == nil && verify(content, download.Digest) == nil {
			return content, nil
		}
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = cmp.Or(h.clients.firstPause, 250*time.Millisecond), 3
	content, err := backoff.Retry(ctx, func() (host.Content, error) { return h.fetch(ctx, download) },
		backoff.WithBackOff(pauses), backoff.WithMaxTries(downloadTries), backoff.WithMaxElapsedTime(0))
	if err == nil {
		err = verify(content, download.Digest)
	}
	if err != nil {
		return nil, downloadError(download, err)
	}
	if !download.NoStore && cached != "" {
		// A cache that cannot be written costs only another download.
		if host.MakeDirs(h, cached.Dir().Dir(), host.Attrs{}) == nil && host.MakeDirs(h, cached.Dir(), host.Attrs{Mode: new(host.Mode(0o700))}) == nil {
			_ = h.PutFile(cached, content, host.Attrs{Mode: new(host.Mode(0o600))})
		}
	}
	return content, nil
}

func downloadError(download host.Download, cause error) error {
	return fmt.Errorf("cannot download %s: %w", host.PublicURL(download.URL), cause)
}

// cachePath checks a digest, and returns where its content is kept, if anywhere.
func (h *Host) cachePath(digest host.Digest) (host.Path, error) {
	if digest == (host.Digest{}) {
		return "", nil
	}
	sum, err := host.NewHash(digest.Algorithm)
	if err != nil {
		return "", err
	}
	if raw, err := hex.DecodeString(digest.Hex); err != nil || len(raw) != sum.Size() {
		return "", fmt.Errorf("a %s hash is %d hexadecimal digits", digest.Algorithm, 2*sum.Size())
	}
	if h.options.CacheDir == "" {
		return "", nil
	}
	return h.options.CacheDir.Join("downloads/" + digest.Algorithm + "-" + digest.Hex), nil
}

func verify(content host.Content, want host.Digest) error {
	if want == (host.Digest{}) {
		return nil
	}
	got, err := host.DigestOf(content, want.Algorithm)
	if err == nil && got != want {
		return host.DigestError{Want: want, Got: got}
	}
	return err
}

func (h *Host) fetch(ctx context.Context, download host.Download) (content host.Content, err error) {
	request := host.Request{URL: download.URL, SkipTLSVerify: download.SkipTLSVerify}
	err = h.exchange(ctx, request, func(response *http.Response, body io.Reader) (err error) {
		if response.StatusCode != http.StatusOK {
			return host.StatusError{Code: response.StatusCode, Text: http.StatusText(response.StatusCode)}
		}
		content, err = spool(body, h.options.CacheDir)
		return err
	})
	if err != nil && !mayPass(err) {
		err = backoff.Permanent(err)
	}
	return content, err
}

// mayPass reports whether another try could end differently.
func mayPass(err error) bool {
	if status, ok := errors.AsType[host.StatusError](err); ok {
		return status.Code >= 500 || status.Code == http.StatusRequestTimeout || status.Code == http.StatusTooManyRequests
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted && !errors.Is(err, errBadURL)
}
