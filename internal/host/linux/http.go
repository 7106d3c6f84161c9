package linux

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"gosalt/internal/host"
)

var errStalled = errors.New("the server has stopped sending")

// clients keeps connections open between requests.
type clients struct {
	// transports maps tlsSettings to an *http.Transport.
	transports sync.Map
	// stall and firstPause replace the defaults in tests.
	stall, firstPause time.Duration
}

// tlsSettings holds PEM text and no paths, so that a renewed certificate gets a new connection.
type tlsSettings struct {
	authorities, certificate, key string
	skipVerify                    bool
}

func (h *Host) Query(ctx context.Context, request host.Request) (host.Response, error) {
	return h.Send(ctx, request)
}

func (h *Host) Send(ctx context.Context, request host.Request) (host.Response, error) {
	if request.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, request.Timeout)
		defer cancel()
	}
	var answer host.Response
	err := h.exchange(ctx, request, func(response *http.Response, body io.Reader) error {
		data, err := io.ReadAll(io.LimitReader(body, maxOutput+1))
		if len(data) > maxOutput {
			return fmt.Errorf("the answer is longer than %d MiB", maxOutput>>20)
		}
		answer = host.Response{Status: response.StatusCode, Header: response.Header, Body: data}
		return err
	})
	if err != nil {
		return host.Response{}, fmt.Errorf("cannot reach %s: %w", host.PublicURL(request.URL), err)
	}
	return answer, nil
}

// exchange makes one request, and gives up when nothing arrives for a while. Its errors hold no URL.
func (h *Host) exchange(ctx context.Context, request host.Request, read func(*http.Response, io.Reader) error) error {
	transport, err := h.transport(request)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := cmp.Or(request.Timeout, h.clients.stall, time.Minute)
	watchdog := time.AfterFunc(patience, func() { cancel(errStalled) })
	defer watchdog.Stop()
	outgoing, err := newRequest(ctx, request)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Transport: transport}).Do(outgoing)
	if err == nil {
		defer response.Body.Close()
		err = read(response, watched{response.Body, func() { watchdog.Reset(patience) }})
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

var errBadURL = errors.New("it is not a valid http or https URL")

func newRequest(ctx context.Context, request host.Request) (*http.Request, error) {
	// The parser's own complaint can quote a part of a password.
	if parsed, err := url.Parse(request.URL); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errBadURL
	}
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, request.URL, bytes.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	outgoing.Header.Set("User-Agent", "gosalt")
	for name, text := range request.Header {
		outgoing.Header.Set(name, text)
		if strings.EqualFold(name, "Host") {
			outgoing.Host = text
		}
	}
	if request.Username != "" {
		outgoing.SetBasicAuth(request.Username, request.Password)
	}
	return outgoing, nil
}

// watched reports each sign of life of a stream.
type watched struct {
	io.Reader
	alive func()
}

func (w watched) Read(buffer []byte) (int, error) {
	defer w.alive()
	return w.Reader.Read(buffer)
}

func (h *Host) transport(request host.Request) (*http.Transport, error) {
	var failure error
	pem := func(path host.Path) string {
		if path == "" {
			return ""
		}
		data, err := host.ReadFile(h, path)
		if err == nil && len(data) == 0 {
			err = fmt.Errorf("%s is empty", path)
		}
		failure = cmp.Or(failure, err)
		return string(data)
	}
	settings := tlsSettings{pem(request.CAFile), pem(request.CertFile), pem(request.KeyFile), request.SkipTLSVerify}
	if failure != nil {
		return nil, failure
	}
	transport, ok := h.clients.transports.Load(settings)
	if !ok {
		config, err := settings.config()
		if err != nil {
			return nil, err
		}
		// Without DisableCompression, a .tar.gz served as gzip-encoded would be unpacked and fail its hash.
		transport, _ = h.clients.transports.LoadOrStore(settings, &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableCompression: true, IdleConnTimeout: 30 * time.Second,
		})
	}
	return transport.(*http.Transport), nil
}

func (s tlsSettings) config() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: s.skipVerify}
	if s.authorities != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(s.authorities)) {
			return nil, errors.New("the CA file holds no PEM certificate")
		}
	}
	if s.certificate != "" {
		pair, err := tls.X509KeyPair([]byte(s.certificate), []byte(cmp.Or(s.key, s.certificate)))
		if err != nil {
			return nil, fmt.Errorf("the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
