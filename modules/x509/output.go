package x509

import (
	"encoding/base64"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Returning is the argument that says how a function returns binary data.
type Returning struct {
	Raw bool `salt:"raw" doc:"Return bytes, and not text or base64."`
}

func (r Returning) show(data []byte, encoding Encoding) value.Value {
	switch {
	case r.Raw:
		return value.Bytes(data)
	case encoding.isText():
		return value.Str(data)
	}
	return value.Str(base64.StdEncoding.EncodeToString(data))
}

// Output holds the arguments that say where a function's product goes.
type Output struct {
	Path host.Path `salt:"path" doc:"Write it to this file, and not return it. A new file gets the mode 0600."`
	Returning
}

func (o Output) deliver(h host.Host, noun string, data []byte, encoding Encoding) (value.Value, error) {
	if o.Path == "" {
		return o.show(data, encoding), nil
	}
	if err := save(h, o.Path, data); err != nil {
		return nil, err
	}
	if encoding == PEM {
		noun = "PEM"
	}
	return value.Str(fmt.Sprintf("%s written to %s", noun, o.Path)), nil
}

// save makes a new file private, as Salt does, and also one that others could read and that may get a key.
func save(h host.Host, name host.Path, data []byte) error {
	path, err := h.Resolve(name)
	if err != nil {
		return err
	}
	info, err := host.OrAbsent(h.Lstat(path))
	if err != nil {
		return err
	}
	var attrs host.Attrs
	bundle, err := Parse(h, data, "")
	isPublic := err == nil && len(bundle.Keys()) == 0
	if info.Kind == host.Absent || info.Mode&0o007 != 0 && !isPublic {
		attrs.Mode = new(host.Mode(0o600))
	}
	return h.PutFile(path, host.Bytes(data), attrs)
}
