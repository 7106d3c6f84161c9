package http

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// Reading holds the arguments that say how an answer is taken.
type Reading struct {
	RaiseError bool      `salt:"raise_error" default:"true" doc:"Set to false to read the body whatever the status."`
	TextOut    host.Path `salt:"text_out|decode_out" doc:"A file to write the body to."`
	Decode     bool      `salt:"decode" doc:"Also return the body as data, under dict."`
	DecodeType string    `salt:"decode_type" default:"auto" doc:"Its format: json, yaml, plain, or auto to go by its Content-Type."`
	DecodeBody bool      `salt:"decode_body" default:"true" doc:"Set to false to return the body as bytes."`
	Text       bool      `salt:"text" doc:"Also return the body under text."`
	Header     bool      `salt:"headers" doc:"Also return the headers."`

	_ args.Unsupported `salt:"headers_out"`
}

// Failure says why an answer is an error, if it is one.
func (r Reading) Failure(answer Answer) string {
	switch {
	case answer.Err != nil:
		return answer.Err.Error()
	case r.RaiseError && answer.Status/100 != 2:
		return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", answer.Status, reason(answer.Status)), ": ")
	}
	return ""
}

// reason names the usual statuses of an error.
func reason(status int) string {
	return map[int]string{
		400: "Bad Request", 401: "Unauthorized", 403: "Forbidden", 404: "Not Found", 405: "Method Not Allowed",
		408: "Request Timeout", 409: "Conflict", 410: "Gone", 429: "Too Many Requests",
		500: "Internal Server Error", 501: "Not Implemented", 502: "Bad Gateway", 503: "Service Unavailable",
		504: "Gateway Timeout",
	}[status]
}

// Save writes the body of an answer that is no error, if a file is named.
func (r Reading) Save(h host.Host, answer Answer) error {
	if r.TextOut == "" || r.Failure(answer) != "" {
		return nil
	}
	return h.PutFile(r.TextOut, host.Bytes(answer.Body), host.Attrs{})
}

// Reply holds the arguments that say what a function returns.
type Reply struct {
	Reading
	Status bool `salt:"status" doc:"Also return the status."`
}

// Result returns an answer as Salt's functions do.
func (r Reply) Result(h host.Host, answer Answer) (*value.Dict, error) {
	result := value.NewDict()
	body := value.Value(value.Bytes(answer.Body))
	if r.DecodeBody {
		body = value.Str(strings.ToValidUTF8(string(answer.Body), "\ufffd"))
	}
	if failure := r.Failure(answer); failure != "" {
		if answer.Err == nil {
			result.With("body", body)
		}
		if r.Status || answer.Err == nil {
			result.With("status", value.Int(answer.Status))
		}
		return result.With("error", value.Str(failure)), nil
	}
	result.With("body", body)
	if r.Status {
		result.With("status", value.Int(answer.Status))
	}
	if r.Header {
		header := value.NewDict()
		for _, name := range slices.Sorted(maps.Keys(answer.Header)) {
			header.With(name, value.Str(strings.Join(answer.Header[name], ",")))
		}
		result.With("headers", header)
	}
	format := r.format(answer)
	if r.Decode && format != "plain" {
		data, err := decode(format, answer.Body)
		if err != nil {
			return nil, err
		}
		result.With("dict", data)
	}
	if r.Text || r.Decode && format == "plain" {
		result.With("text", body)
	}
	return result, r.Save(h, answer)
}

func (r Reply) format(answer Answer) string {
	if r.DecodeType != "auto" {
		return r.DecodeType
	}
	contentType := strings.Join(answer.Header["Content-Type"], ",")
	for _, format := range [...]string{"json", "xml", "yaml"} {
		if strings.Contains(contentType, format) || contentType == "" {
			return format
		}
	}
	return "plain"
}

func decode(format string, body []byte) (value.Value, error) {
	source, err := diag.ScanSource(bytes.NewReader(body), "the answer")
	switch {
	case err != nil:
		return nil, err
	case format == "json":
		return pyjson.Load(source)
	case format == "yaml":
		return pyyaml.Load(source, pyyaml.Salt)
	}
	return nil, fmt.Errorf("decoding %s is %w", format, args.ErrUnsupported)
}
