package file

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Charset is the name of an encoding, as Python spells it. The empty one leaves bytes as they are.
type Charset string

func (c *Charset) DecodeArg(given value.Value) error {
	if value.Truth(given) {
		*c = Charset(value.Text(given))
	}
	_, err := c.codec(nil)
	return err
}

// codec converts between text and bytes.
type codec struct {
	// wide is set for UTF-16 and UTF-32, and narrow for an encoding of one byte. UTF-8 needs neither.
	wide   encoding.Encoding
	narrow *charmap.Charmap
	ascii  bool
	// mark starts a new file.
	mark string
}

// codec takes the byte order from the existing data, where the name leaves it open.
func (c Charset) codec(existing []byte) (codec, error) {
	name := plainCharset(string(c))
	var found codec
	if name == "utf16" || name == "utf32" {
		found.mark = byteOrderMark
		name += byteOrder(existing)
	}
	switch name {
	case "", "utf8":
	case "utf8sig":
		found.mark = byteOrderMark
	case "utf16le":
		found.wide = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf16be":
		found.wide = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "utf32le":
		found.wide = utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case "utf32be":
		found.wide = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case "ascii", "usascii":
		found.narrow = charmap.ISO8859_1
		found.ascii = true
	default:
		found.narrow = charmapNamed(name)
		if found.narrow == nil {
			return codec{}, fmt.Errorf("the encoding %s is %w", c, args.ErrUnsupported)
		}
	}
	return found, nil
}

func byteOrder(data []byte) string {
	if bytes.HasPrefix(data, []byte("\xfe\xff")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return "be"
	}
	return "le"
}

func plainCharset(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
}

func charmapNamed(name string) *charmap.Charmap {
	switch name {
	case "latin1", "latin":
		return charmap.ISO8859_1
	case "latin2":
		return charmap.ISO8859_2
	}
	number, isPage := strings.CutPrefix(name, "cp")
	for _, candidate := range charmap.All {
		if table, ok := candidate.(*charmap.Charmap); ok {
			known := plainCharset(table.String())
			if known == name || isPage && (known == "windows"+number || known == "ibmcodepage"+number) {
				return table
			}
		}
	}
	return nil
}

// decode reports whether encoding the text again gives the same data. If not, an edit would damage the file.
func (c codec) decode(data []byte) (text string, exact bool) {
	from := c.wide
	if c.narrow != nil {
		from = c.narrow
	}
	if from == nil {
		return string(data), true
	}
	decoded, err := from.NewDecoder().Bytes(data)
	if err != nil {
		return "", false
	}
	again, err := c.encode(string(decoded), strict)
	return string(decoded), err == nil && bytes.Equal(again, data)
}

const strict = "strict"

func (c codec) encode(text, onErrors string) (host.Bytes, error) {
	switch {
	case c.wide != nil:
		return c.wide.NewEncoder().Bytes([]byte(text))
	case c.narrow == nil:
		return host.Bytes(text), nil
	}
	data := make(host.Bytes, 0, len(text))
	for offset, r := range text {
		switch b, ok := c.narrow.EncodeRune(r); {
		case ok && (!c.ascii || b < 0x80):
			data = append(data, b)
		case onErrors == "replace":
			data = append(data, '?')
		case onErrors == "xmlcharrefreplace":
			data = fmt.Appendf(data, "&#%d;", r)
		case onErrors == strict:
			return nil, fmt.Errorf("line %d of the content has a character that the encoding lacks", 1+strings.Count(text[:offset], "\n"))
		case onErrors != "ignore":
			return nil, fmt.Errorf("encoding_errors: %s is %w", onErrors, args.ErrUnsupported)
		}
	}
	return data, nil
}

// Encoded is the argument that says how a file holds its text.
type Encoded struct {
	Charset Charset `salt:"encoding" doc:"The encoding of the text: UTF-8 by default, or UTF-16, UTF-32, ASCII, an ISO 8859 part or a Windows code page."`
}

// Encoding holds the arguments that say how a whole text becomes bytes.
type Encoding struct {
	Encoded
	OnErrors string `salt:"encoding_errors" default:"strict" doc:"What to do with a character that the encoding lacks: strict, ignore, replace or xmlcharrefreplace. All but strict also let an edit pass over stray bytes."`
}

// Encode returns the content of a file that holds text.
func (e Encoding) Encode(text string) (host.Content, error) {
	found, err := e.Charset.codec(nil)
	if err != nil {
		return nil, err
	}
	return found.encode(found.mark+text, e.OnErrors)
}
