package http

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Request holds the arguments that say what is sent.
type Request struct {
	Method     string        `salt:"method" default:"GET" doc:"The method."`
	Params     *value.Dict   `salt:"params" doc:"What to add to the URL's query."`
	Data       value.Value   `salt:"data" doc:"The body: text, or a mapping to send as a form."`
	DataFile   host.Path     `salt:"data_file" doc:"A file that holds the body."`
	Headers    *value.Dict   `salt:"header_dict" doc:"Headers, as a mapping."`
	HeaderList []string      `salt:"header_list" doc:"Headers, each as 'Name: value'."`
	HeaderFile host.Path     `salt:"header_file" doc:"A file with one such header on each line."`
	Username   string        `salt:"username" doc:"The user for basic authentication."`
	Password   string        `salt:"password" doc:"That user's password."`
	Auth       []string      `salt:"auth" doc:"Both of these, as a list."`
	CABundle   host.Path     `salt:"ca_bundle" doc:"A file of the authorities to trust, in place of the system's."`
	VerifySSL  *bool         `salt:"verify_ssl" doc:"Set to false to accept any certificate; by default the setting of that name."`
	Cert       []host.Path   `salt:"cert" doc:"The client's certificate and key: one file, or a list of two."`
	Agent      string        `salt:"agent" doc:"The User-Agent header."`
	Timeout    time.Duration `salt:"timeout" doc:"The seconds that one request may take; by default the setting http_request_timeout, or an hour."`
	Settings   Settings      `salt:"opts" doc:"Settings for this request alone: http_request_timeout, ca_bundle, verify_ssl or cert."`

	_ args.Unsupported `salt:"cookies|cookie_jar|persist_session|session_cookie_jar|data_render|header_render|formdata|stream|handle|streaming_callback|header_callback|test|test_url"`
	_ args.Inert       `salt:"backend|node|port|hide_fields|cookie_format|data_renderer|header_renderer|template_dict|formdata_fieldname|formdata_filename|requests_lib"`
}

// Settings stand between a request's own arguments and the node's settings.
type Settings struct {
	Timeout   time.Duration `salt:"http_request_timeout"`
	CABundle  host.Path     `salt:"ca_bundle"`
	VerifySSL *bool         `salt:"verify_ssl"`
	Cert      []host.Path   `salt:"cert"`

	_ args.Unsupported `salt:"proxy_host|proxy_port|proxy_username|proxy_password|no_proxy|http_max_body"`
	_ args.Inert       `salt:"backend|http_connect_timeout"`
}

func (s *Settings) DecodeArg(given value.Value) error {
	var keywords *value.Dict
	if err := args.Decode(&keywords, given); err != nil {
		return err
	}
	return args.Bind(s, value.Args{Keywords: keywords})
}

func (r *Request) cert() []host.Path {
	if r.Cert != nil {
		return r.Cert
	}
	return r.Settings.Cert
}

// CheckFor refuses arguments that make no request for a URL.
func (r *Request) CheckFor(address string) error {
	if len(r.cert()) > 2 || r.Auth != nil && len(r.Auth) != 2 {
		return errors.New("cert takes one or two paths, and auth a user and a password")
	}
	if !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
		return fmt.Errorf("%s is not an http or https URL", host.PublicURL(address))
	}
	return nil
}

// Build returns the request for a URL.
func (r *Request) Build(env *minion.Env, address string) (request host.Request, err error) {
	if err := r.CheckFor(address); err != nil {
		return request, err
	}
	request = host.Request{
		Method: strings.ToUpper(r.Method), URL: withQuery(address, r.Params), Username: r.Username, Password: r.Password,
		CAFile:        cmp.Or(r.CABundle, r.Settings.CABundle),
		SkipTLSVerify: !*cmp.Or(r.VerifySSL, r.Settings.VerifySSL, &env.Config.VerifySSL),
		Timeout:       cmp.Or(r.Timeout, r.Settings.Timeout, env.Config.Timeout, time.Hour),
	}
	request.ReadOnly = request.Method == "GET" || request.Method == "HEAD"
	if r.Auth != nil {
		request.Username = r.Auth[0]
		request.Password = r.Auth[1]
	}
	if cert := r.cert(); len(cert) > 0 {
		request.CertFile = cert[0]
		request.KeyFile = cert[len(cert)-1]
	}
	if request.Body, err = r.body(env.View()); err != nil {
		return request, err
	}
	request.Header, err = r.header(env.View())
	if err == nil && request.Method == "POST" {
		request.Header["content-type"] = cmp.Or(request.Header["content-type"], "application/x-www-form-urlencoded")
	}
	return request, err
}

func withQuery(address string, params *value.Dict) string {
	if params.Len() == 0 {
		return address
	}
	address, _, _ = strings.Cut(address, "#")
	if strings.Contains(address, "?") {
		return address + "&" + form(params)
	}
	return address + "?" + form(params)
}

func form(fields *value.Dict) string {
	var pairs []string
	for name, field := range fields.All() {
		pairs = append(pairs, url.QueryEscape(value.Text(name))+"="+url.QueryEscape(value.Text(field)))
	}
	return strings.Join(pairs, "&")
}

func (r *Request) body(view host.FileView) ([]byte, error) {
	if r.DataFile != "" {
		return host.ReadFile(view, r.DataFile)
	}
	if fields, ok := r.Data.(*value.Dict); ok {
		return []byte(form(fields)), nil
	}
	if value.IsNone(r.Data) {
		return nil, nil
	}
	text, err := args.Text(r.Data)
	return []byte(text), err
}

func (r *Request) header(view host.FileView) (map[string]string, error) {
	header := map[string]string{}
	set := func(name, text string) {
		header[strings.ToLower(strings.TrimSpace(name))] = strings.TrimSpace(text)
	}
	if r.Agent != "" {
		set("User-Agent", r.Agent)
	}
	for name, text := range r.Headers.All() {
		set(value.Text(name), value.Text(text))
	}
	lines := r.HeaderList
	if r.HeaderFile != "" {
		data, err := host.ReadFile(view, r.HeaderFile)
		if err != nil {
			return nil, err
		}
		lines = strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n")
	}
	for n, line := range lines {
		if name, text, ok := strings.Cut(line, ":"); ok {
			set(name, text)
		} else if strings.TrimSpace(line) != "" {
			return nil, fmt.Errorf("header %d has no colon", n+1)
		}
	}
	return header, nil
}
