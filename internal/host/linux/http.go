package linux

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"gosalt/internal/host"
)

// Network holds the settings of requests and downloads. What is zero has a default.
type Network struct {
	// Proxy replaces the one in the environment, for all hosts but those in NoProxy.
	Proxy   *url.URL
	NoProxy []string
	// CABundle replaces the system's authorities, once it exists.
	CABundle host.Path
	// MaxSize and MaxTime bound one try of a download.
	MaxSize int64
	MaxTime time.Duration
}

// minPace, in bytes a second, is a seventh of a modem's.
const minPace = 1 << 10

var (
	errStalled = errors.New("the server has stopped sending")
	errBadURL  = lasting{errors.New("it is not a valid http or https URL")}
	errTooSlow = lasting{errors.New("the server sends less than 1 KiB a second")}
)

// lasting is a failure that another try would meet too.
type lasting struct{ error }

func (l lasting) Unwrap() error { return l.error }

func (h *Host) Query(ctx context.Context, request host.Request) (host.Response, error) {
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

func (h *Host) Send(ctx context.Context, request host.Request) (host.Response, error) {
	defer h.probes.Add(1) // what was known of a server's records is now out of date
	return h.Query(ctx, request)
}

// exchange makes one request, and gives up when little or nothing arrives for a while. Its errors hold no URL.
func (h *Host) exchange(ctx context.Context, request host.Request, read func(*http.Response, io.Reader) error) error {
	// The parser's own complaint can quote a part of a password.
	address, err := url.Parse(request.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errBadURL
	}
	if address.User != nil && request.Username == "" {
		request.Username = address.User.Username()
		request.Password, _ = address.User.Password()
	}
	address.User = nil

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := cmp.Or(request.Timeout, h.clients.stall, time.Minute)
	watchdog := time.AfterFunc(patience, func() { cancel(errStalled) })
	defer watchdog.Stop()
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, address.String(), bytes.NewReader(request.Body))
	if err != nil {
		return err
	}
	way := route{machine: h, request: request, origin: address}
	response, err := (&http.Client{Transport: way, CheckRedirect: way.checkRedirect}).Do(outgoing)
	if err == nil {
		defer response.Body.Close()
		err = read(response, &paced{Reader: response.Body, watchdog: watchdog, period: patience, start: time.Now()})
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// paced holds a watchdog off at each sign of life, and fails if a whole period brings too little.
type paced struct {
	io.Reader
	watchdog *time.Timer
	period   time.Duration
	start    time.Time
	received int
}

func (p *paced) Read(buffer []byte) (int, error) {
	n, err := p.Reader.Read(buffer)
	p.watchdog.Reset(p.period)
	p.received += n
	if err != nil || time.Since(p.start) < p.period {
		return n, err
	}
	if float64(p.received) < minPace*p.period.Seconds() {
		return n, errTooSlow
	}
	p.start = time.Now()
	p.received = 0
	return n, nil
}
