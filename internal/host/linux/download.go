package linux

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/retry"
)

// The limits of a download. An announced size is trusted further, since it proves that there is an end.
const (
	maxAnnouncedSize   = 100 << 30
	maxUnannouncedSize = 8 << 30
	maxDownloadTime    = 6 * time.Hour
)

func (h *Host) Download(ctx context.Context, download host.Download) (host.Content, error) {
	cached, err := h.cachePath(download.Digest)
	if err != nil {
		return nil, downloadError(download, err)
	}
	if content := h.fromCache(cached, download); content != nil {
		return content, nil
	}
	var content host.Content
	// Jitter keeps a fleet from coming back all at once.
	err = retry.Policy{First: cmp.Or(h.clients.firstPause, 500*time.Millisecond), Jitter: 0.5}.Do(ctx, func() (err error) {
		content, err = h.fetch(ctx, download)
		return err
	})
	if err == nil {
		err = verify(content, download.Digest)
	}
	if err != nil {
		return nil, downloadError(download, err)
	}
	if !download.NoStore && cached != "" {
		_ = h.store(cached, content) // a cache that cannot be written costs only another download
	}
	return content, nil
}

func downloadError(download host.Download, cause error) error {
	return fmt.Errorf("cannot download %s: %w", host.PublicURL(download.URL), cause)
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

func (h *Host) fetch(ctx context.Context, download host.Download) (host.Content, error) {
	limit := cmp.Or(h.options.MaxTime, maxDownloadTime)
	tooLong := lasting{fmt.Errorf("it takes longer than the limit of %s; the setting http_request_timeout raises that", limit)}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, tooLong)
	defer cancel()
	var content host.Content
	var pause time.Duration
	request := host.Request{URL: download.URL, SkipTLSVerify: download.SkipTLSVerify}
	err := h.exchange(ctx, request, func(response *http.Response, body io.Reader) (err error) {
		pause = retryAfter(response.Header)
		content, err = h.receive(response, body)
		return err
	})
	if err != nil && mayPass(err) {
		return nil, retry.Passing{Err: err, After: pause}
	}
	return content, err
}

func (h *Host) receive(response *http.Response, body io.Reader) (host.Content, error) {
	switch response.StatusCode {
	case http.StatusOK, http.StatusCreated, http.StatusNonAuthoritativeInfo:
	default: // also the successes whose body is a part of the file, a promise of it or nothing
		return nil, host.StatusError{Code: response.StatusCode, Text: http.StatusText(response.StatusCode)}
	}
	limit := cmp.Or(h.options.MaxSize, maxAnnouncedSize)
	if response.ContentLength < 0 {
		limit = cmp.Or(h.options.MaxSize, maxUnannouncedSize)
	}
	tooLarge := lasting{fmt.Errorf("it is larger than the limit of %d bytes; the setting http_max_body raises that", limit)}
	if response.ContentLength > limit {
		return nil, tooLarge
	}
	content, err := spool(http.MaxBytesReader(nil, io.NopCloser(body), limit), h.options.CacheDir)
	if _, exceeded := errors.AsType[*http.MaxBytesError](err); exceeded {
		return nil, tooLarge
	}
	return content, err
}

// retryAfter reads seconds, or a date by the server's own clock.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	date, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return date.Sub(now)
}

// mayPass reports whether another try could end differently.
func mayPass(err error) bool {
	if _, ok := errors.AsType[lasting](err); ok {
		return false
	}
	if status, ok := errors.AsType[host.StatusError](err); ok {
		return status.Code >= 500 || status.Code == http.StatusRequestTimeout || status.Code == http.StatusTooManyRequests
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted
}
