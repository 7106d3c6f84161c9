package linux

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"gosalt/internal/host"
)

// clients keeps connections open between requests.
type clients struct {
	// transports maps a link to an *http.Transport.
	transports sync.Map
	// stall and firstPause replace the defaults in tests.
	stall, firstPause time.Duration
}

// link holds PEM text and no paths, so that a renewed certificate gets a new connection.
type link struct {
	authorities, certificate, key string
	// system stands for the system's authorities, which an earlier state may have changed.
	system     string
	skipVerify bool
	// proxied is by the settings, and not by the environment.
	proxied bool
}

func (h *Host) transport(request host.Request, target *url.URL) (*http.Transport, error) {
	key, err := h.linkFor(request, target)
	if err != nil {
		return nil, err
	}
	if known, ok := h.clients.transports.Load(key); ok {
		return known.(*http.Transport), nil
	}
	config, err := h.tlsConfig(key)
	if err != nil {
		return nil, err
	}
	// Without DisableCompression, a .tar.gz served as gzip-encoded would be unpacked and fail its hash.
	transport := &http.Transport{TLSClientConfig: config, DisableCompression: true, IdleConnTimeout: 30 * time.Second}
	transport.Proxy = http.ProxyFromEnvironment
	if key.proxied {
		transport.Proxy = http.ProxyURL(h.options.Proxy)
	}
	h.clients.transports.Store(key, transport)
	return transport, nil
}

func (h *Host) linkFor(request host.Request, target *url.URL) (link, error) {
	exempt := slices.ContainsFunc(h.options.NoProxy, func(name string) bool { return strings.EqualFold(name, target.Hostname()) })
	key := link{skipVerify: request.SkipTLSVerify, proxied: h.options.Proxy != nil && !exempt && !request.Direct}
	if request.CAFile == "" && h.options.CABundle != "" {
		if _, err := h.Stat(h.options.CABundle); err == nil {
			request.CAFile = h.options.CABundle
		}
	}
	if request.CAFile == "" && target.Scheme == "https" && !key.skipVerify {
		key.system = stampOf(h.trustedFiles())
	}
	var errs [3]error
	key.authorities, errs[0] = h.readPEM(request.CAFile)
	key.certificate, errs[1] = h.readPEM(request.CertFile)
	key.key, errs[2] = h.readPEM(request.KeyFile)
	return key, cmp.Or(errs[:]...)
}

func (h *Host) readPEM(path host.Path) (string, error) {
	if path == "" {
		return "", nil
	}
	data, err := host.ReadFile(h, path)
	if err != nil {
		return "", err
	}
	if len(data) == 0 {
		return "", fmt.Errorf("%s is empty", path)
	}
	return string(data), nil
}

func (h *Host) tlsConfig(key link) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: key.skipVerify}
	if key.system != "" {
		config.RootCAs = x509.NewCertPool()
		for _, file := range h.trustedFiles() {
			text, _ := os.ReadFile(file) // one that cannot be read adds no trust
			config.RootCAs.AppendCertsFromPEM(text)
		}
	}
	if key.authorities != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(key.authorities)) {
			return nil, errors.New("the CA file holds no PEM certificate")
		}
	}
	if key.certificate != "" {
		pair, err := tls.X509KeyPair([]byte(key.certificate), []byte(cmp.Or(key.key, key.certificate)))
		if err != nil {
			return nil, fmt.Errorf("the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// trustedFiles lists where crypto/x509 looks for authorities, which it does only once in a process.
func (h *Host) trustedFiles() []string {
	bundle, _ := host.Getenv(h, "SSL_CERT_FILE")
	folders, _ := host.Getenv(h, "SSL_CERT_DIR")
	files := []string{bundle}
	if bundle == "" {
		files = []string{"/etc/ssl/ca-bundle.pem", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem"}
	}
	if bundle == "" && folders != "" {
		files = append(files, "/etc/ssl/certs/ca-certificates.crt")
	}
	for _, folder := range filepath.SplitList(cmp.Or(folders, "/etc/ssl/certs:/etc/pki/tls/certs")) {
		members, _ := os.ReadDir(folder) // each system has only some
		for _, member := range members {
			// A link within the folder is OpenSSL's second name for a file.
			file := filepath.Join(folder, member.Name())
			if target, err := os.Readlink(file); err != nil || strings.Contains(target, "/") {
				files = append(files, file)
			}
		}
	}
	return files
}

// stampOf changes with any of the files, and is empty if there is none.
func stampOf(files []string) string {
	var stamp strings.Builder
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&stamp, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}
