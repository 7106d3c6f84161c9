package builtin

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gosalt/internal/value"
)

// privateUse is where widen puts the bytes that are neither letters nor spaces in a bytes object.
const privateUse = 0xe000

func bytesMethod(name string) method[value.Bytes] {
	switch name {
	case "decode":
		return bytesDecode
	case "hex":
		return bytesHex
	case "encode", "format", "format_map", "casefold", "isdecimal", "isnumeric", "isidentifier", "isprintable", "maketrans", "translate":
		return nil
	}
	run := strMethod(name)
	if run == nil {
		return nil
	}
	return func(data value.Bytes, args value.Args) (value.Value, error) {
		args.Positional = mapItems(args.Positional, widen)
		result, err := run(string(widen(data).(value.Str)), args)
		return narrow(result), err
	}
}

// widen turns bytes into a string of as many characters, so that they share the methods of str.
func widen(v value.Value) value.Value {
	data, ok := v.(value.Bytes)
	if !ok {
		return mapSequence(v, widen)
	}
	var out strings.Builder
	for _, code := range []byte(data) {
		if code > unicode.MaxASCII {
			out.WriteRune(privateUse + rune(code))
		} else {
			out.WriteByte(code)
		}
	}
	return value.Str(out.String())
}

// narrow undoes widen.
func narrow(v value.Value) value.Value {
	text, ok := v.(value.Str)
	if !ok {
		return mapSequence(v, narrow)
	}
	var data []byte
	for _, char := range text {
		data = append(data, byte(char&0xff))
	}
	return value.Bytes(data)
}

// mapSequence converts the strings and bytes directly inside a list or tuple.
func mapSequence(v value.Value, convert func(value.Value) value.Value) value.Value {
	switch v.(type) {
	case *value.List, *value.Tuple:
		items, _ := value.Items(v)
		return sequenceLike(v, mapItems(items, func(item value.Value) value.Value {
			if _, nested := item.(value.Sized); nested {
				return item
			}
			return convert(item)
		}))
	}
	return v
}

func mapItems(items []value.Value, convert func(value.Value) value.Value) []value.Value {
	return pick(span{0, 1, len(items)}, func(i int) value.Value { return convert(items[i]) })
}

func bytesHex(data value.Bytes, args value.Args) (value.Value, error) {
	p := Bind(args, 0, "sep")
	separator := p.Str(0, "")
	p.Fail(CheckText(2+len(separator), len(data)))
	if p.Err != nil {
		return nil, p.Err
	}
	return value.Str(strings.ReplaceAll(fmt.Sprintf("% x", string(data)), " ", separator)), nil
}

// codec is the usual name of an encoding.
func codec(name string) string {
	switch name = strings.ReplaceAll(strings.ToLower(name), "_", "-"); name {
	case "utf8":
		return "utf-8"
	case "us-ascii":
		return "ascii"
	case "latin1", "iso-8859-1", "iso8859-1":
		return "latin-1"
	}
	return name
}

func unknownCodec(name string) error {
	return fmt.Errorf("the encoding %q is not supported; use utf-8, ascii or latin-1", name)
}

func strEncode(text string, args value.Args) (value.Value, error) {
	p := Bind(args, 0, "encoding", "errors")
	name, onError := codec(p.Str(0, "utf-8")), p.Str(1, "strict")
	if p.Err != nil {
		return nil, p.Err
	}
	switch name {
	case "utf-8":
		// Formulas from Python 2 name the encoding and go on using the result as text.
		if p.Given(0) {
			return value.Str(text), nil
		}
		return value.Bytes(text), nil
	case "ascii":
		return encodeBelow(text, unicode.MaxASCII, onError)
	case "latin-1":
		return encodeBelow(text, unicode.MaxLatin1, onError)
	case "hex":
		return bytesHex(value.Bytes(text), value.Args{})
	case "base64":
		var lines []string
		for chunk := range slices.Chunk([]byte(text), 57) { // MIME's 76 characters a line
			lines = append(lines, base64.StdEncoding.EncodeToString(chunk)+"\n")
		}
		return TextResult(Join(lines, ""))
	}
	return nil, unknownCodec(name)
}

func encodeBelow(text string, highest rune, onError string) (value.Value, error) {
	var data []byte
	for _, char := range text {
		switch {
		case char <= highest:
			data = append(data, byte(char&0xff))
		case onError == "replace":
			data = append(data, '?')
		case onError == "xmlcharrefreplace":
			data = fmt.Appendf(data, "&#%d;", char)
		case onError == "backslashreplace":
			data = append(data, escapeNonASCII(string(char))...)
		case onError != "ignore":
			return nil, fmt.Errorf("cannot encode the character %q", char)
		}
	}
	return value.Bytes(data), CheckText(len(data), 1)
}

func bytesDecode(data value.Bytes, args value.Args) (value.Value, error) {
	p := Bind(args, 0, "encoding", "errors")
	name, onError := codec(p.Str(0, "utf-8")), p.Str(1, "strict")
	var decoded []byte
	var err error
	switch name {
	case "utf-8", "ascii", "latin-1":
		decoded, err = decodeText(string(data), name, onError)
	case "hex":
		decoded, err = hex.DecodeString(string(data))
	case "base64":
		decoded, err = base64.StdEncoding.DecodeString(string(data))
	default:
		err = unknownCodec(name)
	}
	p.Fail(err)
	if !utf8.Valid(decoded) {
		return p.Return(value.Bytes(decoded))
	}
	return p.Return(value.Str(decoded))
}

func decodeText(data, name, onError string) ([]byte, error) {
	var text []byte
	for data != "" {
		char, size := rune(data[0]), 1
		if name == "utf-8" {
			char, size = utf8.DecodeRuneInString(data)
		}
		switch {
		case size > 1 || data[0] <= unicode.MaxASCII || name == "latin-1":
			text = utf8.AppendRune(text, char)
		case onError == "replace":
			text = utf8.AppendRune(text, utf8.RuneError)
		case onError == "backslashreplace":
			text = fmt.Appendf(text, `\x%02x`, data[0])
		case onError != "ignore":
			return nil, fmt.Errorf("the byte %#x is not valid %s", data[0], name)
		}
		data = data[size:]
	}
	return text, CheckText(len(text), 1)
}

// escapeNonASCII turns repr() into ascii().
func escapeNonASCII(text string) string {
	var out strings.Builder
	for _, char := range text {
		if char <= unicode.MaxASCII {
			out.WriteRune(char)
		} else {
			out.WriteString(value.EscapeRune(char))
		}
	}
	return out.String()
}
