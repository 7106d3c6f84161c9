package pyjson

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// maxDigits is Python's own limit on the text of an int; conversion takes quadratic time.
const maxDigits = 4300

// Load reads src as json.loads does, NaN and Infinity included. Keys keep their order, and every
// entry and item has its place. An error is a *diag.Error.
func Load(src *diag.Source) (value.Value, error) {
	if err := checkSize(src); err != nil {
		return nil, err
	}
	d := decoder{src: src, rest: src.Text, line: 1}
	loaded, err := d.value(0)
	if err != nil {
		return nil, err
	}
	d.skipSpace()
	if d.rest != "" {
		return nil, d.expected("the end of the text")
	}
	return loaded, nil
}

// checkSize counts keys and values by the punctuation before them, so that a refusal costs no memory.
func checkSize(src *diag.Source) error {
	text, values, quoted := src.Text, 0, false
	for i := 0; i < len(text) && len(text) > value.MaxValues; i++ {
		switch char := text[i]; {
		case char == '\\':
			i++
		case char == '"':
			quoted = !quoted
		case !quoted && (char == '[' || char == '{' || char == ',' || char == ':'):
			values++
			if values > value.MaxValues {
				return diag.At(src.At(1+strings.Count(text[:i], "\n")), value.ErrTooMany)
			}
		}
	}
	return nil
}

// decoder finds the structure, which encoding/json gives without lines and without Python's constants.
type decoder struct {
	src  *diag.Source
	rest string
	line int
}

func (d *decoder) expected(what string) error {
	found := "the end of the text"
	if char, size := utf8.DecodeRuneInString(d.rest); size > 0 {
		found = strconv.QuoteRune(char)
	}
	return diag.Errorf(d.src.At(d.line), "invalid JSON: expected %s, but found %s", what, found)
}

func (d *decoder) skipSpace() {
	rest := strings.TrimLeft(d.rest, " \t\r\n")
	if rest != "" {
		d.line += strings.Count(d.rest[:len(d.rest)-len(rest)], "\n")
	}
	d.rest = rest
}

func (d *decoder) next() diag.Pos {
	d.skipSpace()
	return d.src.At(d.line)
}

func (d *decoder) accept(token string) (found bool) {
	d.skipSpace()
	d.rest, found = strings.CutPrefix(d.rest, token)
	return found
}

func (d *decoder) value(depth int) (value.Value, error) {
	switch pos := d.next(); {
	case depth > value.MaxDepth:
		return nil, diag.At(pos, value.ErrTooDeep)
	case strings.HasPrefix(d.rest, `"`):
		return d.text()
	case d.accept("{"):
		return d.dict(depth)
	case d.accept("["):
		return d.list(depth)
	}
	word := d.rest
	if end := strings.IndexAny(word, ",]} \t\r\n"); end >= 0 {
		word = word[:end]
	}
	parsed := literal(word)
	if parsed == nil {
		return nil, d.expected("a value")
	}
	d.rest = d.rest[len(word):]
	return parsed, nil
}

func literal(word string) value.Value {
	switch word {
	case "null":
		return value.None
	case "true", "false":
		return value.Bool(word == "true")
	case "NaN":
		return value.Float(math.NaN())
	case "Infinity":
		return value.Float(math.Inf(1))
	case "-Infinity":
		return value.Float(math.Inf(-1))
	}
	if len(word) > maxDigits || !json.Valid([]byte(word)) {
		return nil
	}
	if strings.ContainsAny(word, ".eE") {
		number, _ := strconv.ParseFloat(word, 64) // too large a number is infinite, as in Python
		return value.Float(number)
	}
	if number, err := strconv.ParseInt(word, 10, 64); err == nil {
		return value.Int(number)
	}
	if number, ok := new(big.Int).SetString(word, 10); ok {
		return value.NewBigInt(number)
	}
	return nil
}

func (d *decoder) text() (value.Value, error) {
	plain := true
	for i := 1; i < len(d.rest); i++ {
		switch char := d.rest[i]; {
		case char == '\\':
			plain = false
			i++
		case char < ' ':
			plain = false
		case char == '"':
			quoted := d.rest[:i+1]
			d.rest = d.rest[i+1:]
			if plain {
				return value.Str(quoted[1:i]), nil
			}
			return d.unescape(quoted)
		}
	}
	return nil, diag.Errorf(d.src.At(d.line), "invalid JSON: the quote that opens here is never closed")
}

func (d *decoder) unescape(quoted string) (value.Value, error) {
	var text value.Str
	if err := json.Unmarshal([]byte(quoted), &text); err != nil {
		return nil, diag.Errorf(d.src.At(d.line), "invalid JSON: %w", err)
	}
	return text, nil
}

// members calls read for each member of a container, up to the closing bracket.
func (d *decoder) members(closing string, read func(diag.Pos) error) error {
	if d.accept(closing) {
		return nil
	}
	for {
		if err := read(d.next()); err != nil {
			return err
		}
		if d.accept(closing) {
			return nil
		}
		if !d.accept(",") {
			return d.expected("',' or '" + closing + "'")
		}
	}
}

func (d *decoder) list(depth int) (value.Value, error) {
	list := value.NewList()
	return list, d.members("]", func(pos diag.Pos) error {
		item, err := d.value(depth + 1)
		list.Items, list.Places = append(list.Items, item), append(list.Places, pos)
		return err
	})
}

func (d *decoder) dict(depth int) (value.Value, error) {
	dict := value.NewDict()
	return dict, d.members("}", func(pos diag.Pos) error {
		if !strings.HasPrefix(d.rest, `"`) {
			return d.expected("a key in double quotes")
		}
		key, err := d.text()
		if err != nil {
			return err
		}
		if !d.accept(":") {
			return d.expected("':'")
		}
		item, err := d.value(depth + 1)
		dict.Put(value.Entry{Key: key, Value: item, Pos: pos})
		return err
	})
}
