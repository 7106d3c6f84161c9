package file

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"gosalt/internal/args"
	"gosalt/internal/host"
)

// Encoding holds the arguments that say how text becomes bytes.
type Encoding struct {
	Charset  string `salt:"encoding" doc:"The encoding of the text: UTF-8 by default, or UTF-16, UTF-32, ASCII, an ISO 8859 part or a Windows code page."`
	OnErrors string `salt:"encoding_errors" default:"strict" doc:"What to do with a character that the encoding lacks: strict, ignore, replace or xmlcharrefreplace."`
}

func (e Encoding) encode(text string) (host.Content, error) {
	var wide encoding.Encoding
	switch name := plainCharset(e.Charset); name {
	case "", "utf8":
		return host.Bytes(text), nil
	case "utf8sig":
		wide = unicode.UTF8BOM
	case "utf16":
		wide = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16le":
		wide = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf16be":
		wide = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "utf32":
		wide = utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case "utf32le":
		wide = utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case "utf32be":
		wide = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case "ascii", "usascii":
		return e.encodeNarrow(text, func(r rune) (byte, bool) { return byte(r), r < 0x80 })
	default:
		table := charmapNamed(name)
		if table == nil {
			return nil, fmt.Errorf("the encoding %s is %w", e.Charset, args.ErrUnsupported)
		}
		return e.encodeNarrow(text, table.EncodeRune)
	}
	data, err := wide.NewEncoder().Bytes([]byte(text))
	return host.Bytes(data), err
}

func plainCharset(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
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

func (e Encoding) encodeNarrow(text string, encodeRune func(rune) (byte, bool)) (host.Content, error) {
	data := make(host.Bytes, 0, len(text))
	for offset, r := range text {
		switch b, ok := encodeRune(r); {
		case ok:
			data = append(data, b)
		case e.OnErrors == "replace":
			data = append(data, '?')
		case e.OnErrors == "xmlcharrefreplace":
			data = fmt.Appendf(data, "&#%d;", r)
		case e.OnErrors == "strict":
			return nil, fmt.Errorf("line %d of the content has a character that %s lacks", 1+strings.Count(text[:offset], "\n"), e.Charset)
		case e.OnErrors != "ignore":
			return nil, fmt.Errorf("encoding_errors: %s is %w", e.OnErrors, args.ErrUnsupported)
		}
	}
	return data, nil
}
